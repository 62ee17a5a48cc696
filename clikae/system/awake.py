"""Keeping a Mac from going to sleep while work is under way."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from clikae.system import platforms
from clikae.system.programs import find_program


@contextmanager
def kept_awake() -> Iterator[None]:
    """The display may still sleep, and so does a laptop whose lid is closed."""
    program = find_program("caffeinate") if platforms.is_macos() else None
    if program is None:
        yield
        return
    # With -w, it also ends if this process is killed.
    command = [program, "-i", "-w", str(os.getpid())]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as caffeinate:
        try:
            yield
        finally:
            caffeinate.terminate()
