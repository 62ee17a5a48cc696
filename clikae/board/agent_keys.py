"""The board's keys for agents."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from clikae.board.state import Live
from clikae.board.tank_keys import TankKeys
from clikae.model import formatting
from clikae.text.errors import ClikaeError, explained

if TYPE_CHECKING:
    from clikae.agents.client import Agent


class AgentKeys(TankKeys):
    def action_decide(self, allowed: bool) -> None:
        from clikae.board.dialogs import Choice

        with self._reporting():
            agent = self._selected_agent()
            if not (requests := agent.pending()):
                raise ClikaeError(f"{agent.name} is not waiting for a decision", "Press enter to look at it.")
            if not allowed:
                self._meanwhile(lambda: agent.deny(requests[0].id))
                return
            # The request is shown whole first, and is allowed by its id, in case another has taken its place.
            question = Choice(
                f"Allow {agent.name}?", [formatting.request(requests[0], 600)], [("Yes, once", requests[0].id)]
            )
            self._ask(question, lambda request_id: self._meanwhile(lambda: agent.allow(request_id)))

    def action_send_line(self) -> None:
        from clikae.board.dialogs import Line

        with self._reporting():
            agent = self._selected_agent()
            self._ask(Line(f"Say to {agent.name}"), lambda text: self._meanwhile(lambda: agent.ask(text, wait=False)))

    def _selected_agent(self) -> Agent:
        from clikae.agents.client import Agent

        if not isinstance(item := self.cursor.item, Live) or not item.open_session.agent:
            raise ClikaeError("That key acts on an agent", "Move to one first, under Live.")
        return Agent(item.open_session.agent)

    def _meanwhile(self, act: Callable[[], object]) -> None:
        """Resuming or stopping an agent takes seconds."""

        def work() -> None:
            try:
                act()
            except (ClikaeError, OSError) as error:
                self._warn([str(explained(error))])
            self.loaders.live.poke()

        threading.Thread(target=work, daemon=True).start()
