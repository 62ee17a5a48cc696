"""An import: a conversation written as a native session of another engine."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from clikae.adapters.registry import ENGINES, engines_that
from clikae.model import formatting
from clikae.model.conversation import Step, ToolCall, clipped
from clikae.model.imported import Import
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.sessions import marks
from clikae.sessions.index import conversation_of
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message

TOOL_CHARACTERS = 16_000
NO_OUTPUT = "(no output)"
_MARK_CHARACTERS = 50  # what `clipped` has added, if the reader has cut an output already
_INTERRUPTED = "[Interrupted: this call returned no result.]"


def prepare(fleet: Fleet, session: Session, cwd: str) -> tuple[Import, str]:
    """The session in a form that any engine can be given, and a sentence on what was dropped."""
    conversation = conversation_of(session, TOOL_CHARACTERS)
    note = (
        f"This conversation was imported from {session.tank.engine}. Its earlier tool calls "
        "used that program's tools: use your own from here on. "
        f"`clikae show {session.reference}` prints all of the original."
    )
    steps = _as_the_model_had_them(conversation.steps, conversation.unsummarised)
    return fitted(fleet, reversed(steps), conversation.left_out, session.title, cwd, note)


def write_session(fleet: Fleet, source: Session, target: Tank, imported: Import) -> Session:
    """Write a new session into the target, and return it."""
    with fleet.store.writing():
        location = ENGINES[target.engine].writer.write_import(target, imported)
    new_id = ENGINES[target.engine].sessions.id_of(location)
    marks.pass_on(fleet.store, (source.tank.engine, source.id), (target.engine, new_id))
    return source._replace(id=new_id, tank=target, location=location, cwd=imported.cwd)


def _as_the_model_had_them(steps: list[Step], unsummarised: range) -> list[Step]:
    """The steps, with those that the last compaction kept word for word moved to after its
    summary.
    """
    summary = max((n for n, step in enumerate(steps) if step.kind == "summary"), default=0)
    kept = [
        step for step in steps[:summary] if step.origin in unsummarised and step.kind != "summary"
    ]
    summarised = [step for step in steps[:summary] if step.origin not in unsummarised]
    return [*summarised, *steps[summary : summary + 1], *kept, *steps[summary + 1 :]]


def require_importer(engine: str) -> None:
    """Refuse an engine whose sessions clikae cannot write."""
    if not ENGINES[engine].writer.can_import:
        able = engines_that(lambda other: other.writer.can_import)
        raise CodedError("cannot_import_file", engine=engine, able=able)


def fitted(
    fleet: Fleet,
    newest_first: Iterator[Step],
    dropped: Counter[str],
    title: str,
    cwd: str,
    note: str,
) -> tuple[Import, str]:
    """As much as the settings allow, and a sentence on the rest.

    Little more than that is ever held.
    """
    budget = fleet.settings.import_bytes
    summary = None
    size = 0
    recent: list[Step] = []
    for step in newest_first:
        if step.kind == "summary":
            summary = clipped(step.text, budget // 8)
            dropped["summarised step"] = sum(1 for _ in newest_first)
        elif size <= budget or (step.kind == "prompt" and recent[-1].kind != "prompt"):
            recent.append(_sound(step, dropped))
            size += min(_size(recent[-1]), budget // 12)
        else:
            dropped["old step"] += 1
    kept = _trimmed(recent[::-1], budget - len((summary or "").encode()), dropped)
    if not (kept or summary):
        raise CodedError("nothing_to_import")
    losses = [formatting.count(count, what) for what, count in dropped.items() if count > 0]
    report = f"Dropped: {', '.join(losses)}." if losses else Message("nothing_dropped")
    return Import(title, cwd, note, summary, kept), report


def portable(call: ToolCall) -> tuple[str, Any, str]:
    """A call's name, input and output, in the form that every vendor's service accepts."""
    arguments = (
        call.input
        if isinstance(call.input, dict)
        else {}
        if call.input is None
        else {"input": call.input}
    )
    output = _INTERRUPTED if call.output is None else call.output or NO_OUTPUT
    return re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64], arguments, output


def _sound(step: Step, dropped: Counter[str]) -> Step:
    call = step.tool
    if call is None:
        return step
    name, arguments, output = portable(call)
    if len(call.arguments) > TOOL_CHARACTERS:
        arguments = _shortened(arguments, TOOL_CHARACTERS)
        dropped["long tool input's middle"] += 1
    if len(output) > TOOL_CHARACTERS + _MARK_CHARACTERS:
        output = clipped(output, TOOL_CHARACTERS)
        dropped["long tool output's middle"] += 1
    if call.output is None:
        dropped["missing tool result"] += 1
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
    return (
        len((step.tool.arguments + (step.tool.output or "") if step.tool else step.text).encode())
        + 50
    )


def _trimmed(steps: Sequence[Step], budget: int, dropped: Counter[str]) -> list[Step]:
    """The newest steps that fit, and the prompt that the oldest of them belongs to."""
    if sum(map(_size, steps)) <= budget:
        return list(steps)
    # No one text may crowd out the rest. A character is at most four bytes.
    shorter = [step._replace(text=clipped(step.text, budget // 12)) for step in steps]
    owners = list(accumulate((n * (step.kind == "prompt") for n, step in enumerate(steps)), max))
    first = len(steps)
    used = 0
    while first and used + _size(shorter[first - 1]) + _size(shorter[owners[first - 1]]) <= budget:
        first -= 1
        used += _size(shorter[first])
    prompts = [n for n in range(min(first + 1, len(steps))) if steps[n].kind == "prompt"]
    positions = sorted({*prompts[-1:], *range(first, len(steps))})
    dropped["old step"] += len(steps) - len(positions)
    dropped["long text's middle"] = sum(shorter[n].text != steps[n].text for n in positions)
    return [shorter[n] for n in positions]
