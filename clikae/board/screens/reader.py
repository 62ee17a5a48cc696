"""The reader: one session, full screen."""

from __future__ import annotations

import time
from bisect import bisect_left, bisect_right

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from clikae.board import actions
from clikae.board.background import Feed
from clikae.board.reading.previews import READ_WHOLE_UP_TO_BYTES
from clikae.board.reading.steps import StepBlocks, text_of
from clikae.board.rows.sessions import state_in_words, state_style
from clikae.board.screens.page import Page
from clikae.board.themes import BAD, CAUTION, MUTED
from clikae.board.widgets.bar import Piece
from clikae.board.widgets.cells import line, number, plain
from clikae.board.widgets.pager import Pager
from clikae.board.widgets.rowlist import RowList
from clikae.board.widgets.text_box import TextBox
from clikae.model import formatting
from clikae.model.session import Session
from clikae.sessions import query, timeline
from clikae.text.errors import CodedError
from clikae.text.message import Message
from clikae.text.phrase import joined

_LEAST_WIDTH_FOR_OUTLINE = 160
_REST_PER_WORK = 4  # so that following a huge session takes at most a fifth of a core


class ReaderScreen(Page[None]):
    """Shows a session's steps. With `is_choosing`, enter branches from the one under the cursor."""

    GROUPS = (actions.READER, actions.MOVE, actions.BOARD)

    def __init__(self, session: Session, terms: list[str], *, is_choosing: bool = False) -> None:
        super().__init__()
        self._session = session
        self._is_choosing = is_choosing
        self._pager = Pager("steps", has_cursor=True)
        self._pager.terms = terms
        self._outline = RowList("outline")
        self._prompts: list[int] = []
        self._box = TextBox(placeholder=Message("reader_search_placeholder"))
        self._search_line = Horizontal(Static("/", classes="prompt"), self._box, classes="line")
        self._search_line.display = False
        self._blocks: StepBlocks | None = None
        self._problem = ""
        self._facts = ""
        self._is_closed = False
        self._background = self.board.background
        self._read_again_at = 0.0
        self._reading = Feed(self.board.background, self._read, self._show, on_error=self._failed)

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self._pager, self._outline, id="panes")
        yield self._search_line

    def on_mount(self) -> None:
        self._reading.start(self)
        self._reading.poke()

    @property
    def selected(self) -> Session:
        return self._session

    def _read(self) -> StepBlocks:
        """A large session is first shown from the index, and then read whole."""
        session = self._session
        fleet = self.state.fleet
        if self._blocks is None and session.size > READ_WHOLE_UP_TO_BYTES:
            return StepBlocks(timeline.quick(fleet, session), is_preview=False)
        time.sleep(max(0, self._read_again_at - time.monotonic()))
        started = time.thread_time()
        whole = timeline.whole(fleet, self._session, self._give_way)
        self._read_again_at = time.monotonic() + (time.thread_time() - started) * _REST_PER_WORK
        return StepBlocks(whole, is_preview=False)

    def _give_way(self) -> None:
        if self._is_closed:
            raise CodedError("reader_was_closed")
        self._background.give_way()

    def on_unmount(self) -> None:
        self._is_closed = True

    def _show(self, blocks: StepBlocks) -> None:
        if self._blocks:
            self._pager.replace(blocks)
        elif self._session.step:
            self._pager.show(blocks, self._session.step - 1)
        else:
            self._pager.show(blocks)
        self._blocks = blocks
        self._prompts = blocks.timeline.prompts
        self._problem = ""
        if not blocks.timeline.is_whole:
            self._reading.poke()
        self.redraw()

    def _failed(self, error: Exception) -> None:
        self._problem = self.board.words_for(error)
        self.redraw()

    def draw(self) -> None:
        live = self.state.live_of(self._session)
        newest = live.session if live else None
        known = self._session
        if newest and (newest.location, newest.changed_at) != (known.location, known.changed_at):
            self._session = newest
            self._reading.poke()
        session = self._session
        facts = [session.tank.key, self.state.project_name(session.cwd), session.branch]
        facts += formatting.session_facts(session, self.state.cost_of(session))
        title = plain(joined(" · ", facts))
        if title.plain != self._facts:
            self._facts = title.plain
            self._pager.border_title = title
        self._outline.display = self.app.size.width >= _LEAST_WIDTH_FOR_OUTLINE
        self._outline.show(Message("prompts_title"), self._prompts, self._draw_prompt)

    def _draw_prompt(self, position: int, width: int) -> Content:
        assert self._blocks
        steps = self._blocks.timeline.steps
        text = steps[position].text[: 4 * width]
        return line(
            number(str(position + 1), len(str(len(steps))), MUTED), plain(" ".join(text.split()))
        )

    def show_selection(self) -> None:
        super().show_selection()
        latest = bisect_right(self._prompts, self._pager.viewport.cursor) - 1
        self._outline.point_at(latest if latest >= 0 else None)

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self._pager.viewport.go_to(self._prompts[event.position])
        self._moved()

    def heading(self) -> list[Piece]:
        title = plain(self._session.title, "bold")
        return [Piece(title.truncate(max(10, self.app.size.width - 24), ellipsis=True))]

    def conditions(self) -> set[str]:
        holds = {"choosing": self._is_choosing, "searched": self._pager.terms}
        return super().conditions() | {name for name, value in holds.items() if value}

    def advice(self) -> Content:
        blocks = self._blocks
        if self._problem:
            return plain(self._problem, BAD)
        if blocks is None or not len(blocks):
            return plain(Message("reading_steps") if blocks is None else Message("no_steps"), MUTED)
        viewport = self._pager.viewport
        step = viewport.cursor + 1
        if self._is_choosing:
            return plain(Message("branch_consequence", step=step), CAUTION)
        parts = [plain(Message("step_of", step=step, steps=len(blocks)), MUTED)]
        parts.append(plain(" ".join(f"/{term}" for term in self._pager.terms), CAUTION))
        if live := self.state.live_of(self._session):
            words = joined(" · ", (state_in_words(live.open_session, time.time()), live.asks))
            parts.append(plain(words, state_style(live.open_session)))
            parts.append(plain(Message("following") if viewport.is_at_end else "", MUTED))
        if not blocks.timeline.is_whole:
            parts.append(plain(Message("reading_results"), CAUTION))
        return line(*parts)

    def on_pager_moved(self) -> None:
        self.show_selection()

    def _moved(self) -> None:
        self._pager.update()
        self.show_selection()

    def action_move(self, direction: int) -> None:
        self._pager.viewport.step(direction)
        self._moved()

    def action_page(self, direction: int) -> None:
        self._pager.viewport.scroll(direction * max(1, self._pager.viewport.height - 2))
        self._moved()

    def action_jump(self, number: int) -> None:
        self._pager.viewport.go_to(number - 1)
        self._pager.viewport.is_at_end = number < 0
        self._moved()

    def action_prompt(self, direction: int) -> None:
        prompts = self._prompts
        cursor = self._pager.viewport.cursor
        wanted = (
            bisect_right(prompts, cursor) if direction > 0 else bisect_left(prompts, cursor) - 1
        )
        if 0 <= wanted < len(prompts):
            self._pager.viewport.go_to(prompts[wanted])
            self._moved()

    def action_fold(self) -> None:
        self._pager.toggle()

    def action_fold_all(self) -> None:
        self._pager.toggle_all()

    async def action_search(self) -> None:
        self._box.clear()
        self._search_line.display = True
        self.set_focus(self._box)
        self.show_selection()

    def action_find(self) -> None:
        words = self._box.value.strip()
        self._close_search()
        self._pager.highlight([query.fold(words)] if words else [])
        if words:
            self._look(1, start=self._pager.viewport.cursor)

    def action_match(self, direction: int) -> None:
        self._look(direction, start=self._pager.viewport.cursor + direction)

    def _look(self, direction: int, start: int) -> None:
        self.board.flows.start("reading.find", self, direction, start)

    def _close_search(self) -> None:
        self._search_line.display = False
        self.set_focus(None)
        self.show_selection()

    def next_match(self, direction: int, start: int) -> int | None:
        """In a thread: the nearest step that holds the words, going round at the ends."""
        blocks = self._blocks
        count = len(blocks or ())
        positions = ((start + direction * offset) % count for offset in range(count))
        for position in positions:
            self._give_way()
            if blocks and blocks.holds(position, self._pager.terms):
                return position
        return None

    def show_match(self, position: int) -> None:
        self._pager.go_to_match(position)
        self.show_selection()

    def _step_number(self) -> int:
        if not self._blocks:
            raise CodedError("no_step_selected")
        return self._pager.viewport.cursor + 1

    def action_copy(self) -> None:
        step = self._step_number()
        blocks = self._blocks
        assert blocks
        if not blocks.timeline.is_whole:
            raise CodedError("still_reading")
        self.board.flows.start(
            "reading.copy_step", step, lambda: text_of(blocks.timeline.steps[step - 1])
        )

    def action_branch(self) -> None:
        is_agreed = self._is_choosing
        self.board.flows.start("reading.branch", self._session, self._step_number(), is_agreed)

    def action_replay(self) -> None:
        self.board.flows.start("reading.replay", self._session, self._step_number())

    async def action_back(self) -> None:
        if self.typed is not None:
            self._close_search()
        else:
            self.dismiss()
