"""Finding the files that a job changed, by comparing each one's size and time."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from clikae.model.actions import short_path
from clikae.system import git, paths, projects

MAX_FILES = 100_000

Snapshot = dict[str, str]  # each file's size and time, by its path


def snapshot(folders: Sequence[Path]) -> Snapshot | None:
    """None if the folders hold too many files. What git ignores is left out."""
    found = {}
    for folder in folders:
        listed = list(islice(_files_in(folder), MAX_FILES + 1))
        if len(listed) > MAX_FILES:
            return None
        for path in listed:
            with suppress(OSError):  # git lists a deleted file too
                status = os.lstat(path)
                found[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_mode}"
    return found


def since(before: Snapshot | None, folders: Sequence[Path], cwd: Path) -> list[str] | None:
    """The files that were added, changed or deleted. Those below `cwd` are named from there."""
    after = None if before is None else snapshot(folders)
    if before is None or after is None:
        return None
    changed = {path for path, _ in before.items() ^ after.items()}
    return sorted(short_path(path, str(cwd)) for path in changed)


def _files_in(folder: Path) -> Iterator[str]:
    known_to_git = git.files_in(folder) if projects.checkout_of(folder) else None
    if known_to_git is not None:
        yield from (os.path.join(folder, name) for name in known_to_git)
        return
    for parent, subfolders, names in os.walk(folder):
        yield from (os.path.join(parent, name) for name in names)
        # A look into the home's folders would make macOS ask for permissions.
        is_home = paths.is_same(parent, Path.home())
        subfolders[:] = [] if is_home else [name for name in subfolders if name != ".git"]
