"""All the processes of one headless run, and ending them even if clikae itself is killed."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from clikae.system import processes

RUN_VARIABLE = "CLIKAE_RUN_ID"

_GRACE_SECONDS = 2
_NOTE_SECONDS = 0.5

# It waits for lines of session ids. If they end without "done", clikae was killed, and it runs this
# module.
_WATCHDOG = (
    'while read -r line; do [ "$line" = done ] && exit; sessions=$line; done; exec "$@" $sessions'
)


class RunTree:
    """The processes of one headless run.

    They are those that have its variable, and all in a Unix session that the run was seen to use.

    "Session" here is what `setsid` makes, and not a conversation. A tool's command starts one, and
    may outlive its parent. On macOS its variables may be hidden.
    """

    def __init__(self, run_id: str, watchdog: int) -> None:
        self._run_id = run_id
        self._watchdog = watchdog
        self._pid = 0
        self._sessions: set[int] = set()
        self._note_at = 0.0

    def begin(self, pid: int) -> None:
        """`pid` is the run's first process, which leads a session."""
        self._pid = pid
        self._sessions = {pid}
        self._note_at = time.monotonic() + _NOTE_SECONDS
        _tell(self._watchdog, str(pid))

    def note_sessions(self) -> None:
        """Remember the sessions of its descendants.

        It may be called often, and looks only now and then.
        """
        if time.monotonic() >= self._note_at:
            self._look()
            self._note_at = time.monotonic() + _NOTE_SECONDS

    def _look(self) -> None:
        seen = {
            processes.session_of(descendant.pid) for descendant in processes.descendants(self._pid)
        }
        sessions = {self._pid, *filter(None, seen), *filter(_has_members, self._sessions - seen)}
        if sessions != self._sessions:
            self._sessions = sessions
            _tell(self._watchdog, " ".join(map(str, sessions)))

    def end(self) -> None:
        if self._pid:  # a signal can come before `begin`, and then only the variable is known
            self._look()
        _end(self._run_id, self._sessions)


@contextmanager
def watched(run_id: str) -> Iterator[RunTree]:
    """If this process dies inside the block, the run's processes are ended."""
    reader, writer = os.pipe()
    cleaner = [sys.executable, "-P", "-m", __name__, run_id]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, "sh", *cleaner],
        stdin=reader,
        stdout=quiet,
        stderr=quiet,
        start_new_session=True,
    ):
        os.close(reader)
        try:
            yield RunTree(run_id, writer)
        finally:
            _tell(writer, "done")
            os.close(writer)


def end_leftovers(run_id: str) -> None:
    """End what is left of a run whose clikae was killed."""
    _end(run_id, set())


def _tell(watchdog: int, line: str) -> None:
    with suppress(BrokenPipeError):  # the run can do without it
        os.write(watchdog, f"{line}\n".encode())


def _has_members(session: int) -> bool:
    """Whether any process is left in the session's group.

    Once none is, its id may be given to a stranger.
    """
    try:
        os.killpg(session, 0)
    except OSError:
        return False
    return True


def _end(run_id: str, sessions: set[int]) -> None:
    members = [
        process
        for process in processes.all_of_this_user()
        if processes.session_of(process.pid) in sessions
    ]
    below = [
        child
        for member in members
        if member.pid in sessions
        for child in processes.descendants(member.pid)
    ]
    processes.end_all(
        [*dict.fromkeys([*members, *below, *processes.marked(RUN_VARIABLE, run_id)])],
        _GRACE_SECONDS,
    )
    for session in sessions:  # whatever was started meanwhile
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(session, signal.SIGKILL)


if __name__ == "__main__":
    _end(sys.argv[1], set(map(int, sys.argv[2:])))
