"""Choosing a model for a session that names one which its new tank does not have.

The interface falls back on another by itself. `run` and the server fail instead.
"""

from __future__ import annotations

from collections.abc import Iterator

from clikae.adapters.opencode import config, database, layout, login
from clikae.model.json_access import Record, record_at, records_at, text_at
from clikae.model.tank import Tank
from clikae.system import files, log, platforms

IMPORTED = "imported"  # the provider and the model of an imported message


def replacement(tank: Tank, location: str) -> str | None:
    """One of the tank's, as "provider/model". None if the session's will do, or none is known."""
    settings = list(config.users_own())
    providers = set(login.logins(tank)).union(*(record_at(one, "provider") for one in settings))
    if provider_of(database.last_message(location)) in providers:
        return None
    chosen = [text_at(one, "model") or "" for one in reversed(settings)]
    usable = (model for model in (*chosen, *_used_lately(tank)) if model.split("/")[0] in providers)
    return next(usable, None)


def provider_of(message: Record) -> str | None:
    return text_at(message, "providerID") or text_at(message, "model", "providerID")


def _used_lately(tank: Tank) -> Iterator[str]:
    state = platforms.state_home() / "opencode/model.json"
    for model in records_at(files.read_json_or_empty(state), "recent"):
        yield f"{model.get('providerID')}/{model.get('modelID')}"
    with log.ignoring(OSError):  # opencode then says that it has no such model
        yield from database.latest_models(layout.database_of(tank))
