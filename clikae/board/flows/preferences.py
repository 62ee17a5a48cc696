"""The settings that the board changes, and the dialogs that list its keys."""

from __future__ import annotations

from clikae.board import actions
from clikae.board.app import Board
from clikae.board.dialogs.basic import Choice
from clikae.board.dialogs.help import Help
from clikae.model.consent import Consents
from clikae.ops import preferences
from clikae.relay import tos_notice
from clikae.text import language
from clikae.text.errors import ClikaeError, explained
from clikae.text.message import Message
from clikae.text.phrase import joined


async def autonomy(board: Board, row: object) -> None:
    meanings = {
        "ask": Message("option_ask"),
        "safe": Message("option_safe"),
        "full": Message("option_full"),
    }
    options = [(joined("", (f"{level:<6}", meaning)), level) for level, meaning in meanings.items()]
    question = Message("ask_autonomy", autonomy=board.state.tanks.autonomy)
    level = await board.ask(Choice(question, [tos_notice.notice()], options))
    if level:
        consents = Consents(["terms"])  # the dialog has shown the notice
        await board.work(lambda: preferences.set_autonomy(board.fleet.store, level, consents))
        await board.feeds.tanks.refresh()


async def choose_language(board: Board, row: object) -> None:
    options = [(f"{code:<9}{name}", code) for code, name in language.NAMES.items()]
    options.sort(key=lambda option: option[1] != language.current())
    code = await board.ask(Choice(Message("ask_language"), [Message("machine_made")], options))
    if code:
        warnings = await board.work(lambda: preferences.set_language(board.fleet.store, code))
        language.use(code)
        board.warn(*warnings)
        board.redraw()


async def save_theme(board: Board, name: str) -> None:
    try:
        await board.work(lambda: board.fleet.settings.update(("board",), theme=name))
    except (ClikaeError, OSError) as error:
        board.warn(Message("theme_not_saved", error=explained(error)))
    board.redraw()


async def explain(board: Board, row: object) -> None:
    page = board.page

    def applies(group: actions.Group) -> bool:
        return any(map(page.applies, group.actions))

    await board.ask(Help(sorted(page.GROUPS, key=lambda group: not applies(group))))


async def row_menu(board: Board, row: object) -> None:
    """What can be done with the selected row, for a user of the mouse."""
    page = board.page
    options = [
        (joined("", (f"{action.key_names[0]:<7}", action.summary)), position)
        for position, action in enumerate(page.ACTIONS)
        if action.on not in ("", "tabs")
        and action not in actions.MOVE.actions
        and page.applies(action)
    ]
    position = await board.ask(Choice(Message("row_menu"), [], options)) if options else None
    if position is not None:
        await page.action_act(position)
