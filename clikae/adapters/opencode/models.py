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
    """Like `usual`, but None if the session's own model will do."""
    is_usable = provider_of(database.last_message(location)) in _providers(tank)
    return None if is_usable else usual(tank)


def usual(tank: Tank) -> str | None:
    """The user's chosen or latest model that the tank can use, as "provider/model"."""
    chosen = [text_at(settings, "model") or "" for settings in config.users_own()]
    providers = _providers(tank)
    candidates = (*reversed(chosen), *_used_lately(tank))
    return next((model for model in candidates if model.split("/")[0] in providers), None)


def as_record(model: str) -> Record:
    provider, _, name = model.partition("/")
    return {"providerID": provider, "modelID": name}


def provider_of(message: Record) -> str | None:
    return text_at(message, "providerID") or text_at(message, "model", "providerID")


def _providers(tank: Tank) -> set[str]:
    configured = (record_at(settings, "provider") for settings in config.users_own())
    return set(login.logins(tank)).union(*configured)


def _used_lately(tank: Tank) -> Iterator[str]:
    state = platforms.state_home() / "opencode/model.json"
    for model in records_at(files.read_json_or_empty(state), "recent"):
        yield f"{model.get('providerID')}/{model.get('modelID')}"
    with log.ignoring(OSError):  # opencode then says that it has no such model
        yield from database.latest_models(layout.database_of(tank))
