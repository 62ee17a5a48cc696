"""Making a scratch copy of a session's project."""

from __future__ import annotations

import os
import shutil
import stat
from pathlib import Path
from typing import Literal, NamedTuple

from clikae.lab import virtualenvs
from clikae.lab.files import rebuilding
from clikae.lab.files.rebuilding import FilesThen
from clikae.model import formatting
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.store.context import Context
from clikae.store.store import Store
from clikae.system import files, git, trees
from clikae.text.errors import CodedError
from clikae.text.message import Message

MAX_BYTES = 5 * 10**9
MAX_FILES = 300_000
RECORDED = "recorded"
FILES = ("today", "then")


class Project(NamedTuple):
    """The files that a replay starts from: today's, one commit's, or those after one step."""

    root: Path  # as the session spells it
    inside: Path  # the way from there to the session's directory
    commit: str | None  # if the files are just that commit's
    source: Path  # what a copy is made from: the root, or a copy that was made earlier
    then: FilesThen | None = None

    @property
    def kind(self) -> Literal["commit", "then", "today"]:
        if self.commit:
            return "commit"
        return "then" if self.then else "today"

    @property
    def files(self) -> str:
        if self.commit:
            return Message("files_of_commit", commit=self.commit[:12])
        if self.then:
            return Message("files_at_step", step=self.then.step)
        return Message("todays_files")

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

    cwd = Path(transcript.session.cwd)
    if holds_logins(store, cwd):
        raise CodedError("project_holds_home", path=formatting.place(cwd))
    root = root_of(store, cwd)
    if revision is None:
        _check_size(root)
        return Project(root, cwd.relative_to(root), None, root)
    wanted = transcript.facts.commit if revision.lower() == RECORDED else revision
    if wanted is None:
        raise CodedError("no_recorded_commit")
    is_checkout = git.top_folder(root) == files.real(root)
    if not is_checkout or not (commit := git.commit_named(root, wanted)):
        raise CodedError("unknown_commit", path=formatting.place(root), wanted=wanted[:80])
    return Project(root, cwd.relative_to(root), commit, root)


def root_of(store: Store, cwd: Path) -> Path:
    """The top of a directory's repository, spelt as it is in `cwd`, or else the directory."""
    top = git.top_folder(cwd)
    spelt = next((folder for folder in (cwd, *cwd.parents) if files.real(folder) == top), None)
    return spelt if spelt and not holds_logins(store, spelt) else cwd


def holds_logins(store: Store, folder: Path) -> bool:
    own_folders = (Path.home(), store.root)
    return any(files.real(own).is_relative_to(files.real(folder)) for own in own_folders)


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
    if project.then and project.source == project.root:
        rebuilding.apply(project.then, destination)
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


def environment_in(context: Context, project: Project, copy: Path) -> dict[str, str]:
    """The caller's variables, for a command that runs in a copy."""
    return {**context.environment, **virtualenvs.variables(context, copy, project.originals)}


def _left_out(folder: str, names: list[str]) -> list[str]:
    kinds = {name: stat.S_IFMT(os.lstat(os.path.join(folder, name)).st_mode) for name in names}
    return [
        ".git",
        *(name for name in names if kinds[name] not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)),
    ]
