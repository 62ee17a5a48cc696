"""Finding the project that a directory is in: a git repository, with its worktrees.

It reads git's own files, since a launch cannot afford to run git.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from clikae.system import files, log, paths
from clikae.text.errors import UnreadableError


class Checkout:
    """One working tree of a repository: the main one, or a linked worktree."""

    def __init__(self, top: Path, git_folder: Path) -> None:
        self.top = top
        common = path_in(git_folder / "commondir")
        self.repository = common or git_folder  # the git folder that all its worktrees share
        self.main = top
        if common:
            # A bare repository has no main checkout, so its own folder stands for one.
            self.main = common.parent if common.name == ".git" else common

    def is_of_same_project(self, other: Checkout | None) -> bool:
        return other is not None and paths.is_same(other.repository, self.repository)

    def all_tops(self) -> list[Path]:
        """The top folder of each of the project's checkouts, starting with this one."""
        tops = [self.top, self.main]
        for entry in files.entries_or_empty(self.repository / "worktrees"):
            link = path_in(Path(entry.path, "gitdir"))
            # git remembers a worktree that was deleted, and its folder may since be another's.
            if link and self.may_hold(link.parent):
                tops.append(link.parent)
        return list(dict.fromkeys(tops))

    def may_hold(self, directory: Path | str) -> bool:
        """Whether a directory is in this project, or has gone and so cannot show that it is not."""
        return not os.path.isdir(directory) or self.is_of_same_project(checkout_of(directory))


def checkout_of(directory: Path | str) -> Checkout | None:
    """The nearest checkout that holds a directory.

    A repository of the whole home folder, as for dotfiles, is not taken for a project.
    """
    return _checkout_among(_with_parents(files.real(directory)))


def project_of(directory: str) -> str:
    """The main checkout of the repository that a directory is in, or else the directory itself."""
    if "\0" in directory or not os.path.isabs(directory):  # a session may have recorded anything
        return directory
    checkout = checkout_of(directory)
    return str(checkout.main) if checkout else os.path.realpath(directory)


def is_of_project(recorded: str, directory: str) -> bool:
    """Whether a directory that a session recorded, which may have gone, is in another's project."""
    own = project_of(recorded)
    wanted = project_of(directory)
    if paths.composed(own) == paths.composed(wanted) or (
        "\0" not in own and paths.is_same(own, wanted)
    ):
        return True
    checkout = None if os.path.isdir(recorded) else checkout_of(directory)
    return checkout is not None and any(own.startswith(f"{top}/") for top in checkout.all_tops())


def _with_parents(folder: Path) -> list[Path]:
    return [folder, *folder.parents]


def _checkout_among(folders: Sequence[Path]) -> Checkout | None:
    for folder in folders:
        if not os.path.exists(f"{folder}/.git"):
            continue
        dot_git = folder / ".git"
        if paths.is_same(folder, Path.home()):
            return None
        return Checkout(folder, dot_git if dot_git.is_dir() else path_in(dot_git) or dot_git)
    return None


def folders_covering(directory: Path | str) -> list[Path]:
    """The directory and the folders above it, nearest first, in every checkout of its project."""
    here = files.real(directory)
    own = _with_parents(here)
    checkout = _checkout_among(own)
    if checkout is None or checkout.top == checkout.top.parent:
        return own
    below_top = here.relative_to(checkout.top)
    tops = checkout.all_tops()
    inside = [top / part for part in _with_parents(below_top) for top in tops]
    above = folders_covering(checkout.top.parent)  # a submodule has another project above it
    above_main = [folder for folder in checkout.main.parents if folder not in above]
    return [*inside, *above_main, *above]


def path_in(file: Path) -> Path | None:
    """The path that one of git's one-line files holds. It may be relative to that file."""
    with log.ignoring(UnreadableError):  # git itself could not follow it either
        line = (files.read_exactly(file) or "").partition("\n")[0].rstrip("\r")
        if line and "\0" not in line:
            return files.real(file.parent / line.removeprefix("gitdir: "))
    return None
