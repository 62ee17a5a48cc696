"""Showing a notification: through a command, the desktop or the terminal. None of it waits."""

from __future__ import annotations

import html
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from clikae.model.plain_text import one_line
from clikae.system import log, platforms
from clikae.system.programs import find_program

_TIMEOUT_SECONDS = 10
# The texts are arguments, so that AppleScript never reads them as code.
_APPLE_SCRIPT = (
    "on run words_given",
    "display notification (item 2 of words_given) with title (item 1 of words_given)",
    "end run",
)


def desktop_command(environment: Mapping[str, str], title: str, text: str) -> list[str] | None:
    """The command that shows it on this machine's desktop. None if the user is not at one."""
    search_path = environment.get("PATH", os.defpath)
    if "SSH_CONNECTION" in environment:
        return None
    if platforms.is_macos():
        program = find_program("osascript", search_path)
        script = [word for line in _APPLE_SCRIPT for word in ("-e", line)]
        return [program, *script, "--", title, text] if program else None
    program = find_program("notify-send", search_path)
    if program and environment.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"}:
        # notify-send reads the text as markup, with backslash escapes.
        plain = html.escape(text, quote=False).replace("\\", "\\\\")
        return [program, "--app-name=clikae", "--", title, plain]
    return None


def run_in_background(
    command: Sequence[str], environment: Mapping[str, str], stdin: str = ""
) -> None:
    """Start it, away from the terminal. One that takes too long is killed."""
    # From a file, so that a command which reads nothing cannot block the writing.
    with tempfile.TemporaryFile() as file:
        file.write(stdin.encode())
        file.seek(0)
        process = subprocess.Popen(
            command,
            stdin=file,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=environment,
            start_new_session=True,
        )
    threading.Thread(target=_reap, args=[process], daemon=True).start()


def _reap(process: subprocess.Popen[bytes]) -> None:
    try:
        process.wait(_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    if process.wait():
        log.info("a notifier failed", code=process.returncode)


def has_terminal() -> bool:
    with suppress(OSError), open("/dev/tty", "wb"):
        return True
    return False


def to_terminal(environment: Mapping[str, str], text: str) -> None:
    """OSC 9, which iTerm2, Ghostty, kitty and WezTerm show, and other terminals pass over."""
    sequence = f"\x1b]9;clikae: {one_line(text)}\a"
    if environment.get("TMUX"):  # it reaches the terminal if tmux has allow-passthrough on
        sequence = f"\x1bPtmux;\x1b{sequence}\x1b\\"
    descriptor = os.open("/dev/tty", os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        os.write(descriptor, sequence.encode(errors="replace"))
    finally:
        os.close(descriptor)
