"""Sessions as lines of text."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator, Sequence

from clikae.cli import output
from clikae.model import formatting
from clikae.model.open_session import OpenSession
from clikae.model.plain_text import shorten
from clikae.model.session import Session, believable, short_id
from clikae.sessions import listing, retention
from clikae.sessions.query import spans
from clikae.store.fleet import Fleet

_MAX_TITLE = 80
_MIN_TITLE = 30


def show(
    fleet: Fleet,
    found: Sequence[Session],
    *,
    indent: str = "",
    places: bool = False,
    terms: Sequence[str] = (),
) -> None:
    now = time.time()
    width = distinct_length(list({session.id for session in found}))
    starts = list(output.aligned([*_start(session, width, places, now), " "] for session in found))
    starts = [cells[:-1] for cells in starts]  # the last column is never padded
    notes = [_notes(*pair, now) for pair in zip(found, listing.where_open(found), strict=True)]
    facts = [_facts(*pair) for pair in zip(found, listing.costs_of(fleet, found), strict=True)]
    titles = [shorten(session.title, _MAX_TITLE) for session in found]
    ends: Iterable[Sequence[output.Cell]]
    if starts and sys.stdout.isatty():
        used = len(indent) + sum(output.width_of(text) for text, _ in starts[0])
        ends = _fitted(titles, notes, facts, output.room() - used)
    else:
        ends = (
            ["  ".join(filter(None, [title + note, *its_facts]))]
            for title, note, its_facts in zip(titles, notes, facts, strict=True)
        )
    for session, start, end in zip(found, starts, ends, strict=True):
        output.write(indent, *start, *end)
        if session.snippet and (session.step or session.snippet != session.title):
            output.write(
                indent,
                "    ",
                (formatting.hit(session), output.DIM),
                *_marked(session.snippet, terms),
            )
    expiring = {
        session.tank: session for session in found if retention.expiry_warning(session, now)
    }
    for session in expiring.values():
        output.err((retention.advice(session), output.YELLOW))


def _start(session: Session, id_width: int, places: bool, now: float) -> list[output.Cell]:
    is_dated = believable(session.updated_at, now)
    return [
        (session.short_reference(id_width), output.DIM),
        session.tank.key,
        formatting.age(now - session.updated_at) if is_dated else "future",
        (formatting.place(session.cwd) if places else "", output.DIM),
    ]


def _notes(session: Session, open_session: OpenSession | None, now: float) -> str:
    notes = (
        "pinned" if session.pinned else None,
        "diverged" if session.diverged else None,
        open_session and open_session.state,
        retention.expiry_warning(session, now),
    )
    return "".join(f"  [{note}]" for note in notes if note)


def _facts(session: Session, cost: float | None) -> list[str]:
    return [
        formatting.model_name(session.model or ""),
        f"{formatting.tokens(session.context_tokens)} ctx" if session.context_tokens else "",
        "" if cost is None else formatting.dollars(cost),
    ]


def _fitted(
    titles: Sequence[str], notes: Sequence[str], facts: Sequence[list[str]], room: int
) -> Iterable[Sequence[output.Cell]]:
    """The titles, and as many columns of facts as leave them room. The cost is the last to go."""
    widths = [max(map(len, column)) + 2 for column in zip(*facts, strict=True)]
    first = next(
        (n for n in range(len(widths)) if room - sum(widths[n:]) >= _MIN_TITLE), len(widths)
    )
    room -= sum(widths[first:])
    rows: list[list[output.Cell]] = []
    for title, note, its_facts in zip(titles, notes, facts, strict=True):
        if room >= _MIN_TITLE // 2:  # or else the line is too long anyway
            title = output.cut_to(title, max(room - len(note), _MIN_TITLE // 2))
        rows.append([title + note, *((fact, output.DIM) for fact in its_facts[first:])])
    return output.aligned(rows)


def distinct_length(ids: Sequence[str]) -> int:
    """Enough of each id to tell it from the rest.

    codex's and grok's start with the time, so share a lot.
    """
    return next(
        (
            length
            for length in (13, 18, 23)
            if len({short_id(session_id, length) for session_id in ids}) == len(ids)
        ),
        100,
    )


def _marked(text: str, terms: Sequence[str]) -> Iterator[output.Cell]:
    done = 0
    for start, end in spans(text, terms):
        yield from ((text[done:start], output.DIM), (text[start:end], output.YELLOW))
        done = end
    yield text[done:], output.DIM
