"""One program in a tmux server of its own: it gets exactly the environment given, and the user's tmux is untouched."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from clikae.system import tmux
from clikae.text.errors import ClikaeError

_OPTIONS = {
    "remain-on-exit": "on",
    "extended-keys": "on",
    "focus-events": "on",
    "mouse": "on",
    "escape-time": "0",
    "status-right": "C-b d detaches",
}
_OUTER = ("TMUX", "TMUX_PANE")


class PrivatePane:
    def __init__(self, socket: Path) -> None:
        self._command = [tmux.program(), "-u", "-f", os.devnull, "-S", str(socket)]

    def _ask(self, *args: str, text: str = "", environment: Mapping[str, str] | None = None) -> str:
        try:
            done = subprocess.run(
                [*self._command, *args],
                input=text.encode(errors="replace"),
                capture_output=True,
                env=environment,
                timeout=10,
            )
        except subprocess.TimeoutExpired:
            raise ClikaeError("tmux does not answer", "Stop the agent, and start it again.") from None
        if done.returncode:
            raise ClikaeError(f"tmux said: {os.fsdecode(done.stderr).strip()}", "See `clikae agent ps`.")
        return done.stdout.decode(errors="replace")

    def open(self, name: str, script: Path, environment: Mapping[str, str]) -> int:
        """Returns the process. It is given as a script, because tmux would read a ';' in an argument."""
        options = [word for option, value in _OPTIONS.items() for word in ("set", "-gq", option, value, ";")]
        new = ["new-session", "-d", "-s", name.replace(".", "_"), "-x", "120", "-y", "40", "-P", "-F", "#{pane_pid}"]
        own = {name: value for name, value in environment.items() if name not in _OUTER}
        return int(self._ask("start-server", ";", *options, *new, "/bin/sh", str(script), environment=own))

    def paste(self, text: str, *, bracketed: bool) -> None:
        """Unlike keys, a paste reaches the program even in copy mode."""
        self._ask("load-buffer", "-", ";", "paste-buffer", "-r", "-d", *(["-p"] if bracketed else []), text=text)

    def screen(self) -> str:
        return self._ask("capture-pane", "-p", "-J").rstrip()

    def cursor_and_lines(self) -> tuple[int, list[str]]:
        """The cursor's row, and the screen's rows with their colours."""
        row, *lines = self._ask("display", "-p", "#{cursor_y}", ";", "capture-pane", "-p", "-e").split("\n")
        return int(row), lines

    def is_watched(self) -> bool:
        return bool(self._ask("list-clients").strip())

    def attach(self, *, read_only: bool) -> int:
        own = {name: value for name, value in os.environ.items() if name not in _OUTER}
        return subprocess.run([*self._command, "attach-session", *(["-r"] if read_only else [])], env=own).returncode
