"""Who is signed in to a tank."""

from __future__ import annotations

from clikae.adapters.registry import ENGINES
from clikae.model.name_lists import is_listed
from clikae.model.tank import Account, Login, Tank
from clikae.store.fleet import Fleet
from clikae.system import platforms
from clikae.text.errors import UnreadableError, as_notice, explained


def read_login(fleet: Fleet, tank: Tank, problems: list[str]) -> Login:
    """The login that a launch would use: the tank's own, or else one in the environment.

    A launch keeps those variables for a default tank with no login, and any in `launch.keep_env`.
    """
    login = stored_login(tank, problems)
    if not login.missing:
        return login
    engine = ENGINES[tank.engine]
    names = [
        name
        for name, value in fleet.context.environment.items()
        if value and is_listed(name, engine.logins + engine.redirects)
        if tank.is_default or name in fleet.settings.keep_env
    ]
    return login._replace(missing=not names, by_token=any(map(engine.is_billed_by, names)))


def is_signed_out(fleet: Fleet, tank: Tank) -> bool:
    """Whether a launch is known to have no login. One that cannot be read is not known to."""
    return read_login(fleet, tank, []).missing


def is_signed_in(tank: Tank) -> bool:
    """Whether the tank itself is known to have a login. One that cannot be read is not known to."""
    problems: list[str] = []
    return not (stored_login(tank, problems).missing or problems)


def stored_login(tank: Tank, problems: list[str]) -> Login:
    """The login in the tank itself.

    One that cannot be read is unknown, which is not the same as missing.
    """
    try:
        return ENGINES[tank.engine].login.read(tank)
    except (UnreadableError, OSError) as error:
        problems.append(as_notice(explained(error)))
    return Login()


def is_keychain_locked(fleet: Fleet, tank: Tank) -> bool:
    """Whether this runs over ssh on a Mac, with the tank's login shut away in the Keychain."""
    if not (fleet.context.environment.get("SSH_CONNECTION") and platforms.is_macos()):
        return False
    from clikae.system.keychain import macos

    items = ENGINES[tank.engine].login.keychain_items(tank, tank.spelling, str(tank.path.resolve()))
    return any(not item.optional for item in items) and macos.is_locked()


def account_of(tank: Tank) -> Account:
    return stored_login(tank, []).account


def on_one_account(tank: Tank, other: Tank) -> bool:
    """Whether two tanks are known to draw on the same quota."""
    if tank.key == other.key:
        return True
    identity = account_of(tank).identity
    return (
        tank.engine == other.engine
        and identity is not None
        and identity == account_of(other).identity
    )
