"""What the adapters share in telling whether clikae 0.30.0 read a session differently.

Each adapter looks for the kinds of record that the version misread, and errs toward finding one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from clikae.model.agent import is_mail
from clikae.model.conversation import Step
from clikae.model.json_access import Record
from clikae.system.jsonl import records


def any_record_differs(
    lines: Iterable[bytes], steps: Sequence[Step], differs: Callable[[Record, set[str]], bool]
) -> bool:
    """Ask `differs` about each record up to the last of the steps. It also gets today's prompts."""
    last = max(step.origin for step in steps)
    prompts = {step.text.strip() for step in steps if step.kind == "prompt"}
    return any(differs(record, prompts) for record in islice(records(lines), last))


def is_lost_prompt(old_prompt: str, prompts: set[str]) -> bool:
    """Whether text that the old version took for a prompt is none today."""
    text = old_prompt.strip()
    return bool(text) and not is_mail(old_prompt) and text not in prompts
