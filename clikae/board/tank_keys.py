"""The board's keys that change tanks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from clikae.adapters.registry import ENGINES
from clikae.board.view import BoardView
from clikae.model.fuel import Reading
from clikae.model.plain_text import one_line
from clikae.model.tank import Tank
from clikae.relay.next_action import SignIn
from clikae.text.errors import CodedError
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.ops.tanks import Changed, Removal


class TankKeys(BoardView):
    """The board's screen, with the keys that change tanks."""

    def action_new_tank(self) -> None:
        from clikae.board.tank_dialogs import NewTank
        from clikae.tanks import global_home

        fleet = self.state.fleet
        item = self.cursor.item
        # An engine whose home must first be taken over is left to `clikae init`, which asks.
        engines = [
            engine
            for engine in ENGINES.values()
            if engine.is_ai and not global_home.is_due(fleet, engine)
        ]
        first = item.tank.engine if isinstance(item, Reading) else None
        self._ask(NewTank(fleet, engines, first), self._show_new_tank)

    def _show_new_tank(self, made: Changed) -> None:
        from clikae.ops import mcp, memory, tanks

        self._show_changed(made)
        fleet = self.state.fleet
        tank = made.tank
        signs_in = bool(fleet.context.find_program(tank.engine)) and not self.state.pretend
        hints = [
            *tanks.first_steps(fleet, tank, signs_in=signs_in),
            *(server.hint for server in mcp.private_servers(fleet, tank)),
        ]
        group = memory.group_to_offer(fleet, tank)
        if group:
            hints.append(memory.hint_for(tank, group))
        if signs_in:
            self.app.exit(SignIn(tank, [*made.notes, *hints]))
            return
        self.notify(
            "\n".join(map(one_line, hints)),
            title=Message("made_title", tank=tank.key),
            markup=False,
            timeout=10,
        )

    def action_rename_tank(self) -> None:
        from clikae.board.tank_dialogs import RenameTank

        with self._reporting():
            self._ask(RenameTank(self.state.fleet, self._selected_tank()), self._show_changed)

    def action_remove_tank(self) -> None:
        from clikae.ops import tanks

        with self._reporting():
            tank = self._selected_tank()
            self._offer_removal(tanks.propose_removal(self.state.fleet, tank))

    def _offer_removal(self, removal: Removal) -> None:
        from clikae.board.dialogs import Choice
        from clikae.ops import tanks

        def show(removed: Changed) -> None:
            self._reload()
            self._warn(removed.notes)
            self.notify(removal.outcome, markup=False)

        def remove(_: bool) -> None:
            self._in_background(lambda: tanks.apply_removal(self.state.fleet, removal), show)

        options = [(Message("no_keep_it"), None), (Message("yes_remove_it"), True)]
        self._ask(
            Choice(
                Message("ask_remove_tank", tank=removal.tank.key),
                [removal.consequence, *removal.warnings],
                options,
            ),
            remove,
        )

    def action_reorder(self, direction: int) -> None:
        from clikae.ops import tanks

        followed_it = self.state.fleet.follows_burn_order

        def show(_: None) -> None:
            self._reload()
            if self.state.fleet.follows_burn_order and not followed_it:
                self.notify(Message("now_by_order"), markup=False)

        with self._reporting():
            tank = self._selected_tank()
            self._in_background(
                lambda: tanks.move_in_burn_order(self.state.fleet, tank, direction), show
            )

    def action_solo(self) -> None:
        from clikae.ops import tanks

        def show(notes: list[str]) -> None:
            self._warn(notes)
            self._reload()

        with self._reporting():
            tank = self._selected_tank()
            self._in_background(
                lambda: tanks.set_solo(self.state.fleet, tank, None if tank.solo else ""), show
            )

    def action_refresh(self) -> None:
        from clikae.launch.refresh import refresh

        def show(failures: list[str]) -> None:
            self.loaders.fuel.poke()
            self._warn(failures)

        self.notify(Message("asking_engines"), timeout=2)
        self._in_background(lambda: refresh(self.state.fleet, self.state.fleet.ai_tanks), show)

    def _selected_tank(self) -> Tank:
        item = self.cursor.item
        if not isinstance(item, Reading):
            raise CodedError("key_needs_tank")
        self.cursor.select(item)  # so that the cursor follows it
        return item.tank

    def _show_changed(self, changed: Changed) -> None:
        self._warn(changed.notes)
        self._reload()
        self.cursor.select(Reading(changed.tank))
        self.show_cursor()
