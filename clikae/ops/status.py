"""Which tank this shell points each engine at."""

from __future__ import annotations

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.model.json_access import Record
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of


def status_json(fleet: Fleet, engine: Engine | None) -> list[Record]:
    """A row for that engine, or else for each that has a tank."""
    if engine:
        return [_engine_row(fleet, engine)]
    rows = [_engine_row(fleet, known) for known in ENGINES.values() if fleet.of(known.name)]
    return rows + [_empty_row(name, "noadapter") for name in fleet.unknown_engines()]


def _empty_row(engine: str, state: str) -> Record:
    return {
        "cli": engine,
        "state": state,
        "profile": None,
        "account": None,
        "envVar": None,
        "envValue": None,
        "bound": [],
    }


def _engine_row(fleet: Fleet, engine: Engine) -> Record:
    value = fleet.pointer(engine)
    pinned = fleet.pinned(engine)
    in_use = pinned
    if not engine.variable:
        state = "global" if engine.machine_wide else "flag"
    elif pinned:
        state = "active"
    elif value:
        state = "external"
    else:
        state = "default"
        in_use = next((tank for tank in fleet.of(engine.name) if tank.is_default), None)
    return _empty_row(engine.name, state) | {
        "profile": pinned.name if pinned else None,
        "account": account_of(in_use).email if in_use else None,
        "envVar": engine.variable,
        "envValue": value,
        "bound": bindings.keys_at(fleet, fleet.context.cwd, engine.name),
    }
