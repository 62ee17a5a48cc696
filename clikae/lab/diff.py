"""Comparing two sessions: their steps side by side, their files, and a summary of each."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest
from operator import eq
from typing import Any

from clikae.adapters import edits, tool_calls
from clikae.lab.files.comparing import file_differences
from clikae.model.conversation import Step
from clikae.model.json_access import Record
from clikae.model.json_output import step_json
from clikae.relay import importing
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.store import origins
from clikae.store.store import Store


def path_restorer(store: Store, a: FullTranscript, b: FullTranscript) -> Callable[[Any], Any]:
    """A function that turns the paths of the sessions' scratch copies back into the project's."""
    # The list is doubled because one session may be a replay of the other, itself a replay, and
    # its paths then need both in turn.
    moves = [move for one in (a, b) if (move := origins.way_back(store, one.session.id))] * 2

    def as_in_project(value: Any) -> Any:
        for move in moves:
            value = move.applied(value)
        return value

    return as_in_project


def diff(store: Store, a: FullTranscript, b: FullTranscript) -> Record:
    as_in_project = path_restorer(store, a, b)
    keys_a, keys_b = ([_key(as_in_project(_essence(step))) for step in one.steps] for one in (a, b))
    shared = len(list(takewhile(bool, map(eq, keys_a, keys_b))))
    first = None if keys_a == keys_b else shared + 1
    rows = [{"a": number, "b": number, "same": True} for number in range(1, shared + 1)]
    rows += _aligned(a, b, keys_a, keys_b, shared)
    return {
        "first_divergence": first,
        "a": _side(a, first, as_in_project),
        "b": _side(b, first, as_in_project),
        "steps": rows,
        "files": file_differences(store, a, b),
    }


def _key(essence: object) -> bytes:
    return hashlib.sha256(json.dumps(essence, sort_keys=True).encode()).digest()


def _aligned(
    a: FullTranscript, b: FullTranscript, keys_a: list[bytes], keys_b: list[bytes], shared: int
) -> Iterator[Record]:
    """A row for each pair of steps after the shared ones, and for each that only one has."""
    rest = range(shared, len(keys_a)), range(shared, len(keys_b))
    kinds_a, kinds_b = _kinds(a), _kinds(b)
    for are_same, in_a, in_b in _runs(*rest, keys_a, keys_b):
        if are_same:
            yield from _rows(in_a, in_b, same=True)
            continue
        # Between the steps that are the same, those of one kind are each other's counterparts.
        for are_alike, some_a, some_b in _runs(in_a, in_b, kinds_a, kinds_b):
            if are_alike:
                yield from _rows(some_a, some_b, same=False)
            else:
                yield from _rows(some_a, range(0), same=False)
                yield from _rows(range(0), some_b, same=False)


def _runs(
    in_a: range, in_b: range, keys_a: Sequence[Hashable], keys_b: Sequence[Hashable]
) -> Iterator[tuple[bool, range, range]]:
    """The two ranges of positions, cut into runs whose keys are equal and runs whose are not."""
    matcher = SequenceMatcher(None, [keys_a[i] for i in in_a], [keys_b[i] for i in in_b])
    for tag, start_a, end_a, start_b, end_b in matcher.get_opcodes():
        yield tag == "equal", in_a[start_a:end_a], in_b[start_b:end_b]


def _rows(in_a: range, in_b: range, *, same: bool) -> Iterator[Record]:
    for i, j in zip_longest(in_a, in_b):
        yield {"a": None if i is None else i + 1, "b": None if j is None else j + 1, "same": same}


def _kinds(transcript: FullTranscript) -> list[tuple[str, bool]]:
    """Each step's kind, and for a call whether it changes a file, which holds across engines."""
    return [
        (step.kind, bool(step.tool and tool_calls.changed_files(step.tool)))
        for step in transcript.steps
    ]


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
    if (diff := edits.diff_of(call)) and not call.failed:  # its result may hold how long it took
        return [tool_calls.changed_files(call), diff]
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
