"""Following one session's own record, to see a limit as soon as the engine writes it down."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable

from clikae.adapters.abilities.fuel import SessionLog
from clikae.adapters.registry import ENGINES
from clikae.fuel import collect
from clikae.model.fuel import Observation
from clikae.model.json_access import Record
from clikae.model.session import Session, SessionRef
from clikae.model.tank import Tank
from clikae.sessions.index import Index
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError

_LONGEST_REST_SECONDS = 3
_REST_PER_SEARCH = 300  # so that an idle supervisor stays far below 1% of a core


class LimitWatcher:
    """Watches a session for a limit, or for a refused login.

    `find` gives the session's location. It is asked again now and then, since a user can switch
    sessions. Records from before `since` do not count. With a `pattern`, any new record that
    matches it is taken for a limit.
    """

    def __init__(
        self,
        tank: Tank,
        find: Callable[[], str | None],
        since: float,
        pattern: re.Pattern[str] | None = None,
    ) -> None:
        self.tank = tank
        self._engine = ENGINES[tank.engine]
        self._fuel = self._engine.fuel
        self._find = find
        self._since = since
        self._pattern = pattern
        self._search_at = 0.0
        self.saw_anything = False  # a reply, a limit or a refusal, since the start
        self._follow(None)

    @classmethod
    def of(cls, session: Session) -> LimitWatcher:
        return cls(session.tank, lambda: session.location, since=0)

    def _follow(self, location: str | None) -> None:
        self.location = location
        self.limit: Observation | None = None  # until a good reply follows it
        self.refusal: Observation | None = None  # likewise
        self._last_read: SessionRef | None = None
        self._cursor: str | None = None
        self._memo: Record = {}

    def poll(self, *, search: bool = False) -> Observation | None:
        """Read what is new, and return the limit if the session is at one."""
        if search or time.monotonic() >= self._search_at:
            self._search()
        if self.location:
            with log.ignoring(OSError):  # it may be between two names, and is read at the next poll
                self._read(self.location)
        return self.limit

    def _search(self) -> None:
        started = time.process_time()
        found = self._find()
        if found not in (None, self.location):
            self._follow(found)
        rest = (time.process_time() - started) * _REST_PER_SEARCH
        self._search_at = time.monotonic() + min(_LONGEST_REST_SECONDS, max(1, rest))

    def _read(self, session_location: str) -> None:
        if self._pattern:
            storage = self._engine.sessions.storage
            source = SessionLog(session_location)
        else:
            storage = self._fuel.storage
            source = self._fuel.log_of(self.tank, session_location)
        ref = storage.describe(source.location)
        if ref == self._last_read:
            return
        records = storage.read_recent(source.location, self._cursor)
        own = [record for record in records if source.mark in record]
        for seen in self._observe(ref, own):
            if seen.kind != "usage" and seen.at >= self._since:
                self.saw_anything = True
                self.refusal = seen if seen.kind == "refused" else None
                self.limit = seen if seen.kind == "limit" and seen.model is None else None
        self._last_read = ref
        self._cursor = records.cursor()

    def _observe(self, ref: SessionRef, records: list[bytes]) -> Iterable[Observation]:
        if self._pattern is None:
            return self._fuel.observe(ref, records, self._memo)
        if not self._cursor:  # what was there before the watch began does not count
            return []
        if any(self._pattern.search(record.decode("utf-8", "replace")) for record in records):
            return [Observation("limit", time.time(), "pattern")]
        return []

    def reason_to_move(self, *, chosen_by_clikae: bool) -> Observation | None:
        """The limit, or a refusal that another tank could get past, as of the last poll.

        An expired login on the tank that the user named is theirs to renew. A lapsed account is
        not.
        """
        if self.refusal and (self.refusal.whole_account or chosen_by_clikae):
            return self.refusal
        return self.limit

    def record_failure(self, fleet: Fleet) -> None:
        """Record that this tank met the failure.

        A folder that tanks share may not show that later.
        """
        failure = self.limit or self.refusal
        if self.location and failure:
            with log.ignoring(ClikaeError, OSError):  # without it, the work only stays where it is
                source = self._fuel.log_of(self.tank, self.location)
                collect.note_witnessed(fleet, self.tank, source.location, failure)

    def session(self, fleet: Fleet) -> Session | None:
        return Index(fleet).at_location(self.tank, self.location) if self.location else None

    def continues_by_itself(self) -> bool:
        return self.location is not None and self._fuel.continues_by_itself(self.location)

    def has_changed_since(self, moment: float) -> bool:
        """Whether the engine has written to the session since then."""
        if self.location is None:
            return False
        try:
            return self._engine.sessions.storage.describe(self.location).changed_ns / 1e9 > moment
        except OSError as error:
            log.swallowed(error)
            return False
