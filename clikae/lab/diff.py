"""Comparing two sessions: the first step at which they differ, and a summary of each."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from clikae.adapters import tool_calls
from clikae.model.conversation import Step
from clikae.model.json_access import Record
from clikae.model.json_output import step_json
from clikae.relay import importing
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.store import origins
from clikae.store.store import Store


def diff(store: Store, a: FullTranscript, b: FullTranscript) -> Record:
    # These map a replay's scratch paths back to the project's. The list is doubled because one
    # session may be a replay of the other, itself a replay, and its paths then need both in turn.
    moves = [
        move for transcript in (a, b) if (move := origins.way_back(store, transcript.session.id))
    ] * 2

    def as_in_project(value: Any) -> Any:
        for move in moves:
            value = move.applied(value)
        return value

    pairs = enumerate(zip(a.steps, b.steps, strict=False), 1)
    first = next(
        (
            n
            for n, (step, other) in pairs
            if as_in_project(_essence(step)) != as_in_project(_essence(other))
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
    """A step without what an engine or an import wraps it in, for comparing."""
    call = step.tool
    if call is None:
        return [step.kind, step.text.strip()]
    results = tool_calls.results(replace(call, ran=()))
    if results:  # in a replay, what ran is the playback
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
    session = transcript.session
    steps = transcript.steps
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
