"""Asking git what a checkout held at an earlier time. It only reads."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from clikae.system import git

MAX_FILE_BYTES = 16 * 2**20
_LFS_POINTER = b"version https://git-lfs"


class Blob(NamedTuple):
    """A file in a commit."""

    id: str
    is_executable: bool


class Commits:
    """The commits that one checkout was at, from a session's start on.

    `recorded` is the commit that the engine noted, if it notes one.
    """

    def __init__(self, root: Path, began_at: float | None, recorded: str | None) -> None:
        self._root = root
        self.files_of = cache(self._read_tree)
        moves = self._moves()
        earlier = [commit for at, commit in moves if began_at and at <= began_at]
        self.first = earlier[-1] if earlier else self._without_reflog(began_at, recorded)
        # git keeps whole seconds, so a move is only sure to be over by the end of its second.
        self.moves = [(at + 1, commit) for at, commit in moves if began_at and at > began_at]

    def at(self, moment: float | None) -> str | None:
        passed = [commit for at, commit in self.moves if moment and at <= moment]
        return passed[-1] if passed else self.first

    def tracked_today(self) -> set[str]:
        return set(git.require(self._root, "ls-files", "-z").split("\0"))

    def ids_today(self, paths: Sequence[str]) -> dict[str, str]:
        """The id that each of these files would have, if it were committed as it is."""
        names = [path for path in paths if not re.search('^"|[\r\n]', path)]
        words = ["hash-object", "--no-filters", "--stdin-paths"]
        ids = git.require(self._root, *words, stdin="\n".join(names)).split()
        return dict(zip(names, ids, strict=True))

    def contents(self, blobs: Iterable[Blob]) -> dict[str, bytes]:
        """By id. One that is huge, or is kept in git-lfs, is left out."""
        found = git.read_blobs(self._root, {blob.id for blob in blobs}, MAX_FILE_BYTES)
        return {name: data for name, data in found.items() if not data.startswith(_LFS_POINTER)}

    def may_convert_line_ends(self) -> bool:
        """Whether a file with CRLF may have been committed with LF."""
        is_automatic = git.setting(self._root, "core.autocrlf") not in (None, "false")
        return is_automatic or (self._root / ".gitattributes").exists()

    def _moves(self) -> list[tuple[int, str]]:
        """When HEAD moved, and where to, oldest first."""
        if git.commit_named(self._root, "HEAD") is None:
            return []
        words = ["reflog", "show", "--no-show-signature", "--date=unix", "--format=%gd %H", "HEAD"]
        entries = re.findall(r"@\{(\d+)\} (\w+)", git.require(self._root, *words, "--"))
        return [(int(at), commit) for at, commit in reversed(entries)]

    def _without_reflog(self, began_at: float | None, recorded: str | None) -> str | None:
        commit = recorded and git.commit_named(self._root, recorded)
        if commit or not (began_at and git.commit_named(self._root, "HEAD")):
            return commit
        before = f"--before=@{int(began_at)} +0000"
        words = ["rev-list", "-1", "--first-parent", before, "HEAD", "--"]
        return git.require(self._root, *words).strip() or None

    def _read_tree(self, commit: str) -> dict[str, Blob]:
        """A commit's plain files, by path. Links and submodules are left out."""
        blobs = {}
        listed = git.require(self._root, "ls-tree", "-r", "-z", commit, variables=git.OFFLINE)
        for entry in listed.split("\0")[:-1]:
            facts, _, path = entry.partition("\t")
            mode, _, name = facts.split()
            if mode.startswith("100"):
                blobs[os.path.normpath(path)] = Blob(name, mode == "100755")
        return blobs
