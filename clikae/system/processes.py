"""Asking the system about other processes, on macOS, Linux and WSL."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from clikae.system.programs import find_program

if TYPE_CHECKING:
    import psutil

T = TypeVar("T")

_CLOCK_SLACK_SECONDS = 5
_TRIES = 3
_START_FIELD = 22  # of /proc/PID/stat


class Process(NamedTuple):
    """A running process."""

    pid: int
    name: str
    argv: list[str]
    cwd: str
    variable: str | None  # the value of the one that was asked for; the rest may be secrets

    def runs(self, program: str) -> bool:
        """Whether it is that program, be it a binary or a script."""
        scripts = [word for word in self.argv[1:2] if os.path.isabs(word) and os.path.isfile(word)]
        return program in (self.name, *map(os.path.basename, [self.argv[0], *scripts]))


def ask(question: Callable[[], T]) -> T | None:
    """Call one of psutil's methods on a process.

    None if the process has gone, or the system will not say.
    """
    import psutil

    for _ in range(_TRIES):
        try:
            return question()
        except psutil.Error:
            break
        except (OSError, SystemError):
            # On macOS, psutil raises these now and then for a healthy process.
            continue
    return None


def with_id(pid: int | None) -> psutil.Process | None:
    import psutil

    return ask(lambda: psutil.Process(pid)) if pid else None


def all_of_this_user() -> Iterator[psutil.Process]:
    """All but this one.

    A process that cannot be asked about is passed over, and never ends the scan.
    """
    import psutil

    for process in filter(None, map(with_id, psutil.pids())):
        if (
            process.pid != os.getpid()
            and (owner := ask(process.uids))
            and owner.real == os.getuid()
        ):
            yield process


def named(names: Collection[str]) -> Iterator[psutil.Process]:
    """The user's processes that have one of these names."""
    return (process for process in all_of_this_user() if ask(process.name) in names)


def of_this_user(variable: str | None) -> list[Process]:
    found = (_described(process, variable) for process in all_of_this_user())
    return [process for process in found if process]


def described(pid: int) -> Process | None:
    process = with_id(pid)
    return _described(process, None) if process else None


def _described(process: psutil.Process, variable: str | None) -> Process | None:
    argv = ask(process.cmdline)
    if not argv:
        return None
    value = variable and _variable(process, variable)
    return Process(process.pid, ask(process.name) or "?", argv, ask(process.cwd) or "/", value)


def sharing_this_home(wanted: Callable[[Process], bool]) -> list[Process]:
    """The user's processes of some kind that share this home or this keyring."""
    bus = "DBUS_SESSION_BUS_ADDRESS"

    def is_near(process: Process) -> bool:
        same_home = process.variable is None or os.path.realpath(
            process.variable
        ) == os.path.realpath(Path.home())
        return same_home or (bus in os.environ and variable_of(process.pid, bus) == os.environ[bus])

    return [process for process in of_this_user("HOME") if wanted(process) and is_near(process)]


def is_running(pid: object) -> bool:
    process = with_id(pid) if type(pid) is int and 0 < pid < 2**31 else None
    return process is not None and _is_alive(process)


def is_still_running(
    pid: object, program: str, seen_at: float | None, start_ticks: str | None = None
) -> bool:
    """Whether the process of that program that wrote down its id at `seen_at` is still there.

    Ids get reused.

    `start_ticks` is its start as Linux counts it, if it wrote that down too. No change of the clock
    affects that.
    """
    if type(pid) is not int or not is_running(pid) or (process := with_id(pid)) is None:
        return False
    if start_ticks and start_ticks.isdigit() and (actual := _start_ticks(pid)):
        return actual == start_ticks
    if seen_at is None or (ask(process.create_time) or 0) <= seen_at + _CLOCK_SLACK_SECONDS:
        return True
    # WSL moves every start time forward after a sleep, so a late start alone does not prove that
    # the id was reused.
    names = [ask(process.name) or "", *(ask(process.cmdline) or [])[:2]]
    return any(os.path.basename(name).startswith(program) for name in names)


def _start_ticks(pid: int) -> str | None:
    try:
        status = Path(f"/proc/{pid}/stat").read_bytes()
    except OSError:  # only Linux has it, and elsewhere the caller goes by the clock
        return None
    # The name is the second field, and may hold spaces.
    after_name = status.rpartition(b")")[2].split()
    return after_name[_START_FIELD - 3].decode()


def lineage(pid: int | None) -> list[int]:
    """A process and its ancestors."""
    process = with_id(pid)
    return (
        [ancestor.pid for ancestor in (process, *(ask(process.parents) or []))] if process else []
    )


def descendants(pid: int) -> list[psutil.Process]:
    process = with_id(pid)
    return (ask(lambda: process.children(recursive=True)) or []) if process else []


def family(pid: int | None) -> list[psutil.Process]:
    """A process and its descendants."""
    process = with_id(pid)
    return [process, *descendants(process.pid)] if process else []


def session_of(pid: int) -> int | None:
    """The id of the process's session, which it keeps when its parent ends."""
    with suppress(OSError):  # it has gone
        return os.getsid(pid)
    return None


def terminal_of(pid: int) -> str | None:
    """The device of the process's terminal, such as /dev/ttys004.

    psutil lists the devices only once, so it knows no terminal that was opened after that.
    """
    import subprocess

    if find_program("ps") is None:
        return None
    listed = subprocess.run(["ps", "-o", "tty=", "-p", str(pid)], capture_output=True, text=True)
    name = listed.stdout.strip()
    return f"/dev/{name}" if name.strip("?") else None


def runs_shell(pid: int, since: float) -> bool:
    """Whether a descendant started since then leads a session, as a tool's command does."""
    leaders = (child for child in descendants(pid) if session_of(child.pid) == child.pid)
    return any((ask(child.create_time) or 0) > since - 2 for child in leaders)


def command_lines() -> str:
    """The command lines of all the user's other processes, as one text."""
    return "\n".join(" ".join(ask(process.cmdline) or ()) for process in all_of_this_user())


def environment_of(pid: int) -> dict[str, str]:
    process = with_id(pid)
    return (ask(process.environ) or {}) if process else {}


def variable_of(pid: int | None, name: str) -> str | None:
    process = with_id(pid)
    return _variable(process, name) if process else None


def _variable(process: psutil.Process, name: str) -> str | None:
    return (ask(process.environ) or {}).get(name)


def marked(variable: str, value: str) -> list[psutil.Process]:
    """The processes that inherited this variable.

    macOS shows no environment for its own programs, such as /bin/sh. Those are found as the
    descendants of the others.
    """
    found = [process for process in all_of_this_user() if _variable(process, variable) == value]
    below = (child for process in found for child in descendants(process.pid))
    return [fromkey for fromkey in dict.fromkeys([*found, *below]) if fromkey.pid != os.getpid()]


def end_all(found: list[psutil.Process], grace: float = 0.3) -> None:
    """Ask them to end, and kill those that have not within `grace` seconds."""
    for politely in (True, False):
        for process in found:
            # Psutil checks that the id has not been reused.
            ask(process.terminate if politely else process.kill)
        deadline = time.monotonic() + grace
        while (found := list(filter(_is_alive, found))) and time.monotonic() < deadline:
            time.sleep(0.01)


def _is_alive(process: psutil.Process) -> bool:
    import psutil

    return bool(ask(process.is_running)) and ask(process.status) != psutil.STATUS_ZOMBIE
