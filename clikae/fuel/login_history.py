"""Which account a tank was signed in to, and when. Most records do not say whose they are."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path

from clikae.model.json_access import number_at, records_at
from clikae.model.tank import Login, Tank
from clikae.store.store import Store, stored_key
from clikae.system import files, log

_KEPT = 20


def path_of(store: Store, tank: Tank) -> Path:
    return store.cache / "logins" / f"{stored_key(tank)}.json"


def was_signed_in(store: Store, tank: Tank, login: Login, now: float) -> Callable[[float], bool]:
    """Returns a predicate: was the present account signed in at this time?

    Only the changes that clikae has seen are known.
    """
    path = path_of(store, tank)
    account = login.account.identity
    # This is a cache: without it, all of a tank's records count for its present account.
    # A term is a period in which one account was signed in. Drop any that starts in the future:
    # the clock was wrong when it was noted.
    terms = [
        period
        for period in records_at(files.read_json_or_empty(path), "terms")
        if (number_at(period, "since") or 0) <= now
    ]
    if account and (not terms or terms[-1].get("account") != account):
        since = min(now, login.written_at or now) if terms else 0
        terms = [*terms, {"account": account, "since": since}][-_KEPT:]
        with log.ignoring(OSError), files.locked(path.with_name(".lock")):
            files.write_text(path, json.dumps({"terms": terms}), durable=False)

    def holds(moment: float) -> bool:
        term = next(
            (term for term in reversed(terms) if (number_at(term, "since") or 0) <= moment), None
        )
        return account is None or term is None or term.get("account") == account

    return holds
