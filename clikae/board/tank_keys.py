"""The board's keys that change tanks."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from clikae.adapters.registry import ENGINES
from clikae.board.view import BoardView
from clikae.model.fuel import Reading
from clikae.model.plain_text import one_line
from clikae.model.tank import Tank
from clikae.store import burn_order
from clikae.text.errors import ClikaeError, explained


class TankKeys(BoardView):
    def action_new_tank(self) -> None:
        from clikae.board.dialogs import NewTank
        from clikae.tanks import global_home
        from clikae.tanks.create import create_tank, how_to_sign_in

        def made(tank: Tank) -> None:
            self._show(tank)
            self.notify(how_to_sign_in(self.state.fleet, tank), title=f"Made {tank.key}", markup=False, timeout=10)

        item = self.cursor.item
        engines = [
            engine for engine in ENGINES.values() if engine.is_ai and not global_home.is_due(self.state.fleet, engine)
        ]
        first = item.tank.engine if isinstance(item, Reading) else None
        self._ask(NewTank(engines, first, lambda engine, name: create_tank(self.state.fleet, engine, name)[0]), made)

    def action_rename_tank(self) -> None:
        from clikae.board.dialogs import RenameTank
        from clikae.tanks.rename import rename, renamed

        def apply(name: str) -> Tank:
            self._warn(rename(self.state.fleet, tank, name))
            return renamed(self.state.fleet, tank, name)

        with self._reporting():
            tank = self._selected_tank()
            self._ask(RenameTank(tank, apply), self._show)

    def action_remove_tank(self) -> None:
        from clikae.board.dialogs import Choice
        from clikae.system.changes import Changes
        from clikae.tanks import remove

        def removed(notes: list[str]) -> None:
            self._reload()
            self._warn(notes)
            self.notify(outcome, markup=False)

        with self._reporting():
            tank, changes = self._selected_tank(), Changes()
            remove.plan(self.state.fleet, changes, tank)
            outcome = remove.outcome(self.state.fleet, tank)
            options = [("No, keep it", None), ("Yes, remove it", tank)]
            question = Choice(
                f"Remove {tank.key}?", [remove.consequence(self.state.fleet, tank), *changes.notes], options
            )
            self._ask(question, lambda agreed: removed(remove.remove(self.state.fleet, agreed)))

    def action_reorder(self, direction: int) -> None:
        with self._reporting():
            tank, fleet = self._selected_tank(), self.state.fleet
            if tank.solo:
                raise ClikaeError("A solo tank is not in the burn order", "Press s to let it rejoin.")
            ring = [one for one in fleet.ai_tanks if not one.solo]
            if 0 <= (position := ring.index(tank) + direction) < len(ring):
                burn_order.swap(fleet.store, fleet.tanks, tank, ring[position])
                self._reload()

    def action_solo(self) -> None:
        from clikae.tanks.solo import set_solo

        with self._reporting():
            tank = self._selected_tank()
            self._warn(set_solo(self.state.fleet, tank, None if tank.solo else ""))
            self._reload()

    def action_refresh(self) -> None:
        from clikae.launch.refresh import refresh

        def ask() -> None:
            failures = refresh(self.state.fleet, self.state.fleet.ai_tanks)
            self.loaders.fuel.poke()
            self._warn(failures)

        self.notify("Asking the engines…", timeout=2)
        threading.Thread(target=ask, daemon=True).start()

    def _selected_tank(self) -> Tank:
        if not isinstance(item := self.cursor.item, Reading):
            raise ClikaeError("That key acts on a tank", "Move to one first.")
        self.cursor.select(item)  # so that the cursor follows it
        return item.tank

    def _reload(self) -> None:
        self.state.set_fleet(self.state.fleet.reloaded())
        self.loaders.fuel.poke()
        self.redraw()

    def _ask(self, dialog: Any, then: Callable[[Any], None]) -> None:
        def answered(answer: object) -> None:
            if answer is not None:
                with self._reporting():
                    then(answer)

        self.app.push_screen(dialog, answered)

    def _show(self, tank: Tank) -> None:
        self._reload()
        self.cursor.select(Reading(tank))
        self.show_cursor()

    def _warn(self, warnings: list[str]) -> None:
        if warnings:
            self.notify("\n".join(map(one_line, warnings[:5])), severity="warning", markup=False)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (ClikaeError, OSError) as error:
            self._warn([str(explained(error))])
