"""The tokens in a codex rollout.

Newer versions write a `token_usage_record` for each response, and then a `token_count` event with
the same figures. Older ones write only the event, and all of them repeat it.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated

import msgspec

from clikae.adapters.codex import rollouts
from clikae.model.index_entry import IndexEntry
from clikae.model.json_access import Record, instant_at, text_at
from clikae.model.usage import MAX_TOKENS, Response
from clikae.system import log
from clikae.system.jsonl import Lines
from clikae.system.quick_json import decoder_of

_HEAD_BYTES = 160
_KIND = re.compile(rb'"type": ?"token_(?:count|usage_record)"')
_Total = Annotated[int, msgspec.Meta(ge=0, le=10**15)]
_UUID_LENGTH = 36
_REPLAY_SECONDS = 1  # a replay is written all at once, and no real answer comes that soon


class _Usage(msgspec.Struct, gc=False):
    """The cached tokens are part of the input, as the reasoning is part of the output."""

    input_tokens: _Total
    output_tokens: _Total
    cached_input_tokens: _Total | None = None
    cache_write_input_tokens: _Total | None = None
    total_tokens: _Total | None = None

    def figures(self) -> list[int]:
        read = self.cached_input_tokens or 0
        return [self.input_tokens, self.output_tokens, read, self.cache_write_input_tokens or 0]


class _Info(msgspec.Struct, gc=False):
    last_token_usage: _Usage | None = None
    total_token_usage: _Usage | None = None


class _Payload(msgspec.Struct, gc=False):
    info: _Info | None = None  # of an event. It is missing if no request has succeeded
    response_id: str | None = None  # of a `token_usage_record`, as are the rest
    thread_id: str | None = None
    turn_id: str | None = None
    model: str | None = None
    usage: _Usage | None = None


class _Count(msgspec.Struct, gc=False):
    """Either kind of record."""

    payload: _Payload
    timestamp: object = None


_decode_count = decoder_of(_Count)


def is_about_tokens(line: bytes) -> bool:
    return (
        line.find(b'"token_', 0, _HEAD_BYTES) >= 0
        and _KIND.search(line, 0, _HEAD_BYTES) is not None
    )


def note_header(entry: IndexEntry, header: Record, at: float | None) -> None:
    """Note whose subagent the thread is, and whose counts it may be about to replay."""
    spawner = text_at(header, "parent_thread_id") or text_at(
        header, "source", "subagent", "thread_spawn", "parent_thread_id"
    )
    if rollouts.is_subagent(header):
        top = text_at(header, "session_id")
        entry.parent = top if top and top != entry.id else spawner
    entry.memo["began_at"] = instant_at(header, "timestamp") or at or 0
    source = text_at(header, "forked_from_id") or spawner
    if source and "history_base" not in header:
        entry.memo["replays"] = [source, at or entry.memo["began_at"]]


def note_turn(entry: IndexEntry, context: Record) -> None:
    entry.use_model(text_at(context, "model"))
    entry.memo["turn"] = text_at(context, "turn_id")


def note_service_tier(entry: IndexEntry, settings: Record) -> None:
    tier = text_at(settings, "service_tier")
    entry.memo["variant"] = f"service_tier={tier[:20]}" if tier else ""


def count(entry: IndexEntry, path: str, line: bytes) -> None:
    """Add the response on a line that `is_about_tokens`, unless it has been added."""
    record = _decode_count(line)
    if record is None:
        entry.bad_counts += line.endswith(b"\n")  # or else it is still being written
        return
    payload = record.payload
    if payload.response_id and payload.usage:
        entry.use_model(payload.model)
        _note_length(entry, payload.usage)
        figures = entry.memo["recorded"] = payload.usage.figures()
        name = _name_in_turn(entry.memo, payload.turn_id, figures) or payload.response_id
        _add(entry, name, instant_at(record.timestamp), figures, payload.thread_id)
    elif payload.info:
        _count_event(entry, path, record, payload.info)


def _count_event(entry: IndexEntry, path: str, record: _Count, info: _Info) -> None:
    memo = entry.memo
    last = info.last_token_usage
    running = info.total_token_usage or last
    if running is None:
        entry.bad_counts += 1
        return
    if last:
        _note_length(entry, last)
    total = running.figures()
    before = memo.get("total", [0, 0, 0, 0])
    if total == before:
        return
    memo["total"] = total
    figures = (
        last.figures() if last else [now - then for now, then in zip(total, before, strict=True)]
    )
    at = instant_at(record.timestamp)
    if memo.pop("recorded", None) == figures or (
        "replays" in memo and _is_replayed(memo, path, at, total)
    ):
        return
    # The oldest events have no id of any kind. A copy keeps its time, and two equal requests
    # differ in their totals.
    name = _name_in_turn(memo, memo.get("turn"), figures)
    _add(entry, name or f"{record.timestamp} {total[0]} {total[1]}", at, figures)


def _name_in_turn(memo: Record, turn: str | None, figures: list[int]) -> str | None:
    """An id for a response that its record and its event agree on, since a copy may have only one.

    None if the turn has no id that is unique.
    """
    if turn is None or len(turn) != _UUID_LENGTH:
        return None
    if memo.get("named_in") != turn:
        memo.update(named_in=turn, times_seen={})
    name = f"{turn} {figures}"
    memo["times_seen"][name] = times = memo["times_seen"].get(name, 0) + 1
    return f"{name} {times}"


def _note_length(entry: IndexEntry, latest: _Usage) -> None:
    """After a compaction, only the total is given."""
    length = latest.total_tokens or latest.input_tokens + latest.output_tokens
    if 0 < length <= MAX_TOKENS:
        entry.context_tokens = length


def _add(
    entry: IndexEntry, name: str, at: float | None, figures: list[int], thread: str | None = None
) -> None:
    sent, received, read, written = figures
    uncached = sent - read - written
    if not at or min(uncached, received, read, written) < 0 or max(sent, received) > MAX_TOKENS:
        entry.bad_counts += 1
        return
    response = Response(name, at, entry.model or "", uncached, received, read, written)
    response.variant = entry.memo.get("variant", "")
    response.is_copy = thread not in (None, entry.id) or at < entry.memo.get("began_at", 0)
    entry.add_response(response)


def _is_replayed(memo: Record, path: str, at: float | None, total: list[int]) -> bool:
    """Whether a count is one of its parent's, with which an older fork or subagent starts."""
    parent, forked_at = memo["replays"]
    if "parents_totals" not in memo:
        memo["parents_totals"] = _totals_until(Path(path), parent, forked_at)
    if memo["parents_totals"] is None:  # the parent is gone, so only the time can tell
        is_replayed = (at or 0) <= forked_at + _REPLAY_SECONDS
    else:
        is_replayed = str(total) in memo["parents_totals"]
    if not is_replayed:
        del memo["replays"], memo["parents_totals"]
    return bool(is_replayed)


def _totals_until(beside: Path, thread: str, moment: float) -> dict[str, int] | None:
    """The running totals that a thread had recorded by then, as a set that JSON can keep."""
    with log.ignoring(OSError):
        for path in rollouts.files_of(rollouts.home_of(beside), thread)[:1]:
            totals = {}
            for line in Lines(path):
                record = _decode_count(line) if is_about_tokens(line) else None
                if record and (instant_at(record.timestamp) or 0) > moment:
                    break
                if record and record.payload.info and record.payload.info.total_token_usage:
                    totals[str(record.payload.info.total_token_usage.figures())] = 0
            return totals
    return None
