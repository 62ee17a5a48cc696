"""Running the user's own command, which decides whether a job's work is good."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from clikae.model.plain_text import encodable, printable
from clikae.model.secrets import masked
from clikae.system import files, logged_process
from clikae.system.logged_process import LineReaders
from clikae.text.message import Message

_KEPT_LENGTH = 8000


class CheckResult(NamedTuple):
    """Whether a check passed, how it ended, and the end of what it printed."""

    passed: bool
    ending: Message
    printed: str

    @property
    def output(self) -> str:
        return f"{self.printed}\n({self.ending})".lstrip("\n")


def run_check(
    command: str,
    *,
    run_id: str,
    cwd: Path,
    environment: Mapping[str, str],
    timeout: float | None,
    goes_on: Callable[[], bool],
    stdin: str = "",
    log: Path | None = None,
) -> CheckResult:
    """`log` is where to keep all that it prints."""
    deadline = timeout and time.monotonic() + timeout

    def tick(pid: int) -> bool:
        return goes_on() and not (deadline and time.monotonic() > deadline)

    argv = ["/bin/sh", "-c", command]
    environment = {**environment, "PWD": str(cwd)}
    given = encodable(stdin).encode()
    with open(log, "w+b", opener=files.private) if log else tempfile.TemporaryFile() as file:
        code = logged_process.run(
            run_id, argv, environment, cwd, given, file, LineReaders(), tick
        ).code
        file.seek(max(0, file.tell() - 2 * _KEPT_LENGTH))
        printed = file.read().decode(errors="replace")
    ending = Message("check_timed_out") if code is None else Message("check_exited", code=code)
    # The output goes to a model and into reports, and a failing test may print a key.
    return CheckResult(code == 0, ending, masked(printable(printed)).rstrip()[-_KEPT_LENGTH:])


def prompt_after_failure(command: str, output: str) -> str:
    return (
        f"The check `{command}` failed after your work. Fix the cause, and do not weaken the "
        f"check. The end of its output:\n\n{output}"
    )
