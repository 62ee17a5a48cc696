"""Which sessions are open right now, whoever started them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from clikae.adapters.registry import ENGINES
from clikae.model.open_session import OpenSession
from clikae.model.tank import Tank
from clikae.system import files, processes


def open_sessions(tanks: Sequence[Tank]) -> list[OpenSession]:
    """The open sessions, as the engines' status files and locks tell.

    An unreadable one is an error.
    """
    return [found for tank in tanks for found in _open_on(tank)]


def visible_sessions(tanks: Sequence[Tank]) -> list[OpenSession]:
    """Like `open_sessions`, without what cannot be read. Never use it to decide on a change."""
    return [found for tank in tanks for found in files.readable_only(_open_on(tank))]


def _open_on(tank: Tank) -> Iterable[OpenSession]:
    engine = ENGINES[tank.engine]
    return engine.sessions.open_sessions(tank) if engine.is_ai else ()


def tmux_stem(tank: Tank) -> str:
    # tmux would take a dot for the start of a pane's number.
    return f"clikae-{ENGINES[tank.engine].folder}-{tank.name.replace('.', '_')}"


def open_sessions_and_panes(tanks: Sequence[Tank]) -> list[OpenSession]:
    """The open sessions, each with its tmux session if clikae started one.

    It includes those whose engine has said nothing yet.
    """
    from clikae.system import tmux

    found = visible_sessions(tanks)
    panes = [(pane, tank) for pane in tmux.panes() if (tank := _tank_of(pane.session, tanks))]
    if not panes:
        return found
    names = {pane.pid: pane.session for pane, _ in panes}
    found = [
        open_session._replace(
            tmux=next(
                (names[pid] for pid in processes.lineage(open_session.pid) if pid in names), None
            )
        )
        for open_session in found
    ]
    for pane, tank in panes:
        if all(open_session.tmux != pane.session for open_session in found):
            found.append(OpenSession(tank, None, None, pane.pid, pane.cwd, tmux=pane.session))
    return found


def _tank_of(session: str, tanks: Sequence[Tank]) -> Tank | None:
    name = re.sub(r"^ck-", "clikae-", session)  # as the bash clikae once named them
    for stem in (name, re.sub(r"(-burn)?-\d+$", "", name)):
        tank = next((tank for tank in tanks if tmux_stem(tank) == stem), None)
        if tank:
            return tank
    return None


def find_open(tanks: Sequence[Tank], session_id: str) -> OpenSession | None:
    if not any(found.session_id == session_id for found in open_sessions(tanks)):
        return None
    return next(
        (found for found in open_sessions_and_panes(tanks) if found.session_id == session_id), None
    )


def whereabouts(open_session: OpenSession) -> str:
    return open_session.tank.key + (f" (process {open_session.pid})" if open_session.pid else "")
