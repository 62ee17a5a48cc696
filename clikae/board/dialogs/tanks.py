"""The dialogs that make and rename a tank."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from textual.app import ComposeResult

from clikae.adapters.engine import Engine
from clikae.board.dialogs.basic import Form, option_list
from clikae.board.themes import MUTED
from clikae.board.widgets.cells import plain
from clikae.board.widgets.text_box import TextBox
from clikae.model.consent import Consents
from clikae.model.tank import Tank
from clikae.ops import tanks
from clikae.ops.tanks import Changed
from clikae.store.fleet import Fleet
from clikae.text.message import Message
from clikae.text.phrase import Phrase


class _TankForm(Form[Changed]):
    def __init__(
        self, fleet: Fleet, heading: str, placeholder: str, *hints: tuple[str, str]
    ) -> None:
        super().__init__(heading, *hints)
        self._fleet = fleet
        self._box = TextBox(placeholder=placeholder)

    def _unless_cancelled(self, change: Callable[[], Changed]) -> Changed | None:
        """The user may give up while it waits for the store's lock."""
        with self._fleet.locked():
            return None if self.is_cancelled else change()


class NewTank(_TankForm):
    """Asks for an engine and a name, and makes the tank."""

    def __init__(self, fleet: Fleet, engines: Sequence[Engine], first: str | None) -> None:
        hints = (("↑↓", Phrase("engine")), ("enter", Phrase("make it")))
        super().__init__(fleet, Message("new_tank_title"), Message("new_tank_placeholder"), *hints)
        self._engines = engines
        names = [engine.name for engine in engines]
        self._list = option_list(
            list(map(plain, names)), names.index(first) if first in names else 0
        )

    def compose_body(self) -> ComposeResult:
        yield self._list
        yield self._box

    def attempt(self) -> Callable[[], Changed | None]:
        fleet = self._fleet
        engine = self._engines[self._list.highlighted or 0]
        name = self._box.value.strip()
        return lambda: self._unless_cancelled(
            lambda: tanks.apply_creation(
                fleet, tanks.propose_creation(fleet, engine, name), Consents()
            )
        )


class RenameTank(_TankForm):
    """Asks for a tank's new name, and renames it."""

    def __init__(self, fleet: Fleet, tank: Tank) -> None:
        heading = Message("rename_title", tank=tank.key)
        super().__init__(
            fleet, heading, Message("new_name_placeholder"), ("enter", Phrase("rename"))
        )
        self._tank = tank
        self.show_outcome(plain(Message("rename_consequence"), MUTED))

    def compose_body(self) -> ComposeResult:
        yield self._box

    def attempt(self) -> Callable[[], Changed | None]:
        fleet = self._fleet
        name = self._box.value.strip()
        return lambda: self._unless_cancelled(
            lambda: tanks.apply_rename(fleet, tanks.propose_rename(fleet, self._tank, name))
        )
