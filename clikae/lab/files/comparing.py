"""How the files that two sessions ended with differ."""

from __future__ import annotations

import difflib
from pathlib import Path

from clikae.lab import scratch
from clikae.lab.files.history import FileHistory
from clikae.lab.files.versions import Version
from clikae.model.json_access import Record
from clikae.model.plain_text import encodable
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.store import origins
from clikae.store.store import Store
from clikae.system import log
from clikae.text.errors import ClikaeError

_MAX_COMPARED_LINES = 20_000


class _Ending:
    """The files as one session left them."""

    def __init__(self, store: Store, transcript: FullTranscript) -> None:
        session = transcript.session
        self._last_step = len(transcript.steps)
        copy = origins.way_back(store, session.id)
        root = Path(copy.old) if copy else scratch.root_of(store, Path(session.cwd or "/"))
        # A home is too big to look through, so only the session's own records are used there.
        is_project = root.is_dir() and not scratch.holds_logins(store, root)
        self._history = FileHistory(transcript, root, reads_the_disk=is_project)
        self.changed = self._history.changed_in_session()

    def version(self, path: str, other: _Ending) -> Version:
        version = self._after(path, self._last_step)
        if version.source == "later" and not version.is_exact and path in other.changed:
            # This session did not touch it, and has only today's. The other one found it like this.
            return other._after(path, 0)._replace(is_exact=False)
        return version

    def _after(self, path: str, step: int) -> Version:
        if path in self._history.paths:
            return self._history.after(path, step)
        return Version(self._history.today(path), self._history.reads_the_disk, "disk")


def file_differences(store: Store, a: FullTranscript, b: FullTranscript) -> list[Record] | None:
    """Each file that either session changed, and that they left different. None if unknown."""
    with log.ignoring(ClikaeError, OSError):  # the steps can be compared all the same
        first, second = _Ending(store, a), _Ending(store, b)
        found = []
        for path in sorted(first.changed | second.changed):
            old, new = first.version(path, second), second.version(path, first)
            if old.data != new.data:
                found.append(_difference(path, old, new))
        return found
    return None


def _difference(path: str, old: Version, new: Version) -> Record:
    status = "differs"
    if old.data is None or new.data is None:
        status = "only_in_b" if old.data is None else "only_in_a"
    return {
        "path": encodable(path),
        "status": status,
        "exact": old.is_exact and new.is_exact,
        "diff": _unified(old.data or b"", new.data or b""),
    }


def _unified(old: bytes, new: bytes) -> list[str] | None:
    """The lines of a diff, without its two names. None for a file that is binary or too long."""
    if any(b"\0" in data or data.count(b"\n") > _MAX_COMPARED_LINES for data in (old, new)):
        return None
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    lines = list(difflib.diff_bytes(difflib.unified_diff, before, after))[2:]
    return [line.decode(errors="replace").rstrip("\r\n") for line in lines]
