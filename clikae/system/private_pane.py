"""A tmux server for one agent alone."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from clikae.system import tmux
from clikae.system.pane_screen import PaneScreen

_PRIVATE_OPTIONS = {
    "remain-on-exit": "on",
    "extended-keys": "on",
    "focus-events": "on",
    "mouse": "on",
    "escape-time": "0",
    "status-right": "C-b d detaches",
}


class PrivatePane(PaneScreen):
    """One program in a tmux server of its own.

    It gets exactly the environment that it is given, and the user's tmux is untouched.
    """

    def __init__(self, socket: Path) -> None:
        super().__init__(socket)
        self._socket = socket

    def _ask(self, *args: str, environment: Mapping[str, str] | None = None) -> str:
        return tmux.ask(*args, socket=self._socket, environment=environment)

    def open(self, name: str, script: Path, environment: Mapping[str, str]) -> int:
        """Returns the process.

        It is given as a script, because tmux would read a ';' in an argument.
        """
        options = [
            word
            for option, value in _PRIVATE_OPTIONS.items()
            for word in ("set", "-gq", option, value, ";")
        ]
        new = [
            "new-session",
            "-d",
            "-s",
            name.replace(".", "_"),
            "-x",
            "120",
            "-y",
            "40",
            "-P",
            "-F",
            "#{pane_pid}",
        ]
        own = _outside_tmux(environment)
        return int(
            self._ask("start-server", ";", *options, *new, "/bin/sh", str(script), environment=own)
        )

    def viewers(self) -> list[int]:
        """The process of each tmux client that shows it."""
        return [int(pid) for pid in self._ask("list-clients", "-F", "#{client_pid}").split()]

    def is_watched(self) -> bool:
        return bool(self.viewers())

    def attach(self, *, read_only: bool) -> int:
        own = _outside_tmux(os.environ)
        # Inside the user's tmux, its keys never get here, and a second status line only misleads.
        status = ["set", "-g", "status", "off" if tmux.inside() else "on", ";"]
        attach = ["attach-session", *(["-r"] if read_only else [])]
        command = [*tmux.command_for(self._socket), *status, *attach]
        return subprocess.run(command, env=own).returncode


def _outside_tmux(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in tmux.OUTER_VARIABLES}
