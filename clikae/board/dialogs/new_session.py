"""The dialog that asks what a new session is to be."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.reactive import var
from textual.widgets import Static

from clikae.agents.client import MAX_PROMPT_BYTES
from clikae.board.background import Feed
from clikae.board.dialogs.basic import Form, keys
from clikae.board.themes import CAUTION, MUTED, SELECTED_TAB
from clikae.board.widgets.cells import plain
from clikae.board.widgets.text_box import TextBox
from clikae.model.tank import Tank
from clikae.ops import new_session
from clikae.ops.new_session import NewSessionRequest
from clikae.text.errors import ClikaeError, as_notice
from clikae.text.message import Message
from clikae.text.phrase import Phrase

T = TypeVar("T")
_MAX_PATH_LENGTH = 1000


class _Engines(Static, can_focus=True):
    """The engines side by side, one of them chosen. A click chooses the next."""

    chosen = var(0)

    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__()
        self._labels = labels
        self.step(0)

    def step(self, direction: int) -> None:
        self.chosen = (self.chosen + direction) % len(self._labels)
        self.update(
            Content(" ").join(
                plain(f" {label} ", SELECTED_TAB if position == self.chosen else MUTED)
                for position, label in enumerate(self._labels)
            )
        )

    def on_click(self) -> None:
        self.step(1)


class NewSessionDialog(Form[T]):
    """`engines` are names, or tanks to start on. `projects` are offered, the first at once."""

    AUTO_FOCUS = "_Engines"
    CHANGES_THINGS = False
    BINDINGS: ClassVar[list[BindingType]] = [
        keys("tab", "app.focus_next"),
        keys("shift+tab", "app.focus_previous"),
        keys("left", "engine(-1)"),
        keys("right", "engine(1)"),
    ]

    def __init__(
        self,
        engines: Sequence[str | Tank],
        projects: Sequence[str],
        use: Callable[[NewSessionRequest], T],
        earlier: NewSessionRequest | None = None,
    ) -> None:
        hints = (
            ("tab", Phrase("next field")),
            ("←→", Phrase("engine")),
            ("↑↓", Phrase("project")),
            ("enter", Phrase("start")),
        )
        super().__init__(Message("new_session_title"), *hints)
        self._choices = engines
        self._projects = projects
        self._use = use
        self._engines = _Engines([one if isinstance(one, str) else one.key for one in engines])
        self._project = TextBox(next(iter(projects), ""), max_length=_MAX_PATH_LENGTH)
        self._branch = TextBox(placeholder=Message("worktree_placeholder"))
        self._prompt = TextBox("", Message("first_prompt_placeholder"), MAX_PROMPT_BYTES // 4)
        if earlier:
            self._engines.step(engines.index(earlier.engine))
            self._project.value, self._branch.value, self._prompt.value = earlier[1:4]
        self._choosing = Feed(
            self.board.background, self._tank_in_words, self.show_outcome, delay=0.05
        )

    def on_mount(self) -> None:
        self._choosing.start(self)
        self.watch(self._engines, "chosen", self._choosing.poke)
        self.watch(self._project, "value", self._choosing.poke)

    def _tank_in_words(self) -> Content:
        try:
            tank, why = new_session.tank_for(self.board.fleet, self._request())
        except ClikaeError as error:
            return plain(as_notice(error), CAUTION)
        return plain(
            Message("new_session_on", tank=tank.key, why=why or Message("why_selected")), MUTED
        )

    def compose_body(self) -> ComposeResult:
        fields = {
            Phrase("Engine"): self._engines,
            Phrase("Project"): self._project,
            Phrase("Worktree"): self._branch,
            Phrase("Prompt"): self._prompt,
        }
        for name, field in fields.items():
            yield Horizontal(Static(plain(name), classes="name"), field, classes="field")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "engine" or self.focused is self._engines

    def action_engine(self, direction: int) -> None:
        self._engines.step(direction)

    def action_move(self, step: int) -> None:
        """Through the recent projects."""
        typed = self._project.value
        if self._projects:
            position = self._projects.index(typed) + step if typed in self._projects else 0
            self._project.value = self._projects[position % len(self._projects)]
            self._project.action_end()

    def _request(self) -> NewSessionRequest:
        choice = self._choices[self._engines.chosen]
        engine, tank = (choice, None) if isinstance(choice, str) else (choice.engine, choice)
        typed = (self._project.value, self._branch.value, self._prompt.value)
        return NewSessionRequest(engine, *typed, tank)

    def attempt(self) -> Callable[[], T]:
        request = self._request()
        return lambda: self._use(request)
