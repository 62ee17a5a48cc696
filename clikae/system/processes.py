"""Asking the system about other processes."""

from __future__ import annotations

import fcntl
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import psutil

_CLOCK_SLACK_SECONDS = 5


class Process(NamedTuple):
    pid: int
    name: str
    argv: list[str]
    cwd: str
    variable: str | None  # the value of the one that was asked for; the rest may be secrets


def of_this_user(variable: str | None) -> list[Process]:
    """All but this one. Where the system will not say, there are none."""
    import psutil

    found = []
    with suppress(psutil.Error, OSError):
        for one in psutil.process_iter(["uids", "name", "cmdline", "cwd"]):
            facts = one.info
            if facts["uids"] and facts["uids"].real == os.getuid() and facts["cmdline"] and one.pid != os.getpid():
                value = variable and variable_of(one.pid, variable)
                found.append(Process(one.pid, facts["name"] or "?", facts["cmdline"], facts["cwd"] or "/", value))
    return found


def running(program: str) -> list[Process]:
    """The user's processes of that program, be it a binary or a script, that share this home or this keyring."""
    bus = "DBUS_SESSION_BUS_ADDRESS"

    def is_near(one: Process) -> bool:
        same_home = one.variable is None or os.path.realpath(one.variable) == os.path.realpath(Path.home())
        return same_home or (bus in os.environ and variable_of(one.pid, bus) == os.environ[bus])

    def runs_it(one: Process) -> bool:
        scripts = [word for word in one.argv[1:2] if os.path.isabs(word) and os.path.isfile(word)]
        return program in (one.name, *map(os.path.basename, [one.argv[0], *scripts]))

    return [one for one in of_this_user("HOME") if runs_it(one) and is_near(one)]


def is_running(pid: object, seen_at: float | None) -> bool:
    """Whether the process that wrote down its id at `seen_at` is still there. Ids get reused."""
    import psutil

    if type(pid) is not int or not 0 < pid < 2**31:
        return False
    try:
        process = psutil.Process(pid)
        reused = seen_at is not None and process.create_time() > seen_at + _CLOCK_SLACK_SECONDS
        return not reused and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def is_locked(path: Path) -> bool:
    """Whether another process holds an exclusive `flock` on a file."""
    try:
        with open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def lock_holder(path: Path) -> int | None:
    """Which process that is. Only Linux says."""
    with suppress(OSError, ValueError, IndexError):
        inode = f":{path.stat().st_ino}"
        for fields in map(str.split, Path("/proc/locks").read_text().splitlines()):
            if fields[1] == "FLOCK" and fields[5].endswith(inode) and int(fields[4]) > 0:
                return int(fields[4])
    return None


def lineage(pid: int | None) -> list[int]:
    """A process and its ancestors."""
    import psutil

    try:
        return [pid, *(parent.pid for parent in psutil.Process(pid).parents())] if pid else []
    except psutil.Error:
        return []


def runs_shell(pid: int, since: float) -> bool:
    """Whether a descendant started since then leads a session, as a tool's command does."""
    import psutil

    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error, OSError):
                if child.create_time() > since - 2 and os.getsid(child.pid) == child.pid:
                    return True
    return False


def command_lines() -> str:
    """The command lines of all other processes, as one text."""
    import psutil

    found = psutil.process_iter(["cmdline"])
    return "\n".join(" ".join(one.info["cmdline"] or ()) for one in found if one.pid != os.getpid())


def variable_of(pid: int | None, name: str) -> str | None:
    import psutil

    try:
        return psutil.Process(pid).environ().get(name) if pid else None
    except (psutil.Error, OSError):
        return None


def descendants(pid: int) -> list[psutil.Process]:
    import psutil

    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def family(pid: int | None) -> list[psutil.Process]:
    import psutil

    with suppress(psutil.Error):
        return [psutil.Process(pid), *descendants(pid)] if pid else []
    return []


def marked(variable: str, value: str) -> list[psutil.Process]:
    import psutil

    return [one for one in psutil.process_iter() if one.pid != os.getpid() and variable_of(one.pid, variable) == value]


def end_all(found: list[psutil.Process], grace: float = 0.3) -> None:
    import psutil

    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in found:
            with suppress(psutil.Error):  # psutil checks that the id has not been reused
                end(process)
        deadline = time.monotonic() + grace
        while (found := list(filter(_is_alive, found))) and time.monotonic() < deadline:
            time.sleep(0.01)


def _is_alive(process: psutil.Process) -> bool:
    import psutil

    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
