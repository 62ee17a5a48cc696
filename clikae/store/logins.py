"""Who is signed in to a tank."""

from __future__ import annotations

import os

from clikae.adapters.registry import ENGINES
from clikae.model.name_lists import is_listed
from clikae.model.tank import Account, Login, Tank
from clikae.text.errors import UnreadableError, explained


def read_login(tank: Tank, problems: list[str]) -> Login:
    """The login that a launch would use. A default tank with none of its own runs on this shell's variables."""
    login, engine = stored_login(tank, problems), ENGINES[tank.engine]
    if login.missing and tank.is_default:
        has_variable = any(os.environ[name] for name in os.environ if is_listed(name, engine.logins + engine.redirects))
        return login._replace(missing=not has_variable)
    return login


def stored_login(tank: Tank, problems: list[str]) -> Login:
    """The login in the tank itself. One that cannot be read is unknown, which is not the same as missing."""
    try:
        return ENGINES[tank.engine].login.read(tank)
    except (UnreadableError, OSError) as error:
        problems.append(str(explained(error)))
    return Login()


def account_of(tank: Tank) -> Account:
    return read_login(tank, []).account
