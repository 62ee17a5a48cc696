"""What a branch changes in its source's steps, and whether it can."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from clikae.model import formatting
from clikae.model.conversation import Step
from clikae.model.plain_text import encodable
from clikae.text.errors import ClikaeError

STEP_KINDS = {"prompt": "prompt", "reply": "reply", "result": "tool"}
_NOUNS = {"prompt": "a prompt", "reply": "a reply", "tool": "a tool call", "summary": "a summary"}


class Patch(NamedTuple):
    kind: str  # one of STEP_KINDS, or "drop"
    text: str | None = None


Patches = Mapping[int, Patch]  # by step number


def collected(given: Iterable[tuple[str, object, str | None]]) -> Patches:
    """From each patch's kind, step and text, as the user wrote them."""
    patches: dict[int, Patch] = {}
    for kind, step, text in given:
        if not (word := str(step).strip()).isdecimal() or len(word) > 9:
            raise ClikaeError(f"'{word[:40]}' is not the number of a step", "`clikae show ID` numbers them.")
        if int(word) in patches:
            raise ClikaeError(f"Step {word} is patched twice", "Leave one out.")
        if kind in ("prompt", "reply") and not (text or "").strip():
            raise ClikaeError(f"The new {kind} of step {word} is empty", "To leave the step out, drop it.")
        patches[int(word)] = Patch(kind, text and encodable(text))
    return patches


def kept_numbers(patches: Patches, count: int) -> list[int]:
    return [number for number in range(1, count + 1) if number not in patches or patches[number].kind != "drop"]


def check(patches: Patches, steps: Sequence[Step], at: int) -> None:
    look = "`clikae show ID` numbers the steps."
    if not 1 <= at <= len(steps):
        raise ClikaeError(f"There is no step {at}: the session has {formatting.count(len(steps), 'step')}", look)
    summary = max((n for n, step in enumerate(steps[:at], 1) if step.kind == "summary"), default=0)
    for number, patch in sorted(patches.items()):
        if not 1 <= number <= at:
            raise ClikaeError(f"Step {number} is not in the branch, which has steps 1 to {at}", look)
        kind = steps[number - 1].kind
        if kind == "summary":
            raise ClikaeError(f"Step {number} is a summary, which cannot be patched", "Branch before it.")
        if STEP_KINDS.get(patch.kind, kind) != kind:
            right = next(name for name, patched in STEP_KINDS.items() if patched == kind)
            raise ClikaeError(f"Step {number} is {_NOUNS[kind]}, so it has no {patch.kind}", f"Patch its {right}.")
        if number < summary:
            cause = f"The model would never see step {number}: the summary at step {summary} stands in for it"
            raise ClikaeError(cause, "Branch before the summary.")
    kept = kept_numbers(patches, at)
    if not kept or (kept[0] != 1 and steps[kept[0] - 1].kind != "prompt"):
        raise ClikaeError("The branch would not begin with a prompt", "Drop fewer steps, or more.")


def applied(step: Step, patch: Patch | None) -> Step:
    if patch is None or patch.text is None:
        return step
    if step.tool is None:
        return step._replace(text=patch.text)
    return step._replace(tool=replace(step.tool, output=patch.text, failed=False, ran=()))
