"""Fuel from kimi's sessions, and from its own server when it is asked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from clikae.adapters import failures
from clikae.adapters.abilities.fuel import FuelSource
from clikae.adapters.kimi.layout import WIRE
from clikae.adapters.reading import HEAD_BYTES, files_under, vendor_words
from clikae.model.fuel import Observation
from clikae.model.json_access import Record, instant_at, text_at
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system.jsonl import parse

if TYPE_CHECKING:
    from clikae.system.stdio_rpc import StartEngine

_WANTED = re.compile(rb'"(?:usage\.record|turn\.ended)"')
_WINDOW_MINUTES = {"5-hour": 300, "7-day": 10_080}
_SIGNED_OUT = r"has no credential configured|No model configured|OAuthUnauthorized|login_required"
_PASSES_BY_ITSELF = "concurrent request limit"


class KimiFuel(FuelSource):
    """What kimi records and reports about its quota. It writes no percentage down."""

    def logs(self, tank: Tank) -> Iterator[SessionRef]:
        return files_under(tank.path / "sessions", WIRE, depth=4)

    def observe(
        self, log: SessionRef, lines: Iterable[bytes], memo: Record
    ) -> Iterator[Observation]:
        for line in lines:
            record = parse(line) if _WANTED.search(line, 0, HEAD_BYTES) else None
            at = instant_at(record, "time") if record else None
            if not (record and at):
                continue
            if record.get("type") == "usage.record":
                yield Observation("reply", at, "transcript")
            elif record.get("type") == "turn.ended":
                yield from filter(None, [failure_of_turn(record, at)])

    def ask(self, tank: Tank, start: StartEngine) -> list[Observation]:
        from clikae.adapters.kimi.refresh import figures

        return figures(tank, start)


def failure_of_turn(ending: Record, at: float) -> Observation | None:
    if text_at(ending, "error", "name") == "OAuthUnauthorizedError":
        return failures.observation("login", at, "transcript", "The login could not be renewed.")
    return failure(text_at(ending, "error", "message") or "", at, "transcript")


def failure(message: str, at: float, source: str) -> Observation | None:
    """What an error says of the account. kimi labels a limit as a login error, so its words decide.

    The message starts with the HTTP status, if the service answered.
    """
    words = vendor_words(message) or ""
    status = re.match(r"(\d{3}) ", words)
    if re.search(_SIGNED_OUT, words):
        return failures.observation("login", at, source, words)
    if status is None or _PASSES_BY_ITSELF in words:
        return None
    words = words[status.end() :]
    cause = failures.cause_of(int(status[1]), words)
    if cause is None:
        return None
    minutes = next((length for name, length in _WINDOW_MINUTES.items() if name in words), None)
    return failures.observation(cause, at, source, words)._replace(minutes=minutes)
