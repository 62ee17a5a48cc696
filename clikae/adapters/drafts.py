"""Writing a new session so that it appears whole, and a kill leaves nothing behind for good.

Each new session has a new name, so a draft that was named after it would never be found again. All
the drafts of a tank therefore share one name. The caller holds the store's lock, so whatever is
there already was left by a kill.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clikae.system import files, trees


@contextmanager
def new_folder(root: Path, destination: Path) -> Iterator[Path]:
    """A folder to fill, which then becomes `destination`.

    `root` is the folder of all the tank's sessions.
    """
    with _draft_in(root, destination) as draft:
        yield draft
        files.make_private_folder(destination.parent)
        draft.rename(destination)


@contextmanager
def new_file(root: Path, destination: Path) -> Iterator[Path]:
    """Like `new_folder`, for a session that is one file."""
    with _draft_in(root, destination) as draft:
        yield draft / "session"  # without a transcript's suffix, so that nothing lists it
        files.make_private_folder(destination.parent)
        (draft / "session").rename(destination)


@contextmanager
def _draft_in(root: Path, destination: Path) -> Iterator[Path]:
    files.make_private_folder(root)
    trees.erase(files.draft_of(root / "new-session"))
    # A rename cannot cross disks, and a project's own folder may be a link to another one.
    folder = next(parent for parent in destination.parents if parent.is_dir())
    draft = files.draft_of(
        (root if folder.stat().st_dev == root.stat().st_dev else folder) / "new-session"
    )
    trees.erase(draft)
    try:
        files.make_private_folder(draft)
        yield draft
    finally:
        trees.erase(draft)
