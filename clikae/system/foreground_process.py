"""A program that has the terminal, while this process waits behind it and stays out of its way."""

from __future__ import annotations

import os
import select
import signal
import sys
import termios
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NoReturn

_FORWARDED = (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP)
_GRACE_SECONDS = 2.5
# Mouse, the kitty keyboard, the alternate screen, modified keys, pastes, focus, colours and the
# cursor. Leaving the alternate screen can move the cursor up, so what is below it is cleared.
_TERMINAL_RESET = "?1006l ?1003l ?1002l ?1000l <u ?1049l <u >4;0m ?2004l ?1004l 0m ?25h J"


class ForegroundProcess:
    """A child process that has the terminal.

    It is in our process group, so the terminal's signals reach it directly.
    """

    def __init__(
        self, program: str, argv: Sequence[str], environment: Mapping[str, str], cwd: str | None
    ) -> None:
        self.code: int | None = None  # minus the signal's number, if one ended it
        self.told_to_stop = False
        self._modes = termios.tcgetattr(0) if os.isatty(0) else None
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
        if cwd:
            os.chdir(cwd)
        self._alarm, self._bell = os.pipe()
        os.set_blocking(self._bell, False)
        # A signal that the caller ignores, as nohup does, stays ignored for the program too.
        watched = [
            n for n in (*_FORWARDED, *_FROM_THE_KEYBOARD) if signal.getsignal(n) != signal.SIG_IGN
        ]
        watched.append(signal.SIGCHLD)
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, watched)
        try:
            restored = (signal.SIGPIPE, signal.SIGXFSZ)  # Python ignores these two
            self.pid = os.posix_spawn(
                program, list(argv), environment, setsigdef=restored, setsigmask=mask
            )
            self._handlers = {number: signal.signal(number, self._on_signal) for number in watched}
            self._wakeup = signal.set_wakeup_fd(self._bell, warn_on_full_buffer=False)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _on_signal(self, number: int, _: object) -> None:
        self.told_to_stop |= number in (signal.SIGTERM, signal.SIGHUP)
        if self.code is None and (
            number in _FORWARDED or (number in _FROM_THE_KEYBOARD and not in_foreground())
        ):
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def wait(self, seconds: float) -> bool:
        """Whether it has ended within that time."""
        deadline = time.monotonic() + seconds
        while self.code is None:
            pid, status = os.waitpid(self.pid, os.WNOHANG | os.WUNTRACED)
            if pid and os.WIFSTOPPED(status):
                self._stop_as_well()
            elif pid:
                self.code = os.waitstatus_to_exitcode(status)
                self._release()
            elif select.select([self._alarm], [], [], max(0, deadline - time.monotonic()))[0]:
                os.read(self._alarm, 512)
            else:
                return False
        return True

    def wait_to_the_end(self) -> int:
        """Returns its exit code."""
        while not self.wait(3600):
            pass
        return self.code or 0

    def _stop_as_well(self) -> None:
        """So that the shell sees a stopped job.

        Where no shell could continue it, the kernel ignores this.
        """
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.kill(os.getpid(), signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, handler)
        os.killpg(os.getpgrp(), signal.SIGCONT)

    def _release(self) -> None:
        signal.set_wakeup_fd(self._wakeup)
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        os.close(self._alarm)
        os.close(self._bell)

    def end(self) -> None:
        """End it, and put the terminal back as it was: not every engine does."""
        from clikae.system import processes

        descendants = processes.descendants(self.pid)
        if self.code is None:
            os.kill(self.pid, signal.SIGTERM)
        if not self.wait(_GRACE_SECONDS):
            os.kill(self.pid, signal.SIGKILL)
            self.wait(_GRACE_SECONDS)
        processes.end_all(descendants)  # a tool's command must not run on beside the next engine
        with suppress(OSError, termios.error):
            os.write(
                1, "".join(f"\x1b[{code}" for code in _TERMINAL_RESET.split()).encode() + b"\r\n"
            )
            if self._modes:
                termios.tcsetattr(0, termios.TCSAFLUSH, self._modes)


def in_foreground() -> bool:
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def exit_like(code: int) -> NoReturn:
    """End this process the way that a child ended."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    if code < 0:
        with suppress(OSError):  # SIGKILL can have no handler
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code if code >= 0 else 128 - code)
