"""The spans of an OpenTelemetry trace, from OTLP's JSON encoding."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from clikae.model.json_access import Record, record_at, records_at, shallow, text_at, value_at

_ERROR_STATUS = (2, "STATUS_CODE_ERROR")


class Span(NamedTuple):
    """One operation in a trace, such as a call of a model or of a tool."""

    trace: str
    id: str
    parent: str
    start: int  # in nanoseconds
    attributes: Record
    error: str | None  # None unless it failed

    @property
    def operation(self) -> str | None:
        return text_at(self.attributes, "gen_ai.operation.name")

    def structured(self, name: str) -> Any:
        """An attribute's value, which many libraries write as JSON in a string."""
        return from_json(self.attributes.get(name))


def from_json(value: Any) -> Any:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return shallow(json.loads(value, parse_constant=str))
    return value


def spans_in(documents: Iterable[Record]) -> list[Span]:
    """In the order in which they began. One that was exported twice is listed once."""
    spans = {
        (span.trace, span.id or position): span for position, span in enumerate(_all(documents))
    }
    return sorted(spans.values(), key=lambda span: span.start)


def _all(documents: Iterable[Record]) -> Iterator[Span]:
    for document in documents:
        for resource in records_at(document, "resourceSpans"):
            for scope in records_at(resource, "scopeSpans"):
                yield from map(_span, records_at(scope, "spans"))


def _span(record: Record) -> Span:
    attributes: Record = {}
    # The conventions also let a library put the messages in an event.
    for holder in (*records_at(record, "events"), record):
        attributes |= _table(records_at(holder, "attributes"))
    start = str(record.get("startTimeUnixNano"))[:30]
    has_failed = value_at(record, "status", "code") in _ERROR_STATUS
    return Span(
        text_at(record, "traceId") or "",
        text_at(record, "spanId") or "",
        text_at(record, "parentSpanId") or "",
        int(start) if start.isdecimal() else 0,
        attributes,
        (text_at(record, "status", "message") or "") if has_failed else None,
    )


def _table(pairs: Iterable[Record]) -> Record:
    return {str(pair.get("key")): _value(record_at(pair, "value")) for pair in pairs}


def _value(typed: Record) -> Any:
    if "arrayValue" in typed:
        return list(map(_value, records_at(typed, "arrayValue", "values")))
    if "kvlistValue" in typed:
        return _table(records_at(typed, "kvlistValue", "values"))
    if "intValue" in typed:  # it is written as a string
        return from_json(typed["intValue"])
    return next(iter(typed.values()), None)
