"""The terminal's side of choosing a tank that the user did not name."""

from __future__ import annotations

import sys

from clikae.cli import output
from clikae.model.tank import Tank
from clikae.ops.starting_tank import Choice
from clikae.text.errors import CodedError
from clikae.text.message import Message


def confirm_and_announce(choice: Choice) -> Tank:
    """Say which tank starts, once the user has answered any conflict. If they cancel, it exits."""
    chosen = _ask(choice) if choice.conflict else choice
    if chosen is None:
        sys.exit(1)
    output.err((Message("starting_on", tank=chosen.tank.key, why=chosen.why), output.DIM))
    return chosen.tank


def _ask(choice: Choice) -> Choice | None:
    from clikae.cli import prompts

    conflict = CodedError(
        "binding_conflict",
        engine=choice.tank.engine,
        tank=choice.tank.key,
        why=choice.why,
        conflict=choice.conflict,
        example=(choice.bound or choice).tank.key,
    )
    if not prompts.can_ask():
        raise conflict
    output.warn(f"{conflict.cause}.")
    if choice.bound is None:
        return (
            choice if prompts.confirm(Message("ask_start_anyway", tank=choice.tank.key)) else None
        )
    options = [choice.bound, choice]
    labels = [f"{option.tank.key} ({option.why})" for option in options]
    picked = prompts.pick(Message("ask_which_tank"), labels)
    return None if picked is None else options[picked]
