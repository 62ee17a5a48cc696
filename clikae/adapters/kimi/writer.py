"""Carrying a kimi session, which is one folder."""

from __future__ import annotations

from pathlib import Path

from clikae.adapters import copies
from clikae.adapters.abilities.writer import SessionWriter
from clikae.adapters.copies import Relation
from clikae.adapters.kimi import importer
from clikae.adapters.kimi.layout import MAIN_WIRE, STATE, folder_of, trust_file
from clikae.adapters.kimi.sessions import KimiSessions
from clikae.model.imported import Import
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.system import files, log
from clikae.text.errors import ClikaeError


class KimiWriter(SessionWriter):
    """Writes sessions into a kimi tank."""

    can_import = True
    can_branch = True

    def relation(self, session: Session, target: Tank) -> Relation:
        folder = _folder_in(target, session)
        if not files.exists(folder / STATE):  # a carry may have been cut short before it
            return Relation.ABSENT
        return KimiSessions().compare(session.location, str(folder / MAIN_WIRE))

    def set_aside(self, session: Session, target: Tank) -> str:
        folder = _folder_in(target, session)
        kept = folder.with_name(f"session_{copies.id_from_contents(folder / MAIN_WIRE)}")
        if not files.exists(kept / STATE):
            copies.duplicate_folder(folder, _contents(folder), kept)
        return kept.name

    def copy(self, session: Session, target: Tank, replace: bool) -> str:
        old = folder_of(session.location)
        new = _folder_in(target, session)
        pairs = ((path, new / path.relative_to(old)) for path in _contents(old))
        copies.copy_all(pairs, replace=replace)
        return str(new / MAIN_WIRE)

    def pass_on_trust(self, source: Tank, target: Tank, cwd: str) -> None:
        with log.ignoring(ClikaeError, OSError):  # without the record, kimi asks the user
            if files.exists(trust_file(source, cwd)):
                files.copy(trust_file(source, cwd), trust_file(target, cwd))

    def write_import(self, tank: Tank, imported: Import) -> str:
        return str(importer.write(tank, imported))


def _folder_in(target: Tank, session: Session) -> Path:
    folder = folder_of(session.location)
    return target.path / "sessions" / folder.parent.name / folder.name


def _contents(folder: Path) -> list[Path]:
    """A session's files. The state comes last, since it makes a folder a session."""
    return copies.files_in_order(folder, last=[folder / MAIN_WIRE, folder / STATE])
