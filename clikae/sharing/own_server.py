"""Putting clikae's own MCP server into a tank's list of servers.

It is not shared as other servers are, since each tank's copy names that tank.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from clikae.adapters.registry import ENGINES
from clikae.model.json_access import record_at
from clikae.model.setup import InexpressibleError, Server
from clikae.model.tank import Tank
from clikae.sharing import ledger, mcp
from clikae.sharing.mcp import Delivery, Shared
from clikae.store.fleet import Fleet
from clikae.system import config_edit, paths, programs

NAME = "clikae"


def give(fleet: Fleet, tank: Tank) -> Delivery:
    """Add it, in place of any copy that nobody has edited. The caller holds the store's lock."""
    wanted = Shared(
        NAME, tank.engine, ENGINES[tank.engine].setup.write_server(_server(fleet, tank))
    )
    is_ours = mcp.is_unedited_copy(fleet.store, tank, NAME)
    if is_ours and mcp.servers_of(tank)[NAME] != wanted.definition:
        list(mcp.take_back(fleet.store, [tank], NAME))
    delivery = mcp.deliver(fleet.store, tank, wanted)
    if delivery.reached:
        _edit_start_settings(tank, are_wanted=True)
    return delivery


def take_back(fleet: Fleet, tank: Tank) -> Delivery:
    """The caller holds the store's lock, and has seen that the copy is unedited."""
    _edit_start_settings(tank, are_wanted=False)
    return next(mcp.take_back(fleet.store, [tank], NAME))


def _edit_start_settings(tank: Tank, *, are_wanted: bool) -> None:
    """A value that the user has chosen stays, either way."""
    adapter = ENGINES[tank.engine].setup
    settings = adapter.settings_for_a_slow_server()

    def edit(document: Any) -> None:
        for key, value in settings.items():
            if are_wanted:
                document.setdefault(key, value)
            elif document.get(key) == value:
                del document[key]

    if settings:
        config_edit.edit(adapter.server_table(tank).path, edit, lock=adapter.config_lock)


def keep_up(fleet: Fleet, tank: Tank) -> None:
    """Give it to a new tank, and mend it after a rename. One that the user took out stays out."""
    if not fleet.reloaded().settings.own_server().is_installed:
        return
    entry = record_at(ledger.load(fleet.store, tank, ledger.RECEIVED), "mcp").get(NAME)
    if not ledger.is_settled(entry) or mcp.is_unedited_copy(fleet.store, tank, NAME):
        give(fleet, tank)


def is_in(tank: Tank, name: str) -> bool:
    """Whether the tank's server of that name is this one."""
    with suppress(InexpressibleError):  # then it is not one that clikae wrote
        definition = record_at(mcp.servers_of(tank), name)
        return name == NAME and "--tank" in Shared(name, tank.engine, definition).server.args
    return False


def _server(fleet: Fleet, tank: Tank) -> Server:
    command, *arguments = _lasting_command(fleet)
    arguments += ["mcp", "serve", "--tank", tank.key]
    # An engine may be started without the variable, as from a desktop launcher.
    is_usual_store = fleet.store.root == Path.home() / ".clikae"
    variables = {} if is_usual_store else {"CLIKAE_HOME": str(fleet.store.root)}
    return Server("stdio", command, arguments, variables)


def _lasting_command(fleet: Fleet) -> list[str]:
    """The `clikae` on PATH, if it is this one: an upgrade may move the Python behind it."""
    python, *arguments = programs.own_command()
    on_path = fleet.context.find_program("clikae")
    if on_path and paths.is_same(on_path, os.path.join(os.path.dirname(python), "clikae")):
        return [on_path]
    return [python, *arguments]
