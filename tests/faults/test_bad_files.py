"""Files that are empty, cut short, of the wrong shape, huge or random.

No command crashes, or writes over one.
"""

import json
import os
import random
import re
import shutil
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clikae.system import shellwords
from tests.adapters import test_kimi as kimi
from tests.conftest import LONG
from tests.faults import forks
from tests.faults.conftest import Scene
from tests.faults.full_home import (
    AGY,
    CLAUDE,
    CODEX,
    EACH_ENGINES,
    EVERY_COMMAND,
    GROK,
    JOBS,
    KIMI,
    REPEATABLE,
    Holdings,
    words_of,
)
from tests.harness import append, this_store, write

SLOW_EXAMPLES = settings(max_examples=600 if LONG else 20)
DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) * 2 // 3].rstrip(b'"]\n'),
    "random": lambda data: random.Random(len(data)).randbytes(3000),
    "zeroed": lambda data: bytes(len(data)),
    "UTF-16": lambda data: data.decode(errors="replace").encode("utf-16"),
    "a list": lambda data: b"[1, null, {}]\n",
    "null": lambda data: b"null\n",
    "nested": lambda data: b'{"a":' * 100_000 + b"1" + b"}" * 100_000 + b"\n",
}
VALUES = st.recursive(
    st.sampled_from(
        [
            None,
            True,
            -1,
            0,
            1.5,
            1e300,
            10**30,
            "",
            "\ud83d",
            "\0",
            "a/b",
            "../..",
            "x y",
            "9" * 5000,
        ]
    ),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "id", "text"]), inner, max_size=2)
    ),
    max_leaves=4,
)


@pytest.fixture
def used(clikae, home):
    """With the files that only use leaves behind."""
    for line in (
        REPEATABLE[2],
        f"branch {CLAUDE} --at 2",
        "share settings claude a",
        JOBS[-1],
        "fuel",
        "sessions -a",
    ):
        assert forks.run(line).code == 0
    figures = {"rate_limits": {"five_hour": {"used_percentage": 5}}}
    assert clikae.spawn("statusline", "--tap", "claude/b", stdin=json.dumps(figures)).code == 0
    return Scene(clikae)


def files_in(folder):
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not path.is_symlink() and path.stat().st_size
    )


@pytest.fixture
def readers_of(clikae, used, some):
    """For each file, the commands that open it."""
    found = {path: [] for path in files_in(clikae.home)}
    for line in some(EVERY_COMMAND, 25):
        used.restore()
        shutil.rmtree(this_store().cache) if "--json" not in line else None
        for path in forks.files_opened_by(line) & found.keys():
            found[path].append(line)
    used.restore()
    return {path: lines for path, lines in found.items() if lines}


def run_on(clikae, scene, path, data, line):
    scene.restore()
    if ".cache" not in path.parts:
        shutil.rmtree(this_store().cache)
    path.write_bytes(data)
    held = Holdings(clikae)
    result = forks.run(line)
    assert forks.is_orderly(result), (path, line, result.err[-1500:])
    held.check_after(line, path)


def test_any_file_in_any_bad_state(clikae, used, readers_of, some, tally):
    cases = (
        (path, damage, line)
        for path, lines in readers_of.items()
        for damage, line in product(DAMAGE, lines)
    )
    originals = {path: path.read_bytes() for path in readers_of}
    for path, damage, line in some(cases, 50, 3000):
        data = DAMAGE[damage](originals[path])
        run_on(clikae, used, path, data, line)
        is_anyones = (
            "/profiles/" in str(path)
            or path.name in ("config.toml", "mail.db")
            or "/fleet-mcp/" in str(path)
        )
        if is_anyones and data and path.suffix in (".json", ".toml", ".db", ".md"):
            # It may have moved with its tank.
            places = [path] if path.exists() else files_in(clikae.home)
            assert any(place.read_bytes() == data for place in places), (path, damage, line)
        tally("bad inputs")


def places_in(value):
    """Each container, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def test_any_value_in_any_place(clikae, used, readers_of, tally):
    originals = {
        path: path.read_text() for path in readers_of if path.suffix in (".json", ".jsonl")
    }
    originals = {path: text for path, text in originals.items() if text.startswith("{")}

    @SLOW_EXAMPLES
    @given(st.integers(), st.lists(VALUES, min_size=1, max_size=3))
    def check(seed, values):
        chance = random.Random(seed)
        for path in chance.sample(sorted(originals), 3):
            text = originals[path]
            records = (
                [json.loads(line) for line in text.splitlines()]
                if path.suffix == ".jsonl"
                else [json.loads(text)]
            )
            places = [place for record in records for place in places_in(record)]
            for holder, key in chance.sample(places, min(len(places), 1 + len(places) // 15)):
                holder[key] = chance.choice(values)
                if isinstance(holder, dict) and chance.random() < 0.3:
                    holder[key[1:]] = holder.pop(key)
            data = "".join(json.dumps(record) + "\n" for record in records).encode()
            run_on(clikae, used, path, data, chance.choice(readers_of[path]))
            tally("bad inputs")

    check()


def test_a_cache_of_random_bytes_changes_no_answer(clikae, used, tally):
    lines = (
        "fuel --json",
        "sessions --all --json",
        "sessions walnut --json",
        "clean --json",
        "share --json",
    )
    answers = [clikae(*words_of(line)) for line in lines]
    chance = random.Random(1)
    for damage in (
        lambda data: data.replace(b"CREATE TABLE", b"CREATE \xf9ABLE"),  # a schema that is not text
        *DAMAGE.values(),
        lambda data: data[:200] + chance.randbytes(len(data)),
    ):
        for path in files_in(this_store().cache):
            path.write_bytes(damage(path.read_bytes()))
            tally("bad inputs")
        assert [clikae(*words_of(line)) for line in lines] == answers
        assert forks.run("claude b").code == 0


PIECES = st.sampled_from(
    [
        *"\n\n\r\t \"'\\#;{}()[]=$`,./\0\ufeff\u2028",
        "alias ",
        "function ",
        "claude",
        "CLAUDE_CONFIG_DIR=",
        "~/x",
        "end",
    ]
) | st.sampled_from(
    [
        "claude/a",
        "[launch]\n",
        "tmux",
        "[[arm]]\n",
        "name",
        "1",
        "true",
        "# >>> clikae:claude.a >>>\n",
    ]
)


def test_any_edit_of_a_file_that_people_edit(clikae, used, readers_of, tally):
    names = (
        "config.toml",
        ".bashrc",
        "order",
        "plan.toml",
        "members",
        "git-identity",
        "solo",
        "CLAUDE.md",
        "version",
    )
    originals = {path: path.read_text() for path in readers_of if path.name in names}

    @SLOW_EXAMPLES
    @given(st.integers(), st.lists(PIECES, min_size=1, max_size=8).map("".join))
    def check(seed, typed):
        chance = random.Random(seed)
        path = chance.choice(sorted(originals))
        text = originals[path]
        at = chance.randrange(len(text) + 1)
        data = (text[:at] + typed + text[at + chance.randrange(4) :]).encode()
        run_on(clikae, used, path, data, chance.choice(readers_of[path]))
        tally("bad inputs")

    check()


@given(st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"])), st.booleans())
def test_a_quoted_word_reads_back_as_itself(text, fish):
    assert [word.value for word in shellwords.words(shellwords.quote(text, fish), fish)] == [text]


IN_300_MB = ["sh", "-c", 'ulimit -v 292968; exec "$@"', "-"]
LAST_WORDS = {
    CLAUDE: {"type": "user", "message": {"content": "After the wall."}},
    CODEX: {"type": "event_msg", "payload": {"type": "user_message", "message": "After the wall."}},
    GROK: {
        "params": {
            "update": {
                "sessionUpdate": "user_message_chunk",
                "content": {"text": "After the wall."},
            }
        }
    },
    KIMI: kimi.message("After the wall."),
    AGY: {"type": "USER_INPUT", "content": "After the wall."},
}


@pytest.mark.parametrize("session", EACH_ENGINES)
def test_the_prompt_after_a_400_mb_line_is_found_in_300_mb_of_memory(
    clikae, home, session, some, tally
):
    row = next(row for row in clikae("sessions", "--all", "--json").json if row["id"] == session)
    os.truncate(row["path"], os.path.getsize(row["path"]) + 400 * 10**6)
    append(Path(row["path"]), "\n" + json.dumps(LAST_WORDS[session]) + "\n")

    def capped(line):
        done = clikae.spawn(*line.split(), via=IN_300_MB)
        assert done.code == 0, (line, done.err[-1500:])
        tally("bad inputs")
        return done.out

    for line in (
        "sessions wall",
        f"show {session}",
        f"export {session}",
        f"handoff {row['engine']} --session {session}",
    ):
        assert "After the wall." in capped(line)
    other = "codex" if session == CLAUDE else "claude"
    carries = [
        f"to {where} --session {session} --no-launch"
        for where in (f"{row['engine']} b", f"{other} b --full")
    ]
    for line in some(
        [
            "fuel",
            "clean --dry-run",
            f"diff {session} {session}",
            f"branch {session} --at 2 --tank grok/b",
            *carries,
        ],
        2,
    ):
        capped(line)


def test_a_line_within_the_limit_that_memory_cannot_hold_costs_only_itself(clikae, home):
    wide = {"type": "user", "message": {"content": "x" * 50 * 10**6 + "@"}}
    path = next(clikae.store.rglob(f"{CLAUDE}.jsonl"))
    append(path, json.dumps(wide).replace("@", "🌰") + "\n" + json.dumps(LAST_WORDS[CLAUDE]) + "\n")
    assert "After the wall." in clikae.spawn("sessions", "wall", via=IN_300_MB).out


def test_a_codex_fork_with_very_long_lines_is_carried_whole_and_once(clikae, monkeypatch):
    def rollout(thread, start, header, *texts):
        said = (
            {"type": "event_msg", "payload": {"type": "user_message", "message": text}}
            for text in texts
        )
        rows = enumerate(
            [{"type": "session_meta", "payload": {"id": thread, **header}}, *said], start
        )
        path = (
            clikae.tank("codex/a")
            / f"sessions/2026/12/25/rollout-2026-12-25T17-00-00-{thread}.jsonl"
        )
        write(path, [{"timestamp": "2026-12-25T17:00:00Z", "ordinal": n, **row} for n, row in rows])

    monkeypatch.setattr("clikae.adapters.copies._PIECE_BYTES", 1000)
    target = clikae.codex("b")
    _ = clikae.codex("a")
    rollout(AGY, 0, {}, "x" * 2500, "Short.")
    base = {
        "cwd": str(clikae.project),
        "history_base": {"thread_id": AGY, "end_ordinal_exclusive": 3},
    }
    rollout(CODEX, 3, base, "y" * 2500, "Last.")
    for _ in range(2):
        assert clikae("relay", "codex", "a", "b", "--session", CODEX, "--no-launch").code == 0
    [copy] = target.rglob("rollout-*")
    assert [json.loads(line)["ordinal"] for line in copy.read_text().splitlines()] == [
        0,
        1,
        2,
        3,
        4,
    ]


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [("offers/claude/a", "settings", "setings"), ("received/claude/b", '[\\"theme\\"]', "theme")],
)
def test_a_misspelt_key_in_the_ledger_does_not_stop_a_launch(clikae, used, kind, old, new):
    path = clikae.store / f"sharing/{kind}.json"
    assert old in path.read_text()
    write(path, path.read_text().replace(old, new))
    shutil.rmtree(this_store().cache)
    assert forks.run("claude b -- -p hello").code == 0


@pytest.mark.parametrize("depth", [90, 400, 900, 50_000])
def test_a_deeply_nested_tool_input_costs_only_its_own_line(clikae, home, depth):
    path = next(clikae.store.rglob(f"{CLAUDE}.jsonl"))
    call = {
        "type": "assistant",
        "message": {"content": [{"type": "tool_use", "name": "Deep", "input": "@"}]},
    }
    append(path, json.dumps(call).replace('"@"', '{"a":' * depth + "1" + "}" * depth) + "\n")
    append(path, [LAST_WORDS[CLAUDE]])
    steps = clikae("show", CLAUDE, "--json").json["steps"]
    assert steps[-1]["text"] == "After the wall."
    assert len(steps) == (7 if depth < 100 else 6)
    for line in (
        f"export {CLAUDE} --redact",
        f"replay {CLAUDE} --at {len(steps)}",
        *(line for line in REPEATABLE if re.match(f"to (codex|grok) a --session {CLAUDE}", line)),
    ):
        result = forks.run(line)
        assert result.code == 0, result
