"""Sessions as lines of text."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from clikae.cli import output
from clikae.model import formatting
from clikae.model.open_session import OpenSession
from clikae.model.plain_text import shorten
from clikae.model.session import Session, believable
from clikae.sessions import listing, retention
from clikae.sessions.query import spans
from clikae.store.fleet import Fleet


def show(
    fleet: Fleet,
    found: Sequence[Session],
    *,
    indent: str = "",
    places: bool = False,
    terms: Sequence[str] = (),
) -> None:
    now = time.time()
    open_now = listing.where_open(found)
    width = distinct_length(list({session.id for session in found}))

    def title(session: Session, open_session: OpenSession | None) -> str:
        notes = (
            "pinned" if session.pinned else None,
            "diverged" if session.diverged else None,
            open_session and open_session.state,
            retention.expiry_warning(session, now),
        )
        return shorten(session.title, 80) + "".join(f"  [{note}]" for note in notes if note)

    rows = [
        (
            (session.short_reference(width), output.DIM),
            session.tank.key,
            formatting.age(now - session.updated_at)
            if believable(session.updated_at, now)
            else "future",
            (formatting.place(session.cwd) if places else "", output.DIM),
            (formatting.model_name(session.model or ""), output.DIM),
            (
                f"{formatting.tokens(session.context_tokens)} ctx"
                if session.context_tokens
                else "",
                output.DIM,
            ),
            ("" if cost is None else formatting.dollars(cost), output.DIM),
            title(session, open_session),
        )
        for session, open_session, cost in zip(
            found, open_now, listing.costs_of(fleet, found), strict=True
        )
    ]
    for session, cells in zip(found, output.aligned(rows), strict=True):
        output.write(indent, *cells)
        if session.snippet and (session.step or session.snippet != session.title):
            output.write(
                indent,
                "    ",
                (formatting.hit(session), output.DIM),
                *_marked(session.snippet, terms),
            )
    for expiring in {
        session.tank: session for session in found if retention.expiry_warning(session, now)
    }.values():
        output.err((retention.advice(expiring), output.YELLOW))


def distinct_length(ids: Sequence[str]) -> int:
    """Enough of each id to tell it from the rest.

    codex's and grok's start with the time, so share a lot.
    """
    return next(
        (
            length
            for length in (13, 18, 23)
            if len({session_id[:length] for session_id in ids}) == len(ids)
        ),
        100,
    )


def _marked(text: str, terms: Sequence[str]) -> Iterator[output.Cell]:
    done = 0
    for start, end in spans(text, terms):
        yield from ((text[done:start], output.DIM), (text[start:end], output.YELLOW))
        done = end
    yield text[done:], output.DIM
