"""Questions that several flows ask."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from clikae.board.app import Board
from clikae.board.dialogs.basic import Choice
from clikae.model.consent import Consent, ConsentKind, Consents
from clikae.text.message import Message
from clikae.text.phrase import Phrase


async def confirm(board: Board, question: str, warnings: Sequence[str], no: str, yes: str) -> bool:
    """No comes first, so that a doubled Enter does nothing."""
    return bool(await board.ask(Choice(question, warnings, [(no, None), (yes, True)])))


async def agree_to(
    board: Board, needed: Sequence[Consent], given: Iterable[ConsentKind] = ()
) -> Consents | None:
    """Ask for each consent that is not yet given. None if the user backs out."""
    kinds = set(given)
    for consent in needed:
        if consent.kind not in kinds:
            options = [(Message("go_ahead"), True), (Message("no_go_back"), None)]
            # The terms are a notice to be read. All else is a question to be answered.
            in_order = options if consent.kind == "terms" else options[::-1]
            if not await board.ask(
                Choice(
                    Message("before_going_on"), [Phrase("{cause}.", cause=consent.reason)], in_order
                )
            ):
                return None
            kinds.add(consent.kind)
    return Consents(kinds)
