"""Reading, naming, pinning, copying and exporting sessions."""

from __future__ import annotations

import io
import os
from collections.abc import Sequence

from clikae.board.app import Board
from clikae.board.dialogs.basic import Choice, Line
from clikae.board.screens.reader import ReaderScreen
from clikae.board.state import session_of
from clikae.board.widgets.text_box import TextBox
from clikae.model import formatting
from clikae.model.session import Session
from clikae.ops import sessions as sessions_op
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message
from clikae.text.phrase import Phrase

_FORMS = {"md": "Markdown", "html": "HTML", "json": "JSON"}


def require_session(row: object) -> Session:
    session = session_of(row)
    if session is None:
        raise CodedError("key_needs_session")
    return session


def chosen(board: Board, row: object) -> list[Session]:
    """The marked sessions, or if there are none, the selected one."""
    return list(board.state.marked.values()) or [require_session(row)]


async def read(board: Board, row: object) -> None:
    await _open_reader(board, require_session(row), is_choosing=False)


async def choose_step(board: Board, row: object) -> None:
    from clikae.lab.branch import require_branching

    session = require_session(row)
    require_branching(session.tank.engine)
    await _open_reader(board, session, is_choosing=True)


async def _open_reader(board: Board, session: Session, *, is_choosing: bool) -> None:
    terms = board.state.search.highlighted if session.snippet else []
    await board.flows.wait_for_turn()
    await board.push_screen(ReaderScreen(session, terms, is_choosing=is_choosing))


async def name(board: Board, row: object) -> None:
    session = require_session(row)

    def give_name(text: str) -> object:
        return sessions_op.mark(board.fleet, session.id, text, None)

    box = TextBox(placeholder=session.title)
    remark = Message("empty_name_restores")
    if await board.ask(
        Line(Message("name_session"), give_name, verb=Phrase("name it"), box=box, remark=remark)
    ):
        await board.feeds.refresh_sessions()


async def pin(board: Board, row: object) -> None:
    sessions = chosen(board, row)
    pins = not all(session.pinned for session in sessions)
    await board.work(
        lambda: [sessions_op.mark(board.fleet, one.id, None, pins) for one in sessions]
    )
    board.state.marked.clear()
    await board.feeds.refresh_sessions()


async def copy_id(board: Board, row: object) -> None:
    text = " ".join(session.reference for session in chosen(board, row))
    await board.terminal.copy(text)
    board.say(Message("copied", what=text[:200]))


async def export(board: Board, row: object) -> None:
    sessions = chosen(board, row)
    options = [(f"{label} (.{form})", form) for form, label in _FORMS.items()]
    heading = Message("export_title", sessions=formatting.count(len(sessions), "session"))
    form = await board.ask(Choice(heading, [], options))
    if form is None:
        return
    box = TextBox(formatting.place(board.state.cwd or os.path.expanduser("~")), max_length=1000)
    paths = await board.ask(
        Line(
            heading,
            lambda folder: _export_to(board.fleet, folder, sessions, form),
            verb=Phrase("export"),
            box=box,
            remark=Message("export_remark"),
        )
    )
    if paths:
        board.state.marked.clear()
        board.redraw()
        board.say(
            Message(
                "exported_to", paths=", ".join(map(formatting.place, paths[:3])), count=len(paths)
            )
        )


def _export_to(fleet: Fleet, folder: str, sessions: Sequence[Session], form: str) -> list[str]:
    from clikae.ops import export as export_op

    paths = []
    for session in sessions:
        path = export_op.free_path(fleet, folder, session, form)
        proposal = export_op.propose(fleet, session.reference, form=form, file=path)
        export_op.write(fleet, proposal, io.BytesIO())
        paths.append(str(path))
    return paths
