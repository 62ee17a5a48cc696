"""Agents: each agent, what waits for a decision, and the mail."""

from __future__ import annotations

import time
from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from clikae.board import actions, advice, conversations
from clikae.board.background import Feed, Pace
from clikae.board.conversations import Conversation, Post
from clikae.board.reading.other_blocks import MailBlocks
from clikae.board.rows.sessions import LiveRows
from clikae.board.screens.listing import FedListing
from clikae.board.screens.panes import arrange
from clikae.board.state import Live
from clikae.board.themes import BAD, CAUTION, MUTED
from clikae.board.widgets.cells import cell, line, number, plain, widest
from clikae.board.widgets.cursor import Label
from clikae.board.widgets.pager import Pager
from clikae.board.widgets.preview import Preview
from clikae.board.widgets.rowlist import BORDER_ROWS, RowList
from clikae.board.widgets.text_box import TextBox
from clikae.mail.service import MAX_BYTES
from clikae.model import formatting
from clikae.model.agent import Request
from clikae.model.json_access import instant_at, text_at
from clikae.store.agent_records import USER
from clikae.text.language import translated
from clikae.text.message import Message
from clikae.text.phrase import Phrase

_LEAST_LIST_WIDTH = 56
_LEAST_FOR_PREVIEW = 10
_PACE = Pace(1, 10, 200)


class AgentsScreen(FedListing):
    """The screen of agents and their mail."""

    TAB = "agents"
    GROUPS = (
        actions.MAIL,
        actions.LIVE,
        actions.AGENTS,
        actions.NEW,
        actions.SCREENS,
        actions.MOVE,
        actions.BOARD,
    )

    def __init__(self) -> None:
        super().__init__()
        self._post = Post()
        self._shown: Conversation | None = None
        self._drafts: dict[tuple[str, ...], str] = {}  # by the addresses of their conversations
        self._agents = RowList("agents")
        self._mail = RowList("mail")
        self._pager = Pager("messages", has_cursor=False)
        self._preview = Preview()
        self._box = TextBox(max_length=MAX_BYTES)
        writing = Horizontal(Static("›", classes="prompt"), self._box, classes="line")
        self._pane = Vertical(self._pager, writing)
        self.reading = Feed(
            self.board.background, self._read, self._show, _PACE, on_error=self._failed
        )

    def compose_body(self) -> ComposeResult:
        yield self._agents
        yield Container(Vertical(self._mail, self._preview, id="lists"), self._pane, id="panes")

    def _read(self) -> Post:
        return conversations.read(self.state.fleet) if self.is_current else self._post

    def _show(self, post: Post) -> None:
        if post != self._post or self._problem:
            self._post = post
            self._problem = ""
            self.redraw()

    def draw(self) -> None:
        state = self.state
        agents = LiveRows(state, [row for row in state.live if row.open_session.agent], time.time())
        self._agents.show(
            Phrase("Agents"), agents.rows() or [Label("", Message("no_agents_hint"))], agents.draw
        )
        mail: Sequence[object] = [*self._post.held, *self._post.conversations]
        self._mail.show(
            Phrase("Mail"), mail or [Label("", Message("no_mail_yet"))], self._draw_mail
        )
        rows = self.body_height
        rows -= self._agents.fit_rows(max(3, rows * 2 // 5))
        if arrange(self, self._pane, rows, least_rows=0, least_list_width=_LEAST_LIST_WIDTH):
            # The conversation is below the list, and gets all that the list does not need.
            self._preview.display = False
            self._pane.styles.height = rows - self._mail.fit_rows(max(3, rows // 2))
        else:
            self._preview.display = rows - len(self._mail.rows) - BORDER_ROWS >= _LEAST_FOR_PREVIEW
            self._mail.fit_rows(rows, fills=not self._preview.display)
        self.set_rows({widget: widget.rows for widget in (self._agents, self._mail)})

    def _draw_mail(self, row: Conversation | Request, width: int) -> Content:
        if isinstance(row, Request):
            words = Message("mail_is_held", sender=row.agent, to=text_at(row.input, "to"))
            return line(plain(words, CAUTION), plain(text_at(row.input, "text") or "", MUTED))
        names = widest((one.title for one in self._post.conversations), width // 3)
        last = row.messages[-1]
        age = formatting.age(time.time() - (instant_at(last, "sent_at") or 0))
        sender = translated(Phrase("you")) if last["from"] == USER else last["from"]
        return line(
            plain("● " if row.is_unanswered else "  ", CAUTION) + cell(row.title, names),
            cell(
                f"{sender}: {last['text'][: 2 * width]}",
                width - names - 10,
                MUTED,
            ),
            number(age, 4, MUTED),
        )

    @property
    def _conversation(self) -> Conversation | None:
        """The selected one, or that between the user and the selected agent."""
        row = self.selected
        if self._shown and self.typed is not None:  # a message goes to whom it was begun for
            addresses = self._shown.addresses
        elif isinstance(row, Conversation):
            return row
        elif isinstance(row, Request):
            addresses = tuple(sorted({row.agent, text_at(row.input, "to") or ""}))
        elif isinstance(row, Live):
            addresses = (row.open_session.agent or "",)
        else:
            return None
        known = (one for one in self._post.conversations if one.addresses == addresses)
        return next(known, Conversation(addresses))

    def show_selection(self) -> None:
        super().show_selection()
        conversation = self._conversation
        names = conversation.addresses if conversation else ()
        self._preview.follow(
            next((row for row in self.state.live if row.open_session.agent in names), None)
        )
        earlier = self._shown
        if conversation == earlier:
            return
        self._shown = conversation
        blocks = MailBlocks(conversation.messages) if conversation else None
        if conversation and earlier and conversation.addresses == earlier.addresses:
            self._pager.replace(blocks)
            return
        self._pager.show(blocks)
        if earlier:
            self._drafts[earlier.addresses] = self._box.value
        self._box.value = self._drafts.pop(conversation.addresses, "") if conversation else ""
        self._pager.border_title = plain(conversation.title if conversation else "")
        addresses = ", ".join(conversation.addresses) if conversation else ""
        self._box.placeholder = plain(Message("write_to", to=addresses)).plain if addresses else ""
        self._box.disabled = conversation is None

    def conditions(self) -> set[str]:
        row = self.selected
        holds = {"conversation": isinstance(row, Conversation), "asking": isinstance(row, Request)}
        return super().conditions() | {name for name, value in holds.items() if value}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The cursor stays while a message is written, so that its recipient does too."""
        is_a_move = (
            action == "act" and self.ACTIONS[int(str(parameters[0]))] in actions.MOVE.actions
        )
        return not (is_a_move and self.typed is not None) and super().check_action(
            action, parameters
        )

    def advice(self) -> Content:
        if self._problem:
            return plain(self._problem, BAD)
        return advice.on_row(self.state, self.selected)

    def on_descendant_focus(self) -> None:
        self.cursor.placed = True
        self.show_selection()

    def action_write(self) -> None:
        self.cursor.placed = True
        self.set_focus(self._box)
        self.show_selection()

    def action_send(self) -> None:
        if self._conversation and self._box.value.strip():
            self.board.flows.start("agents.send_mail", self._conversation, self._box, self.reading)

    async def action_back(self) -> None:
        if self.typed is None:
            await super().action_back()
        else:
            self.set_focus(None)
            self.show_selection()
