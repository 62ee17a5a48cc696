"""Reading a file's lines, wherever the blocks that it is read in happen to end."""

import random

import pytest

from clikae.system import jsonl

LIMIT = 40


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(jsonl, "_BUFFER_BYTES", 16)
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", LIMIT)


@pytest.mark.parametrize("seed", range(20))
def test_a_growing_file_gives_each_line_once(tmp_path, seed):
    chance = random.Random(seed)
    written = [b'{"%d":"%s"}\n' % (n, b"x" * chance.randrange(45)) for n in range(60)]
    data = b"".join(written)
    path = tmp_path / "log.jsonl"
    found = []
    cursor = None
    for end in [*sorted(chance.sample(range(len(data)), 12)), len(data)]:
        with path.open("ab") as file:
            file.write(data[file.tell() : end])
        lines = jsonl.Lines(path, cursor)
        found += jsonl.records(lines)
        cursor = lines.cursor()
    # A line that was read before its newline came may be one byte over the limit.
    expected = [jsonl.parse(line) for line in written if len(line) <= LIMIT]
    borderline = [jsonl.parse(line) for line in written if len(line) == LIMIT + 1]
    assert [record for record in found if record not in borderline] == expected
    assert lines.offset == len(data)


def test_lines_over_the_limit_are_counted_and_left_out(tmp_path):
    path = tmp_path / "log.jsonl"
    longest = b"a" * (LIMIT - 1) + b"\n"
    path.write_bytes(longest + b"b" + longest + b"\n\r\nc\n" + b"d" * 200)
    lines = jsonl.Lines(path)
    assert list(lines) == [longest, b"\n", b"\r\n", b"c\n"]
    assert lines.too_long == 2
