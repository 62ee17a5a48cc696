"""The tokens in a grok session. It records them once for each turn, added up by model.

A turn's figures include each subagent that both started and finished during it. One that ran on in
the background has its figures only in its own session.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated

import msgspec

from clikae.model.index_entry import IndexEntry
from clikae.model.json_access import Record, instant_at, record_at, text_at
from clikae.model.usage import MAX_TOKENS, Response
from clikae.system import files
from clikae.system.jsonl import records_or_none

_MAX_REQUESTS = 100_000  # in one turn
_MAX_DEPTH = 20  # of subagents


_Sum = Annotated[int, msgspec.Meta(ge=0)]


class _Usage(msgspec.Struct, rename="camel"):
    """One model's figures for a turn. The cached tokens are part of the input."""

    input_tokens: _Sum
    output_tokens: _Sum
    cached_read_tokens: _Sum = 0
    cache_creation_tokens: _Sum = 0
    model_calls: Annotated[int, msgspec.Meta(ge=0, le=_MAX_REQUESTS)] = 1

    @property
    def uncached(self) -> int:
        return self.input_tokens - self.cached_read_tokens - self.cache_creation_tokens


def count(entry: IndexEntry, path: Path, record: Record, depth: int = 0) -> None:
    """Add what one record of `updates.jsonl` says of tokens."""
    update = record_at(record, "params", "update")
    # Each subagent that has not finished, and whether the turn that started it is over.
    running: dict[str, bool] = entry.memo.setdefault(f"subagents at {depth}", {})
    child = text_at(update, "child_session_id") or ""
    match update.get("sessionUpdate"):
        case "subagent_spawned":
            running[child] = False
        case "subagent_finished":
            if running.pop(child, False) and depth < _MAX_DEPTH:
                _count_subagent(entry, path, child, depth + 1)
        case "turn_completed":
            running.update(dict.fromkeys(running, True))
            _count_turn(entry, record, update)


def _count_subagent(entry: IndexEntry, parents_path: Path, child: str, depth: int) -> None:
    if not re.fullmatch(r"[0-9A-Za-z-]{1,100}", child):  # it goes into a path
        return
    # It may have worked in another directory, and so be filed in another group.
    for group in files.entries_or_empty(parents_path.parents[2]):
        path = Path(group.path, child, parents_path.name)
        for record in records_or_none(path):
            count(entry, path, record, depth)


def _count_turn(entry: IndexEntry, record: Record, turn: Record) -> None:
    usage = record_at(turn, "usage")
    if not usage:  # it failed before any answer, or was imported
        return
    marks = record_at(record, "params", "_meta")
    at = instant_at(marks, "agentTimestampMs") or instant_at(record, "timestamp")
    by_model = record_at(usage, "modelUsage") or {entry.model or "": usage}
    for model in by_model:
        figures = _checked(by_model[model])
        if not (figures and at):
            entry.bad_counts += 1
            continue
        response = Response(
            f"{text_at(turn, 'prompt_id') or at} {model}",
            at,
            model,
            figures.uncached,
            figures.output_tokens,
            figures.cached_read_tokens,
            figures.cache_creation_tokens,
            requests=max(1, figures.model_calls),
            is_copy=at < entry.memo.get("forked_at", 0),
        )
        entry.add_response(response)


def _checked(figures: object) -> _Usage | None:
    """None if a figure is negative, missing or absurd."""
    try:
        usage = msgspec.convert(figures, _Usage)
    except (msgspec.ValidationError, UnicodeError):
        return None
    most = MAX_TOKENS * max(1, usage.model_calls)
    return (
        usage
        if usage.uncached >= 0 and max(usage.input_tokens, usage.output_tokens) <= most
        else None
    )
