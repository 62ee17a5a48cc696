"""A program that runs out of sight, with its output streamed to a log."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from clikae.system import log, run_tree

MAX_LOG_BYTES = 200 * 10**6
MAX_LINE_BYTES = 16 * 2**20

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_TAIL_BYTES = 2**16
_TICK_SECONDS = 0.1


class ProcessExit(NamedTuple):
    """How a logged process ended."""

    code: int | None  # None if it had to be ended
    errors: str  # the end of stderr
    lost_line: bool  # whether a line was too long to pass on


class LineReaders(NamedTuple):
    """What is given each line of a program's output as it comes."""

    of_stdout: Callable[[bytes], None] = lambda line: None
    # It returns True for a line that it has dealt with, which is then left out of the errors.
    of_stderr: Callable[[bytes], bool] = lambda line: False


class _Output:
    def __init__(self, log: BinaryIO, readers: LineReaders) -> None:
        self._log = log
        self._on_line, self._on_error_line = readers
        self._error_line = b""
        self._line = bytearray()
        self._skipping = self.lost_line = False
        self._errors = b""

    def _keep(self, data: bytes) -> None:
        with log.ignoring(OSError):  # a full disk must not end the job
            room = MAX_LOG_BYTES - self._log.tell()
            if room > 0:
                self._log.write(
                    data[:room] + b"\n[clikae: the rest is not kept]\n" * (len(data) >= room)
                )

    def from_stderr(self, data: bytes) -> None:
        self._keep(data)
        *ended, rest = (self._error_line + data).split(b"\n")
        self._error_line = rest[-_TAIL_BYTES:]
        kept = b"".join(line + b"\n" for line in ended if not self._on_error_line(line))
        self._errors = (self._errors + kept)[-_TAIL_BYTES:]

    @property
    def errors(self) -> bytes:
        return self._errors + self._error_line

    def from_stdout(self, data: bytes) -> None:
        self._keep(data)
        *ended, rest = data.split(b"\n")
        for piece in ended:
            self._line += piece
            self.end_line()
        self._line += rest
        if len(self._line) > MAX_LINE_BYTES:
            self._line.clear()
            self._skipping = self.lost_line = True

    def end_line(self) -> None:
        if self._line and not self._skipping:
            self._on_line(bytes(self._line))
        self._line.clear()
        self._skipping = False


def run(
    run_id: str,
    argv: Sequence[str],
    environment: Mapping[str, str],
    cwd: Path,
    stdin: bytes,
    log: BinaryIO,
    readers: LineReaders,
    goes_on: Callable[[int], bool],
) -> ProcessExit:
    """`goes_on` is asked ten times a second, with the process's id.

    If it says no or raises, the tree is ended.
    """
    output = _Output(log, readers)
    ended = False
    with run_tree.watched(run_id) as tree, tempfile.TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        pipe = subprocess.PIPE
        environment = {**environment, run_tree.RUN_VARIABLE: run_id}

        def tick(pid: int) -> bool:
            tree.note_sessions()
            return goes_on(pid)

        # In a session of its own it cannot open the terminal, and Ctrl-C comes to us alone.
        with subprocess.Popen(
            argv,
            env=environment,
            cwd=cwd,
            stdin=given,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        ) as child:
            try:
                tree.begin(child.pid)
                ended = _follow(child, output, tick)
            finally:
                if not ended:
                    # A second Ctrl-C must not cut this short.
                    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
                    try:
                        tree.end()
                    finally:
                        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    output.end_line()
    return ProcessExit(
        child.returncode if ended else None,
        output.errors.decode(errors="replace"),
        output.lost_line,
    )


def _follow(
    child: subprocess.Popen[bytes], output: _Output, goes_on: Callable[[int], bool]
) -> bool:
    assert child.stdout
    assert child.stderr
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdout, selectors.EVENT_READ, output.from_stdout)
        selector.register(child.stderr, selectors.EVENT_READ, output.from_stderr)
        ask_at = 0.0
        leave_at = None
        # Something that it left running may hold the pipes open, so their end is not waited for.
        while selector.get_map() or child.poll() is None:
            if leave_at is None and child.poll() is not None:
                leave_at = time.monotonic() + _TICK_SECONDS
            ready = selector.select(_TICK_SECONDS if selector.get_map() else 0.005)
            for key, _ in ready:
                data = os.read(key.fd, 2**16)
                if data:
                    key.data(data)
                else:
                    selector.unregister(key.fileobj)
            if leave_at is not None and (not ready or time.monotonic() > leave_at + 1):
                break
            if leave_at is None and time.monotonic() >= ask_at:
                if not goes_on(child.pid):
                    return False
                ask_at = time.monotonic() + _TICK_SECONDS
    return True
