"""Writing sessions into a claude tank: copies, imports and branches."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from clikae.adapters import copies, trust
from clikae.adapters.abilities.writer import SessionWriter
from clikae.adapters.claude.config_lock import config_lock
from clikae.adapters.claude.login import state_file
from clikae.adapters.claude.sessions import FOLDERS_BY_ID
from clikae.adapters.claude.transcript import is_bookkeeping
from clikae.adapters.copies import Relation
from clikae.model.branch_point import BranchPoint
from clikae.model.imported import Import
from clikae.model.json_access import Record, record_at, value_at
from clikae.model.sample import Sample
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.system import config_edit, files, log, paths
from clikae.system.jsonl import Lines
from clikae.text.errors import ClikaeError

_SIDE_DEPTH = 8


class ClaudeWriter(SessionWriter):
    """Writes sessions into a claude tank."""

    can_import = True
    can_branch = True

    def relation(self, session: Session, target: Tank) -> Relation:
        return copies.compare(Path(session.location), _place_in(target, session), is_bookkeeping)

    def set_aside(self, session: Session, target: Tank) -> str:
        place = _place_in(target, session)
        new_id = copies.id_from_contents(place)
        kept = place.with_stem(new_id)
        if files.exists(kept):  # an interrupted carry got this far
            return new_id
        plans = [
            (plan, plan.with_stem(f"{plan.stem}-{new_id[:8]}")) for plan in _plans(target, place)
        ]
        copies.copy_all([*_named_by_id(target, place, target, kept), *plans], replace=True)
        own_id = re.compile(rb'("session_?[iI]d": ?")' + re.escape(place.stem.encode()))
        with files.replacing(kept) as file:
            for line in copies.pieces(place):
                for old, new in plans:
                    line = line.replace(
                        f'"slug":"{old.stem}"'.encode(), f'"slug":"{new.stem}"'.encode()
                    )
                file.write(own_id.sub(rb"\g<1>" + new_id.encode(), line))
        return new_id

    def copy(self, session: Session, target: Tank, replace: bool) -> str:
        place = _place_in(target, session)
        pairs = list(_named_by_id(session.tank, Path(session.location), target, place))
        plans = [
            (plan, target.path / "plans" / plan.name)
            for plan in _plans(session.tank, Path(session.location))
        ]
        if paths.is_same(Path(session.location), place):
            # The tanks share the transcript, but each has its own tasks and plans, and the target's
            # may be out of date.
            pairs, plans = (list(filter(_is_newer, both)) for both in (pairs, plans))
            replace = True
        for plan, there in plans:
            if (
                replace
                and files.exists(there)
                and not plan.read_bytes().startswith(text := there.read_bytes())
            ):
                # It may be hand-edited.
                pairs.append((there, there.with_stem(f"{there.stem}-{zlib.crc32(text):08x}")))
            pairs.append((plan, there))
        copies.copy_all(pairs, replace=replace)
        if not paths.is_same(Path(session.location), place):
            copies.copy_all([(Path(session.location), place)], replace=replace)
        return str(place)

    def pass_on_trust(self, source: Tank, target: Tank, cwd: str) -> None:
        def trusted_names(state: Record) -> list[str]:
            projects = record_at(state, "projects")
            names = (
                name
                for folder in trust.covering(cwd)
                for name in trust.spellings_in(projects, folder)
            )
            return [name for name in names if value_at(projects, name, "hasTrustDialogAccepted")]

        def add(state: Record) -> None:
            if not trusted_names(state):
                # claude looks the directory up by its own spelling, which is the source's if it has
                # an entry there.
                for name in trust.spellings_in(granted, cwd) or [cwd]:
                    config_edit.table_in(state, state_file(target), "projects", name)[
                        "hasTrustDialogAccepted"
                    ] = True

        with log.ignoring(ClikaeError):  # without the entry, claude asks the user
            granted = trusted_names(files.read_json(state_file(source)))
            if granted:
                config_edit.edit(state_file(target), add, lock=config_lock)

    def write_import(self, tank: Tank, imported: Import) -> str:
        from clikae.adapters.claude import importer

        return str(importer.write(tank, imported))

    def write_branch(self, source: str, tank: Tank, point: BranchPoint) -> str:
        from clikae.adapters.claude import branch

        return str(branch.write(Path(source), tank, point))

    def write_sample(self, home: Path, sample: Sample) -> None:
        from clikae.adapters.claude.sample import write

        write(home, sample)


def _place_in(target: Tank, session: Session) -> Path:
    # claude cannot resume an id that it finds under two folders, so an existing copy keeps its
    # place.
    folders = [
        Path(session.location).parent.name,
        *(entry.name for entry in files.entries(target.path / "projects")),
    ]
    places = [target.path / "projects" / folder / Path(session.location).name for folder in folders]
    if files.exists(places[0]):
        return places[0]
    # Another project's folder that cannot be read is passed over: claude cannot find a copy there
    # either.
    return next((place for place in places if os.path.exists(place)), places[0])


def _is_newer(pair: tuple[Path, Path]) -> bool:
    ours, theirs = pair
    return not files.exists(theirs) or ours.stat().st_mtime_ns > theirs.stat().st_mtime_ns


def _named_by_id(
    source: Tank, path: Path, target: Tank, place: Path
) -> Iterator[tuple[Path, Path]]:
    folders = [(path.with_suffix(""), place.with_suffix(""))]
    folders += [
        (source.path / name / path.stem, target.path / name / place.stem) for name in FOLDERS_BY_ID
    ]
    for old, new in folders:
        for file, _ in files.find(old, "", _SIDE_DEPTH):
            yield Path(file), new / Path(file).relative_to(old)
    for entry in files.entries(source.path / "todos"):
        if entry.name.startswith(path.stem):
            yield (
                Path(entry.path),
                target.path / "todos" / entry.name.replace(path.stem, place.stem),
            )


def _plans(tank: Tank, path: Path) -> list[Path]:
    """Plan files are named by the records' `slug` field."""
    plans = {
        Path(file).stem.encode(): Path(file)
        for file, _ in files.find(tank.path / "plans", ".md", 0)
    }
    if not plans:
        return []
    slugs = {slug for line in Lines(path) for slug in re.findall(rb'"slug": ?"([\w-]+)"', line)}
    return [plans[slug] for slug in sorted(slugs & plans.keys())]
