"""A program that has the terminal, while this process waits behind it."""

from __future__ import annotations

import signal
import subprocess
from collections.abc import Mapping, Sequence


def run_in_foreground(
    program: str, argv: Sequence[str], environment: Mapping[str, str], cwd: str | None
) -> int:
    """Returns its exit code as a shell would. It is in our process group, so Ctrl-C reaches it."""
    child = subprocess.Popen(argv, executable=program, env=environment, cwd=cwd, close_fds=False)
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, lambda *_: None)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: child.send_signal(received))
    code = child.wait()
    return code if code >= 0 else 128 - code
