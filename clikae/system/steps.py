"""The journal's steps on files and folders."""

from __future__ import annotations

import errno
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from clikae.system import files, trash, trees
from clikae.system.journal import JournalStep
from clikae.text.errors import CodedError


@dataclass(frozen=True)
class MakeFolder(JournalStep):
    """The step that makes a folder."""

    path: str

    def do(self) -> None:
        files.make_private_folder(Path(self.path))

    def undo(self) -> None:
        with suppress(OSError):  # it was never made, or something has been put in it since
            os.rmdir(self.path)


@dataclass(frozen=True)
class DropIfEmpty(JournalStep):
    """The step that removes a folder, if it is empty."""

    path: str

    def finish(self) -> None:
        with suppress(OSError):  # it is not empty, and an empty one that stays does no harm
            os.rmdir(self.path)


@dataclass(frozen=True)
class Write(JournalStep):
    """The step that writes or deletes a file."""

    path: str
    before: str | None  # None is no file
    after: str | None
    mode: int

    def do(self) -> None:
        if files.read_exactly(Path(self.path)) not in (self.before, self.after):
            raise CodedError("changed_by_another", path=self.path)
        self._put(self.after)

    def undo(self) -> None:
        with suppress(OSError):  # a draft that stays is replaced by the next write
            files.draft_of(Path(self.path)).unlink()
        # A file that someone has edited since is theirs.
        if files.read_exactly(Path(self.path)) == self.after:
            self._put(self.before)

    def _put(self, text: str | None) -> None:
        if text is None:
            Path(self.path).unlink(missing_ok=True)
        else:
            files.write_text(Path(self.path), text, mode=self.mode)


@dataclass(frozen=True)
class Link(JournalStep):
    """The step that makes, changes or removes a link."""

    path: str
    before: str | None  # None is no link
    after: str | None

    def do(self) -> None:
        self._point(self.before, self.after)

    def undo(self) -> None:
        self._point(self.after, self.before)

    def _point(self, old: str | None, new: str | None) -> None:
        link = Path(self.path)
        draft = files.draft_of(Path(self.path))
        if files.exists(draft):
            draft.unlink()
        if files.exists(link) and not link.is_symlink():
            if new == self.after and new is not None:
                raise CodedError("in_way_of_link", link=link)
        elif (os.readlink(link) if link.is_symlink() else None) == old:
            if new is None:
                link.unlink()
            else:
                draft.symlink_to(new)
                draft.replace(link)


@dataclass(frozen=True)
class LeaveLink(JournalStep):
    """The step that leaves a link where a folder was.

    If a program has made that folder again meanwhile, the move still stands.
    """

    path: str
    target: str

    def do(self) -> None:
        if not files.exists(self.path):
            os.symlink(self.target, self.path)

    def undo(self) -> None:
        if os.path.islink(self.path) and os.readlink(self.path) == self.target:
            os.unlink(self.path)

    def finish(self) -> None:
        if not os.path.islink(self.path):
            raise CodedError("path_made_again", path=self.path, target=self.target)


@dataclass(frozen=True)
class Move(JournalStep):
    """The step that moves a folder.

    Across file systems it is copied, and the original is kept under another name until the end.
    """

    source: str
    destination: str
    inode: int  # tells the original from a folder that an engine has since made in its place

    @property
    def _aside(self) -> Path:
        return Path(self.source).with_name(f".{Path(self.source).name}.clikae-moved")

    @property
    def _draft(self) -> Path:
        return files.draft_of(Path(self.destination))

    def _unmoved(self) -> bool:
        return files.exists(self.source) and os.lstat(self.source).st_ino == self.inode

    def do(self) -> None:
        if files.exists(self.destination):
            if self._unmoved():
                raise CodedError("path_exists", destination=self.destination)
            return
        if not files.exists(self._aside):
            try:
                os.rename(self.source, self.destination)
                return
            except OSError as error:
                if error.errno != errno.EXDEV:
                    raise
            trees.erase(self._draft)
            trees.copy(Path(self.source), self._draft)
            os.rename(self.source, self._aside)
        os.rename(self._draft, self.destination)

    def undo(self) -> None:
        if files.exists(self._aside):
            if files.exists(self.destination) and not files.exists(self._draft):
                if trees.listing(Path(self.destination)) == trees.listing(self._aside):
                    os.rename(self.destination, self._draft)
                else:  # it has been used since it was copied
                    trash.discard(self.destination)
            os.rename(self._aside, self.source)
        elif files.exists(self.destination) and not self._unmoved():
            os.rename(self.destination, self.source)
        trees.erase(self._draft)

    def finish(self) -> None:
        trees.erase(self._aside)


@dataclass(frozen=True)
class Copy(JournalStep):
    """The step that copies a folder to a free place.

    Undoing it trashes a copy that has been used since.
    """

    source: str
    destination: str

    def do(self) -> None:
        draft = files.draft_of(Path(self.destination))
        if files.exists(self.destination):
            if (
                not trees.listing(Path(self.source)).keys()
                <= trees.listing(Path(self.destination)).keys()
            ):
                raise CodedError("path_exists", destination=self.destination)
            return
        trees.erase(draft)
        trees.copy(Path(self.source), draft)
        draft.rename(self.destination)

    def undo(self) -> None:
        draft = files.draft_of(Path(self.destination))
        destination = Path(self.destination)
        if files.exists(destination) and destination.is_symlink():
            return
        if destination.is_dir() and trees.listing(destination) != trees.listing(Path(self.source)):
            trash.discard(self.destination)
        elif destination.is_dir():
            destination.rename(draft)
        trees.erase(draft)


@dataclass(frozen=True)
class EraseAfterwards(JournalStep):
    """The step that erases a copied login, so that it is not left in the trash or the journal."""

    path: str

    def finish(self) -> None:
        Path(self.path).unlink(missing_ok=True)


@dataclass(frozen=True)
class Trash(JournalStep):
    """The step that moves something to the trash.

    It cannot be undone, so it is an operation's last step that can fail.
    """

    path: str
    inode: int

    def do(self) -> None:
        if files.exists(self.path) and os.lstat(self.path).st_ino == self.inode:
            trash.discard(self.path)


@dataclass(frozen=True)
class TrashAfterwards(JournalStep):
    """The step that moves something to the trash, once the rest of the operation has succeeded."""

    path: str

    def finish(self) -> None:
        if files.exists(self.path):
            trash.discard(self.path)


KINDS = (
    MakeFolder,
    DropIfEmpty,
    Write,
    Link,
    LeaveLink,
    Move,
    Copy,
    EraseAfterwards,
    Trash,
    TrashAfterwards,
)
