"""Carrying a codex thread: its chain of rollouts, its title and its row in the database."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from fnmatch import fnmatch
from itertools import chain
from pathlib import Path

from clikae.adapters import copies, trust
from clikae.adapters.abilities.writer import SessionWriter
from clikae.adapters.codex import rollouts
from clikae.adapters.codex.copies import ORDINAL, body, compare
from clikae.adapters.copies import Relation
from clikae.model.branch_point import BranchPoint
from clikae.model.imported import Import
from clikae.model.json_access import record_at
from clikae.model.sample import Sample
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.system import files
from clikae.system.jsonl import parse
from clikae.system.sqlite import SQLITE_ERRORS
from clikae.text.errors import CodedError


class CodexWriter(SessionWriter):
    """Writes sessions into a codex tank."""

    can_import = True
    can_branch = True

    def relation(self, session: Session, target: Tank) -> Relation:
        theirs = _current(target, session)
        if theirs is None:
            return Relation.ABSENT
        return compare(Path(session.location), theirs)

    def set_aside(self, session: Session, target: Tank) -> str:
        theirs = _current(target, session)
        assert theirs
        new_id = copies.id_from_contents(theirs)
        if new_id not in rollouts.current_files(target.path):
            with files.replacing(rollouts.new_path(target.path, new_id)) as file:
                file.writelines(_flattened(theirs, session.id, new_id))
        _copy_title(target, session.id, target, new_id)
        return new_id

    def copy(self, session: Session, target: Tank, replace: bool) -> str:
        """A fork or a revert arrives as one file.

        Given a chain, codex shows only part of it on screen.
        """
        _copy_title(session.tank, session.id, target, session.id)
        place = _current(target, session)
        if place and not replace:
            _point_database(target, session.id, place)
            return str(place)
        link = None
        if place is None:
            place = _plain(target.path / Path(session.location).relative_to(session.tank.path))
        elif copies.compare(
            Path(session.location), place, lambda _: False
        ) is Relation.BEHIND and not self.inherited_marks(session):
            place = _plain(place)
        else:
            # The copy would rewrite the target's file, not just extend it. A fork may depend on
            # that file, so keep it and write a new one, as codex does for a revert.
            link = _give_next_name(target, session.id, place)
            place = _plain(link)
        with files.replacing(place) as file:
            file.writelines(_flattened(Path(session.location), session.id, session.id))
        _point_database(target, session.id, place)
        if link and link != place:
            link.unlink()
        return str(place)

    def pass_on_trust(self, source: Tank, target: Tank, cwd: str) -> None:
        trust.copy_entry(source.path / "config.toml", target.path / "config.toml", "projects", cwd)

    def write_import(self, tank: Tank, imported: Import) -> str:
        from clikae.adapters.codex import importer

        return str(importer.write(tank, imported))

    def write_branch(self, source: str, tank: Tank, point: BranchPoint) -> str:
        from clikae.adapters.codex import branch

        return str(branch.write(Path(source), tank, point))

    def write_sample(self, home: Path, sample: Sample) -> None:
        from clikae.adapters.codex.sample import write

        write(home, sample)

    def inherited_marks(self, session: Session) -> list[str]:
        ancestors = rollouts.ancestors(Path(session.location))
        return [path.name.removesuffix(".zst") for path, _ in ancestors]


def _current(tank: Tank, session: Session) -> Path | None:
    file = rollouts.current_files(tank.path).get(rollouts.ids_in_name(session.location)[0])
    return Path(file.location) if file else None


def _give_next_name(target: Tank, thread: str, old: Path) -> Path:
    """Link an old rollout under the new one's name, before the database is changed.

    codex opens the file that its database names, and clikae the newest. So a kill never parts the
    two.
    """
    following = rollouts.new_id(after=rollouts.ids_in_name(str(old))[1])
    place = rollouts.new_path(target.path, f"{thread}_{following}")
    files.make_private_folder(place.parent)
    link = Path(f"{place}.zst") if old.suffix == ".zst" else place
    os.link(files.real(old), link)
    _point_database(target, thread, place)
    return link


def _plain(path: Path) -> Path:
    return path.with_name(path.name.removesuffix(".zst"))


def _flattened(path: Path, old_id: str, new_id: str) -> Iterator[bytes]:
    """A thread's whole chain as one file. The header's record of who began it stays as it is."""
    first = next(copies.pieces(path), b"")
    ordinal = 0
    header = parse(first)
    is_chain = bool(header and record_at(header, "payload").pop("history_base", None))
    if is_chain:
        first = json.dumps(header, separators=(",", ":")).encode() + b"\n"
    for line in chain([first], body(path)):
        line = ORDINAL.sub(rb"\g<1>%d" % ordinal, line) if is_chain else line
        ordinal += line.endswith(b"\n")
        yield (
            line
            if new_id == old_id
            else line.replace(f'"{old_id}"'.encode(), f'"{new_id}"'.encode())
        )


def _copy_title(source: Tank, old_id: str, target: Tank, new_id: str) -> None:
    title = rollouts.titles(source.path).get(old_id)
    if title and title != rollouts.titles(target.path).get(new_id):
        rollouts.set_title(target.path, new_id, title)


def _point_database(target: Tank, thread: str, place: Path) -> None:
    """Point codex's database at a thread's file.

    Once codex knows a thread, it opens the file that its database names, whatever else is there.
    """
    for path in (
        entry.path for entry in files.entries(target.path) if fnmatch(entry.name, "state_*.sqlite")
    ):
        try:
            with closing(sqlite3.connect(path, timeout=10)) as database, database:
                columns = {row[1] for row in database.execute("PRAGMA table_info(threads)")}
                wanted = {"rollout_path": str(place.resolve()), "archived": 0, "archived_at": None}
                changes = {name: value for name, value in wanted.items() if name in columns}
                if changes:
                    assignments = ", ".join(f"{name} = ?" for name in changes)
                    database.execute(
                        f"UPDATE threads SET {assignments} WHERE id = ?",
                        [*changes.values(), thread],
                    )
        except SQLITE_ERRORS as error:
            raise CodedError("codex_update_failed", path=path, error=error) from None
