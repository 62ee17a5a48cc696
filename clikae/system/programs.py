"""Giving this process, and its terminal, to another program."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NoReturn


def on_terminal() -> bool:
    return os.isatty(0) and os.isatty(1)


def working_directory() -> str | None:
    """None if it has been deleted."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def callers_environment() -> dict[str, str]:
    """The environment as the caller set it. Where no locale is set, Python adds one of its own."""
    environment = dict(os.environ)
    if "LC_CTYPE" in environment:
        with suppress(OSError), open("/proc/self/environ", "rb") as file:
            original = dict(entry.partition(b"=")[::2] for entry in file.read().split(b"\0"))
            del environment["LC_CTYPE"]
            if b"LC_CTYPE" in original:
                environment["LC_CTYPE"] = os.fsdecode(original[b"LC_CTYPE"])
    return environment


def own_command(*arguments: str) -> list[str]:
    """Runs this same clikae, whatever is on PATH or in the working directory."""
    return [sys.executable, "-P", "-m", "clikae", *arguments]


def find_program(name: str) -> str | None:
    candidates = (os.path.join(folder, name) for folder in os.get_exec_path())
    found = next((path for path in candidates if os.path.isfile(path) and os.access(path, os.X_OK)), None)
    return found and os.path.abspath(found)


def drop_pending_input() -> None:
    """Forget keys typed ahead, so that a second Enter cannot answer the next question."""
    import termios

    with suppress(termios.error):
        termios.tcflush(0, termios.TCIFLUSH)


def replace_process(program: str, argv: Sequence[str], environment: Mapping[str, str], cwd: str | None) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    if cwd:
        os.chdir(cwd)
    # Python ignores these two, and an ignored signal stays ignored across exec.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execve(program, list(argv), environment)
