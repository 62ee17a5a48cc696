"""The questions that a limit can put to a user at a terminal."""

from __future__ import annotations

from enum import Enum
from typing import Protocol

from clikae.model.fuel import Reading
from clikae.model.tank import Tank


class Answer(Enum):
    """What the user said to an offer."""

    YES = "yes"
    ALWAYS = "yes, and from now on"
    WAIT = "wait for the reset"
    NO = "no"
    LAPSED = "nothing, until the time ran out"


class LimitQuestions(Protocol):
    """A front end's way of asking. `until` is when an unanswered question lapses, if it does."""

    @property
    def can_ask(self) -> bool: ...

    def offer_move(self, own: Reading, target: Reading, until: float | None) -> Answer: ...

    def offer_wait(self, until: float | None) -> Answer: ...

    def offer_brief(self, tank: Tank) -> bool: ...

    def accept_terms(self, *, pause: bool) -> bool:
        """Show the notice about the vendors' terms. With `pause`, let the user stop there."""

    def agree_to_request(self, reason: str) -> bool:
        """Ask about a move that was requested from inside the engine, and so maybe by the model."""

    def while_waiting(self) -> None:
        """Called every second of a wait for a reset. It may raise, to end the wait."""

    def pressed_enter_within(self, seconds: float) -> bool: ...
