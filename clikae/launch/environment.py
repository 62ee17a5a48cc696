"""The environment of a launch: the caller's, less whatever would make another account pay."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping
from urllib.parse import urlsplit

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES
from clikae.model.name_lists import is_listed
from clikae.model.tank import Tank
from clikae.model.version import VERSION
from clikae.store import outer_environment, tank_metadata
from clikae.store.fleet import Fleet
from clikae.system import programs

INSTALL_ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_KEY_HEADER = r"(?im)^\s*(authorization|x-api-key)\s*:"


def overriding(engine: Engine, environment: Mapping[str, str], keep: Collection[str]) -> list[str]:
    """The inherited variables that would replace a tank's login, or be sent it."""
    inherited = {name: value for name, value in environment.items() if name not in keep}
    keys = [name for name in sorted(inherited) if is_listed(name, engine.logins)]
    if engine.headers in inherited and re.search(_KEY_HEADER, inherited[engine.headers]):
        keys.append(engine.headers)
    found = [*keys, *(name for name in sorted(inherited) if is_listed(name, engine.redirects))]
    # An endpoint that came with a key belongs to that key's owner, and must not get the tank's
    # token.
    if any(inherited.get(name) for name in keys):
        found += [
            name
            for name in engine.endpoints
            if name in inherited and not _is_loopback(inherited[name])
        ]
    return found


def unwanted_for(tank: Tank, environment: Mapping[str, str], keep: Collection[str]) -> list[str]:
    """Like `overriding`, but nothing for a default tank with no login of its own: the variables are
    its login.
    """
    found = overriding(ENGINES[tank.engine], environment, keep)
    if found and tank.is_default:
        from clikae.store.logins import stored_login  # few launches get this far

        if stored_login(tank, []).missing:
            return []
    return found


def _is_loopback(url: str) -> bool:
    from ipaddress import ip_address

    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:  # not an address, so not a loopback one
        return False


def for_launch(fleet: Fleet, tank: Tank) -> tuple[dict[str, str], list[str]]:
    """The environment, and the names of the overriding variables that were taken out of it."""
    engine = ENGINES[tank.engine]
    keep = fleet.settings.keep_env
    inherited = fleet.outer_environment
    removed = unwanted_for(tank, inherited, keep)
    markers = {
        name
        for other in ENGINES.values()
        for name in other.markers
        if engine.is_ai and name not in keep
    }
    unwanted = {
        *removed,
        *markers,
        engine.own_variable,
        "CLIKAE_AGENT",
    }  # what an agent launches is not that agent
    unwanted |= {*borrowed_identity(fleet, tank)}
    environment = {name: value for name, value in inherited.items() if name not in unwanted}
    environment |= engine.variables_for(tank) | git_identity(fleet, tank)
    environment |= {
        "CLIKAE_HOME": str(fleet.store.root),
        "CLIKAE_ROOT": INSTALL_ROOT,
        "CLIKAE_VERSION": VERSION,
    }
    script = programs.own_script()
    if script:
        environment["CLIKAE_BIN"] = script
    return environment, removed


def with_saved(fleet: Fleet, tank: Tank, variables: Mapping[str, str]) -> dict[str, str]:
    """Variables for an engine, and if it shares its own with others, the values they replace."""
    if not ENGINES[tank.engine].shares_variable:
        return dict(variables)
    return {**variables, **outer_environment.saved(variables, fleet.outer_environment)}


def git_identity(fleet: Fleet, tank: Tank) -> dict[str, str]:
    fields = dict(zip(("NAME", "EMAIL"), tank_metadata.git_author(fleet, tank) or (), strict=False))
    return {
        f"GIT_{role}_{field}": value
        for role in ("AUTHOR", "COMMITTER")
        for field, value in fields.items()
    }


def borrowed_identity(fleet: Fleet, tank: Tank | None) -> list[str]:
    """The git variables that this shell has from another tank, as `clikae env` leaves them."""
    environment = fleet.context.environment
    if "GIT_AUTHOR_EMAIL" not in environment:
        return []
    for other in fleet.tanks:
        identity = git_identity(fleet, other)
        if other != tank and identity and identity.items() <= environment.items():
            return list(identity)
    return []
