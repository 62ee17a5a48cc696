"""A short exchange with a child program over its pipes, against a deadline."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Self

from clikae.model.json_access import Record
from clikae.system.jsonl import MAX_LINE_BYTES
from clikae.system.rpc import ENDED, Peer
from clikae.text.message import Message

_GRACE_SECONDS = 2


class NoAnswerError(Exception):
    """A child program did not answer. Its output is never quoted, since it can hold a token."""


class Exchange:
    """A child program that is asked a few things, and then ended."""

    def __init__(
        self, argv: Sequence[str], environment: Mapping[str, str], cwd: str, timeout: float
    ) -> None:
        self._timeout = timeout
        self._deadline = time.monotonic() + timeout
        self._unread = b""
        self._child = subprocess.Popen(
            argv,
            env=environment,
            cwd=cwd,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self._child.stdin
        assert self._child.stdout
        self._input = self._child.stdin
        self._output = self._child.stdout

    def __enter__(self) -> Self:
        return self

    @cached_property
    def _peer(self) -> Peer:
        return Peer("it", self._send, iter(self._next_line, None), lambda message: None)

    def _send(self, line: str) -> None:
        with suppress(BrokenPipeError):  # the wait for the answer reports it
            self._input.write(line.encode() + b"\n")

    def __exit__(self, *_: object) -> None:
        self._input.close()
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, ending)
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(_GRACE_SECONDS)
        self._output.close()

    def notify(self, method: str, **message: object) -> None:
        self._peer.tell(method=method, **message)

    def request(self, method: str, params: Record | None = None) -> Record:
        try:
            response = self._peer.begin(method, params).result(self._deadline - time.monotonic())
        except TimeoutError:
            response = ENDED
        if response is ENDED and time.monotonic() >= self._deadline:
            raise NoAnswerError(Message("no_answer_in_time", timeout=self._timeout))
        if response is ENDED:
            raise NoAnswerError(Message("ended_without_answer"))
        result = response.get("result")
        if not isinstance(result, dict):
            raise NoAnswerError(Message("answered_with_error", method=method))
        return result

    def wait_for_line(self, mark: bytes) -> None:
        """Wait until the program prints a line that holds these bytes."""
        if not any(mark in line for line in iter(self._next_line, None)):
            raise NoAnswerError(Message("ended_without_answer"))

    @property
    def seconds_left(self) -> float:
        return max(0.01, self._deadline - time.monotonic())

    def finish(self) -> list[bytes]:
        """Close the program's input, and return its output once it has ended."""
        self._input.close()
        lines = list(iter(self._next_line, None))
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_GRACE_SECONDS)
        return [*lines, self._unread]

    def _next_line(self) -> bytes | None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._output, selectors.EVENT_READ)
            while b"\n" not in self._unread:
                left = self._deadline - time.monotonic()
                if left <= 0 or len(self._unread) > MAX_LINE_BYTES or not selector.select(left):
                    raise NoAnswerError(Message("no_answer_in_time", timeout=self._timeout))
                data = os.read(self._output.fileno(), 2**16)
                if not data:
                    return None
                self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        return line


StartEngine = Callable[[Sequence[str]], Exchange]  # runs an engine with some arguments
