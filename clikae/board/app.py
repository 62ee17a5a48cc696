"""The board's Textual app: its screens, and the services that they and the flows share."""

from __future__ import annotations

import asyncio
import signal
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar, cast

from textual import events
from textual.app import App, SystemCommand
from textual.filter import LineFilter
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.theme import Theme

from clikae.board import paste, themes
from clikae.board.background import Background
from clikae.board.feeds import Feeds
from clikae.board.flow_runner import FlowRunner
from clikae.board.no_colour import ALWAYS_STYLED
from clikae.board.reporter import BoardReporter
from clikae.board.screens.page import TABS, Page
from clikae.board.state import BoardState
from clikae.board.terminal import Terminal
from clikae.model.plain_text import one_line
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text import language
from clikae.text.errors import ClikaeError, as_notice, explained
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined

if TYPE_CHECKING:
    from textual.command import Provider

T = TypeVar("T")

_MAX_WARNINGS = 5
_WARNING_SECONDS = 10


def _screen_class(tab: str) -> Callable[[], Screen[Any]]:
    """A screen's code is loaded late, so that the first frame waits for only one."""
    module = import_module(f"clikae.board.screens.{tab}")
    return cast("type[Screen[Any]]", getattr(module, f"{tab.title()}Screen"))


def _screen_for(tab: str) -> Screen[Any]:
    return _screen_class(tab)()


def _palette() -> type[Provider]:
    from clikae.board.palette import Commands

    return Commands


class DemoOnlyError(Exception):
    """A flow has come to something that the demo does not do."""


class Board(App[Any]):
    """The board. Only the picker and `first_flow` end it with a result."""

    TITLE = "clikae"
    CSS_PATH = "board.tcss"
    ALLOW_SELECT = False
    MODES = {tab: partial(_screen_for, tab) for tab in TABS}  # noqa: RUF012
    DEFAULT_MODE = "home"
    COMMANDS = {_palette}  # noqa: RUF012

    def __init__(self, state: BoardState, first_flow: tuple[str, object] | None = None) -> None:
        self.DEFAULT_MODE = "sessions" if state.picker else "home"  # type: ignore[misc]
        super().__init__()
        paste.install()
        self.state = state
        state.fleet = Fleet(state.fleet.context._replace(reporter=BoardReporter(self)))
        self.background = Background(self.report)
        self.feeds = Feeds(self)
        self.flows = FlowRunner(self)
        self.terminal = Terminal(self)
        self.faults: list[Exception] = []  # errors that are clikae's own fault
        self._last_said = ("", 0.0)  # and when
        self._first_flow = first_flow
        self._switch_interval = sys.getswitchinterval()
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        saved = state.fleet.settings.theme
        self.theme = saved if saved and saved in self.available_themes else themes.default_theme()
        self._saved_theme = self._styled_theme = self.theme
        self.stylesheet.set_variables(self.get_css_variables())

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._remember_theme)
        if not self.is_headless:
            # Exit cleanly on these signals, so that Textual restores the terminal.
            for number in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.exit, None, 128 + number)
        self.call_after_refresh(self._start)  # threads would slow the first frame down

    def _start(self) -> None:
        # Drawing gives up the GIL often, and must get it back at once.
        sys.setswitchinterval(0.0005)
        self.feeds.start()
        if self._first_flow:
            self.flows.start(*self._first_flow)
        self.run_worker(self._load_other_screens())

    async def _load_other_screens(self) -> None:
        await self.feeds.live.refresh()
        await self.work(lambda: [_screen_class(tab) for tab in TABS])

    def on_unmount(self) -> None:
        self.feeds.stop()
        sys.setswitchinterval(self._switch_interval)

    def exit(self, *args: Any, **options: Any) -> None:
        self.terminal.restore_title()
        super().exit(*args, **options)

    # For the screens and the flows.

    @property
    def fleet(self) -> Fleet:
        return self.state.fleet

    @property
    def page(self) -> Page[Any]:
        """The screen that is on show, or that is behind the dialogs."""
        return next(screen for screen in reversed(self.screen_stack) if isinstance(screen, Page))

    def redraw(self) -> None:
        if self.return_code is None:
            self.terminal.show_waiting(self.state.waiting)
            self.page.redraw()

    async def work(self, work: Callable[[], T], doing: str = "") -> T:
        """Run it in a thread. `doing` is shown meanwhile."""
        if not doing:
            return await self.background.run(work)
        self.state.doing.append(doing)
        self.redraw()
        try:
            return await self.background.run(work)
        finally:
            self.state.doing.remove(doing)
            self.redraw()

    async def ask(self, dialog: Screen[T | None]) -> T | None:
        if time.monotonic() > self._last_said[1] + 1:  # older notifications would cover it
            self.clear_notifications()
        return await self.flows.ask(dialog)

    def say(self, *sentences: str, severity: SeverityLevel = "information") -> None:
        if sentences:
            text = "\n".join(one_line(language.translated(sentence)) for sentence in sentences)
            is_brief = severity == "information" and len(sentences) == 1
            timeout = None if is_brief else _WARNING_SECONDS
            if text == self._last_said[0]:
                self.clear_notifications()
            self._last_said = (text, time.monotonic())
            self.notify(text, severity=severity, timeout=timeout, markup=False)

    def warn(self, *warnings: str) -> None:
        self.say(*warnings[:_MAX_WARNINGS], severity="warning")

    def report(self, error: Exception) -> None:
        is_an_error = not isinstance(error, DemoOnlyError)
        self.say(self.words_for(error), severity="error" if is_an_error else "information")

    def stop_if_demo(self, instead: str = "") -> None:
        """In the demo, which starts and ends nothing: end the flow, and say what it would do."""
        if self.state.is_demo:
            raise DemoOnlyError(instead or Message("demo_only"))

    def words_for(self, error: Exception) -> str:
        if isinstance(error, DemoOnlyError):
            return error.args[0]  # type: ignore[no-any-return]
        if isinstance(error, ClikaeError | OSError | MemoryError):
            return as_notice(explained(error))
        # Its own text could hold a token, so only its kind is shown.
        self.faults.append(error)
        log.info("the board met an unexpected error", **log.describe(error))
        return Message("board_fault", kind=type(error).__name__, path=log.path())

    # Keys.

    async def on_event(self, event: events.Event) -> None:
        """Act on each key before the next, so that a word typed after "/" is only text."""
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.background.note_key()
            if not await self.flows.admits_key(event.time):
                return
            if isinstance(event, events.Key) and self.terminal.is_for_the_engine(event):
                return
            if self.focused and self._typed_into_box(event):
                return
        await super().on_event(event)

    def _typed_into_box(self, event: events.Key | events.Paste) -> bool:
        """Textual would queue the text for the box, and a later enter could overtake it."""
        from clikae.board.widgets.text_box import TextBox

        if isinstance(event, events.Paste):
            text = event.text
        else:
            text = event.character or "" if event.is_printable else ""
        if text and isinstance(self.focused, TextBox):
            self.focused.add_text(text)
            return True
        return False

    def on_app_focus(self) -> None:
        self.feeds.poke_all()

    async def action_quit(self) -> None:
        """What is under way is finished first, unless the key is pressed again."""
        state = self.state
        if state.is_quitting or not (state.discard or state.doing):
            self.exit()
        else:
            self.flows.start("trashing.finish_and_quit")

    def action_theme(self) -> None:
        self.theme = themes.LIGHT.name if self.current_theme.dark else themes.DARK.name

    def refresh_css(self, animate: bool = True) -> None:
        """Only for another theme. Textual would also parse all of it again at each new screen."""
        if self.theme != self._styled_theme:
            self._styled_theme = self.theme
            super().refresh_css(animate)

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [ALWAYS_STYLED, *filters] if self.no_color else filters

    def delay_update(self, delay: float = 0) -> None:
        """Do nothing. Textual would hold each change of screen back for 50 ms."""

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, Page):
            yield from screen.commands()
        name = joined(": ", (Phrase("Board"), Phrase("Choose a theme")))
        yield SystemCommand(language.translated(name), "", self.search_themes)

    def action_command_palette(self) -> None:
        from textual.command import CommandPalette

        if not CommandPalette.is_open(self):
            placeholder = language.translated(Phrase("Search for commands…"))
            self.push_screen(CommandPalette(placeholder=placeholder, id="--command-palette"))

    def _remember_theme(self, theme: Theme) -> None:
        if theme.name != self._saved_theme:
            self._saved_theme = theme.name
            self.flows.start("preferences.save_theme", theme.name)

    def _fatal_error(self) -> None:
        """Report a crash with a plain traceback.

        Textual's own report prints local variables, and ours can hold a token.
        """
        import traceback

        from rich.text import Text

        self.panic(Text(traceback.format_exc()))
