"""The questions at a limit, as the terminal asks them."""

from __future__ import annotations

from collections.abc import Callable

from clikae.cli import prompts
from clikae.failover.questions import Answer
from clikae.fuel import next_tank
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined


class TerminalQuestions:
    """The command line's `LimitQuestions`.

    `while_waiting` is called while an offer is open, and during a wait for a reset.
    """

    def __init__(self, while_waiting: Callable[[], None] = lambda: None) -> None:
        self._while_waiting = while_waiting

    def while_waiting(self) -> None:
        self._while_waiting()

    @property
    def can_ask(self) -> bool:
        return prompts.can_ask()

    def offer_move(self, own: Reading, target: Reading, until: float | None) -> Answer:
        same_engine = target.tank.engine == own.tank.engine
        answers = {"y": Answer.YES, "yes": Answer.YES}
        choices = [Message("choice_yes")]
        if same_engine:
            answers |= {"a": Answer.ALWAYS, "always": Answer.ALWAYS}
            choices.append(Message("choice_always"))
        if own.resets_at:
            answers |= {"w": Answer.WAIT, "wait": Answer.WAIT}
            choices.append(Message("choice_wait"))
        listed = joined("  ", [*choices, Message("choice_no")])
        billing = next_tank.billing_of(target)
        name = (
            Phrase("{tank} ({billing})", tank=target.tank.key, billing=billing)
            if billing
            else target.tank.key
        )
        if same_engine:
            question = Message("ask_carry", target=name, choices=listed)
        else:
            question = Message("ask_carry_to_vendor", target=name, choices=listed)
        return self._ask(question, answers, until)

    def offer_wait(self, until: float | None) -> Answer:
        return self._ask(Message("ask_wait"), {"y": Answer.YES, "yes": Answer.YES}, until)

    def offer_brief(self, tank: Tank) -> bool:
        return prompts.confirm(Message("ask_brief_instead", tank=tank.key))

    def accept_terms(self, *, pause: bool) -> bool:
        return prompts.accepts_terms(pause=pause)

    def agree_to_request(self, reason: str) -> bool:
        return prompts.confirm(Message("ask_requested_move", reason=reason))

    def pressed_enter_within(self, seconds: float) -> bool:
        return prompts.enter_within(seconds)

    def _ask(self, question: str, answers: dict[str, Answer], until: float | None) -> Answer:
        if not self.can_ask:
            return Answer.NO
        word = prompts.ask(question, until, self._while_waiting)
        return Answer.LAPSED if word == prompts.LAPSED else answers.get(word or "", Answer.NO)
