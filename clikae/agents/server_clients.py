"""Finding which terminal shows a session that an engine's background server holds.

The server does not record which of its clients has which session, so their screens are compared.
"""

from __future__ import annotations

from collections.abc import Sequence

from clikae.adapters.registry import ENGINES
from clikae.model.agent import INSIDE
from clikae.model.open_session import OpenSession
from clikae.sessions import live
from clikae.sessions.index import Index
from clikae.store.fleet import Fleet
from clikae.system import log, paths, processes, tmux
from clikae.text.errors import ClikaeError

_SIGN_LENGTH = 60


def possible_clients(fleet: Fleet, open_session: OpenSession, others: set[int]) -> list[int]:
    """The clients that may be showing the session. `others` supervise other sessions."""
    clients = _clients_in_its_directory(open_session, others)
    place = (open_session.pid, open_session.cwd)
    rivals = [
        one
        for one in live.visible_sessions([open_session.tank])
        if (one.pid, one.cwd) == place and one.session_id != open_session.session_id
    ]
    if len(clients) == 1 and not rivals:
        return clients
    own_signs = _signs_of(fleet, open_session)
    rivals_signs = [_signs_of(fleet, rival) for rival in rivals]
    showing_it = []
    undecided = []
    for client in clients:
        screen = _text_shown_by(client)
        own = _count_shown(own_signs, screen)
        best_rival = max((_count_shown(signs, screen) for signs in rivals_signs), default=0)
        if own > best_rival:
            showing_it.append(client)
        elif own == best_rival:
            undecided.append(client)
    return showing_it or undecided


def _clients_in_its_directory(open_session: OpenSession, others: set[int]) -> list[int]:
    tank = open_session.tank
    engine = ENGINES[tank.engine]

    def is_a_client(process: processes.Process) -> bool:
        if not engine.is_run_by(process) or engine.is_daemon(process.argv):
            return False
        if others & set(processes.lineage(process.pid)):
            return False
        if processes.variable_of(process.pid, INSIDE):  # it belongs to an agent
            return False
        on_its_tank = (
            paths.is_same(process.variable, tank.path) if process.variable else tank.is_default
        )
        return on_its_tank and paths.is_same(process.cwd, open_session.cwd or process.cwd)

    clients = [one.pid for one in processes.of_this_user(engine.variable) if is_a_client(one)]
    # A launcher and the program that it starts are on one terminal.
    by_device = {device: pid for pid in clients if (device := processes.terminal_of(pid))}
    return list(by_device.values())


def _signs_of(fleet: Fleet, open_session: OpenSession) -> list[str]:
    """What a terminal that has the session is likely to show: its title, and its last words."""
    index = Index(fleet)
    index.update_for([open_session.tank], open_session.cwd)
    session = index.of_open_session(open_session)
    if session is None:
        return []
    last_words = dict(index.steps_of(session).messages()).values()
    signs = (_letters(text)[-_SIGN_LENGTH:] for text in (session.title, *last_words))
    return [sign for sign in signs if sign]


def _text_shown_by(client: int) -> str:
    pane = tmux.pane_of(client)
    with log.ignoring(ClikaeError):  # the pane has just closed
        if pane:
            return _letters(tmux.title_of(pane) + tmux.screen_of(pane))
    return ""


def _count_shown(signs: Sequence[str], screen: str) -> int:
    return sum(sign in screen for sign in signs)


def _letters(text: str) -> str:
    """A screen wraps lines and draws Markdown, so only letters and digits are compared."""
    return "".join(filter(str.isalnum, text))
