"""Making a scratch copy of a session's project."""

from __future__ import annotations

import os
import shutil
import stat
from pathlib import Path
from typing import NamedTuple

from clikae.lab import virtualenvs
from clikae.model import formatting
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.store.store import Store
from clikae.system import files, git, trees
from clikae.text.errors import CodedError
from clikae.text.message import Message

MAX_BYTES = 5 * 10**9
MAX_FILES = 300_000
RECORDED = "recorded"


class Project(NamedTuple):
    """The files that a replay starts from: a project as it is today, or one commit of it."""

    root: Path  # as the session spells it
    inside: Path  # the way from there to the session's directory
    commit: str | None  # None for today's files
    source: Path  # what a copy is made from

    @property
    def files(self) -> str:
        return (
            Message("files_of_commit", commit=self.commit[:12])
            if self.commit
            else Message("todays_files")
        )

    @property
    def originals(self) -> list[Path]:
        """Each path by which something in a copy could lead back."""
        return list(dict.fromkeys([self.source, self.root, files.real(self.root)]))


def project_of(store: Store, transcript: FullTranscript, revision: str | None) -> Project:
    if not (
        transcript.session.cwd
        and files.exists(transcript.session.cwd)
        and os.path.isdir(transcript.session.cwd)
    ):
        raise CodedError("project_gone", path=formatting.place(transcript.session.cwd))

    def holds_logins(folder: Path) -> bool:
        return any(
            files.real(own_folder).is_relative_to(files.real(folder))
            for own_folder in (Path.home(), store.root)
        )

    cwd = Path(transcript.session.cwd)
    if holds_logins(cwd):
        raise CodedError("project_holds_home", path=formatting.place(cwd))
    top = git.top_folder(cwd)
    spelt = next(
        (ancestor for ancestor in (cwd, *cwd.parents) if files.real(ancestor) == top), None
    )
    root = spelt if spelt and not holds_logins(spelt) else cwd
    if revision is None:
        _check_size(root)
        return Project(root, cwd.relative_to(root), None, root)
    wanted = transcript.facts.commit if revision.lower() == RECORDED else revision
    if wanted is None:
        raise CodedError("no_recorded_commit")
    if root != spelt or not (commit := git.commit_named(root, wanted)):
        raise CodedError("unknown_commit", path=formatting.place(root), wanted=wanted[:80])
    return Project(root, cwd.relative_to(root), commit, root)


def _check_size(root: Path) -> None:
    size = count = 0
    for folder, folders, names in os.walk(root):
        # It skips an unreadable folder, which `copy` then names.
        folders[:] = [name for name in folders if name != ".git"]
        count += len(names) + len(folders)
        size += sum(os.lstat(os.path.join(folder, name)).st_size for name in names)
        if size > MAX_BYTES or count > MAX_FILES:
            raise CodedError(
                "project_too_big",
                path=formatting.place(root),
                size=formatting.size(MAX_BYTES),
                max_files=MAX_FILES,
            )


def copy(project: Project, destination: Path) -> None:
    """Copy the project.

    It borrows the repository's objects, and has no remote to push to.
    """
    if git.top_folder(project.source) == files.real(project.source):
        git.borrow(project.source, destination, project.commit)
    if project.commit is None:
        try:
            shutil.copytree(
                project.source, destination, symlinks=True, ignore=_left_out, dirs_exist_ok=True
            )
        except shutil.Error as error:
            raise CodedError("cannot_copy_project", reason=error.args[0][0][2]) from None
    for link in trees.links(destination):
        # One that spells out the project's path would lead back into it.
        target = Path(os.readlink(link))
        home = next(
            (original for original in project.originals if target.is_relative_to(original)), None
        )
        if home:
            link.unlink()
            link.symlink_to(destination / target.relative_to(home))
    virtualenvs.repoint(destination, project.originals)
    (destination / project.inside).mkdir(parents=True, exist_ok=True)


def _left_out(folder: str, names: list[str]) -> list[str]:
    kinds = {name: stat.S_IFMT(os.lstat(os.path.join(folder, name)).st_mode) for name in names}
    return [
        ".git",
        *(name for name in names if kinds[name] not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)),
    ]
