"""The board's screen, and the keys that act on sessions."""

from __future__ import annotations

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from clikae.board.actions import ACTIONS, MOVES, bindings_for
from clikae.board.agent_keys import AgentKeys
from clikae.board.state import BoardState, Item, Live, session_of
from clikae.board.themes import DARK, LIGHT
from clikae.fuel.read import read_fuel
from clikae.launch.start import program_of
from clikae.model.consent import Consents
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.relay import carry
from clikae.relay.next_action import (
    Attach,
    AttachAgent,
    Clean,
    Launch,
    NextAction,
    SetUp,
    tank_started,
)
from clikae.relay.resume_choices import ways_to_resume
from clikae.relay.route import Source, find_source
from clikae.sessions.index import Index
from clikae.text.errors import ClikaeError, CodedError, with_next_step
from clikae.text.message import Message

_MOVE_CALLS = {key: action.call for action in MOVES for key in action.keys if key != "tab"}


class BoardScreen(AgentKeys):
    """The board's one screen, with all its keys."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings_for(ACTIONS),
        *(Binding(str(number), f"jump({number})", show=False) for number in range(1, 10)),
    ]

    def __init__(self, state: BoardState) -> None:
        super().__init__(state)
        self._open_when_found = False

    async def on_key(self, event: events.Key) -> None:
        """Act on each key before the next is read, so that a word typed after "/" is only text."""
        event.stop()
        event.prevent_default()
        if self.app.screen is not self:  # typed ahead of a dialog that an earlier key has opened
            return
        self._open_when_found = False
        if self.typing and event.is_printable and event.character:
            self.search_box.add_text(event.character)
        elif not self.state.query and event.key in _MOVE_CALLS:  # there is no caret to move
            await self.run_action(_MOVE_CALLS[event.key])
        elif event.key in self.active_bindings:
            node, binding, *_ = self.active_bindings[event.key]
            await self.app.run_action(binding.action, node)
        self._follow_search_box()

    def on_paste(self, event: events.Paste) -> None:
        if self.typing:
            self.search_box.add_text(event.text)
            self._follow_search_box()

    def _follow_search_box(self) -> None:
        if self.search_box.value == self.state.query:
            return
        self.state.query = self.search_box.value
        self.cursor.placed = False
        if not self.state.has_search:
            self.state.found = None
        self.loaders.search.poke()
        self.redraw()

    def redraw(self) -> None:
        super().redraw()
        if self._open_when_found and not self.state.searching and self.state.indexing is None:
            self._open_when_found = False
            self.action_open()

    def action_search(self) -> None:
        self.set_typing(True)
        self.loaders.load_every_directory()
        self.redraw()

    def action_leave_search(self) -> None:
        self.set_typing(False)
        self.redraw()

    def action_everywhere(self) -> None:
        self.state.everywhere = not self.state.everywhere
        self.loaders.load_every_directory()
        self.redraw()

    def action_back(self) -> None:
        if not self.state.query and (self.state.picker or not self.typing):
            self.app.exit()
            return
        self.search_box.clear()
        self._follow_search_box()
        self.set_typing(self.state.picker)
        self.redraw()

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
        warnings, ways = ways_to_resume(state.fleet, session, readings, any_tank=any_tank)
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
                    Choice(Message("ask_stop_agent", agent=item.open_session.agent), [], answers),
                    lambda agent: self._tell_agent(agent.stop),
                )
                return
            if not isinstance(item, Live) or not item.open_session.tmux:
                raise CodedError("key_needs_tmux_session")
            question = Message(
                "ask_close_session",
                title=item.session.title if item.session else item.open_session.tmux,
            )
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

        meanings = {
            "ask": Message("option_ask"),
            "safe": Message("option_safe"),
            "full": Message("option_full"),
        }
        options = [(f"{level:<6}{meaning}", level) for level, meaning in meanings.items()]
        self._ask(
            Choice(
                Message("ask_autonomy", autonomy=self.state.autonomy),
                [tos_notice.notice()],
                options,
            ),
            choose,
        )

    def action_set_up(self) -> None:
        self._leave(SetUp())

    def action_clean(self) -> None:
        self._leave(Clean())

    def action_carry(self) -> None:
        from clikae.board.dialogs import CarryDialog

        fleet = self.state.fleet
        item = self.cursor.item
        with self._reporting():
            source = self._source_for(item)
            targets = carry.possible_targets(self.state.chooser(), self.state.readings, source.tank)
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
