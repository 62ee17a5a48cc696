"""The question before something is shared with a bound tank."""

from __future__ import annotations

from clikae.cli import output, prompts
from clikae.ops.bound_sharing import BoundTarget, Decider
from clikae.text.message import Message


def decider(what: str, *, yes: bool) -> Decider:
    """`what` names the thing that is shared, and `yes` is the flag that answers every question."""

    def decide(target: BoundTarget) -> bool | None:
        if yes:
            return True
        if prompts.can_ask():
            return prompts.confirm(Message("ask_share_with_bound", reason=target.reason, what=what))
        if not target.has_it:
            output.warn(Message("bound_tank_left_out", reason=target.reason, what=what))
        return None

    return decide
