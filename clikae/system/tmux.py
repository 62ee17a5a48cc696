"""The one owner of tmux. It sets no option, and names every target exactly, since tmux matches by prefix."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from clikae.system.programs import find_program
from clikae.text.errors import ClikaeError

_TIMEOUT_SECONDS = 5


class Pane(NamedTuple):
    session: str
    pid: int
    cwd: str


def program(otherwise: str = "Install it, or launch with --no-tmux.") -> str:
    if (found := find_program("tmux")) is None:
        raise ClikaeError("tmux is not on PATH", otherwise)
    return found


def _ask(*args: str, environment: Mapping[str, str] | None = None) -> str:
    command = [program(), "-u", *args]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, timeout=_TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise ClikaeError("tmux does not answer", "Check it with `tmux ls`.") from None
    if done.returncode:
        raise ClikaeError(f"tmux said: {os.fsdecode(done.stderr).strip()}", "Check it with `tmux ls`.")
    return os.fsdecode(done.stdout)


def panes() -> list[Pane]:
    """None at all if there is no tmux, or no server."""
    try:
        listing = _ask("list-panes", "-a", "-F", "#{session_name}:#{?pane_dead,dead,#{pane_pid}}:#{pane_current_path}")
    except ClikaeError:
        return []
    rows = (line.split(":", 2) for line in listing.split("\n"))  # a session's name cannot hold a colon
    return [Pane(row[0], int(row[1]), row[2]) for row in rows if len(row) == 3 and row[1].isdecimal()]


def inside() -> bool:
    return bool(os.environ.get("TMUX"))


def open_session(name: str, window: str, command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Start a session and show it. Outside tmux, this returns when the user leaves it."""
    with suppress(ClikaeError):  # with remain-on-exit, an ended one still has the name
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
