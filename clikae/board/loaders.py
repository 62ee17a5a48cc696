"""Keeps the board's state in step with the disk: read in threads, applied on the one that draws."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from heapq import merge
from typing import TypedDict, Unpack

from clikae.agents.open_agents import open_sessions_and_agents
from clikae.board.poller import Poller
from clikae.board.state import BoardState, Live, TitleFilter
from clikae.failover.monitor import monitoring
from clikae.failover.stopped import StoppedSessions
from clikae.fuel.read import read_fuel
from clikae.model import formatting
from clikae.model.conversation import MessageKind
from clikae.model.session import Session, believable
from clikae.sessions import listing
from clikae.sessions.index import Filter, Index
from clikae.store.problems import problems_of
from clikae.text.errors import ClikaeError, UnreadableError

_HERE_LIMIT = 500
_FULL_TEXT_LIMIT = 200
_PARTIAL_SECONDS = 0.4
_TYPING_PAUSE_SECONDS = 0.06
_PREVIEW_MESSAGES = 40


def _in_brief(error: UnreadableError) -> str:
    return error.cause.replace(error.path, formatting.place(error.path))


class _Facts(TypedDict, total=False):
    """The fields of `BoardState` that a loader may set."""

    here: list[Session]
    title_filter: TitleFilter | None
    found: tuple[str, list[Session]]
    live: list[Live]
    indexing: int | None
    trouble: str
    unreadable: tuple[str, ...]
    problems: tuple[str, ...]


class Loaders:
    """The background threads that read the disk for the board."""

    def __init__(
        self,
        state: BoardState,
        post: Callable[[Callable[[], None]], object],
        on_change: Callable[[], None],
        on_preview: Callable[[], None],
    ) -> None:
        self._state = state
        self._post = post
        self._changed = on_change
        self._changed_preview = on_preview
        self._wants_every_session = state.shows_every_directory
        self._indexed: int | None = None
        self._partial_at = 0.0
        self._notifying = ExitStack()
        self._stopped = StoppedSessions()
        self._tasks: list[threading.Thread] = []
        self._switch_interval = sys.getswitchinterval()
        self._previewed: Session | None = None
        # A session, its last messages and its cost.
        self.preview: tuple[Session | None, list[tuple[MessageKind, str]], float | None] = (
            None,
            [],
            None,
        )
        self.fuel = Poller(self._read_fuel, self._failed, 1.5)
        self.sessions = Poller(self._read_sessions, self._failed, 1.5)
        self.live = Poller(self._read_live, self._failed, 0.6)
        self.search = Poller(self._search, self._failed, None)
        self.previews = Poller(self._read_preview, self._failed, None)
        self._all = (self.fuel, self.sessions, self.live, self.search, self.previews)

    @property
    def busy(self) -> bool:
        return any(poller.busy for poller in self._all) or any(
            task.is_alive() for task in self._tasks
        )

    def run_task(self, task: Callable[[], None]) -> None:
        """Run it once, in a thread. It is a daemon, so that quitting never waits for it."""

        def run() -> None:
            try:
                task()
            except Exception as error:
                self._failed(error)

        thread = threading.Thread(target=run, daemon=True)
        self._tasks = [*(other for other in self._tasks if other.is_alive()), thread]
        thread.start()

    def start(self) -> None:
        # Drawing gives up the GIL often, and must get it back at once.
        sys.setswitchinterval(0.0005)
        for poller in (self.fuel, self.sessions, self.live):
            poller.poke()
        if not self._state.pretend:
            self._notifying.enter_context(monitoring(self._state.fleet.context))

    def stop(self) -> None:
        for poller in self._all:
            poller.stop()
        self._notifying.close()
        sys.setswitchinterval(self._switch_interval)

    def load_every_directory(self) -> None:
        if not self._wants_every_session:
            self._wants_every_session = True
            self.sessions.poke()

    def load_preview(self, session: Session) -> None:
        if session != self._previewed:
            self._previewed = session
            self.previews.poke()

    def _apply(self, **facts: Unpack[_Facts]) -> None:
        def apply() -> None:
            news = {
                name: value for name, value in facts.items() if getattr(self._state, name) != value
            }
            for name, value in news.items():
                setattr(self._state, name, value)
            if "title_filter" in news or "indexing" in news:
                self.search.poke()
            if "indexing" in news:
                self.previews.poke()
            if news:
                self._changed()

        self._post(apply)

    def _failed(self, error: Exception) -> None:
        def crash() -> None:
            raise error

        if isinstance(error, ClikaeError | OSError):
            self._apply(trouble=str(error))
        else:
            self._post(crash)

    def _read_fuel(self) -> None:
        before = self._state.fleet
        fleet = before.reloaded()
        readings = read_fuel(fleet)
        autonomy = fleet.store.autonomy
        self._apply(problems=tuple(map(str, problems_of(fleet))))

        def apply() -> None:
            state = self._state
            if state.fleet is not before:
                # A key changed the store meanwhile, and has asked for a new reading.
                return
            news = (readings, autonomy, True, None) != (
                state.readings,
                state.autonomy,
                state.has_readings,
                state.trouble,
            )
            state.set_fleet(fleet)
            state.readings = readings
            state.has_readings = True
            state.trouble = None
            if news:
                self._changed()

        self._post(apply)

    def _read_sessions(self) -> None:
        def progress(done: int, total: int) -> None:
            if done < total and time.monotonic() > self._partial_at:
                self._publish(index, 100 * done // total)
                self._partial_at = time.monotonic() + _PARTIAL_SECONDS

        # Nobody waits for the oldest sessions here, and each worker takes some 50 MB.
        index = Index(self._state.fleet, progress, max_workers=1)
        version = index.update()
        if version != self._indexed or (
            self._wants_every_session and self._state.title_filter is None
        ):
            self._publish(index, None)
            self._indexed = version

    def _publish(self, index: Index, indexing: int | None) -> None:
        cwd = self._state.cwd
        here = index.so_far(Filter(cwd=cwd), _HERE_LIMIT) if cwd else []
        if cwd and not here:
            here = index.so_far(Filter(cwd=cwd, project=True), _HERE_LIMIT)
        title_filter = TitleFilter(index.so_far(Filter())) if self._wants_every_session else None
        unreadable = tuple(dict.fromkeys(_in_brief(problem.error) for problem in index.unreadable))
        self._apply(here=here, title_filter=title_filter, indexing=indexing, unreadable=unreadable)

    def _read_live(self) -> None:
        index = Index(self._state.fleet)
        found = open_sessions_and_agents(self._state.fleet, self._stopped)
        self._apply(
            live=[Live(open_session, index.of_open_session(open_session)) for open_session in found]
        )

    def _search(self) -> None:
        query = self._state.query
        search = self._state.search
        title_filter = self._state.title_filter
        indexing = self._state.indexing
        # The keystroke is drawn first, and a burst of them is searched once.
        time.sleep(_TYPING_PAUSE_SECONDS)
        if search.is_empty or title_filter is None or query != self._state.query:
            return
        in_text = Index(self._state.fleet).so_far(Filter(search), _FULL_TEXT_LIMIT)
        if query == self._state.query and (in_text or indexing is None):
            listed = {session.location for session in in_text}
            now = time.time()
            by_name = (
                session
                for session in title_filter.matching(search)
                if session.location not in listed
            )
            # Those that match only by a command or a file stay last.
            said = [one for one in in_text if one.matched_in == "text"]
            found = merge(said, by_name, key=lambda session: -believable(session.updated_at, now))
            done = [one for one in in_text if one.matched_in != "text"]
            self._apply(found=(query, [*found, *done]))

    def _read_preview(self) -> None:
        session = self._previewed
        if session:
            fleet = self._state.fleet
            said = Index(fleet).steps_of(session).messages()[-_PREVIEW_MESSAGES:]
            cost = None
            if self._state.indexing is None:  # until then, the sum would be of only a part
                [cost] = listing.costs_of(fleet, [session])
            self.preview = (session, said, cost)
            self._post(self._changed_preview)
