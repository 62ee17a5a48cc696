"""Running tmux: the user's own server, and a private server for each agent.

On the user's server it sets no option, and names every target exactly, since tmux matches by
prefix.
"""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from clikae.system import log
from clikae.system.programs import find_program
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

_TIMEOUT_SECONDS = 5


_PRIVATE_TIMEOUT_SECONDS = 10


class Pane(NamedTuple):
    """A pane on the user's tmux server."""

    session: str
    pid: int
    cwd: str


def program(otherwise: str | None = None) -> str:
    """tmux's path. `otherwise` is the advice to give if it is not installed."""
    found = find_program("tmux")
    if found is None:
        raise CodedError("no_tmux", next_step=otherwise or Message("install_tmux"))
    return found


def _ask(
    *args: str,
    socket: Path | None = None,
    text: str = "",
    environment: Mapping[str, str] | None = None,
) -> str:
    """Run a tmux command, on the private server at `socket` or else on the user's."""
    try:
        done = subprocess.run(
            [*_command(socket), *args],
            input=text.encode(errors="replace"),
            capture_output=True,
            env=environment,
            timeout=_PRIVATE_TIMEOUT_SECONDS if socket else _TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise CodedError(
            "tmux_timed_out", next_step=Message("restart_agent") if socket else None
        ) from None
    if done.returncode:
        advice = Message("see_agents") if socket else None
        raise CodedError("tmux_failed", words=os.fsdecode(done.stderr).strip(), next_step=advice)
    return os.fsdecode(done.stdout)


def _command(socket: Path | None) -> list[str]:
    private = ["-f", os.devnull, "-S", str(socket)] if socket else []
    return [program(), "-u", *private]


def panes() -> list[Pane]:
    """None at all if there is no tmux, or no server."""
    try:
        listing = _ask(
            "list-panes",
            "-a",
            "-F",
            "#{session_name}:#{?pane_dead,dead,#{pane_pid}}:#{pane_current_path}",
        )
    except ClikaeError:
        return []
    # A session's name cannot hold a colon.
    rows = (line.split(":", 2) for line in listing.split("\n"))
    return [
        Pane(row[0], int(row[1]), row[2]) for row in rows if len(row) == 3 and row[1].isdecimal()
    ]


def inside() -> bool:
    return bool(os.environ.get("TMUX"))


def open_session(
    name: str, window: str, command: Sequence[str], environment: Mapping[str, str]
) -> int:
    """Start a session and show it. Outside tmux, this returns when the user leaves it."""
    with log.ignoring(ClikaeError):  # with remain-on-exit, an ended one still has the name
        if set(_ask("list-panes", "-s", "-t", f"={name}:", "-F", "#{pane_dead}").split()) == {"1"}:
            close(name)
    new = ["new-session", "-s", name, "-n", window]
    if not inside():
        return subprocess.run([program(), *new, *command], env=environment, check=False).returncode
    columns, lines = shutil.get_terminal_size()
    _ask(*new, "-d", "-x", str(columns), "-y", str(lines), *command, environment=environment)
    return attach(name)


def attach(name: str) -> int:
    verb = "switch-client" if inside() else "attach-session"
    return subprocess.run([program(), verb, "-t", f"={name}"], check=False).returncode


def close(name: str) -> None:
    _ask("kill-session", "-t", f"={name}")


def own_screen() -> str:
    """The text of the pane that this process runs in."""
    return _ask("capture-pane", "-p", "-J", "-t", os.environ.get("TMUX_PANE", "none"))


_PRIVATE_OPTIONS = {
    "remain-on-exit": "on",
    "extended-keys": "on",
    "focus-events": "on",
    "mouse": "on",
    "escape-time": "0",
    "status-right": "C-b d detaches",
}


_OUTER_VARIABLES = ("TMUX", "TMUX_PANE")


class PrivatePane:
    """One program in a tmux server of its own.

    It gets exactly the environment that it is given, and the user's tmux is untouched.
    """

    def __init__(self, socket: Path) -> None:
        self._socket = socket

    def _ask(self, *args: str, text: str = "", environment: Mapping[str, str] | None = None) -> str:
        return _ask(*args, socket=self._socket, text=text, environment=environment)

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
        own = {name: value for name, value in environment.items() if name not in _OUTER_VARIABLES}
        return int(
            self._ask("start-server", ";", *options, *new, "/bin/sh", str(script), environment=own)
        )

    def paste(self, text: str, *, bracketed: bool) -> None:
        """Unlike keys, a paste reaches the program even in copy mode."""
        self._ask(
            "load-buffer",
            "-",
            ";",
            "paste-buffer",
            "-r",
            "-d",
            *(["-p"] if bracketed else []),
            text=text,
        )

    def screen(self) -> str:
        return self._ask("capture-pane", "-p", "-J").rstrip()

    def cursor_and_lines(self) -> tuple[int, list[str]]:
        """The cursor's row, and the screen's rows with their colours."""
        row, *lines = self._ask(
            "display", "-p", "#{cursor_y}", ";", "capture-pane", "-p", "-e"
        ).split("\n")
        return int(row), lines

    def is_watched(self) -> bool:
        return bool(self._ask("list-clients").strip())

    def attach(self, *, read_only: bool) -> int:
        own = {name: value for name, value in os.environ.items() if name not in _OUTER_VARIABLES}
        return subprocess.run(
            [*_command(self._socket), "attach-session", *(["-r"] if read_only else [])], env=own
        ).returncode
