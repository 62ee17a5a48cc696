"""The JSON-RPC client. Its caller supplies the transport: a child's pipes, or a socket."""

from __future__ import annotations

import itertools
import json
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future

from clikae.model.json_access import Record, record_at, text_at
from clikae.system import log
from clikae.system.jsonl import parse
from clikae.text.errors import CodedError
from clikae.text.message import Message

_ANSWER_SECONDS = 30
_TRIES = 4

ENDED: Record = {"error": {"message": Message("it_has_ended")}}
LOST: Record = {"error": {"message": Message("request_lost")}}


class Peer:
    """One end of a JSON-RPC connection, in which both ends make requests.

    `on_message` gets the other end's requests and notifications, in order, on the connection's own
    thread.
    """

    def __init__(
        self,
        name: str,
        send: Callable[[str], object],
        incoming: Iterable[str | bytes],
        on_message: Callable[[Record], None],
    ) -> None:
        self._name = name
        self._send = send
        self._on_message = on_message
        self._numbers = itertools.count(1)
        self._awaited = dict[object, Future[Record]]()
        self.is_open = True
        threading.Thread(target=self._read, args=[incoming], daemon=True).start()

    def _read(self, incoming: Iterable[str | bytes]) -> None:
        with log.ignoring(Exception):
            # Each transport has its own error for a connection that broke.
            for data in incoming:
                message = parse(data.encode() if isinstance(data, str) else data) or {}
                if "method" in message:
                    self._on_message(message)
                elif awaited := self._awaited.pop(message.get("id"), None):
                    awaited.set_result(message)
        self.is_open = False
        self.answer_all(ENDED)

    def answer_all(self, response: Record) -> None:
        """Give every open request this response. `request` sends one again if it is LOST."""
        for number in list(self._awaited):
            awaited = self._awaited.pop(number, None)
            if awaited:
                awaited.set_result(response)

    def tell(self, **message: object) -> None:
        try:
            self._send(json.dumps({"jsonrpc": "2.0", **message}))
        except Exception:
            raise CodedError("server_ended", name=self._name) from None

    def begin(self, method: str, params: Record | None) -> Future[Record]:
        """Send a request. The future gets the whole response, be it a result or an error."""
        number = next(self._numbers)
        awaited = Future[Record]()
        self._awaited[number] = awaited
        if params is None:
            self.tell(id=number, method=method)
        else:
            self.tell(id=number, method=method, params=params)
        if not self.is_open:  # it ended before this request was listed
            self.answer_all(ENDED)
        return awaited

    def request(self, method: str, params: Record) -> Record:
        try:
            responses = (self.begin(method, params).result(_ANSWER_SECONDS) for _ in range(_TRIES))
            response = next((response for response in responses if response is not LOST), LOST)
        except TimeoutError:
            raise CodedError("server_timed_out", name=self._name, method=method) from None
        if "error" in response:
            why = (text_at(response, "error", "message") or Message("no_reason_given")).rstrip(".")
            raise CodedError("server_refused", name=self._name, method=method, why=why)
        return record_at(response, "result")
