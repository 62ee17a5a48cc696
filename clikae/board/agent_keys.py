"""The board's keys for agents."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from clikae.board.state import Live
from clikae.board.tank_keys import TankKeys
from clikae.model import formatting
from clikae.model.agent import Request
from clikae.text.errors import CodedError
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.agents.client import AgentClient


class AgentKeys(TankKeys):
    """The board's screen, with the keys that act on agents."""

    def action_decide(self, allowed: bool) -> None:
        with self._reporting():
            agent = self._selected_agent()
            self._in_background(
                agent.pending, lambda requests: self._decide(agent, requests, allowed)
            )

    def _decide(self, agent: AgentClient, requests: list[Request], allowed: bool) -> None:
        from clikae.board.dialogs import Choice

        if not requests:
            raise CodedError("agent_not_waiting", agent=agent.name)
        request = requests[0]
        if not allowed:
            self._tell_agent(lambda: agent.deny(request.id))
            return
        # It is shown whole first, and is allowed by its id, in case another has taken its place.
        question = Choice(
            Message("ask_allow", agent=agent.name),
            [formatting.request(request, 600)],
            [(Message("allow_once"), request.id)],
        )
        self._ask(question, lambda request_id: self._tell_agent(lambda: agent.allow(request_id)))

    def _tell_agent(self, call: Callable[[], object]) -> None:
        self._in_background(call, lambda _: self.loaders.live.poke())

    def action_send_line(self) -> None:
        from clikae.board.dialogs import Line

        with self._reporting():
            agent = self._selected_agent()
            self._ask(
                Line(Message("say_to_agent", agent=agent.name)),
                lambda text: self._tell_agent(lambda: agent.ask(text, wait=False)),
            )

    def _selected_agent(self) -> AgentClient:
        from clikae.agents.client import AgentClient

        item = self.cursor.item
        if not isinstance(item, Live) or not item.open_session.agent:
            raise CodedError("key_needs_agent")
        return AgentClient(self.state.fleet.store, item.open_session.agent)
