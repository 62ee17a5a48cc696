"""The tokens that a job used, as the usage history counts them."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.model.job import Spending
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError

_CLOCK_SLACK_SECONDS = 2  # some engines record times in whole seconds


def spent_in(fleet: Fleet, sessions: Sequence[tuple[str, str]], since: float) -> Spending | None:
    """What was used since then in these sessions, each given by its tank's key and its id.

    None if the engine recorded nothing.
    """
    from clikae.sessions.finder import locate

    since -= _CLOCK_SLACK_SECONDS
    tanks = [tank for tank in fleet.ai_tanks if any(key == tank.key for key, _ in sessions)]
    ids = {session_id for _, session_id in sessions}
    if not any(locate(tank, ids) for tank in tanks):
        return None

    from clikae.sessions.index import Index
    from clikae.usage.report import Scope, open_history
    from clikae.usage.sums import Sum

    total = Sum()
    with log.ignoring(ClikaeError, OSError):  # the job's result matters more than its count
        Index(fleet).update_since(tanks, since)
        with open_history(fleet) as history:
            rows = history.table(["session"], Scope(since=since)).rows
        for (session,), spent in rows.items():
            if session.id in ids:
                total.include(spent)
    if not total.requests:
        return None
    return Spending(total.input, total.output, total.cache_read, total.cache_write, total.cost)
