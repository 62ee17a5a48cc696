"""The dialogs that make and rename a tank."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any

from textual.app import App, ComposeResult
from textual.containers import Vertical
from textual.widgets import Input, OptionList, Static

from clikae.adapters.engine import Engine
from clikae.board.cells import plain
from clikae.board.dialogs import Dialog, key_hints
from clikae.board.themes import BAD, HEADING, MUTED
from clikae.model.consent import Consents
from clikae.model.tank import Tank
from clikae.ops import tanks
from clikae.ops.tanks import Changed
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, explained
from clikae.text.message import Message


class _NameDialog(Dialog[Changed]):
    """Asks for a name, and stays open with the error if the change is refused."""

    AUTO_FOCUS = "Input"

    def __init__(self, fleet: Fleet) -> None:
        super().__init__()
        self._fleet = fleet
        self.is_working = False
        self._is_cancelled = False

    def change_for(self, name: str) -> Callable[[], Changed]:
        """The change to make. It runs in a thread, since it may wait for a lock or a keychain."""
        raise NotImplementedError

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if not self.is_working:
            self.is_working = True
            change = self.change_for(event.value.strip())
            # A daemon, unlike Textual's workers, so that quitting never waits for the store's lock.
            threading.Thread(target=self._work, args=[change, self.app], daemon=True).start()

    def _work(self, change: Callable[[], Changed], app: App[Any]) -> None:
        try:
            with self._fleet.locked():
                if self._is_cancelled:  # while it waited for the lock
                    return
                changed = change()
            app.call_later(self._finish, changed)
        except (ClikaeError, OSError) as error:
            self.call_later(self._show_error, explained(error))

    async def action_dismiss(self, result: Changed | None = None) -> None:
        self._is_cancelled = True  # now, since the dialog is unmounted only after it has gone
        await super().action_dismiss(result)

    def on_unmount(self) -> None:
        self._is_cancelled = True

    def _finish(self, changed: Changed) -> None:
        if self._is_cancelled:
            self.notify(Message("too_late_to_cancel", tank=changed.tank.key), markup=False)
        else:
            self.dismiss(changed)

    def _show_error(self, error: ClikaeError) -> None:
        self.is_working = False
        self.query_one("#consequences", Static).update(plain(str(error), BAD))


class NewTank(_NameDialog):
    """Asks for an engine and a name, and makes the tank."""

    def __init__(self, fleet: Fleet, engines: Sequence[Engine], first: str | None) -> None:
        super().__init__(fleet)
        self._engines = engines
        names = [engine.name for engine in engines]
        self._first = names.index(first) if first in names else 0

    def compose(self) -> ComposeResult:
        engines = OptionList(*(plain(engine.name) for engine in self._engines), compact=True)
        engines.highlighted = self._first
        engines.can_focus = False
        with Vertical(classes="dialog"):
            yield Static(plain(Message("new_tank_title"), HEADING), classes="title")
            yield engines
            yield Input(placeholder=Message("new_tank_placeholder"), compact=True)
            yield Static(id="consequences")
            yield key_hints(("↑↓", "engine"), ("enter", "make it"), ("esc", "cancel"))

    def change_for(self, name: str) -> Callable[[], Changed]:
        fleet = self._fleet
        engine = self._engines[self.query_one(OptionList).highlighted or 0]
        return lambda: tanks.apply_creation(
            fleet, tanks.propose_creation(fleet, engine, name), Consents()
        )


class RenameTank(_NameDialog):
    """Asks for a tank's new name, and renames it."""

    def __init__(self, fleet: Fleet, tank: Tank) -> None:
        super().__init__(fleet)
        self._tank = tank

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(
                plain(Message("rename_title", tank=self._tank.key), HEADING), classes="title"
            )
            yield Input(placeholder=Message("new_name_placeholder"), compact=True)
            yield Static(plain(Message("rename_consequence"), MUTED), id="consequences")
            yield key_hints(("enter", "rename"), ("esc", "cancel"))

    def change_for(self, name: str) -> Callable[[], Changed]:
        fleet = self._fleet
        return lambda: tanks.apply_rename(fleet, tanks.propose_rename(fleet, self._tank, name))
