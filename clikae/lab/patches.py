"""Patches: the changes that a branch makes to its source's steps, and the checks on them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from clikae.model import formatting
from clikae.model.conversation import Step
from clikae.model.plain_text import encodable
from clikae.text.errors import CodedError
from clikae.text.message import Message

STEP_KINDS = {"prompt": "prompt", "reply": "reply", "result": "tool"}
_NOUNS = {"prompt": "a prompt", "reply": "a reply", "tool": "a tool call", "summary": "a summary"}


class Patch(NamedTuple):
    """A change to one step: new text, or dropping it."""

    kind: str  # one of STEP_KINDS, or "drop"
    text: str | None = None


Patches = Mapping[int, Patch]  # by step number


def collected(given: Iterable[tuple[str, object, str | None]]) -> Patches:
    """Patches by step number, from each one's kind, step and text as the user wrote them."""
    patches: dict[int, Patch] = {}
    for kind, step, text in given:
        word = str(step).strip()
        if not word.isdecimal() or len(word) > 9:
            raise CodedError("bad_step_number", word=word[:40])
        if int(word) in patches:
            raise CodedError("step_patched_twice", word=word)
        if kind in ("prompt", "reply") and not (text or "").strip():
            raise CodedError("empty_patch", kind=kind, word=word)
        patches[int(word)] = Patch(kind, text and encodable(text))
    return patches


def kept_numbers(patches: Patches, count: int) -> list[int]:
    return [
        number
        for number in range(1, count + 1)
        if number not in patches or patches[number].kind != "drop"
    ]


def last_step(through: int | str | None, count: int) -> int | None:
    """The step that `--through` names: a number, or "end" for the last of so many."""
    word = str(through).strip().lower()
    if through is None or word == "end":
        return None if through is None else count
    if not word.isdecimal() or len(word) > 9:
        raise CodedError("bad_through_word", word=word[:40])
    return int(word)


def later_prompts(
    patches: Patches, steps: Sequence[Step], at: int, through: int | None
) -> list[int]:
    """The numbers of the user's prompts after one step and up to another, unless dropped."""
    kept = kept_numbers(patches, through or at)
    return [number for number in kept if number > at and steps[number - 1].kind == "prompt"]


def check(patches: Patches, steps: Sequence[Step], at: int, through: int | None = None) -> None:
    """With `through`, the prompts up to that step may be patched too."""
    look = Message("show_numbers_steps")
    if not 1 <= at <= len(steps):
        raise CodedError(
            "no_such_step", at=at, steps=formatting.count(len(steps), "step"), next_step=look
        )
    if through is not None and not at <= through <= len(steps):
        raise CodedError("bad_through", through=through, at=at, last=len(steps))
    later = later_prompts({}, steps, at, through)
    summary = max((n for n, step in enumerate(steps[:at], 1) if step.kind == "summary"), default=0)
    for number, patch in sorted(patches.items()):
        if at < number <= (through or 0) and number not in later:
            raise CodedError("later_step_is_no_prompt", number=number, at=at)
        if not (1 <= number <= at or number in later):
            raise CodedError("step_not_in_branch", number=number, at=at, next_step=look)
        kind = steps[number - 1].kind
        if kind == "summary":
            raise CodedError("summary_cannot_be_patched", number=number)
        if STEP_KINDS.get(patch.kind, kind) != kind:
            right = next(name for name, patched in STEP_KINDS.items() if patched == kind)
            raise CodedError(
                "wrong_kind_of_step",
                number=number,
                kind_of_step=_NOUNS[kind],
                kind=patch.kind,
                right=right,
            )
        if number < summary:
            raise CodedError("step_hidden_by_summary", number=number, summary=summary)
    kept = kept_numbers(patches, at)
    if not kept or (kept[0] != 1 and steps[kept[0] - 1].kind != "prompt"):
        raise CodedError("branch_needs_prompt")


def applied(step: Step, patch: Patch | None) -> Step:
    if patch is None or patch.text is None:
        return step
    if step.tool is None:
        return step._replace(text=patch.text)
    return step._replace(tool=replace(step.tool, output=patch.text, failed=False, ran=()))


def kinds_of(patches: Patches) -> dict[int, str]:
    return {number: patch.kind for number, patch in patches.items()}
