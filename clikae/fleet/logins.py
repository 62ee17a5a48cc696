"""Who is signed in to a tank."""

from __future__ import annotations

from clikae.adapters.abilities import LOGIN
from clikae.model.errors import UnreadableError, explained
from clikae.model.tank import Account, Login, Tank


def read_login(tank: Tank, problems: list[str]) -> Login:
    """A login that cannot be read is unknown, which is not the same as missing."""
    try:
        return adapter.read_login(tank) if (adapter := LOGIN.of(tank.engine)) else Login()
    except (UnreadableError, OSError) as error:
        problems.append(str(explained(error)))
    return Login()


def account_of(tank: Tank) -> Account:
    return read_login(tank, []).account
