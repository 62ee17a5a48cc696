"""Finding other programs, and replacing this process with one."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn


def own_command(*arguments: str) -> list[str]:
    """Runs this same clikae, whatever is on PATH or in the working directory."""
    return [sys.executable, "-P", "-m", "clikae", *arguments]


def find_program(name: str, path: str | None = None) -> str | None:
    """Like `shutil.which`, whose import would add a twentieth to the time of a launch."""
    for folder in os.get_exec_path() if path is None else path.split(os.pathsep):
        candidate = os.path.join(folder, name)
        if os.path.isfile(candidate) and os.access(candidate, os.X_OK):
            return os.path.abspath(candidate)
    return None


def replace_process(
    program: str, argv: Sequence[str], environment: Mapping[str, str], cwd: str | None
) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    if cwd:
        os.chdir(cwd)
    # Python ignores these two, and an ignored signal stays ignored across exec.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execve(program, list(argv), environment)


def own_script() -> str | None:
    """The `clikae` command that started this process, if one did."""
    return os.path.realpath(sys.argv[0]) if os.path.basename(sys.argv[0]) == "clikae" else None


def basic_environment() -> dict[str, str]:
    """Only the variables by which a program finds other programs and the user's folders."""
    names = ("HOME", "LANG", "PATH", "TMPDIR")
    return {
        name: value for name, value in os.environ.items() if name in names or name[:4] == "XDG_"
    }
