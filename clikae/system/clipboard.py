"""Putting text on the clipboard of this machine's desktop."""

from __future__ import annotations

import subprocess
from collections.abc import Mapping

from clikae.system import log, platforms
from clikae.system.programs import find_program

_TIMEOUT_SECONDS = 3
# Each command, with the variable that shows that its desktop is there.
_ON_LINUX = (
    ("WAYLAND_DISPLAY", ["wl-copy"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard"]),
    ("DISPLAY", ["xsel", "--clipboard", "--input"]),
)


def copy(environment: Mapping[str, str], text: str) -> bool:
    """Returns False if the user is not at this machine's desktop, or it has no program for that."""
    if "SSH_CONNECTION" in environment:
        return False
    if platforms.is_macos():
        commands = [["pbcopy"]]
    else:
        commands = [command for variable, command in _ON_LINUX if variable in environment]
    for name, *args in commands:
        program = find_program(name, environment.get("PATH"))
        if program:
            with log.ignoring(OSError, subprocess.SubprocessError):
                subprocess.run(
                    [program, *args],
                    input=text.encode(errors="replace"),
                    env={**environment, "LC_CTYPE": "UTF-8"},  # pbcopy goes by this
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    timeout=_TIMEOUT_SECONDS,
                    check=True,
                )
                return True
    return False
