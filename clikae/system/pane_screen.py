"""Reading the screen of a tmux pane, and pasting into it."""

from __future__ import annotations

import os
from pathlib import Path

from clikae.system import tmux


class PaneScreen:
    """One pane of the tmux server at a socket. With no id, it is that server's only one."""

    def __init__(self, server: Path | str, pane_id: str | None = None) -> None:
        self._server = server
        self._target = ["-t", pane_id] if pane_id else []

    def paste(self, text: str, *, bracketed: bool) -> None:
        """Unlike keys, a paste reaches the program even in copy mode."""
        buffer = ["-b", f"clikae-{os.getpid()}"]  # so that the user's own buffers are left alone
        paste = ["paste-buffer", *buffer, *self._target, "-r", "-d", *(["-p"] if bracketed else [])]
        tmux.ask("load-buffer", *buffer, "-", ";", *paste, socket=self._server, text=text)

    def screen(self) -> str:
        return tmux.ask("capture-pane", *self._target, "-p", "-J", socket=self._server).rstrip()

    def cursor_and_lines(self) -> tuple[int, list[str]]:
        """The cursor's row, and the screen's rows with their colours."""
        cursor = ["display", *self._target, "-p", "#{cursor_y}"]
        capture = ["capture-pane", *self._target, "-p", "-e"]
        row, *lines = tmux.ask(*cursor, ";", *capture, socket=self._server).split("\n")
        return int(row), lines


def own_pane() -> PaneScreen | None:
    """The pane whose terminal is this process's.

    An editor in a pane may run it on a terminal of its own, and a paste would go to the editor.
    """
    pane = tmux.pane_of(os.getpid()) if tmux.inside() and os.isatty(0) else None
    if pane is None:
        return None
    terminal = tmux.ask("display", "-p", "-t", pane.id, "#{pane_tty}", socket=pane.server)
    return PaneScreen(pane.server, pane.id) if terminal.strip() == os.ttyname(0) else None
