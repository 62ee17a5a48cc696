"""Planning an operation. Nothing is touched until its steps are given to the journal."""

from __future__ import annotations

import os
import time
from itertools import count
from pathlib import Path

from clikae.system import files, shellrc, trash
from clikae.system.journal import JournalStep
from clikae.system.steps import Link, MakeFolder, Move, Trash, Write
from clikae.text.errors import CodedError

PRIVATE = 0o600


class Changes:
    """The file changes that an operation plans.

    Paths are named as they are before the operation, and edits of one file add up to one write.
    """

    def __init__(self) -> None:
        self.first: list[JournalStep] = []
        self.last: list[JournalStep] = []
        self.notes: list[str] = []  # what the user should be told
        self._folders: dict[Path, MakeFolder] = {}
        self._edits: dict[Path, Write | Link] = {}
        self._moves: list[Move] = []

    def text(self, path: Path) -> str | None:
        """The file as the changes so far leave it."""
        edit = self._edits.get(files.real(path))
        return edit.after if edit else files.read_exactly(path)

    def put(
        self, path: Path, text: str | None, *, mode: int = PRIVATE, backup: bool = False
    ) -> None:
        """None deletes the file.

        `mode` is for a new one, and `backup` is for a shell's start-up file.
        """
        if text == self.text(path):
            return
        real = files.place_to_write(path)
        before = files.read_exactly(path)
        if before is not None:
            mode = real.stat().st_mode & 0o7777
            _require_writable(real)
            if backup and real not in self._edits:
                self.put(_backup_of_start_up_file(path), before, mode=mode)
        self.make_folder(real.parent)
        self._edits[real] = Write(str(real), before, text, mode)

    def link(self, path: Path, target: str | None) -> None:
        place = files.place_to_write(path.with_name("beside")).with_name(path.name)
        self.make_folder(place.parent)
        self._edits[place] = Link(
            str(place), os.readlink(path) if path.is_symlink() else None, target
        )

    def move(self, source: Path, destination: Path) -> None:
        _require_writable(source.parent)
        self.make_folder(destination.parent)
        self._moves.append(
            Move(
                str(files.real(source.parent) / source.name),
                str(destination),
                source.lstat().st_ino,
            )
        )

    def trash(self, path: Path) -> None:
        """Add no step that can fail after this one."""
        trash.check_usable()
        _require_writable(path.parent)
        self.last.append(Trash(str(path), path.lstat().st_ino))

    def make_folder(self, folder: Path) -> None:
        if files.exists(folder):
            _require_writable(folder)
        else:
            self.make_folder(folder.parent)
            self._folders[folder] = MakeFolder(str(folder))

    def steps(self) -> list[JournalStep]:
        """What is inside a folder is edited before it moves.

        What points at it is edited afterwards.
        """
        edits = {path: edit for path, edit in self._edits.items() if edit.before != edit.after}
        inside = [
            edit
            for path, edit in edits.items()
            if any(path.is_relative_to(m.source) for m in self._moves)
        ]
        outside = [edit for edit in edits.values() if edit not in inside]
        return [*self.first, *self._folders.values(), *inside, *self._moves, *outside, *self.last]


def backup_of(path: Path) -> Path:
    stem = f"{path}.clikae.bak.{time.strftime('%Y%m%d-%H%M%S')}"
    return Path(
        next(name for n in count() if not files.exists(name := stem + (f".{n}" if n else "")))
    )


def _backup_of_start_up_file(path: Path) -> Path:
    """The path of a file's backup.

    It is hidden if a shell would source it, because its old aliases would then replace the new
    ones.
    """
    hidden = f".{path.name}"
    places = [path.with_name(hidden), Path.home() / hidden]
    if not path.parent.name.endswith(".d"):
        # The backup may be visible. In a *.d folder it may not: every visible file may be sourced.
        places.insert(0, path)
    backups = [backup_of(place) for place in places]
    return next((backup for backup in backups if not shellrc.would_be_sourced(backup)), backups[-1])


def _require_writable(path: Path) -> None:
    # Respect a read-only file, although a rename could replace it. The mode bits are checked too,
    # because `os.access` always says yes to root.
    if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise CodedError("file_read_only", path=path)
