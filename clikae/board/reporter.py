"""The core's news, as the board shows it."""

from __future__ import annotations

from typing import Any

from textual.app import App

from clikae.model.plain_text import one_line
from clikae.model.reporter import Reporter
from clikae.text.language import translated


class BoardReporter(Reporter):
    """Shows each warning as a notification. It may be called from any thread."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app

    def warn(self, message: str) -> None:
        self._app.notify(one_line(translated(message)), severity="warning", markup=False)
