"""Reading the disk for the board. All of this runs in threads, and is imported in one."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from heapq import merge
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.agents.open_agents import open_sessions_and_agents
from clikae.board.all_sessions import AllSessions
from clikae.board.state import BoardState, HostFacts, Live, SessionFacts, TankFacts
from clikae.failover.stopped import StoppedSessions
from clikae.model import formatting
from clikae.model.open_session import OpenSession
from clikae.model.session import Session, believable
from clikae.ops import fuel, ps
from clikae.sessions import listing
from clikae.sessions.index import Filter, Index
from clikae.store.fleet import Fleet
from clikae.store.problems import problems_of
from clikae.system import files, log, projects
from clikae.text.errors import UnreadableError

_HERE_LIMIT = 500
_ELSEWHERE_LIMIT = 60
_PRICED_LIMIT = 3000
_FULL_TEXT_LIMIT = 200
_MAX_LINE_LENGTH = 300
_PARTIAL_SECONDS = 0.4


class Loaders:
    """Reads what the board shows, and remembers enough to make the next reading cheap."""

    def __init__(self, state: BoardState) -> None:
        self._state = state
        self._index_version: int | None = None
        self._marks: object = None
        self._partial_at = 0.0
        self._changed_at: dict[Path, float | None] = {}
        self._stopped = StoppedSessions()
        self._live: dict[object, Live] = {}

    def tanks(self) -> tuple[Fleet, TankFacts]:
        fleet = self._state.fleet.reloaded()
        standings = fuel.standings(fleet)
        return fleet, TankFacts.without_readings(fleet)._replace(
            readings=[standing.reading for standing in standings],
            has_readings=True,
            next={
                one.reading.tank.key: fuel.why_next(fleet, one.reading)
                for one in standings
                if one.is_next and len(fleet.of(one.reading.tank.engine)) > 1
            },
            why={standing.reading.tank.key: standing.why for standing in standings},
            problems=tuple(map(str, problems_of(fleet))),
        )

    def hosts(self, show: Callable[[HostFacts], object]) -> list[str]:
        """Ask the other machines, and show each as soon as it answers. Returns their names."""
        fleet = Fleet(self._state.fleet.context.quiet())
        hosts = [] if self._state.is_demo else fleet.settings.hosts()
        if not hosts:
            return []
        from clikae.hosts import link
        from clikae.ops import host_listings

        own = host_listings.own_evidence(fleet)

        def ask(remote: link.Link) -> None:
            standings = host_listings.ask_for_fuel(remote, own)
            live = host_listings.ask_for_rows(remote, "ps", None, host_listings.LiveRow)
            show(HostFacts(remote.host.name, [standing.reading for standing in standings], live))

        answers = list(link.ask_each(fleet, hosts, ask))
        for host, _, problem in answers:
            if problem:
                show(HostFacts(host.name, problem=problem.cause))
        return [answer.host.name for answer in answers]

    def has_store_changed(self) -> bool:
        """A cheap sign that a tank, a mark or a setting was changed since the last call."""
        fleet = self._state.fleet
        folders = [fleet.store.root, fleet.store.profiles, fleet.settings.path]
        folders += [place for tank in fleet.ai_tanks for place in (tank.path, tank.path.parent)]
        earlier = self._changed_at
        self._changed_at = {folder: files.modified_at(folder) for folder in folders}
        return any(self._changed_at.get(folder, at) != at for folder, at in earlier.items())

    def sessions(
        self, wants_every: Callable[[], bool], show_partial: Callable[[SessionFacts], object]
    ) -> SessionFacts | None:
        """None if nothing has changed. A long first reading shows what it has as it goes."""

        def progress(done: int, total: int) -> None:
            if done < total and time.monotonic() > self._partial_at:
                show_partial(self._listed(index, wants_every(), 100 * done // total))
                self._partial_at = time.monotonic() + _PARTIAL_SECONDS

        # Nobody waits for the oldest sessions here, and each worker takes some 50 MB.
        index = Index(self._state.fleet, progress, in_background=True)
        version = index.update()
        # A live session may have been named outside its file: by `clikae mark`, or by codex.
        if index.marks != self._marks or version != self._index_version:
            self._marks = index.marks
            self.forget_live()
        lacks_every = wants_every() and self._state.sessions.every is None
        if version == self._index_version and not lacks_every:
            return None
        facts = self._listed(index, wants_every(), None)
        self._index_version = version
        if lacks_every or not self._state.sessions.costs:  # somebody waits, and prices take time
            show_partial(facts)
        newest = facts.every.sessions[:_PRICED_LIMIT] if facts.every else facts.elsewhere
        priced = [*(facts.here or ()), *newest]
        keys = [(session.tank.engine, session.id) for session in priced]
        quiet = Fleet(self._state.fleet.context.quiet())  # the Usage screen says what is wrong
        return facts._replace(costs=dict(zip(keys, listing.costs_of(quiet, priced), strict=True)))

    def _listed(self, index: Index, wants_every: bool, indexing: int | None) -> SessionFacts:
        cwd = self._state.cwd
        here = index.so_far(Filter(cwd=cwd, project=True), _HERE_LIMIT) if cwd else []
        newest = index.so_far(Filter(), None if wants_every else _ELSEWHERE_LIMIT)
        self._find_projects([cwd, *(session.cwd for session in (*here, *newest))])
        listed_here = {session.location for session in here}
        return SessionFacts(
            here,
            [one for one in newest[:_ELSEWHERE_LIMIT] if one.location not in listed_here],
            AllSessions(newest, self._state.projects) if wants_every else None,
            self._state.sessions.costs,
            indexing,
            tuple(dict.fromkeys(_in_brief(problem.error) for problem in index.unreadable)),
        )

    def _find_projects(self, directories: Iterable[str | None]) -> None:
        known = self._state.projects
        for directory in set(directories) - set(known):
            if directory:
                known[directory] = projects.project_of(directory)

    def live(self) -> list[Live]:
        state = self._state
        found = state.made_up_live
        if found is None:
            found = open_sessions_and_agents(state.fleet, self._stopped)
        rows = [self._live_row(open_session) for open_session in ps.most_urgent_first(found)]
        self._live = {row.identity: row for row in rows}
        self._find_projects(row.cwd for row in rows)
        return rows

    def jobs_for_the_user(self) -> int:
        """It also starts the runner again, if that was killed."""
        fleet = self._state.fleet
        if not (fleet.store.root / "jobs").is_dir():  # most users have no queue to load code for
            return 0
        from clikae.ops import jobs

        with log.ignoring(UnreadableError):  # the Jobs screen says what is wrong
            read = jobs.stored if self._state.is_demo else jobs.listed
            return sum(job.needs_the_user for job in read(fleet, 0)[0])
        return 0

    def forget_live(self) -> None:
        """Read each live session again, since its title may have changed."""
        self._live = {}

    def _live_row(self, open_session: OpenSession) -> Live:
        index = Index(self._state.fleet)
        known = self._live.get(open_session.identity)
        session = known.session if known else None
        if not (session and _is_current(session, open_session)):
            session = ps.record_of(index, open_session)
        if known and (known.open_session, known.session) == (open_session, session):
            return known
        kind, latest = index.steps_of(session).last() if session else ("", "")
        # An engine records a call before it asks whether it may make it.
        asks = latest if kind == "tool" and open_session.waiting_for == "permission" else ""
        if open_session.request:
            asks = formatting.request(open_session.request, _MAX_LINE_LENGTH)
        return Live(open_session, session, asks, " ".join(latest[:_MAX_LINE_LENGTH].split()))

    def search(self) -> tuple[str, Sequence[Session]] | None:
        """The query, and its matches. None if it is too early to say."""
        state = self._state
        query = state.query
        search = state.search
        every = state.sessions.every
        is_indexing = state.sessions.indexing is not None
        if search.is_empty or every is None:
            return None
        in_text = Index(state.fleet).so_far(Filter(search), _FULL_TEXT_LIMIT)
        if query != state.query or (is_indexing and not in_text):
            return None
        listed = {session.location for session in in_text}
        by_title = (one for one in every.with_title(search) if one.location not in listed)
        said = [one for one in in_text if one.matched_in == "text"]
        done = [one for one in in_text if one.matched_in != "text"]
        now = time.time()
        newest_first = merge(said, by_title, key=lambda one: -believable(one.updated_at, now))
        # Those that match only by a command or a file stay last.
        return query, [*newest_first, *done]


def _in_brief(error: UnreadableError) -> str:
    return error.cause.replace(error.path, formatting.place(error.path))


def _is_current(session: Session, open_session: OpenSession) -> bool:
    """Whether a record is still that of the open session, and has not grown."""
    if (session.id, session.tank) != (open_session.session_id, open_session.tank):
        return False
    with log.ignoring(OSError, UnreadableError):
        stored = ENGINES[session.tank.engine].sessions.storage.describe(session.location)
        return stored.changed_ns / 1e9 <= session.changed_at
    return False
