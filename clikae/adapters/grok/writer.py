"""Carrying a grok session, which is one folder."""

from __future__ import annotations

import os
from pathlib import Path

from clikae.adapters import copies, trust
from clikae.adapters.abilities.writer import SessionWriter
from clikae.adapters.copies import Relation
from clikae.adapters.grok.copies import compare
from clikae.adapters.grok.layout import HISTORY, SUMMARY, UPDATES
from clikae.model.branch_point import BranchPoint
from clikae.model.imported import Import
from clikae.model.sample import Sample
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.system import files


class GrokWriter(SessionWriter):
    """Writes sessions into a grok tank."""

    can_import = True
    can_branch = True

    def relation(self, session: Session, target: Tank) -> Relation:
        return compare(Path(session.location), _main_file(_folder_in(target, session)))

    def set_aside(self, session: Session, target: Tank) -> str:
        folder = _folder_in(target, session)
        kept = folder.with_name(copies.id_from_contents(_main_file(folder)))
        if not files.exists(kept / SUMMARY):
            copies.duplicate_folder(folder, _contents(folder), kept)
        return kept.name

    def copy(self, session: Session, target: Tank, replace: bool) -> str:
        old = Path(session.location).parent
        new = _folder_in(target, session)
        copies.copy_all(
            ((path, new / path.relative_to(old)) for path in _contents(old)), replace=replace
        )
        return str(_main_file(new))

    def pass_on_trust(self, source: Tank, target: Tank, cwd: str) -> None:
        trust.copy_entry(
            source.path / "trusted_folders.toml",
            target.path / "trusted_folders.toml",
            "folders",
            cwd,
        )

    def write_import(self, tank: Tank, imported: Import) -> str:
        from clikae.adapters.grok import importer

        return str(importer.write(tank, imported))

    def write_branch(self, source: str, tank: Tank, point: BranchPoint) -> str:
        from clikae.adapters.grok import branch

        return str(branch.write(Path(source), tank, point))

    def write_sample(self, home: Path, sample: Sample) -> None:
        from clikae.adapters.grok.sample import write

        write(home, sample)


def _folder_in(target: Tank, session: Session) -> Path:
    groups = [
        Path(session.location).parent.parent.name,
        *(entry.name for entry in files.entries(target.path / "sessions")),
    ]
    folders = [
        target.path / "sessions" / group / Path(session.location).parent.name for group in groups
    ]
    if files.exists(folders[0]):
        return folders[0]
    # Another project's folder that cannot be read is passed over: grok cannot find a copy there
    # either.
    return next((folder for folder in folders if os.path.exists(folder)), folders[0])


def _main_file(folder: Path) -> Path:
    return folder / (UPDATES if files.exists(folder / UPDATES) else HISTORY)


def _contents(folder: Path) -> list[Path]:
    """The files of a session, in the order in which to copy them.

    The summary comes last, since it makes a folder a session, and says how far that has got.
    """
    return copies.files_in_order(folder, last=[_main_file(folder), folder / SUMMARY])
