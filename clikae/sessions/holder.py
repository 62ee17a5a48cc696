"""Finding the session that an engine's own flags ask for, in whichever tank it is."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence

from clikae.adapters.engine import Engine
from clikae.model.intent import LATEST
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.sessions.filters import Filter
from clikae.sessions.index import Index
from clikae.sessions.progress import open_index
from clikae.store.fleet import Fleet
from clikae.system import log, paths


def session_meant(
    fleet: Fleet,
    engine: Engine,
    args: Sequence[str],
    directory: str | None,
    groups: Iterable[Sequence[Tank]],
) -> Session | None:
    """The session that the arguments mean, from the first of these groups of tanks to have one."""
    intent = engine.launch.intent_of(args)
    tanks = fleet.of(engine.name)
    word = intent.session or LATEST
    if os.sep in word and os.path.isfile(path := fleet.context.absolute(word)):
        holder = next((tank for tank in tanks if paths.is_inside(path, tank.path)), None)
        return holder and open_index(fleet).at_location(holder, str(path))
    cwd = os.path.realpath(directory) if directory and not intent.in_any_directory else None
    index = open_index(fleet)
    index.update_for(tanks, cwd if word == LATEST else None)
    for group in filter(None, groups):
        here = Filter(cwd=cwd, tanks=[tank.key for tank in group])
        if word == LATEST:
            found = _latest(index, engine, here, by_picker=engine.launch.opens_interface(args))
        else:
            found = _named(index, here, word)
        session = next(found, None)
        if session:
            return _furthest_copy(index, session)
    return None


def _furthest_copy(index: Index, session: Session) -> Session:
    """A session that has moved leaves a copy behind, which lacks the later turns."""
    if session.diverged or len(session.copies) < 2:
        return session
    copies = index.so_far(Filter(id_prefix=session.id, engine=session.tank.engine), 1)
    return next((copy for copy in copies if copy.updated_at > session.updated_at), session)


def _latest(index: Index, engine: Engine, here: Filter, *, by_picker: bool) -> Iterator[Session]:
    for limit in (1, None):  # the newest is nearly always the one, and listing all takes time
        for session in index.so_far(here, limit):
            with log.ignoring(OSError):  # it has just gone, so the engine would not find it either
                if not (by_picker and engine.sessions.is_left_out_of_picker(session.location)):
                    yield session


def _named(index: Index, here: Filter, word: str) -> Iterator[Session]:
    """The sessions with that id, and then those with that title, this directory's first."""
    anywhere = here._replace(cwd=None)
    for session in index.so_far(anywhere._replace(id_prefix=word)):
        if session.id.lower() == word.lower():
            yield session
    for wanted in (here, anywhere):
        for session in index.so_far(wanted):
            if session.title.casefold() == word.casefold():
                yield session
