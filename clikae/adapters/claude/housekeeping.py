"""What goes when a claude session does."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from clikae.model.tank import Tank
from clikae.system import files

FOLDERS_BY_ID = ("file-history", "session-env", "tasks")


def belongings(tank: Tank, paths: Sequence[str]) -> Iterator[list[str]]:
    present = {name: {entry.name for entry in files.entries(tank.path / name)} for name in FOLDERS_BY_ID}
    for path in paths:
        folder = path.removesuffix(".jsonl")
        session = os.path.basename(folder)
        by_id = (f"{tank.path}/{name}/{session}" for name, ids in present.items() if session in ids)
        beside = [folder] if files.exists(folder) else []
        yield [path, *beside, *by_id]


def title_mark() -> bytes | None:
    return b'-title"'


def leftovers(tank: Tank) -> Iterable[Path]:
    projects = [files.entries(project.path) for project in files.entries(tank.path / "projects")]
    # A session that changed directory has side files under one project and its transcript under another.
    names = {entry.name for project in projects for entry in project}
    return [
        Path(entry.path)
        for project in projects
        for entry in project
        if f"{entry.name}.jsonl" not in names
        and re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", entry.name)
        and entry.is_dir()
    ]
