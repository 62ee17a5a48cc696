"""The board's screen, and the keys that act on sessions."""

from __future__ import annotations

import re

from textual import events

from clikae.board.actions import ACTIONS
from clikae.board.agent_keys import AgentKeys
from clikae.board.state import BoardState, Item, Live, session_of
from clikae.board.themes import DARK, LIGHT
from clikae.fuel.read import read_fuel
from clikae.launch.start import program_of
from clikae.model.consent import Consents
from clikae.model.fuel import Reading
from clikae.model.plain_text import one_line
from clikae.model.session import Session
from clikae.relay import carry
from clikae.relay.next_action import Attach, AttachAgent, Clean, Launch, NextAction, tank_started
from clikae.relay.resume_choices import ways_to_resume
from clikae.relay.route import Source, find_source
from clikae.sessions.index import Index
from clikae.store.store import CHOICES
from clikae.text.errors import ClikaeError, CodedError, with_next_step
from clikae.text.message import Message

MAX_QUERY_LENGTH = 200

_CALLS = {key: action.call for action in ACTIONS for key in action.keys}
_CALLS |= {str(number): f"jump({number})" for number in range(1, 10)}


class BoardScreen(AgentKeys):
    """The board's one screen, with all its keys."""

    def __init__(self, state: BoardState) -> None:
        super().__init__(state)
        self._open_when_found = False

    # Keys are read here, in order, not through bindings: a word typed right after "/" is never
    # commands.
    async def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        if self.app.screen is not self:  # typed ahead of a dialog that an earlier key has opened
            return
        self._open_when_found = False
        key = event.character if event.is_printable and event.character else event.key
        if self.typing and (query := _edited(self.state.query, event)) is not None:
            self._set_query(query)
        elif self.typing and key == "tab":
            self.action_leave_search()
        elif key in _CALLS:
            await self.run_action(_CALLS[key])

    def on_paste(self, event: events.Paste) -> None:
        if self.typing:
            self._set_query(self.state.query + one_line(event.text[:MAX_QUERY_LENGTH]))

    def _set_query(self, query: str) -> None:
        self.state.query = query[:MAX_QUERY_LENGTH]
        self.cursor.placed = False
        if not self.state.terms:
            self.state.found = None
        self.loaders.search.poke()
        self.redraw()

    def redraw(self) -> None:
        super().redraw()
        if self._open_when_found and not self.state.searching and self.state.indexing is None:
            self._open_when_found = False
            self.action_open()

    def action_search(self) -> None:
        self.typing = True
        self.loaders.load_every_directory()
        self.redraw()

    def action_leave_search(self) -> None:
        self.typing = False
        self.redraw()

    def action_everywhere(self) -> None:
        self.state.everywhere = not self.state.everywhere
        self.loaders.load_every_directory()
        self.redraw()

    def action_back(self) -> None:
        if self.state.query or (self.typing and not self.state.picker):
            self.typing = self.state.picker
            self._set_query("")
        else:
            self.app.exit()

    def action_open(self) -> None:
        item = self.cursor.item
        with self._reporting():
            if self.state.searching and not self.cursor.placed:
                self._open_when_found = True
            elif isinstance(item, Reading):
                self._leave(Launch(item.tank))
            elif isinstance(item, Live) and item.open_session.agent:
                self._selected_agent().peek()  # it says so if there is nothing to attach to
                self._leave(AttachAgent(item.open_session.agent))
            elif isinstance(item, Live) and item.open_session.tmux:
                self._leave(Attach(item.open_session.tmux))
            elif session := session_of(item):
                self._resume(session)
            elif isinstance(item, Live):
                raise CodedError("in_another_terminal")

    def action_ephemeral(self) -> None:
        from clikae.launch.ephemeral import require_ephemeral

        with self._reporting():
            tank = self._selected_tank()
            require_ephemeral(tank.engine)
            self._leave(Launch(tank, ephemeral=True))

    def _resume(self, session: Session) -> None:
        from clikae.board.dialogs import Choice

        state = self.state
        any_tank = state.picker and state.fleet.store.choice("resume-ask-tank") == "always"
        # Enter can come before the first readings have.
        readings = state.readings if state.has_readings else read_fuel(state.fleet)
        warnings, ways = ways_to_resume(session, readings, any_tank=any_tank)
        if warnings or len(ways) > 1:
            self._ask(Choice(session.title, warnings, ways), self._leave)
        else:
            self._leave(ways[0][1])

    def action_close_session(self) -> None:
        from clikae.board.dialogs import Choice
        from clikae.system import tmux

        def close(name: str) -> None:
            tmux.close(name)
            self.loaders.live.poke()

        with self._reporting():
            item = self.cursor.item
            if isinstance(item, Live) and item.open_session.agent:
                answers = [
                    (Message("no_leave_running"), None),
                    (Message("yes_stop_it"), self._selected_agent()),
                ]
                self._ask(
                    Choice(f"Stop {item.open_session.agent}?", [], answers),
                    lambda agent: self._tell_agent(agent.stop),
                )
                return
            if not isinstance(item, Live) or not item.open_session.tmux:
                raise CodedError("key_needs_tmux_session")
            question = f"Close {item.session.title if item.session else item.open_session.tmux}?"
            warnings = (
                [Message("mid_turn")] if item.open_session.activity in ("busy", "waiting") else []
            )
            options = [
                (Message("no_leave_running"), None),
                (Message("yes_close_it"), item.open_session.tmux),
            ]
            self._ask(Choice(question, warnings, options), close)

    def action_autonomy(self) -> None:
        from clikae.board.dialogs import Choice
        from clikae.ops import preferences
        from clikae.relay import tos_notice

        def choose(level: str) -> None:
            consents = Consents(["terms"])  # the dialog has shown the notice
            store = self.state.fleet.store
            self._in_background(
                lambda: preferences.set_autonomy(store, level, consents), lambda _: self._reload()
            )

        options = [
            (f"{level:<6}{preferences.describe_autonomy(level)}", level)
            for level in CHOICES["autonomy"]
        ]
        self._ask(
            Choice(
                Message("ask_autonomy", autonomy=self.state.autonomy),
                [tos_notice.notice()],
                options,
            ),
            choose,
        )

    def action_clean(self) -> None:
        self._leave(Clean())

    def action_carry(self) -> None:
        from clikae.board.dialogs import CarryDialog

        fleet = self.state.fleet
        item = self.cursor.item
        with self._reporting():
            source = self._source_for(item)
            targets = carry.possible_targets(self.state.readings, source.tank)
            if not targets:
                raise CodedError(
                    "no_target",
                    source=source.tank.key,
                    engine=source.tank.engine,
                    next_step=Message("press_n"),
                )
            self._ask(
                CarryDialog(fleet, source, targets, self.state.target_for(source.tank, item)),
                self._leave,
            )

    def _source_for(self, item: Item | None) -> Source:
        """What `r` carries: the selected session, or else the one that `clikae to` would."""
        session = session_of(item)
        if session:
            return Source(session.tank, session)
        nothing = CodedError("no_session_to_carry")
        if isinstance(item, Live):
            raise nothing
        try:
            source = find_source(self.state.fleet, Index(self.state.fleet))
        except ClikaeError as error:
            raise (
                nothing
                if error.code == "no_session_here"
                else with_next_step(error, nothing.next_step)
            ) from None
        if source.session is None:
            raise nothing
        return source

    def action_branch(self) -> None:
        from clikae.board.steps import StepPicker
        from clikae.lab.branch import require_branching

        with self._reporting():
            session = session_of(self.cursor.item)
            if session is None:
                raise CodedError("key_needs_session")
            require_branching(session.tank.engine)
            self._ask(StepPicker(session), self._leave)

    def action_theme(self) -> None:
        self.app.theme = LIGHT.name if self.app.current_theme.dark else DARK.name

    def action_help(self) -> None:
        from clikae.board.dialogs import Help

        self.app.push_screen(Help())

    def _leave(self, outcome: NextAction) -> None:
        """Close the board, unless it is already clear that the engine would not start."""
        tank = tank_started(outcome)
        if tank and not self.state.pretend:
            program_of(self.state.fleet, tank.engine)
        self.app.exit(outcome)


def _edited(query: str, event: events.Key) -> str | None:
    """The query after a key, or None if the key does not edit."""
    if event.is_printable and event.character:
        return query + event.character
    return {
        "backspace": query[:-1],
        "ctrl+u": "",
        "ctrl+w": re.sub(r"\S*\s*$", "", query, count=1),
    }.get(event.key)
