"""Which folders a user has told an engine to trust."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from clikae.model.json_access import record_at
from clikae.model.tank import Tank
from clikae.system import config_edit, files, log, paths
from clikae.text.errors import ClikaeError, UnreadableError


class AsksForTrust(ABC):
    """The drivers of an engine whose interface asks before it works in a new folder."""

    @abstractmethod
    def trust_folder(self, tank: Tank, cwd: str) -> None:
        """Record in the tank what the user's yes to that question would."""


def covering(cwd: str) -> Iterator[str]:
    """The folders whose trust extends to this one: itself and its parents, within a git
    repository.
    """
    for folder in (Path(cwd), *Path(cwd).parents):
        yield str(folder)
        try:
            if files.exists(folder / ".git"):
                return
        except UnreadableError as error:  # it may be the top of a repository, where trust stops
            log.swallowed(error)
            return


def spellings_in(recorded: Iterable[str], folder: str) -> list[str]:
    """Those of the recorded names that are this folder's.

    On a Mac they can differ in case, and in how "é" is made.
    """
    composed = paths.composed(folder)
    alike = (name for name in recorded if paths.composed(name).casefold() == composed.casefold())
    return [
        name for name in alike if paths.composed(name) == composed or paths.is_same(name, folder)
    ]


def copy_entry(source: Path, target: Path, table: str, cwd: str) -> None:
    """Copy a folder's entry between two TOML files, unless the target has an opinion of its own."""

    def add(document: Any) -> None:
        known = record_at(document, table)
        for folder in covering(cwd):
            if spellings_in(known, folder):
                return
            names = spellings_in(entries, folder)
            if names:
                for name in names:  # as the engine itself spelt it
                    config_edit.table_in(document, target, table)[name] = entries[name]
                return

    with log.ignoring(ClikaeError):  # without the entry, the engine asks the user
        entries = record_at(config_edit.load(source), table)
        config_edit.edit(target, add)


def set_entry(path: Path, table: str, folder: str, values: Mapping[str, object]) -> None:
    """Set values in a folder's entry in a TOML file, under each spelling that it has there."""

    def change(document: Any) -> None:
        for name in spellings_in(record_at(document, table), folder) or [folder]:
            config_edit.table_in(document, path, table, name).update(values)

    config_edit.edit(path, change)
