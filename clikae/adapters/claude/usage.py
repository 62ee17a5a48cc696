"""The tokens in a claude transcript.

Each block of a response is a record, and each record repeats the figures as they stood by then.
"""

from __future__ import annotations

import msgspec

from clikae.adapters.claude.records import is_banner
from clikae.model.index_entry import IndexEntry
from clikae.model.json_access import Record, instant_at, records_at, text_at, value_at
from clikae.model.usage import Count, Response


class _Lifetimes(msgspec.Struct, gc=False):
    ephemeral_5m_input_tokens: Count | None = None
    ephemeral_1h_input_tokens: Count | None = None


class Usage(msgspec.Struct, gc=False):
    """The figures of a response, or of one iteration of it. Cached tokens are not in the input."""

    input_tokens: Count
    output_tokens: Count
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_creation: _Lifetimes | None = None
    speed: object = None
    iterations: object = None


def note_source(entry: IndexEntry, record: Record) -> None:
    """Note what a record says about where the responses after it came from."""
    if "began_at" not in entry.memo and "timestamp" in record:
        entry.memo["began_at"] = instant_at(record, "timestamp") or 0
    if "attachment" in record and text_at(record, "attachment", "type") == "credential_org":
        entry.memo["organisation"] = text_at(record, "attachment", "organizationUuid")


def count_record(entry: IndexEntry, record: Record) -> None:
    """Add the response in an assistant's record, whatever state that is in."""
    model = text_at(record, "message", "model")
    figures = value_at(record, "message", "usage")
    # Imported history names no model, and nobody paid for it.
    if is_banner(record) or not (model or figures):
        return
    usage = _checked(figures)
    at = instant_at(record, "timestamp")
    name = (
        text_at(record, "message", "id") or text_at(record, "requestId") or text_at(record, "uuid")
    )
    length = 0
    if usage and at and name:
        length = count(entry, name, at, model or "", usage, is_forked="forkedFrom" in record)
    else:
        entry.bad_counts += 1
    if record.get("isSidechain") is not True:
        entry.use_model(model)
        entry.context_tokens = length or entry.context_tokens


def count(
    entry: IndexEntry, name: str, at: float, model: str, usage: Usage, is_forked: bool
) -> int:
    """Add a response, and those of any advisor that it asked.

    Returns how many tokens long the conversation then was.
    """
    organisation = entry.memo.get("organisation")
    # A fork starts with a record of its own, and then has the older ones that it copied.
    is_copy = is_forked or at < entry.memo.get("began_at", 0)
    response = _response(name, at, model, usage, organisation, is_copy)
    length = response.tokens
    entry.add_response(response)
    if not usage.iterations:
        return length
    advisors = 0
    # The response's figures add up its own iterations, and leave out those of an advisor.
    for iteration in records_at(usage.iterations):
        figures = _checked(iteration)
        if iteration.get("type") == "advisor_message":
            advisors += 1
            if figures is None:
                entry.bad_counts += 1
                continue
            advisor = text_at(iteration, "model") or ""
            entry.add_response(
                _response(f"{name} advisor {advisors}", at, advisor, figures, organisation, is_copy)
            )
        elif figures and iteration.get("type") == "message":  # each sent the whole conversation
            length = _response(name, at, model, figures, organisation, is_copy).tokens
    return length


def _checked(figures: object) -> Usage | None:
    """None if a figure is negative, missing or absurd."""
    try:
        return msgspec.convert(figures, Usage)
    except (msgspec.ValidationError, UnicodeError):
        return None


def _response(
    name: str, at: float, model: str, usage: Usage, organisation: str | None, is_copy: bool
) -> Response:
    written = usage.cache_creation_input_tokens or 0
    for_an_hour = 0
    if usage.cache_creation:
        for_an_hour = usage.cache_creation.ephemeral_1h_input_tokens or 0
        written = max(written - for_an_hour, usage.cache_creation.ephemeral_5m_input_tokens or 0)
    read = usage.cache_read_input_tokens or 0
    variant = "speed=fast" if usage.speed == "fast" else ""
    return Response(
        name,
        at,
        model,
        usage.input_tokens,
        usage.output_tokens,
        read,
        written,
        for_an_hour,
        1,
        variant,
        organisation,
        is_copy,
    )
