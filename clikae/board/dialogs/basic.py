"""The frame of every dialog, and the two plain ones: a choice, and a line of text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static

from clikae.board.themes import BAD, CAUTION, HEADING, MUTED
from clikae.board.widgets.bar import Bar, Piece
from clikae.board.widgets.cells import hint, plain
from clikae.board.widgets.text_box import TextBox
from clikae.text.phrase import Phrase

if TYPE_CHECKING:
    from clikae.board.app import Board

T = TypeVar("T")


def keys(names: str, action: str) -> Binding:
    """A binding that acts before the next key is read."""
    return Binding(names, action, priority=True)


def sentences(texts: Sequence[str], style: str = CAUTION) -> Content:
    return Content("\n").join(plain(text, style) for text in texts)


class Dialog(ModalScreen[T | None], inherit_bindings=False):
    """A question in a frame. It is dismissed with the answer, or with None."""

    CSS_PATH = "dialogs.tcss"
    TAKES_TEXT: ClassVar[bool] = False  # if so, keys that were typed ahead are for it
    AUTO_FOCUS = "TextBox"
    BINDINGS: ClassVar[list[BindingType]] = [
        keys("escape,q,ctrl+c", "cancel"),
        keys("enter", "accept"),
        keys("up,k", "move(-1)"),
        keys("down,j", "move(1)"),
        keys("pageup", "scroll(-1)"),
        keys("pagedown", "scroll(1)"),
    ]

    def __init__(self, heading: str, *hints: tuple[str, str]) -> None:
        """Each hint is a key, and a word for what it does."""
        super().__init__()
        self._heading = heading
        self._hints = hints
        self.outcome = Static(id="outcome")  # what would happen, or what went wrong
        self.outcome.display = False

    @property
    def board(self) -> Board:
        return cast("Board", self.app)

    def compose(self) -> ComposeResult:
        hints = Bar(classes="hints")
        hints.show(
            [
                Piece(hint(key, does) + plain(" ", MUTED), key.replace("esc", "escape"))
                for key, does in self._hints
            ]
        )
        with Vertical(classes="dialog"):
            yield Static(plain(self._heading, HEADING), classes="title")
            yield from self.compose_body()
            yield self.outcome
            yield hints

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def show_outcome(self, words: Content) -> None:
        self.outcome.display = True
        self.outcome.update(words)

    def action_accept(self) -> None:
        self.action_cancel()

    def action_cancel(self) -> None:
        if self.is_active:
            self.dismiss(None)

    def action_move(self, step: int) -> None:
        for options in self.query(OptionList):
            options.highlighted = ((options.highlighted or 0) + step) % max(1, options.option_count)

    def action_scroll(self, pages: int) -> None:
        for text in self.query(VerticalScroll):
            text.scroll_relative(y=pages * max(1, text.size.height - 1), animate=False)


def option_list(labels: Sequence[Content], first: int = 0) -> OptionList:
    """It is moved by its dialog's keys, so it never has the focus."""
    options = OptionList(*labels, compact=True)
    options.highlighted = first
    options.can_focus = False
    return options


class Choice(Dialog[T]):
    """A list of options, below what the user should know first."""

    def __init__(
        self, question: str, text: Sequence[str] | Content, options: Sequence[tuple[str, T | None]]
    ) -> None:
        super().__init__(question, ("enter", Phrase("choose")), ("esc", Phrase("cancel")))
        self._text = text if isinstance(text, Content) else sentences(text)
        self._options = options
        self._list = option_list([plain(label) for label, _ in options])

    def compose_body(self) -> ComposeResult:
        if self._text:
            yield VerticalScroll(Static(self._text), can_focus=False)
        yield self._list

    def action_accept(self) -> None:
        if self.is_active:
            self.dismiss(self._options[self._list.highlighted or 0][1])

    def on_option_list_option_selected(self) -> None:
        self.action_accept()


class Form(Dialog[T]):
    """A dialog that tries what was typed, and stays open with the error if that is refused."""

    TAKES_TEXT = True
    CHANGES_THINGS: ClassVar[bool] = True  # False if its attempt only checks the answers

    def __init__(self, heading: str, *hints: tuple[str, str]) -> None:
        super().__init__(heading, *hints, ("esc", Phrase("cancel")))
        self.is_cancelled = False

    def attempt(self) -> Callable[[], T | None]:
        """What to do with the answers. It runs in a thread, since it may wait for a lock."""
        raise NotImplementedError

    def action_accept(self) -> None:
        self.board.flows.start("forms.submit", self, self.attempt())

    def action_cancel(self) -> None:
        self.is_cancelled = True
        super().action_cancel()

    def show_error(self, words: str) -> None:
        self.show_outcome(plain(words, BAD))


class Line(Form[T]):
    """Asks for one line of text, and does something with it."""

    def __init__(
        self,
        heading: str,
        use: Callable[[str], T | None],
        *,
        verb: str,
        box: TextBox | None = None,
        remark: str = "",
    ) -> None:
        super().__init__(heading, ("enter", verb))
        self._use = use
        self._box = box or TextBox()
        if remark:
            self.show_outcome(plain(remark, MUTED))

    def compose_body(self) -> ComposeResult:
        yield self._box

    def attempt(self) -> Callable[[], T | None]:
        text = self._box.value.strip()
        return lambda: self._use(text)
