"""What every full screen has: a header, a line of advice, a footer, and keys from the table."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from rich.cells import cell_len
from textual import events
from textual.app import ComposeResult, SystemCommand
from textual.binding import ActiveBinding, Binding, BindingType
from textual.content import Content
from textual.lazy import Lazy
from textual.markup import escape
from textual.screen import Screen

from clikae.board.actions import MOVE, Action, Group
from clikae.board.state import BoardState, session_of
from clikae.board.themes import BAD, CAUTION, KEY, MUTED, SELECTED_TAB
from clikae.board.widgets.bar import Bar, Piece
from clikae.board.widgets.cells import hint, plain
from clikae.board.widgets.footer import KeyFooter
from clikae.model import formatting
from clikae.model.fuel import MINUTE, Reading
from clikae.text import language
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.language import translated
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined

if TYPE_CHECKING:
    from clikae.board.app import Board
    from clikae.board.screens.sessions import SessionsScreen
    from clikae.board.widgets.text_box import TextBox

T = TypeVar("T")

TABS = {"home": "H", "sessions": "R", "usage": "U", "jobs": "J", "agents": "M"}  # each with its key
_TITLES = {
    "home": Phrase("Home"),
    "sessions": Phrase("Sessions"),
    "usage": Phrase("Usage"),
    "jobs": Phrase("Jobs"),
    "agents": Phrase("Agents"),
}
_CARET_KEYS = ("left", "right", "home", "end")
_CLOCK_SECONDS = 20  # ages and countdowns move on even when no file does
_FOOTER_GAP = 3
_LEAST_WIDTH_FOR_NAME = 100  # below this, the tabs and the counts need the whole header
_FIXED_ROWS = 3  # the header, the advice and the footer


class Page(Screen[T], inherit_bindings=False):
    """A full screen. Its bindings have priority, so that each acts before the next key is read."""

    AUTO_FOCUS = ""
    GROUPS: ClassVar[tuple[Group, ...]] = ()
    ACTIONS: ClassVar[list[Action]] = []
    TAB: ClassVar[str | None] = None  # None for one that is shown on top of a tab

    def __init_subclass__(cls) -> None:
        cls.ACTIONS = [action for group in cls.GROUPS for action in group.actions]
        cls.BINDINGS = list(_bindings_for(cls.ACTIONS))
        super().__init_subclass__(inherit_bindings=False)

    def __init__(self) -> None:
        super().__init__()
        self._header = Bar(id="header")
        self._advice = Bar(id="advice")
        self._conditions: set[str] = set()
        self._drawn_at = 0.0
        self._language = language.current()  # that it was last drawn in
        self._theme = self.app.theme  # that it was last shown in

    @property
    def board(self) -> Board:
        return cast("Board", self.app)

    @property
    def state(self) -> BoardState:
        return self.board.state

    @property
    def body_height(self) -> int:
        return self.app.size.height - _FIXED_ROWS

    # What a screen fills in.

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def draw(self) -> None:
        """Bring the body up to date with the state."""

    @property
    def selected(self) -> object:
        return None

    @property
    def typed(self) -> str | None:
        """The text in the box that has the keys. None if no box has them."""
        return getattr(self.focused, "value", None)

    def advice(self) -> Content:
        return Content()

    def conditions(self) -> set[str]:
        """What holds now, of all that an action may need."""
        row = self.selected
        live = self.state.live_of(row)
        holds = {
            "tank": isinstance(row, Reading),
            "session": session_of(row),
            "closed": session_of(row) and not live,
            "live": live,
            "agent": live and live.open_session.agent,
            "asking": live and live.open_session.request,
            "discarding": self.state.discard,
            "typing": self.typed is not None,
            "tabs": not self.state.picker,
        }
        return {name for name, value in holds.items() if value}

    def heading(self) -> list[Piece]:
        """The left part of the header."""
        if self.state.picker:
            return [Piece(plain(Phrase("Resume a session"), "bold"))]
        counts = {"jobs": self.state.jobs_for_the_user}
        return [
            Piece(_tab(name, key, counts.get(name, 0), is_selected=name == self.TAB), key)
            for name, key in TABS.items()
        ]

    # Drawing.

    def compose(self) -> ComposeResult:
        yield self._header
        yield from self.compose_body()
        yield self._advice
        yield Lazy(KeyFooter())

    def on_mount(self) -> None:
        self.set_interval(1, self._tick)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = self._theme != self.app.theme  # that takes as long as all the rest
        self._theme = self.app.theme
        if self._drawn_at:  # it is shown as it was at once, and then brought up to date
            self.call_after_refresh(self.redraw)
        else:
            self.redraw()

    def on_screen_suspend(self) -> None:
        if self.TAB and self.app.current_mode != self.TAB:  # a mark that is out of sight misleads
            self.state.marked.clear()
        self._theme = self.app.theme

    def on_resize(self) -> None:
        self.redraw()

    def _tick(self) -> None:
        now = time.time()
        live = (row.open_session for row in self.state.live)
        times = (one.since or 0 for one in live if one.state_code != "idle")
        shows_seconds = any(now - since <= MINUTE + 1 for since in times)
        if self.is_current and (shows_seconds or now > self._drawn_at + _CLOCK_SECONDS):
            self.redraw()

    def redraw(self) -> None:
        self._drawn_at = time.time()
        if self._language != language.current():
            self._language = language.current()
            self.refresh_bindings()
            for box in self.query("TextBox"):
                cast("TextBox", box).translate_placeholder()
        self.draw()
        has_room = self.app.size.width >= _LEAST_WIDTH_FOR_NAME or not self.TAB
        name = [Piece(plain("clikae ", KEY))] if has_room else []
        self._header.show([*name, *self.heading()], self._status())
        self.show_selection()

    def show_selection(self) -> None:
        """Bring up to date all that follows the selected row."""
        trouble = next(iter(self.state.trouble.values()), "")
        if self.state.is_quitting:
            advice = plain(Message("quitting_soon"), CAUTION)
        elif self.state.doing:
            advice = plain(self.state.doing[-1], CAUTION)
        else:
            advice = plain(trouble, BAD) if trouble else self.advice()
        self._advice.show([Piece(advice)])
        conditions = self.conditions()
        if conditions != self._conditions:
            self._conditions = conditions
            self.refresh_bindings()

    def _status(self) -> list[Piece]:
        """The right part of the header. What does not fit is dropped from its start."""
        state = self.state
        stopped = sum(row.open_session.state_code == "dry" for row in state.live)
        counts = [
            (Message("count_at_a_limit", count=stopped), BAD, stopped),
            (Message("count_waiting", count=state.waiting), CAUTION, state.waiting),
        ]
        return [
            Piece(plain(formatting.place(state.cwd), MUTED)),
            Piece(plain(Phrase("autonomy {level}", level=state.tanks.autonomy), MUTED), "A"),
            Piece(hint("^p", Phrase("commands")), "ctrl+p"),
            *(Piece(plain(words, f"bold {style}"), "H") for words, style, count in counts if count),
            Piece(hint("?", Phrase("keys")), "?"),
        ]

    # Keys.

    def applies(self, action: Action) -> bool:
        return not action.on or action.on in self.conditions()

    def check_action(self, action: str, parameters: tuple[Any, ...]) -> bool:
        if action != "act":
            return True
        position, key = parameters
        is_text = self.typed is not None and (len(key) == 1 or key == "space")
        moves_caret = self.typed and key in _CARET_KEYS
        return self.applies(self.ACTIONS[position]) and not (is_text or moves_caret)

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """The footer is given the table's order, and only as many as it has room for."""
        active = super().active_bindings
        shown = [key for key in active if active[key].binding.show]
        shown.sort(key=lambda key: int(active[key].binding.id or 0))
        room = self.app.size.width + _FOOTER_GAP - 2
        for key in shown:
            found = active.pop(key)
            binding = replace(found.binding, description=translated(found.binding.description))
            room -= cell_len(f"{binding.key_display} {binding.description}") + _FOOTER_GAP
            active[key] = found._replace(binding=replace(binding, show=room >= 0))
        return active

    async def action_act(self, position: int, key: str = "") -> None:
        action = self.ACTIONS[position]
        try:
            if not self.applies(action):
                raise _does_not_apply(action)
            await self.run_action(action.call)
        except Exception as error:
            self.board.report(error)

    async def on_key(self, event: events.Key) -> None:
        """A key that no binding took: say why, if it would do something on another row."""
        for position, action in reversed(list(enumerate(self.ACTIONS))):
            if event.character in action.keys.split() and action.on and self.typed is None:
                await self.action_act(position)
                return

    def commands(self) -> Iterator[SystemCommand]:
        """This screen's actions, for the palette. Those that apply now come first."""
        titles = [group.title for group in self.GROUPS for _ in group.actions]
        listed = sorted(enumerate(self.ACTIONS), key=lambda one: not self.applies(one[1]))
        for position, action in listed:
            is_for_keys_alone = action in MOVE.actions or action.on == "typing"
            if not is_for_keys_alone and "palette" not in action.call:
                name = translated(joined(": ", (titles[position], action.summary)))
                name += f" ({action.key_names[0]})"
                run = partial(self.action_act, position)
                yield SystemCommand(escape(name), "", run, self.applies(action))

    def action_flow(self, name: str) -> None:
        self.board.flows.start(name, self.selected)

    def action_read(self) -> None:
        self.action_flow("sessions.read")

    def action_help(self) -> None:
        self.action_flow("preferences.explain")

    async def action_show(self, tab: str) -> None:
        """A screen's key, pressed on that screen, leads back to Home."""
        await self.app.switch_mode("home" if tab == self.TAB else tab)

    async def action_next_screen(self, direction: int) -> None:
        tabs = list(TABS)
        await self.action_show(tabs[(tabs.index(self.TAB or "home") + direction) % len(tabs)])

    async def action_search(self) -> None:
        await self.app.switch_mode("sessions")
        cast("SessionsScreen", self.board.page).begin_search(returns_home=True)

    async def action_back(self) -> None:
        if self.query("Toast"):
            self.app.clear_notifications()
        elif self.state.marked:
            self.state.marked.clear()
            self.redraw()
        elif self.TAB == "home" or self.state.picker:
            if not self.state.doing:
                await self.board.action_quit()
        else:
            await self.app.switch_mode("home")


def _bindings_for(actions: list[Action]) -> Iterator[BindingType]:
    for position, action in enumerate(actions):
        keys = action.keys.split()
        for key, name in zip(keys, action.key_names, strict=True):
            yield Binding(
                key,
                f"act({position}, {key!r})",
                action.footer,
                show=bool(action.footer) and key == keys[0],
                key_display=name,
                priority=True,
                id=str(position),
            )
    for number in range(1, 10):
        yield Binding(str(number), f"jump({number})", show=False, priority=True)


def _tab(name: str, key: str, count: int, *, is_selected: bool) -> Content:
    """`count` is how many things wait for the user there."""
    if is_selected:
        return plain(f" {translated(_TITLES[name])} ", SELECTED_TAB)
    waiting = (f" ◆{count}" if count else "", f"bold {CAUTION}")
    return Content.assemble(hint(key, _TITLES[name]), waiting)


def _does_not_apply(action: Action) -> ClikaeError:
    match action.on:
        case "tank":
            return CodedError("key_needs_tank")
        case "session" | "closed":
            return CodedError("key_needs_session")
        case "live":
            return CodedError("key_needs_live_session")
        case "agent":
            return CodedError("key_needs_agent")
        case "asking":
            return CodedError("key_needs_request")
        case "discarding":
            return CodedError("nothing_to_undo")
    return CodedError("key_does_not_apply")
