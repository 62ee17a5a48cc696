"""Reading line-by-line files that are huge, still growing, and sometimes torn."""

from __future__ import annotations

import io
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from clikae.model.json_access import MAX_DEPTH, Record, shallow
from clikae.model.plain_text import encodable
from clikae.system import files, log
from clikae.text.errors import UnreadableError

MAX_LINE_BYTES = 64 * 2**20
_BUFFER_BYTES = 2**19
_SAMPLE_BYTES = 2048

_decode = json.JSONDecoder(parse_constant=lambda _: None).raw_decode


def parse(line: bytes) -> Record | None:
    """The JSON object on a line, or None if the line is anything else."""
    try:
        text = line.decode("utf-8", "replace")
        if text[:1] != "{":
            text = text.lstrip("\ufeff \t\r\n")
        value, end = _decode(text)
        if line.count(b"{") + line.count(b"[") > MAX_DEPTH:  # counting is far quicker than looking
            shallow(value)
    except (ValueError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, dict) and not text[end:].strip() else None


def records(lines: Iterable[bytes]) -> Iterator[Record]:
    return filter(None, map(parse, lines))


def records_in(path: Path | str) -> Iterator[Record]:
    """The records of a file. One that is missing has none. One that cannot be read is an error."""
    try:
        yield from records(Lines(path))
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        raise files.unreadable(path, error) from None


def records_or_none(path: Path | str) -> Iterator[Record]:
    """Like `records_in`, for when no harm comes of passing over a file that cannot be read."""
    with log.ignoring(UnreadableError):
        yield from records_in(path)


def last_records(path: Path | str, window: int = 2**20) -> Iterator[Record]:
    """The records in the last `window` bytes of a file, newest first.

    It is for polling what an open session is doing, so a file that cannot be read just now has
    none.
    """
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - window))
            return records(reversed(file.read(window).split(b"\n")))
    except OSError:
        return iter(())


def lines_with(path: Path | str, mark: bytes, start: int) -> Iterator[bytes]:
    """The short lines from `start` on that hold `mark`. Searching is faster than splitting."""
    search = re.compile(re.escape(mark)).search  # quicker than `bytes.find`
    with open(path, "rb", buffering=0) as file:
        while block := os.pread(file.fileno(), _BUFFER_BYTES, start):
            end = 0
            while found := search(block, end):
                end = block.find(b"\n", found.end()) + 1 or len(block)
                yield block[block.rfind(b"\n", 0, found.start()) + 1 : end]
            # The next block starts with the line that this one cut, unless that is too long to
            # matter.
            start += (len(block) == _BUFFER_BYTES and block.rfind(b"\n") + 1) or len(block)


def open_plain(path: Path | str, buffer_bytes: int = _BUFFER_BYTES) -> BinaryIO:
    """Open a file for reading, unpacking it if it is named `.zst`."""
    if not os.fspath(path).endswith(".zst"):
        return open(path, "rb", buffering=buffer_bytes)
    from clikae.system.zstd import Unpacked

    return io.BufferedReader(Unpacked(path), buffer_bytes)


class _CutLine:
    """A line that is read in several blocks. Past the limit, only its length is kept."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []
        self.length = 0

    def add(self, piece: bytes) -> None:
        self.length += len(piece)
        if self.length <= MAX_LINE_BYTES:
            self.pieces.append(piece)


class Lines:
    """The lines of a file, split on byte 0x0A alone, starting at a cursor if that is still good."""

    def __init__(self, path: Path | str, cursor: str | None = None) -> None:
        self.path = os.fspath(path)
        self._status = os.stat(path)
        self.size = self._status.st_size
        self.start = self.offset = self._resume_at(cursor)
        self.too_long = 0

    @property
    def is_continued(self) -> bool:
        return self.start > 0

    def __iter__(self) -> Iterator[bytes]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[bytes]]:
        """The lines, many at a time, which is quicker. `offset` is at the end of each batch."""
        with open_plain(self.path, io.DEFAULT_BUFFER_SIZE) as file:
            if self.offset:
                file.seek(self.offset)
            unfinished = _CutLine()
            while batch := io.BytesIO(file.read(_BUFFER_BYTES)).readlines():
                # A read can begin and end in the middle of a line.
                start_of_next = b"" if batch[-1].endswith(b"\n") else batch.pop()
                if batch:
                    unfinished.add(batch[0])
                    batch[:1] = self._unless_too_long(unfinished)
                    self.offset += sum(map(len, batch))
                    unfinished = _CutLine()
                    yield batch
                unfinished.add(start_of_next)
        if unfinished.length and (last := self._unless_too_long(unfinished)):
            # A last line that is not JSON may be half written, so the cursor stays before it.
            if parse(last[0]) is not None:
                self.offset += unfinished.length
            yield last

    def _unless_too_long(self, line: _CutLine) -> list[bytes]:
        if line.length <= MAX_LINE_BYTES:
            return [b"".join(line.pieces)]
        self.too_long += 1
        self.offset += line.length
        return []

    def cursor(self) -> str:
        """Names the place that reading has reached, and the bytes that led there.

        Take it only after the last line: until then it is up to a batch ahead.
        """
        return f"{self.offset} {self._status.st_mtime_ns} {self._fingerprint(self.offset)}"

    def _resume_at(self, cursor: str | None) -> int:
        if not cursor or self.path.endswith(".zst"):
            return 0
        offset, written, fingerprint = cursor.split(" ")
        only_grew = self._status.st_size > int(offset) or self._status.st_mtime_ns == int(written)
        return int(offset) if only_grew and self._fingerprint(int(offset)) == fingerprint else 0

    def _fingerprint(self, offset: int) -> str:
        size = min(offset, _SAMPLE_BYTES)
        with open(self.path, "rb", buffering=0) as file:
            ends = os.pread(file.fileno(), size, 0) + os.pread(file.fileno(), size, offset - size)
        return f"{self._status.st_ino}:{zlib.crc32(ends)}"


def dumps(rows: Iterable[Record]) -> str:
    """Records as the engines write them: compact, one to a line."""
    text = "".join(
        json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows
    )
    # Some readers split lines on the two Unicode separators, and most refuse a lone surrogate.
    return encodable(text).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def write(path: Path, rows: Iterable[Record]) -> None:
    """All at once or not at all, without holding the rows in memory."""
    with files.replacing(path) as file:
        file.writelines(dumps([row]).encode() for row in rows)
