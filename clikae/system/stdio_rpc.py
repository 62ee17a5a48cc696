"""A short exchange with a child program, one JSON object per line, against a deadline."""

from __future__ import annotations

import json
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Self

from clikae.model.json_access import Record
from clikae.system.jsonl import MAX_LINE_BYTES, parse

_GRACE_SECONDS = 2


class NoAnswerError(Exception):
    """Says why in clikae's own words. The program's output is never quoted: it can hold a token."""


class Dialogue:
    def __init__(self, argv: Sequence[str], environment: Mapping[str, str], cwd: str, timeout: float) -> None:
        self._timeout = timeout
        self._deadline = time.monotonic() + timeout
        self._unread = b""
        self._requests = 0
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
        self._input, self._output = self._child.stdin, self._child.stdout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._input.close()
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, ending)
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(_GRACE_SECONDS)
        self._output.close()

    def notify(self, method: str, **message: object) -> None:
        with suppress(BrokenPipeError):  # the wait for the answer reports it
            self._input.write(json.dumps({"jsonrpc": "2.0", "method": method, **message}).encode() + b"\n")

    def request(self, method: str, params: Record | None = None) -> Record:
        self._requests += 1
        self.notify(method, id=self._requests, **({} if params is None else {"params": params}))
        while (line := self._next_line()) is not None:
            message = parse(line) or {}
            if message.get("id") == self._requests and "method" not in message:
                if not isinstance(result := message.get("result"), dict):
                    raise NoAnswerError(f"it answered {method} with an error")
                return result
        raise NoAnswerError("it ended without answering")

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
                    raise NoAnswerError(f"it gave no answer in {self._timeout:g} s")
                if not (data := os.read(self._output.fileno(), 2**16)):
                    return None
                self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        return line


StartEngine = Callable[[Sequence[str]], Dialogue]  # runs an engine with some arguments
