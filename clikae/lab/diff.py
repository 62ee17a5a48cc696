"""Where two sessions part, and what each came to."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from clikae.adapters import tool_calls
from clikae.lab import origins
from clikae.model.conversation import Step
from clikae.model.json_access import Record
from clikae.model.json_output import step_json
from clikae.relay import importing
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.store.store import Store


def diff(store: Store, a: FullTranscript, b: FullTranscript) -> Record:
    # Twice, for a replay of the other's replay.
    moves = [move for one in (a, b) if (move := origins.way_back(store, one.session.id))] * 2

    def as_in_project(value: Any) -> Any:
        for move in moves:
            value = move.applied(value)
        return value

    pairs = enumerate(zip(a.steps, b.steps, strict=False), 1)
    first = next(
        (
            n
            for n, (one, other) in pairs
            if as_in_project(_essence(one)) != as_in_project(_essence(other))
        ),
        None,
    )
    if first is None and len(a.steps) != len(b.steps):
        first = min(len(a.steps), len(b.steps)) + 1
    return {
        "first_divergence": first,
        "a": _side(a, first, as_in_project),
        "b": _side(b, first, as_in_project),
    }


def _essence(step: Step) -> list[object]:
    """A step, less what an engine or an import wraps it in."""
    if (call := step.tool) is None:
        return [step.kind, step.text.strip()]
    if results := tool_calls.results(
        replace(call, ran=())
    ):  # in a replay, what ran is the playback
        return [
            [
                ran.command.strip(),
                ran.output.strip().removeprefix(importing.NO_OUTPUT),
                ran.code != 0,
            ]
            for ran in results
        ]
    name, arguments, output = importing.portable(call)
    return [name, arguments, tool_calls.without_heading(output)]


def _side(
    transcript: FullTranscript, first: int | None, as_in_project: Callable[[str], str]
) -> Record:
    session, steps = transcript.session, transcript.steps
    inside = os.path.join(as_in_project(session.cwd or ""), "")
    changed = (
        as_in_project(path)
        for step in steps
        if step.tool
        for path in tool_calls.changed_files(step.tool)
    )
    replies = [n for n, step in enumerate(steps.outline) if step.kind == "reply"]
    return {
        "id": session.id,
        "engine": session.tank.engine,
        "tank": session.tank.name,
        "title": session.title,
        "steps": len(steps),
        "tools": dict(Counter(step.tool.name for step in steps.outline if step.tool).most_common()),
        "files": sorted({path.removeprefix(inside) for path in changed}),
        "tokens": transcript.facts.tokens,
        "reply": steps[replies[-1]].text if replies else None,
        "diverging_step": step_json(first, steps[first - 1])
        if first and first <= len(steps)
        else None,
    }
