"""Answering one request from another machine's clikae. `hosts/link.py` is the other end."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from typing import IO, Any

import msgspec

from clikae.hosts import arriving, departing, link
from clikae.model.consent import Consents
from clikae.model.host_messages import (
    PROTOCOL,
    ArrivalWish,
    Fetch,
    FuelEvidence,
    JobsWish,
    Reply,
    Request,
    SessionSearch,
    UsageSearch,
)
from clikae.model.reporter import Reporter
from clikae.model.version import VERSION
from clikae.ops import host_listings
from clikae.sessions.progress import open_index
from clikae.store.context import Context
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError, explained
from clikae.text.message import Message


class _Warnings(Reporter):
    def __init__(self) -> None:
        self.said: list[str] = []

    def warn(self, message: str) -> None:
        if message not in self.said:
            self.said.append(message)


def read_request(given: IO[bytes]) -> Request | None:
    """None if it is of another protocol, or no request at all."""
    try:
        request = msgspec.json.decode(given.readline(link.MAX_MESSAGE_BYTES), type=Request)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return None
    return request if request.protocol == PROTOCOL else None


def serve(context: Context, request: Request | None, given: IO[bytes], printed: IO[bytes]) -> None:
    warnings = _Warnings()
    reply = Reply(PROTOCOL, VERSION, "")
    with tempfile.TemporaryFile() as file:
        try:
            fleet = Fleet(context._replace(reporter=warnings))
            reply.machine = link.own_digest(fleet)
            details = _Server(fleet, request, given, file).answer()
            reply.details = msgspec.Raw(link.encode(details))
        except (ClikaeError, OSError, MemoryError) as error:
            problem = explained(error)
            reply.error = (problem.code, problem.cause[:4000], problem.next_step[:4000])
            file.truncate(0)
        reply.warnings = warnings.said
        printed.write(b"\n" + link.MARK + link.encode(reply) + b"\n")
        file.seek(0)
        shutil.copyfileobj(file, printed)


class _Server:
    """`given` holds any file that follows the request, and `file` any that is to be sent back."""

    def __init__(
        self, fleet: Fleet, request: Request | None, given: IO[bytes], file: IO[bytes]
    ) -> None:
        if request is None:
            raise CodedError("request_not_understood")
        self._fleet = fleet
        self._request = request
        self._sender = re.sub(r"[^\w-]", "-", request.sender, flags=re.ASCII)[:60]
        self._given = given
        self._file = file

    def answer(self) -> object:
        fleet = self._fleet
        handlers: dict[str, tuple[Any, Callable[[Any], object]]] = {
            "version": (None, lambda _: VERSION),
            "fuel": (FuelEvidence, self._fuel),
            "ps": (None, lambda _: host_listings.answer_ps(fleet)),
            "jobs": (int | None, partial(host_listings.answer_jobs, fleet)),
            "sessions": (SessionSearch, partial(host_listings.answer_sessions, fleet)),
            "matching": (list[str], partial(host_listings.answer_matching, fleet)),
            "usage": (UsageSearch, self._usage),
            "propose_arrival": (ArrivalWish, partial(arriving.propose, fleet)),
            "arrive": (ArrivalWish, self._arrive),
            "describe": (str, self._describe),
            "fetch": (Fetch, self._fetch),
            "propose_jobs": (JobsWish, self._jobs),
            "add_jobs": (JobsWish, self._jobs),
        }
        if self._request.asks not in handlers:
            raise CodedError("request_not_understood")
        shape, handler = handlers[self._request.asks]
        try:
            return handler(msgspec.json.decode(self._request.details, type=shape))
        except msgspec.MsgspecError:
            raise CodedError("request_not_understood") from None

    def _fuel(self, theirs: FuelEvidence) -> object:
        return host_listings.answer_fuel(self._fleet, self._sender, theirs)

    def _usage(self, search: UsageSearch) -> object:
        from clikae.ops import host_usage

        return host_usage.answer(self._fleet, search)

    def _arrive(self, wish: ArrivalWish) -> object:
        self._refuse_inside_an_engine()
        while piece := self._given.read(2**20):
            self._file.write(piece)
            if self._file.tell() > link.MAX_FILE_BYTES:
                raise CodedError("bad_bundle", why=Message("bundle_too_big"))
        self._file.seek(0)
        arrived = arriving.take(self._fleet, wish, self._sender, self._file)
        self._file.truncate(0)
        return arrived

    def _refuse_inside_an_engine(self) -> None:
        """A request brings its own consents, and a model on this machine could have written it."""
        from clikae.ops import host_carry

        host_carry.refuse_inside_an_engine(self._fleet)

    def _describe(self, reference: str) -> object:
        return departing.describe(self._fleet, open_index(self._fleet).by_id(reference))

    def _fetch(self, fetch: Fetch) -> object:
        self._refuse_inside_an_engine()
        session = open_index(self._fleet).by_id(fetch.reference)
        departing.pack(self._fleet, session, fetch.arrival, Consents(fetch.consents), self._file)
        return True

    def _jobs(self, wish: JobsWish) -> object:
        from clikae.ops import host_jobs

        if self._request.asks == "add_jobs":
            return host_jobs.answer_adding(self._fleet, wish)
        return host_jobs.answer_proposal(self._fleet, wish)
