"""Describing a project, and finding the same one on another machine."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from clikae.model import formatting
from clikae.model.host_messages import ProjectPlace
from clikae.system import files, git, log, projects
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

_SEARCH_DEPTH = 3
_MAX_FOLDERS = 3000
_MAX_CHANGED_FILES = 2000
# On a Mac, looking into these makes the system ask the user for permission.
_NOT_SEARCHED = ("Library", "Movies", "Music", "Pictures", "node_modules")


def describe(directory: str, *, with_changes: bool = False) -> ProjectPlace:
    """`with_changes` also asks git what is checked out, for `differences`."""
    checkout = projects.checkout_of(directory)
    real = files.real(directory)
    inside = real.relative_to(checkout.top) if checkout else Path()
    # The root is spelt as the directory is, since a session's records spell it that way.
    spelt = Path(directory).parents[len(inside.parts) - 1] if inside.parts else Path(directory)
    root = spelt if not checkout or files.real(spelt) == checkout.top else checkout.top
    place = ProjectPlace(str(root), str(inside), _path_from_home(files.real(root)))
    if checkout:
        place.remotes = _remotes_of(checkout.top)
        if with_changes:
            place.commit = git.commit_named(checkout.top, "HEAD")
            place.changes = _digest_of_changes(checkout.top)
    return place


def _path_from_home(top: Path) -> str | None:
    """It may go through a link in the home, as when ~/code is on another disk."""
    links = [entry.name for entry in files.entries_or_empty(Path.home()) if entry.is_symlink()]
    for start in ("", *sorted(links)):
        folder = files.real(Path.home() / start)
        if top.is_relative_to(folder):
            return str(start / top.relative_to(folder))
    return None


def _remotes_of(top: Path) -> list[str]:
    """Each remote's host and path, the same by ssh or https, and without any password."""
    checkout = projects.checkout_of(top)
    settings = ""
    with log.ignoring(ClikaeError):
        settings = (checkout and files.read_exactly(checkout.repository / "config")) or ""
    sections = re.findall(r"(?ms)^\s*\[remote .*?(?=^\s*\[|\Z)", settings)
    urls = re.findall(r'(?m)^\s*url\s*=\s*"?([^"\s?]+)', "\n".join(sections))
    places = (re.sub(r"^(\w[\w+]*://)?(.*@)?", "", url) for url in urls)
    plain = (re.sub(r":(\d+/|/)?", "/", place, count=1).rstrip("/") for place in places)
    return [place.removesuffix(".git").lower() for place in plain]


def _digest_of_changes(top: Path) -> str | None:
    digest = hashlib.sha256()
    with log.ignoring(ClikaeError, OSError):
        status = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules"]
        entries = git.require(top, *git.without_filters(top), *status).split("\0")[:-1]
        for name in sorted(entry[3:] for entry in entries)[:_MAX_CHANGED_FILES]:
            digest.update(os.fsencode(name))
            if (top / name).is_file():
                with (top / name).open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest() if entries else None
    return None


def find_root(place: ProjectPlace, known: Iterable[str]) -> Path | None:
    """The project's root on this machine. `known` are directories that have been worked in."""
    same_path = _below(Path.home(), place.from_home) if place.from_home else None
    if same_path and not same_path.is_dir():
        same_path = None
    if not place.remotes:
        return same_path
    if same_path and set(_remotes_of(same_path)) & set(place.remotes):
        return same_path
    for top in _checkouts(known):
        if set(_remotes_of(top)) & set(place.remotes):
            return top
    # With a remote of its own, it is another project that happens to have the name.
    return same_path if same_path and not _remotes_of(same_path) else None


def find_directory(place: ProjectPlace, known: Iterable[str]) -> tuple[Path, Path]:
    """The project's root on this machine, and the directory in it."""
    root = find_root(place, known)
    if root is None:
        raise CodedError("project_not_here", project=(place.remotes or [place.root])[0])
    directory = _below(root, place.inside)
    if not (directory and directory.is_dir()):
        raise CodedError("subfolder_not_here", root=formatting.place(root), inside=place.inside)
    return files.real(root), files.real(directory)


def _below(folder: Path, path: str) -> Path | None:
    """None for a path that would lead anywhere else."""
    return None if os.path.isabs(path) or ".." in Path(path).parts else folder / path


def _checkouts(known: Iterable[str]) -> Iterator[Path]:
    for directory in dict.fromkeys(known):
        if os.path.isdir(directory) and (checkout := projects.checkout_of(directory)):
            yield checkout.main
    yield from (one for one in islice(_folders_at_home(), _MAX_FOLDERS) if _is_a_checkout(one))


def _is_a_checkout(folder: Path) -> bool:
    return os.path.exists(folder / ".git")


def _folders_at_home() -> Iterator[Path]:
    """The nearest first. Checkouts and hidden folders are not looked into."""
    level = [Path.home()]
    for _ in range(_SEARCH_DEPTH):
        deeper = []
        for entry in (entry for folder in level for entry in files.entries_or_empty(folder)):
            is_plain = not entry.name.startswith(".") and entry.name not in _NOT_SEARCHED
            if is_plain and entry.is_dir(follow_symlinks=False):
                yield Path(entry.path)
                deeper += [] if _is_a_checkout(Path(entry.path)) else [Path(entry.path)]
        level = deeper


def differences(place: ProjectPlace, directory: Path) -> list[str]:
    """Warnings of how a project's files differ between the two machines."""
    own = describe(str(directory), with_changes=True)
    path = formatting.place(directory)
    found: list[str] = []
    if own.commit != place.commit:
        old, new = ((commit or "-")[:10] for commit in (place.commit, own.commit))
        found.append(Message("commit_differs", path=path, old=old, new=new))
    if own.changes != place.changes:
        found.append(Message("changes_differ", path=path))
    return found
