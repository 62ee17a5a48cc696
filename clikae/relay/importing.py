"""An import: a conversation written as a native session of another engine."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from clikae.adapters.abilities import IMPORT, SESSIONS
from clikae.fleet.tanks import Fleet
from clikae.model import phrases
from clikae.model.errors import ClikaeError
from clikae.model.imported import Import
from clikae.model.session import Session, Step, ToolCall, clipped
from clikae.model.tank import Tank
from clikae.sessions.index import conversation_of

TOOL_CHARACTERS = 16_000
_INTERRUPTED = "[Interrupted: this call returned no result.]"


def import_session(fleet: Fleet, session: Session, target: Tank, cwd: str) -> tuple[Session, str]:
    """The new session, and a sentence on what was dropped."""
    conversation = conversation_of(session, TOOL_CHARACTERS)
    steps, dropped = conversation.steps, Counter(conversation.left_out)
    start = max((n for n, step in enumerate(steps) if step.kind == "summary"), default=-1)
    summary = clipped(steps[start].text, fleet.settings.import_bytes // 8) if start >= 0 else None
    dropped["summarised step"] = max(start, 0)
    recent = [_sound(step, dropped) for step in steps[start + 1 :]]
    kept = _trimmed(recent, fleet.settings.import_bytes - len((summary or "").encode()), dropped)
    if not (kept or summary):
        raise ClikaeError("Nothing is left of this session to import", "Carry it without --full.")
    note = (
        f"This conversation was imported from {session.tank.engine}. Its earlier tool calls "
        "used that program's tools: use your own from here on. "
        f"`clikae show {session.id}` prints all of the original."
    )
    with fleet.store.writing():
        path = IMPORT.require(target.engine).write(target, Import(session.title, cwd, note, summary, kept))
    new_id = SESSIONS.require(target.engine).id_of(str(path))
    losses = [phrases.count(count, what) for what, count in dropped.items() if count > 0]
    report = f"Dropped: {', '.join(losses)}." if losses else "Nothing was dropped."
    return session._replace(id=new_id, tank=target, file=str(path), cwd=cwd), report


def _sound(step: Step, dropped: Counter[str]) -> Step:
    """A call in the form that every vendor's service accepts."""
    if (call := step.tool) is None:
        return step
    arguments = call.input if isinstance(call.input, dict) else {} if call.input is None else {"input": call.input}
    if len(call.arguments) > TOOL_CHARACTERS:
        arguments = _shortened(arguments, TOOL_CHARACTERS)
        dropped["long tool input's middle"] += 1
    if call.output is None:
        dropped["missing tool result"] += 1
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64]
    output = _INTERRUPTED if call.output is None else call.output or "(no output)"
    return step._replace(tool=ToolCall(name, arguments, output, call.failed or call.output is None))


def _shortened(value: Any, limit: int) -> Any:
    """The same shape, with its strings cut to share `limit` characters."""
    if isinstance(value, dict):
        long_ones = sum(len(str(item)) > limit // len(value) for item in value.values())
        return {key: _shortened(item, limit // max(1, long_ones)) for key, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item, limit // len(value)) for item in value]
    return clipped(value, max(limit, 100)) if isinstance(value, str) else value


def _size(step: Step) -> int:
    return len((step.tool.arguments + (step.tool.output or "") if step.tool else step.text).encode()) + 50


def _trimmed(steps: Sequence[Step], budget: int, dropped: Counter[str]) -> list[Step]:
    """The newest steps that fit, and the prompt that the oldest of them belongs to."""
    if sum(map(_size, steps)) <= budget:
        return list(steps)
    # No one text may crowd out the rest. A character is at most four bytes.
    shorter = [step._replace(text=clipped(step.text, budget // 12)) for step in steps]
    owners = list(accumulate((n * (step.kind == "prompt") for n, step in enumerate(steps)), max))
    first, used = len(steps), 0
    while first and used + _size(shorter[first - 1]) + _size(shorter[owners[first - 1]]) <= budget:
        first -= 1
        used += _size(shorter[first])
    prompts = [n for n in range(min(first + 1, len(steps))) if steps[n].kind == "prompt"]
    positions = sorted({*prompts[-1:], *range(first, len(steps))})
    dropped["old step"] = len(steps) - len(positions)
    dropped["long text's middle"] = sum(shorter[n].text != steps[n].text for n in positions)
    return [shorter[n] for n in positions]
