"""A lasting JSON-RPC connection, in which both ends make requests."""

from __future__ import annotations

import itertools
import json
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress

from clikae.model.json_access import Record, record_at, text_at
from clikae.system.jsonl import parse
from clikae.text.errors import ClikaeError

_ANSWER_SECONDS = 30
_TRIES = 4

LOST: Record = {"error": {"message": "the request was lost"}}


class Peer:
    """`on_message` gets the other end's requests and notifications, in order, on a thread of this connection's."""

    def __init__(
        self,
        name: str,
        send: Callable[[str], object],
        incoming: Iterable[str | bytes],
        on_message: Callable[[Record], None],
    ) -> None:
        self._name, self._send, self._on_message = name, send, on_message
        self._numbers, self._awaited = itertools.count(1), dict[object, Future[Record]]()
        self.is_open = True
        threading.Thread(target=self._read, args=[incoming], daemon=True).start()

    def _read(self, incoming: Iterable[str | bytes]) -> None:
        with suppress(Exception):  # each transport has its own error for a connection that broke
            for data in incoming:
                message = parse(data.encode() if isinstance(data, str) else data) or {}
                if "method" in message:
                    self._on_message(message)
                elif awaited := self._awaited.pop(message.get("id"), None):
                    awaited.set_result(message)
        self.is_open = False
        self.answer_all({"error": {"message": "it has ended"}})

    def answer_all(self, response: Record) -> None:
        """For when no response can come any more. `request` makes a LOST one again."""
        while self._awaited:
            self._awaited.popitem()[1].set_result(response)

    def tell(self, **message: object) -> None:
        try:
            self._send(json.dumps({"jsonrpc": "2.0", **message}))
        except Exception:
            raise ClikaeError(f"{self._name} has ended", "Ask again, to resume it.") from None

    def begin(self, method: str, params: Record) -> Future[Record]:
        """The future holds the whole response, be it a result or an error."""
        self._awaited[number := next(self._numbers)] = awaited = Future[Record]()
        self.tell(id=number, method=method, params=params)
        return awaited

    def request(self, method: str, params: Record) -> Record:
        try:
            responses = (self.begin(method, params).result(_ANSWER_SECONDS) for _ in range(_TRIES))
            response = next((response for response in responses if response is not LOST), LOST)
        except TimeoutError:
            raise ClikaeError(f"{self._name} did not answer {method}", "Stop the agent, and start it again.") from None
        if "error" in response:
            why = (text_at(response, "error", "message") or "it gave no reason").rstrip(".")
            raise ClikaeError(f"{self._name} refused {method}: {why}", "Look at it with `clikae agent peek`.")
        return record_at(response, "result")
