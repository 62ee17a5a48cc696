"""Reading what the preview shows of a row."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from clikae.agents import terminals
from clikae.board import spending
from clikae.board.reading.other_blocks import ScreenBlocks
from clikae.board.reading.steps import StepBlocks
from clikae.board.spending import SessionSpending
from clikae.board.state import BoardState, Live, session_of
from clikae.board.widgets.pager import Blocks
from clikae.model.fuel import WEEK, Reading
from clikae.model.session import Session
from clikae.sessions import listing, timeline
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError, explained
from clikae.usage.report import Scope
from clikae.usage.tank_names import Payer

# A larger session is previewed from the index, which lacks the tools' results.
READ_WHOLE_UP_TO_BYTES = 4 * 10**6
_MAX_SPENDERS = 20


class Previewed(NamedTuple):
    """What was read for one row."""

    row: object
    is_indexed: bool  # whether the index was complete. Until then, a sum would be of only a part
    blocks: Blocks | None = None
    cost: float | None = None
    spenders: Sequence[SessionSpending] = ()
    problem: str = ""


def read(state: BoardState, row: object, earlier: Previewed | None) -> Previewed:
    """Returns `earlier` itself if nothing has changed."""
    is_indexed = state.sessions.here is not None and state.sessions.indexing is None
    previewed = Previewed(row, is_indexed)
    is_same = earlier is not None and earlier[:2] == previewed[:2]
    screen = _screen_of(state, row) if isinstance(row, Live) else None
    if earlier and is_same and screen == getattr(earlier.blocks, "screen", None):
        return earlier
    fleet = Fleet(state.fleet.context.quiet())
    session = session_of(row)
    try:
        if isinstance(row, Reading) and is_indexed:
            scope = Scope(since=time.time() - WEEK, tanks=[Payer(row.tank.key)])
            return previewed._replace(spenders=spending.by_session(fleet, scope)[:_MAX_SPENDERS])
        if session and is_indexed:
            previewed = previewed._replace(cost=listing.costs_of(fleet, [session])[0])
        if screen:
            return previewed._replace(blocks=ScreenBlocks(screen))
        return previewed._replace(blocks=_steps_of(fleet, session) if session else None)
    except (ClikaeError, OSError) as error:
        return previewed._replace(problem=str(explained(error)))


def _steps_of(fleet: Fleet, session: Session) -> StepBlocks:
    read_timeline = timeline.whole if session.size <= READ_WHOLE_UP_TO_BYTES else timeline.quick
    return StepBlocks(read_timeline(fleet, session), is_preview=True)


def _screen_of(state: BoardState, live: Live) -> str | None:
    """A session's own screen, where only that shows what it asks, or nothing is recorded yet."""
    open_session = live.open_session
    is_at_a_dialog = open_session.state_code == "waiting" and not open_session.request
    if (is_at_a_dialog or live.session is None) and not state.is_demo:
        with log.ignoring(ClikaeError):  # it has just ended
            return terminals.screen_of(state.fleet, open_session) or None
    return None
