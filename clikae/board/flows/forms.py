"""Trying what was typed into a form."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from clikae.board.app import Board
from clikae.board.dialogs.basic import Form
from clikae.text.message import Message

T = TypeVar("T")


async def submit(board: Board, form: Form[T], attempt: Callable[[], T | None]) -> None:
    try:
        result = await board.work(attempt)
    except Exception as error:
        if not form.is_cancelled:
            form.show_error(board.words_for(error))
        return
    if not form.is_cancelled:
        form.dismiss(result)
    elif result is not None and form.CHANGES_THINGS:
        board.say(Message("too_late_to_cancel"))
        board.feeds.poke_all()
