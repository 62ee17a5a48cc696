"""The terminal's side of choosing a tank that the user did not name."""

from __future__ import annotations

from clikae.cli import output
from clikae.model.tank import Tank
from clikae.ops.starting_tank import Choice
from clikae.text.errors import CodedError
from clikae.text.message import Message


def settle(choice: Choice, engine: str) -> Tank | None:
    """The tank to start on, once the user has answered any conflict. None if they cancelled."""
    chosen = _ask(choice, engine) if choice.conflict else choice
    if chosen:
        output.err((Message("starting_on", tank=chosen.tank.key, why=chosen.why), output.DIM))
    return chosen.tank if chosen else None


def _ask(choice: Choice, engine: str) -> Choice | None:
    from clikae.cli import prompts

    if not prompts.can_ask():
        raise CodedError(
            "binding_conflict",
            engine=engine,
            tank=choice.tank.key,
            why=choice.why,
            conflict=choice.conflict,
            example=(choice.bound or choice).tank.key,
        )
    output.warn(
        Message(
            "binding_conflict",
            engine=engine,
            tank=choice.tank.key,
            why=choice.why,
            conflict=choice.conflict,
        )
        + "."
    )
    if choice.bound is None:
        return (
            choice if prompts.confirm(Message("ask_start_anyway", tank=choice.tank.key)) else None
        )
    options = [choice.bound, choice]
    picked = prompts.pick(
        Message("ask_which_tank"), [f"{option.tank.key} ({option.why})" for option in options]
    )
    return None if picked is None else options[picked]
