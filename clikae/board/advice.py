"""The line above the footer, which says what the selected row's keys would do."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.content import Content

from clikae.board.state import BoardState, session_of
from clikae.board.themes import CAUTION, MUTED
from clikae.board.widgets.cells import plain
from clikae.board.widgets.cursor import Label
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.text.message import Message
from clikae.text.phrase import joined

if TYPE_CHECKING:
    from clikae.ops.suggestions import Suggestions


def suggestions(state: BoardState) -> Suggestions:
    from clikae.ops.suggestions import Suggestions

    in_use = [row.open_session.tank for row in state.live]
    return Suggestions(state.fleet, state.tanks.readings, in_use)


def on_dry_tank(state: BoardState, row: object, *, is_typing: bool = False) -> Content | None:
    """Where `r` would carry the work, if that is on a dry tank."""
    dry = [reading.tank for reading in state.tanks.readings if reading.state == "dry"]
    session = session_of(row)
    if not dry or not (session or isinstance(row, Reading)):
        return None
    from clikae.fuel.next_tank import no_reserve
    from clikae.ops.suggestions import source_among

    source = (
        source_among([session], ())
        if session
        else source_among(state.sessions.here or (), state.tanks.pinned)
    )
    if source is None or source.tank not in dry:
        return None
    target = suggestions(state).target_for(source, row if isinstance(row, Reading) else None)
    if target is None:
        return plain(no_reserve(state.tanks.readings, source.tank, time.time()).cause, CAUTION)
    name = target.name if target.engine == source.tank.engine else target.key
    keys = Message("carry_keys_while_typing") if is_typing else "r"
    if state.live_of(source.session):
        words = Message("dry_advice_for_live", tank=source.tank.name, keys=keys, target=name)
    else:
        words = Message("dry_advice", tank=source.tank.name, keys=keys, target=name)
    return plain(words, CAUTION)


def on_row(state: BoardState, row: object) -> Content:
    live = state.live_of(row)
    session = session_of(row)
    words = ""
    if isinstance(row, Reading):
        words = _on_tank(row.tank, state.tanks.pinned)
    elif live and not live.open_session.is_running:
        words = Message("suspended_agent_keys")
    elif live:
        place = formatting.place(live.cwd)
        words = Message("open_on", tank=live.open_session.tank.key, path=place)
    elif session:
        words = Message("enter_resumes", tank=session.tank.key, path=formatting.place(session.cwd))
    return plain(words, MUTED)


def _on_tank(tank: Tank, pinned: Sequence[Tank]) -> str:
    usual = next((one for one in pinned if one.engine == tank.engine), None)
    aside = Message("plain_engine_uses", engine=usual.engine, name=usual.name) if usual else ""
    return Message("enter_launches", engine=tank.engine, name=tank.name, aside=aside)


def on_indexing(state: BoardState) -> str:
    percent = state.sessions.indexing
    return "" if percent is None else Message("indexing", percent=percent)


def on_unreadable(state: BoardState) -> list[Label]:
    """A row that says why some sessions are not listed."""
    unreadable = state.sessions.unreadable
    more = Message("and_more", count=len(unreadable) - 1) if unreadable[1:] else ""
    return [Label("", joined(" ", (first, more)), CAUTION) for first in unreadable[:1]]
