"""Copying the files that make up an agy conversation."""

from __future__ import annotations

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from clikae.adapters import copies, trust
from clikae.adapters.abilities.writer import SessionWriter
from clikae.adapters.agy.transcript import is_bookkeeping
from clikae.adapters.copies import Relation
from clikae.model.json_access import Record
from clikae.model.sample import Sample
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.system import config_edit, files, log
from clikae.system.sqlite import SQLITE_ERRORS
from clikae.text.errors import ClikaeError, CodedError, UnreadableError

_BRAIN_DEPTH = 16
_SETTINGS = "antigravity-cli/settings.json"
_TRUSTED = "trustedWorkspaces"


class AgyWriter(SessionWriter):
    """Writes sessions into an agy tank."""

    def relation(self, session: Session, target: Tank) -> Relation:
        source = Path(session.location)
        found = copies.compare(source, _place_in(target, session, source), is_bookkeeping)
        if found is Relation.DIVERGED:
            raise _cannot_keep_both(target)
        return found

    def set_aside(self, session: Session, target: Tank) -> str:
        raise _cannot_keep_both(target)

    def copy(self, session: Session, target: Tank, replace: bool) -> str:
        home = session.tank.path / "antigravity-cli"
        place = _place_in(target, session, Path(session.location))
        database, older = (home / f"conversations/{session.id}.{suffix}" for suffix in ("db", "pb"))
        if not files.exists(database) and not files.exists(older):
            raise CodedError("agy_database_missing", database=database)
        if files.exists(database) and (
            replace or not files.exists(_place_in(target, session, database))
        ):
            _copy_database(database, _place_in(target, session, database))
        if session.cwd and not files.exists(place):
            # This row of history.jsonl is agy's only record of the conversation's directory.
            row = {
                "display": session.title,
                "timestamp": int(session.updated_at * 1000),
                "workspace": session.cwd,
            }
            files.append_line(
                target.path / "antigravity-cli/history.jsonl",
                json.dumps(row | {"conversationId": session.id}),
            )
        others = [older, home / f"annotations/{session.id}.pbtxt"]
        others += [
            Path(path) for path, _ in files.find(home / "brain" / session.id, "", _BRAIN_DEPTH)
        ]
        paths = [
            *(path for path in others if path != Path(session.location) and files.exists(path)),
            Path(session.location),
        ]
        copies.copy_all(
            ((path, _place_in(target, session, path)) for path in paths), replace=replace
        )
        return str(place)

    def pass_on_trust(self, source: Tank, target: Tank, cwd: str) -> None:
        """agy trusts only the very folders that it lists, and none below them."""

        def add(settings: Record) -> None:
            known = settings.get(_TRUSTED) or []
            if isinstance(known, list):
                settings[_TRUSTED] = [*known, *(name for name in names if name not in known)]

        with log.ignoring(ClikaeError):  # without the entry, agy asks the user
            listed = config_edit.load(source.path / _SETTINGS).get(_TRUSTED)
            trusted = (
                [name for name in listed if isinstance(name, str)]
                if isinstance(listed, list)
                else []
            )
            names = trust.spellings_in(trusted, cwd)
            if names:
                config_edit.edit(target.path / _SETTINGS, add)

    def write_sample(self, home: Path, sample: Sample) -> None:
        from clikae.adapters.agy.sample import write

        write(home, sample)


def _place_in(target: Tank, session: Session, path: Path) -> Path:
    return target.path / path.relative_to(session.tank.path)


def _cannot_keep_both(target: Tank) -> ClikaeError:
    # Its id is inside records that only agy can write, so it cannot be set aside under another.
    return CodedError("agy_copy_diverged", target=target.key)


def _copy_database(source: Path, destination: Path) -> None:
    """SQLite's backup includes what is still in the write-ahead log."""
    with tempfile.TemporaryDirectory(prefix="clikae-") as scratch:
        whole = source
        if files.exists(f"{source}-wal"):
            whole = Path(scratch, source.name)
            try:
                original = sqlite3.connect(f"{source.as_uri()}?mode=ro", uri=True)
                with closing(original), closing(sqlite3.connect(whole)) as backup:
                    original.backup(backup)
            except SQLITE_ERRORS as error:
                raise UnreadableError(source, str(error)) from None
        with whole.open("rb") as original_file, files.replacing(destination) as file:
            shutil.copyfileobj(original_file, file)
            for suffix in ("-wal", "-shm"):  # the older copy's would corrupt this one
                Path(f"{destination}{suffix}").unlink(missing_ok=True)
