"""Which folders a user has told an engine to trust."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from clikae.model.errors import ClikaeError
from clikae.model.fields import record_at
from clikae.system import documents


def covering(cwd: str) -> Iterator[str]:
    """The folders whose trust extends to this one: itself and its parents, within a git repository."""
    for folder in (Path(cwd), *Path(cwd).parents):
        yield str(folder)
        if (folder / ".git").exists():
            return


def copy_entry(source: Path, target: Path, table: str, cwd: str) -> None:
    """Copy a folder's entry between two TOML files, unless the target has an opinion of its own."""

    def add(document: Any) -> None:
        known = record_at(document, table)
        folder = next((folder for folder in covering(cwd) if folder in entries or folder in known), None)
        if folder and folder not in known:
            documents.table_in(document, target, table)[folder] = entries[folder]

    with suppress(ClikaeError):  # the engine will ask
        entries = record_at(documents.load(source), table)
        documents.edit(target, add)
