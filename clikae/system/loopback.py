"""Talking HTTP to a server that an engine runs on this machine."""

from __future__ import annotations

import json
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any

from clikae.model.json_access import Record
from clikae.system.jsonl import parse
from clikae.text.message import Message

HOST = "127.0.0.1"


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind((HOST, 0))
        return int(listener.getsockname()[1])


class LocalServer:
    """A server on a loopback port that speaks JSON. Any failure is an OSError."""

    def __init__(self, port: int, authorization: str) -> None:
        self.port = port
        self._headers = {"Authorization": authorization, "Content-Type": "application/json"}

    def get(self, path: str, timeout: float = 20) -> Any:
        with self._response("GET", path, None, timeout) as response:
            return json.loads(response.read() or "null")

    def post(self, path: str, body: Record, timeout: float = 20) -> Any:
        with self._response("POST", path, json.dumps(body), timeout) as response:
            return json.loads(response.read() or "null")

    def events(self, path: str) -> Iterator[Record]:
        """The server-sent events at that path, until the server ends."""
        with self._response("GET", path, None, None) as response:
            for line in response:
                event = parse(line.removeprefix(b"data:"))
                if event:
                    yield event

    @contextmanager
    def _response(
        self, method: str, path: str, body: str | None, timeout: float | None
    ) -> Iterator[HTTPResponse]:
        try:
            with closing(HTTPConnection(HOST, self.port, timeout=timeout)) as connection:
                connection.request(method, path, body, self._headers)
                response = connection.getresponse()
                if response.status >= 300:  # its words are left out, since they can quote a token
                    raise ConnectionError(Message("server_said_no", status=response.status))
                yield response
        except (HTTPException, ValueError):
            raise ConnectionError(Message("server_not_understood")) from None
