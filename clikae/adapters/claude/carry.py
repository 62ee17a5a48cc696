"""The files that make up a claude session."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from clikae.adapters.claude.housekeeping import FOLDERS_BY_ID
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.system import files
from clikae.system.jsonl import Lines

_SIDE_DEPTH = 8


def place_in(target: Tank, session: Session) -> Path:
    # claude cannot resume an id that it finds under two folders, so an existing copy keeps its place.
    folders = [session.path.parent.name, *(entry.name for entry in files.entries(target.path / "projects"))]
    places = [target.path / "projects" / folder / session.path.name for folder in folders]
    return next((place for place in places if place.exists()), places[0])


def side_files(session: Session, target: Tank, place: Path) -> Iterator[tuple[Path, Path]]:
    yield from _files_named_by_id(session.tank, session.path, target, place)
    for plan in _plans(session.tank, session.path):
        there = target.path / "plans" / plan.name
        if there.exists() and not plan.read_bytes().startswith(text := there.read_bytes()):
            yield there, there.with_stem(f"{there.stem}-{zlib.crc32(text):08x}")  # people edit plans by hand
        yield plan, there


def _files_named_by_id(source: Tank, path: Path, target: Tank, place: Path) -> Iterator[tuple[Path, Path]]:
    folders = [(path.with_suffix(""), place.with_suffix(""))]
    folders += [(source.path / name / path.stem, target.path / name / place.stem) for name in FOLDERS_BY_ID]
    for old, new in folders:
        for file, _ in files.find(old, "", _SIDE_DEPTH):
            yield Path(file), new / Path(file).relative_to(old)
    for entry in files.entries(source.path / "todos"):
        if entry.name.startswith(path.stem):
            yield Path(entry.path), target.path / "todos" / entry.name.replace(path.stem, place.stem)


def _plans(tank: Tank, path: Path) -> list[Path]:
    """Plan files are named by the records' `slug` field."""
    plans = {Path(file).stem.encode(): Path(file) for file, _ in files.find(tank.path / "plans", ".md", 0)}
    if not plans:
        return []
    slugs = {slug for line in Lines(path) for slug in re.findall(rb'"slug": ?"([\w-]+)"', line)}
    return [plans[slug] for slug in sorted(slugs & plans.keys())]


def duplicate(tank: Tank, place: Path, new_id: str) -> None:
    if (copy := place.with_stem(new_id)).exists():  # an interrupted carry got this far
        return
    plans = [(plan, plan.with_stem(f"{plan.stem}-{new_id[:8]}")) for plan in _plans(tank, place)]
    for old, new in [*_files_named_by_id(tank, place, tank, copy), *plans]:
        files.copy(old, new)
    own_id = re.compile(rb'("session_?[iI]d": ?")' + re.escape(place.stem.encode()))
    with place.open("rb") as original, files.replacing(copy) as file:
        for line in original:
            line = own_id.sub(rb"\g<1>" + new_id.encode(), line)
            for old, new in plans:
                line = line.replace(f'"slug":"{old.stem}"'.encode(), f'"slug":"{new.stem}"'.encode())
            file.write(line)
