"""Running tmux, and using the user's own server.

There it leaves no option changed, and names every target exactly, since tmux matches by prefix.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from clikae.model.plain_text import one_line, shorten
from clikae.system import log, processes
from clikae.system.programs import find_program
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

OUTER_VARIABLES = ("TMUX", "TMUX_PANE")
_SHELLS = ("sh", "dash", "bash", "zsh", "fish", "ksh")
_TIMEOUT_SECONDS = 5
_MAX_WINDOW_NAME_LENGTH = 24
_PRIVATE_TIMEOUT_SECONDS = 10


class Pane(NamedTuple):
    """A pane on one of the user's tmux servers."""

    session: str
    pid: int
    id: str  # such as %3
    server: str  # the path of its socket
    cwd: str


def program(otherwise: str | None = None) -> str:
    """tmux's path. `otherwise` is the advice to give if it is not installed."""
    found = find_program("tmux")
    if found is None:
        raise CodedError("no_tmux", next_step=otherwise or Message("install_tmux"))
    return found


def ask(
    *args: str,
    socket: Path | str | None = None,
    text: str = "",
    environment: Mapping[str, str] | None = None,
) -> str:
    """Run a tmux command, on the server at `socket` or else on the user's usual one."""
    try:
        done = subprocess.run(
            [*command_for(socket), *args],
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


def command_for(socket: Path | str | None) -> list[str]:
    private = ["-f", os.devnull, "-S", str(socket)] if socket else []
    return [program(), "-u", *private]


def panes(server: str | None = None) -> list[Pane]:
    """None at all if there is no tmux, or no server."""
    fields = ("session_name", "?pane_dead,dead,#{pane_pid}", "pane_id", "socket_path")
    layout = ":".join(f"#{{{field}}}" for field in (*fields, "pane_current_path"))
    try:
        listing = ask("list-panes", "-a", "-F", layout, socket=server)
    except ClikaeError:
        return []
    # A session's name cannot hold a colon.
    rows = (line.split(":", 4) for line in listing.split("\n"))
    return [
        Pane(row[0], int(row[1]), *row[2:]) for row in rows if len(row) == 5 and row[1].isdecimal()
    ]


def pane_of(pid: int) -> Pane | None:
    """The pane in which a process runs, on the user's usual server or on any other."""
    lineage = processes.lineage(pid)
    for server in dict.fromkeys([None, server_in(processes.variable_of(pid, "TMUX"))]):
        by_process = {pane.pid: pane for pane in panes(server)}
        pane = next((by_process[one] for one in lineage if one in by_process), None)
        if pane:
            return pane
    return None


def inside() -> bool:
    return bool(os.environ.get("TMUX"))


def server_in(variable: str | None) -> str | None:
    """The socket that a value of TMUX names."""
    return variable.rsplit(",", 2)[0] if variable else None


def is_on_this_server(pane: Pane) -> bool:
    """Whether this process runs inside the tmux that has that pane."""
    return pane.server == server_in(os.environ.get("TMUX"))


def switch_to(pane: Pane) -> None:
    ask("switch-client", "-t", pane.id)


def attach_command(pane: Pane) -> list[str]:
    """The command that shows a pane on a terminal, even one that is inside another tmux."""
    return [
        "/usr/bin/env",
        "-u",
        "TMUX",
        *command_for(pane.server),
        "attach-session",
        "-t",
        pane.id,
    ]


def open_window(name: str, command: Sequence[str], *, in_front: bool = True) -> None:
    """Run a command in a new window of the session that this process is in."""
    # tmux would run what follows a "#" in a name, and take a ";" at its end for a new command.
    plain = " ".join(re.sub(r"[#;\\]", " ", one_line(name)).split())
    background = [] if in_front else ["-d"]
    ask("new-window", *background, "-n", shorten(plain, _MAX_WINDOW_NAME_LENGTH), *command)


def screen_of(pane: Pane) -> str:
    return ask("capture-pane", "-p", "-J", "-t", pane.id, socket=pane.server).rstrip()


def title_of(pane: Pane) -> str:
    return _value_in(pane, "pane_title")


def _value_in(pane: Pane, name: str) -> str:
    return ask("display-message", "-p", "-t", pane.id, f"#{{{name}}}", socket=pane.server).strip()


def hold_open(pane: Pane) -> None:
    """Keep a pane after its program ends, until `release` is called."""
    ask("set-option", "-p", "-t", pane.id, "remain-on-exit", "on", socket=pane.server)


def release(pane: Pane) -> None:
    with log.ignoring(ClikaeError):  # the user has closed it
        ask("set-option", "-p", "-u", "-t", pane.id, "remain-on-exit", socket=pane.server)
        if not processes.is_running(int(_value_in(pane, "pane_pid"))):
            ask("kill-pane", "-t", pane.id, socket=pane.server)


def run_in(pane: Pane, command: Sequence[str]) -> bool:
    """Run a command in a pane that is empty, or whose shell is idle. False if it is neither."""
    if not processes.is_running(pane.pid):
        ask("respawn-pane", "-k", "-t", pane.id, *command, socket=pane.server)
        return True
    process = processes.with_id(pane.pid)
    shell, *arguments = (process and processes.ask(process.cmdline)) or [""]
    name = os.path.basename(shell).removeprefix("-")
    is_interactive = name in _SHELLS and all(word.startswith("-") for word in arguments)
    if not is_interactive or _value_in(pane, "pane_current_command") != name:
        return False
    # Ctrl-U drops what the old program left unread, and the space keeps this out of the history.
    ask("send-keys", "-t", pane.id, "C-u", f" {shlex.join(command)}", "Enter", socket=pane.server)
    return True


def open_session(
    name: str, window: str, command: Sequence[str], environment: Mapping[str, str]
) -> int:
    """Start a session and show it. Outside tmux, this returns when the user leaves it."""
    with log.ignoring(ClikaeError):  # with remain-on-exit, an ended one still has the name
        if set(ask("list-panes", "-s", "-t", f"={name}:", "-F", "#{pane_dead}").split()) == {"1"}:
            close(name)
    new = ["new-session", "-s", name, "-n", window]
    if not inside():
        return subprocess.run([program(), *new, *command], env=environment, check=False).returncode
    columns, lines = shutil.get_terminal_size()
    ask(*new, "-d", "-x", str(columns), "-y", str(lines), *command, environment=environment)
    return attach(name)


def attach(name: str) -> int:
    verb = "switch-client" if inside() else "attach-session"
    return subprocess.run([program(), verb, "-t", f"={name}"], check=False).returncode


def close(name: str) -> None:
    ask("kill-session", "-t", f"={name}")


def own_screen() -> str:
    """The text of the pane that this process runs in."""
    return ask("capture-pane", "-p", "-J", "-t", os.environ.get("TMUX_PANE", "none"))
