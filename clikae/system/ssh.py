"""Running one command on another machine, through the user's own OpenSSH."""

from __future__ import annotations

import atexit
import hashlib
import os
import select
import stat
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO, Literal, NamedTuple

_SHARED_FOR_SECONDS = 60
_PIECE_BYTES = 2**18
_POLL_SECONDS = 0.1
# No key or agent goes along, and nothing waits for an answer from a person.
_OPTIONS = (
    "BatchMode=yes",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "RemoteCommand=none",
    "ServerAliveInterval=5",
)


class Ending(NamedTuple):
    """How a command ended: its exit code, or why it was ended. ssh's own failures are 255."""

    code: int | Literal["too slow", "too long"]
    last_error: str  # the last line of stderr


def command_line(host: str, command: str, seconds: int, *, has_terminal: bool = False) -> list[str]:
    """With a terminal it is the user's own session, so their settings for the host all hold."""
    if has_terminal:
        return ["ssh", "-t", "-o", "RemoteCommand=none", "--", host, command]
    options = [*_OPTIONS, f"ConnectTimeout={seconds}", *_sharing(host)]
    return ["ssh", "-T", *(word for one in options for word in ("-o", one)), "--", host, command]


def _sharing(host: str) -> list[str]:
    """The options that let the next command use the same connection."""
    # A socket's path has at most 104 bytes, which a Mac's usual temporary folder would use up.
    folder = Path(f"/tmp/clikae-ssh-{os.getuid()}")
    try:
        folder.mkdir(0o700, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return []
    if status.st_uid != os.getuid() or status.st_mode != stat.S_IFDIR | 0o700:
        return []
    # %C is ssh's digest of the address and the user. Two aliases may differ in more than those.
    alias = hashlib.sha256(os.fsencode(f"{Path.home()} {host}")).hexdigest()[:8]
    path = folder / f"{alias}-%C"
    return ["ControlMaster=auto", f"ControlPath={path}", f"ControlPersist={_SHARED_FOR_SECONDS}"]


def run(
    argv: list[str], given: IO[bytes], printed: IO[bytes], *, seconds: float, most_bytes: int
) -> Ending:
    """Run ssh with one file as its input, and write its output into another.

    It gets `seconds` in all, and that long again for each further piece of a large transfer.
    """
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(argv, 0, stdin=given, stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        atexit.register(process.kill)  # the board quits without waiting for its threads
        try:
            code = _pump(process, given, printed, errors, seconds, most_bytes)
        finally:
            process.kill()
            atexit.unregister(process.kill)
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - 4096))
        tail = errors.read(4096).decode(errors="replace")
        return Ending(code, tail.strip().rpartition("\n")[2])


def _pump(
    process: subprocess.Popen[bytes],
    given: IO[bytes],
    printed: IO[bytes],
    errors: IO[bytes],
    seconds: float,
    most_bytes: int,
) -> int | Literal["too slow", "too long"]:
    assert process.stdout
    pipes = [process.stdout]
    deadline = time.monotonic() + seconds
    moved_then = 0
    while time.monotonic() < deadline:
        has_ended = process.poll() is not None
        wait = 0 if has_ended else _POLL_SECONDS if pipes else 0.002
        if select.select(pipes, [], [], wait)[0]:
            if not printed.write(process.stdout.read(_PIECE_BYTES)):
                pipes = []
        elif has_ended:  # a shared connection may keep the pipe open
            return process.returncode
        if printed.tell() > most_bytes or os.fstat(errors.fileno()).st_size > _PIECE_BYTES:
            return "too long"
        # ssh shares the input's position, which shows how much it has sent.
        moved = printed.tell() + os.lseek(given.fileno(), 0, os.SEEK_CUR)
        if moved >= moved_then + _PIECE_BYTES:
            moved_then = moved
            deadline = time.monotonic() + seconds
    return "too slow"
