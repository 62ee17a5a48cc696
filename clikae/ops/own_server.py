"""Giving clikae's own MCP server to every tank, and taking it away."""

from __future__ import annotations

from clikae.model.consent import Consent, Consents
from clikae.model.tank import Tank
from clikae.sessions.enclosing import is_inside_an_engine
from clikae.sharing import mcp, own_server, sync_marker
from clikae.sharing.mcp import Delivery
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError, explained
from clikae.text.message import Message


def receivers(fleet: Fleet) -> list[Tank]:
    """A solo tank gets it too. From there it shows nothing of any other."""
    return [tank for tank in fleet.ai_tanks if tank.path.is_dir()]


def other_vendors_consent() -> Consent:
    return Consent("other_vendor", Message("models_read_other_vendors"))


def check_may_install(fleet: Fleet) -> None:
    if is_inside_an_engine(fleet):
        raise CodedError("install_needs_the_user")
    if not receivers(fleet):
        raise CodedError("no_tank_to_pick")


def install(fleet: Fleet, consents: Consents, *, other_vendors: bool) -> list[Delivery]:
    """Tanks that are made later get it too."""
    check_may_install(fleet)
    consents.require([other_vendors_consent()] if other_vendors else [])
    with fleet.locked() as current:
        # So that each tank's next launch finishes it after a kill.
        sync_marker.forget(current.store, current.ai_tanks)
        current.settings.update(("mcp",), installed=True, other_vendors=other_vendors)
        return [_give(current, tank) for tank in receivers(current)]


def _give(fleet: Fleet, tank: Tank) -> Delivery:
    try:
        return own_server.give(fleet, tank)
    except (ClikaeError, OSError) as error:
        return Delivery(tank, False, explained(error).cause)


def uninstall(fleet: Fleet) -> list[Delivery]:
    """A copy that the user has edited stays."""
    with fleet.locked() as current:
        if current.settings.own_server().is_installed:
            current.settings.update(("mcp",), installed=False, other_vendors=None)
        tanks = receivers(current)
        copies = [one for one in tanks if mcp.is_unedited_copy(current.store, one, own_server.NAME)]
        deliveries = [own_server.take_back(current, tank) for tank in copies]
        for tank in tanks:
            if tank not in copies and own_server.is_in(tank, own_server.NAME):
                deliveries.append(Delivery(tank, False, Message("its_copy_was_edited")))
        return deliveries
