"""Choosing the files that a replay starts from, and what the user must know of them."""

from __future__ import annotations

from functools import cached_property

from clikae.lab import scratch
from clikae.lab.files import rebuilding
from clikae.lab.files.history import FileHistory
from clikae.lab.scratch import Project
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.store.store import Store
from clikae.system import log
from clikae.text.errors import ClikaeError, CodedError


class StartingFiles:
    """A session's project, from which a replay may start at any step.

    `commit` is the user's name for one, if every replay is to have just its files.
    """

    def __init__(self, store: Store, transcript: FullTranscript, commit: str | None = None) -> None:
        self._transcript = transcript
        self.project = scratch.project_of(store, transcript, commit)

    @cached_property
    def history(self) -> FileHistory:
        return FileHistory(self._transcript, self.project.root)

    def at(self, step: int, files: str | None) -> Project:
        """`files` is "then" or "today", or None if the user did not say."""
        if files not in (None, *scratch.FILES):
            raise CodedError("bad_files", files=files)
        if files and self.project.commit:
            raise CodedError("files_with_commit")
        if files != "then":
            return self.project
        return self.project._replace(then=rebuilding.files_after(self.history, step))

    def may_surprise(self, step: int, files: str | None) -> bool:
        """Whether the user gets today's files unasked, and they hold the work of later steps."""
        if files or self.project.commit:
            return False
        with log.ignoring(ClikaeError, OSError):  # a warning must not stop the replay
            return self.history.changes_after(step)
        return False
