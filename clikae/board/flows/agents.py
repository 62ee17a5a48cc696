"""Answering an agent, prompting it, and writing mail."""

from __future__ import annotations

import json

from textual.content import Content

from clikae.adapters import edits
from clikae.agents import client
from clikae.agents.client import MAX_PROMPT_BYTES, AgentClient
from clikae.board.app import Board
from clikae.board.background import Feed
from clikae.board.conversations import Conversation, Post
from clikae.board.dialogs.basic import Choice, Line
from clikae.board.flows.live import require_live
from clikae.board.themes import BAD, CAUTION, GOOD, MUTED
from clikae.board.widgets.cells import plain
from clikae.board.widgets.text_box import TextBox
from clikae.model import formatting
from clikae.model.agent import Decision, Request
from clikae.model.conversation import ToolCall
from clikae.model.json_access import Record, record_at, records_at, text_at
from clikae.model.plain_text import printable
from clikae.ops import mail
from clikae.text.errors import CodedError
from clikae.text.message import Message
from clikae.text.phrase import Phrase

_MAX_SHOWN_CHARACTERS = 20_000
_DIFF_STYLES = {"+": GOOD, "-": BAD}


def _request_of(board: Board, row: object) -> Request:
    request = row if isinstance(row, Request) else require_live(board, row).open_session.request
    if request is None:
        raise CodedError("key_needs_request")
    return request


async def allow(board: Board, row: object) -> None:
    """The request is shown whole, and allowed by its id, in case another takes its place."""
    request = _request_of(board, row)
    questions = records_at(request.input, "questions")
    if request.kind == "question" and questions:
        answers = await _answers_to(board, request, questions)
        if answers:
            await _decide(board, request, Decision(True, answers))
    elif request.kind in ("permission", "plan"):
        heading = Message("ask_allow", agent=request.agent)
        options = [(Message("allow_once"), Decision(True)), (Message("deny_it"), Decision(False))]
        decision = await board.ask(
            Choice(heading, _place_of(board, row) + _in_full(request), options)
        )
        if decision:
            await _decide(board, request, decision)
    else:
        raise CodedError("form_needs_its_terminal", agent=request.agent)


async def deny(board: Board, row: object) -> None:
    await _decide(board, _request_of(board, row), Decision(False))


async def _decide(board: Board, request: Request, decision: Decision) -> None:
    board.stop_if_demo()
    await board.work(lambda: client.decide(board.fleet.store, request.id, decision))
    await board.feeds.live.refresh()


def _place_of(board: Board, row: object) -> Content:
    live = board.state.live_of(row)
    if live is None:
        return Content()
    path = formatting.place(live.cwd)
    words = Message(
        "where_agent_asks", title=live.title, tank=live.open_session.tank.key, path=path
    )
    return plain(words, MUTED) + "\n\n"


def _in_full(request: Request) -> Content:
    """Every argument of the call, with an edit as a diff."""
    arguments = record_at(request.input) or {"input": request.input}
    diff = edits.diff_of(ToolCall(request.tool or "", request.input))
    lines = [Content.styled(printable(request.tool or request.kind), "bold")]
    for name, value in arguments.items():
        text = value if isinstance(value, str) else json.dumps(value, indent=1, ensure_ascii=False)
        if len(text) > _MAX_SHOWN_CHARACTERS:
            raise CodedError("request_too_long", agent=request.agent)
        lines.append(Content.assemble((f"{printable(name)}: ", MUTED), (printable(text), CAUTION)))
    changes = [Content.styled(printable(one), _DIFF_STYLES.get(one[:1], MUTED)) for one in diff]
    return Content("\n").join([lines[0], *changes, *lines[1:]])


async def _answers_to(board: Board, request: Request, questions: list[Record]) -> tuple[str, ...]:
    """One for each question. Empty if the user backs out."""
    answers = []
    for question in questions:
        words = text_at(question, "question") or ""
        labels = [text_at(option, "label") or "" for option in records_at(question, "options")]
        options = [*((label, label) for label in labels if label), (Message("another_answer"), "")]
        heading = Message("agent_asks", agent=request.agent)
        answer = await board.ask(Choice(heading, [words], options))
        if answer == "":
            answer = await board.ask(Line(heading, str, verb=Phrase("answer"), remark=words))
        if not answer:
            return ()
        answers.append(answer)
    return tuple(answers)


async def prompt(board: Board, row: object) -> None:
    name = require_live(board, row).open_session.agent
    assert name
    box = TextBox(max_length=MAX_PROMPT_BYTES // 4)
    text = await board.ask(
        Line(Message("say_to_agent", agent=name), str, verb=Phrase("send"), box=box)
    )
    if text:
        board.stop_if_demo()
        store = board.fleet.store
        await board.work(lambda: AgentClient(store, name).ask(text, wait=False), Message("sending"))
        await board.feeds.live.refresh()


async def send_mail(
    board: Board, conversation: Conversation, box: TextBox, feed: Feed[Post]
) -> None:
    """If it cannot be sent, the text stays in the box."""
    text = box.value
    board.stop_if_demo()
    context = board.fleet.context
    sent = await board.work(lambda: [mail.send(context, to, text) for to in conversation.addresses])
    box.value = box.value.removeprefix(text)
    board.warn(*(note for one in sent for note in one["notes"]))
    await feed.refresh()
