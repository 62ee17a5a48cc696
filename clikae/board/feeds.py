"""Keeping the board's state in step with the disk."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, TypeVar

from clikae.board.background import Feed, Pace
from clikae.board.state import HostFacts, Live, SessionFacts, TankFacts
from clikae.model.session import Session
from clikae.store.fleet import Fleet

if TYPE_CHECKING:
    from clikae.board.app import Board
    from clikae.board.loaders import Loaders

T = TypeVar("T")

# Together these stay under 2% of a core. What is live is read often, and pokes the others.
_LIVE_PACE = Pace(0.6, 2, 150)
_SLOW_PACE = Pace(1.5, 60, 1000)
_HOSTS_PACE = Pace(30, 120, 1000)
_TYPING_PAUSE_SECONDS = 0.06


class Feeds:
    """The feeds that every screen draws on."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._state = board.state
        self._wants_every_session = False
        self._loaders: Loaders | None = None
        self._loading = threading.Lock()
        self._notifying = ExitStack()
        self.tanks = self._feed("tanks", lambda: self._load().tanks(), self._show_tanks, _SLOW_PACE)
        self.sessions = self._feed("sessions", self._read_sessions, self._show_sessions, _SLOW_PACE)
        self.live = self._feed("live", self._read_live, self._show_live, _LIVE_PACE)
        self.hosts = self._feed("hosts", self._read_hosts, self._forget_other_hosts, _HOSTS_PACE)
        self.search = Feed(
            board.background,
            lambda: self._load().search(),
            self._show_found,
            delay=_TYPING_PAUSE_SECONDS,
        )

    def start(self) -> None:
        for feed in (self.tanks, self.sessions, self.live, self.hosts, self.search):
            feed.start(self._board)
        self.poke_all()
        self.hosts.poke()

    def stop(self) -> None:
        self._notifying.close()

    def poke_all(self) -> None:
        for feed in (self.tanks, self.sessions, self.live):
            feed.poke()

    def load_every_session(self) -> None:
        self._wants_every_session = True
        self.sessions.poke()

    async def refresh_sessions(self) -> None:
        """Return when the lists show a change that was just made to a session."""
        self._load().forget_live()
        self.live.poke()
        await self.sessions.refresh()

    def _load(self) -> Loaders:
        """The imports take long, so they wait for the first thread that needs them."""
        with self._loading:
            if self._loaders is None:
                from clikae.board.loaders import Loaders
                from clikae.failover.monitor import monitoring

                self._loaders = Loaders(self._state)
                if not self._state.is_demo:
                    self._notifying.enter_context(monitoring(self._state.fleet.context))
            return self._loaders

    def _feed(
        self, name: str, read: Callable[[], T], show: Callable[[T], None], pace: Pace
    ) -> Feed[T]:
        """A feed whose error stays on show until it can read again."""
        trouble = self._state.trouble

        def shown(facts: T) -> None:
            show(facts)
            if trouble.pop(name, None):
                self._board.redraw()

        def failed(error: Exception) -> None:
            words = self._board.words_for(error)
            if words not in trouble.values():  # the advice line may be too short for it
                self._board.say(words, severity="error")
            trouble[name] = words
            self._board.redraw()

        return Feed(self._board.background, read, shown, pace, on_error=failed)

    def _show_tanks(self, facts: tuple[Fleet, TankFacts]) -> None:
        state = self._state
        earlier = state.tanks
        state.fleet, state.tanks = facts
        self._warn_of_new(state.tanks.problems, earlier.problems)
        if [one.tank for one in state.tanks.readings] != [one.tank for one in earlier.readings]:
            self.sessions.poke()
        if state.tanks != earlier:
            self._board.redraw()

    def _read_sessions(self) -> SessionFacts | None:
        return self._load().sessions(
            lambda: self._wants_every_session,
            lambda so_far: self._board.call_from_thread(self._show_sessions, so_far),
        )

    def _show_sessions(self, facts: SessionFacts | None) -> None:
        if facts:
            self._warn_of_new(facts.unreadable[:1], self._state.sessions.unreadable[:1])
            self._state.sessions = facts
            self.search.poke()
            self._board.redraw()

    def _read_hosts(self) -> list[str]:
        def show(facts: HostFacts) -> None:
            with suppress(RuntimeError):  # the board has been closed
                self._board.call_from_thread(self._show_host, facts)

        return self._load().hosts(show)

    def _show_host(self, facts: HostFacts) -> None:
        if facts != self._state.hosts.get(facts.name):
            self._state.hosts[facts.name] = facts
            self.tanks.poke()  # what it has seen of an account counts here too
            self._board.redraw()

    def _forget_other_hosts(self, names: list[str]) -> None:
        known = self._state.hosts
        if list(known) != names:
            self._state.hosts = {name: known[name] for name in names if name in known}
            self._board.redraw()

    def _read_live(self) -> tuple[list[Live], bool, int]:
        loaders = self._load()
        return loaders.live(), loaders.has_store_changed(), loaders.jobs_for_the_user()

    def _show_live(self, facts: tuple[list[Live], bool, int]) -> None:
        rows, has_store_changed, jobs_for_the_user = facts
        if jobs_for_the_user != self._state.jobs_for_the_user:
            self._state.jobs_for_the_user = jobs_for_the_user
            self._board.redraw()
        if has_store_changed:
            self.tanks.poke()
            self.sessions.poke()
        earlier = self._state.live
        if rows == list(earlier):
            return
        self._state.live = rows
        if _states_of(rows) != _states_of(earlier):  # a turn has ended, or a limit has come
            self.tanks.poke()
            self.sessions.poke()
        self._board.redraw()

    def _show_found(self, found: tuple[str, Sequence[Session]] | None) -> None:
        if found:
            self._state.found = found
            self._board.redraw()

    def _warn_of_new(self, warnings: Sequence[str], earlier: Sequence[str]) -> None:
        self._board.warn(*(warning for warning in warnings if warning not in earlier))


def _states_of(rows: Sequence[Live]) -> set[object]:
    return {(row.identity, row.open_session.state_code, row.session is None) for row in rows}
