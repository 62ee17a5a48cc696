"""The results that a recorded replay hands out, in a file that each call of its hook opens."""

from __future__ import annotations

import errno
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from clikae.model.conversation import CommandResult
from clikae.model.json_access import Record
from clikae.model.plain_text import encodable

_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE fixtures (command TEXT, output TEXT, code INT, is_glob INT);
CREATE TABLE results (command TEXT, output TEXT, code INT, ahead INT);
CREATE INDEX by_command ON results (command);
CREATE TABLE misses (call TEXT);
CREATE TABLE played (command TEXT);
"""


class Fixture(NamedTuple):
    """A command's result that the user supplies for a replay."""

    command: str
    output: str
    code: int
    is_glob: bool


class Recording:
    """The command results that a recorded replay can hand out, and the calls that it refused."""

    def __init__(self, scratch: Path) -> None:
        self._path = scratch / "recording.sqlite"

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30)) as file:
                yield file
        except sqlite3.OperationalError as error:
            raise OSError(errno.EIO, str(error).capitalize(), str(self._path)) from None

    def create(
        self, fixtures: Sequence[Fixture], results: Iterable[tuple[CommandResult, bool]]
    ) -> None:
        """Store the results. Each comes with whether it was recorded after the branch point."""
        with self._open() as file:
            file.executescript(_SCHEMA)
            with file:
                file.executemany("INSERT INTO fixtures VALUES (?, ?, ?, ?)", fixtures)
                rows = (
                    (_key(ran.command), encodable(ran.output), ran.code, ahead)
                    for ran, ahead in results
                )
                file.executemany("INSERT INTO results VALUES (?, ?, ?, ?)", rows)

    def result_of(self, command: str) -> CommandResult | None:
        """The result for a command: a fixture's, or else the next unused one after the branch
        point, or else the latest one used.
        """
        command = _key(command)
        with self._open() as file, file:
            file.execute("BEGIN IMMEDIATE")
            for wanted, output, code, is_glob in file.execute(
                "SELECT * FROM fixtures ORDER BY rowid"
            ).fetchall():
                if fnmatchcase(command, wanted) if is_glob else command == _key(wanted):
                    return CommandResult(command, output, code)
            query = (
                "SELECT rowid, output, code FROM results WHERE command = ? ORDER BY ahead DESC, "
                "rowid * (2 * ahead - 1)"
            )
            row = file.execute(query, [command]).fetchone()
            if not row:
                return None
            file.execute("UPDATE results SET ahead = 0 WHERE rowid = ?", [row[0]])
            file.execute("INSERT INTO played VALUES (?)", [command])
            return CommandResult(command, row[1], row[2])

    def played(self) -> list[str]:
        """The commands that have been given a recorded result."""
        with self._open() as file:
            return [command for (command,) in file.execute("SELECT DISTINCT command FROM played")]

    def add_miss(self, tool: str, arguments: object, reason: str) -> None:
        with self._open() as file, file:
            file.execute(
                "INSERT INTO misses VALUES (?)",
                [json.dumps({"tool": tool, "input": arguments, "reason": reason})],
            )

    def misses(self) -> list[Record]:
        with self._open() as file:
            return [
                json.loads(call)
                for (call,) in file.execute("SELECT call FROM misses ORDER BY rowid")
            ]


def _key(command: str) -> str:
    return encodable(command).strip()
