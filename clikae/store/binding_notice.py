"""The notice, shown once, that a bound tank now takes only its own directories' work.

It is for bindings that were made when such a tank could still take any work.
"""

from __future__ import annotations

import os
import shlex
from typing import TYPE_CHECKING

from clikae.model.tank import Tank
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.system.changes import Changes

_MARKER = "binding-notice-shown"
_SEEN = "seen\n"


def show_if_due(fleet: Fleet) -> None:
    """A notice that went to a script's log may have had no reader, so a terminal gets it too."""
    if not fleet.settings.bindings:
        return
    store = fleet.store
    has_terminal = fleet.context.has_terminal
    marker = store.text_or_empty(_MARKER)
    if marker == _SEEN or (marker and not has_terminal):
        return
    kept = [tank for tank in fleet.ai_tanks if bindings.kept_for(fleet, tank)]
    if kept:
        folder = bindings.kept_for(fleet, kept[0])[0]
        command = command_to_share(kept[0], folder)
        fleet.context.reporter.warn(
            Message("bindings_changed", tanks=", ".join(tank.key for tank in kept), command=command)
        )
        with log.ignoring(ClikaeError, OSError):  # then it is shown again
            store.save(_MARKER, _SEEN if has_terminal else "logged\n")


def skip_for_first_binding(fleet: Fleet, changes: Changes) -> None:
    """A user with no earlier binding needs no news of a change."""
    if not fleet.settings.bindings:
        changes.put(fleet.store.root / _MARKER, _SEEN)


def command_to_share(tank: Tank, folder: str) -> str:
    words = [tank.engine, tank.name, os.path.expanduser(folder)]
    return f"clikae bind --shared {shlex.join(words)}"
