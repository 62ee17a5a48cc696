"""Finding a session, showing it, and marking it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from clikae.model import formatting, json_output
from clikae.model.conversation import Conversation
from clikae.model.json_access import Record
from clikae.model.plain_text import one_line
from clikae.model.session import Session
from clikae.ops.results import MarkResult
from clikae.sessions import listing, marks, query, retention
from clikae.sessions.filters import Filter
from clikae.sessions.index import Index, ambiguous
from clikae.sessions.marks import Mark
from clikae.sessions.progress import open_index
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message

_MAX_MATCHES = 50
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f-]*)?|[0-9a-f-]+@[^.]+", re.I)
_MAX_NAME_LENGTH = 200
_ID_LENGTH = 8  # a word this long that starts an id is taken for one


def matching(fleet: Fleet, words: Sequence[str]) -> list[Session]:
    """The sessions that the words name: by the start of an id, or by their text.

    Commands and files count only if nothing else matches.
    """
    return _matching(open_index(fleet), words)


def _matching(index: Index, words: Sequence[str]) -> list[Session]:
    by_id = index.named(words[0], limit=_MAX_MATCHES) if len(words) == 1 else []
    # "face" and "404" are words too, even if some id starts with them.
    if by_id and (len(words[0]) >= _ID_LENGTH or by_id[0].id == words[0] or "@" in words[0]):
        return by_id
    wanted = Filter(query.parse(query.as_typed(words)))
    by_text = index.sessions(wanted._replace(text_only=True), _MAX_MATCHES)
    found = [*by_id, *by_text] or index.sessions(wanted, _MAX_MATCHES)
    return list({session.location: session for session in found}.values())


def to_show(fleet: Fleet, words: Sequence[str]) -> list[Session]:
    """The sessions that `show` may mean, and at least one. With no words, the newest one here."""
    index = open_index(fleet)
    if not words:
        here = Filter(cwd=str(fleet.context.require_cwd()))
        newest = index.sessions(index.or_project(here), 1)
        if not newest:
            raise CodedError("nothing_to_show_here", path=formatting.place(here.cwd))
        return newest
    # However short, the start of an id comes before the same letters in some text. And an id
    # that is gone must not bring up another session that only mentions it.
    if len(words) == 1 and (_ID.fullmatch(words[0].strip()) or index.named(words[0], limit=1)):
        return [index.by_id(words[0])]
    found = _matching(index, words) if "".join(words).strip() else []
    if not found:
        error = CodedError("no_matching_session", words=" ".join(words))
        error.code = "unknown_session"  # as it was when `show` took only ids
        raise error
    if len(found) > 1 and len({session.id for session in found}) == 1:
        raise ambiguous(words[0], found)
    return found


def mark(fleet: Fleet, reference: str, name: str | None, pinned: bool | None) -> MarkResult:
    """Give a session a title, which an empty name takes away, or a pin. None leaves either as it
    is.
    """
    if name is not None and len(name) > _MAX_NAME_LENGTH:
        raise CodedError("name_too_long", max_name_length=_MAX_NAME_LENGTH)
    session = open_index(fleet).any_copy(reference)
    engine = session.tank.engine
    known = marks.load(fleet.store).get((engine, session.id), Mark())
    if name is not None or pinned is not None:
        with fleet.store.writing():
            known = marks.load(fleet.store).get((engine, session.id), Mark())
            if name is not None:
                known = known._replace(name=" ".join(one_line(name).split()) or None)
            if pinned is not None:
                known = known._replace(pinned=pinned)
            marks.save(fleet.store, engine, session.id, known)
        session = open_index(fleet).any_copy(reference)
    if pinned and session.expires_at:
        fleet.context.reporter.warn(
            Message("pin_does_not_stop_engine", advice=retention.advice(session))
        )
    return {
        "id": session.id,
        "engine": engine,
        "title": session.title,
        "name": known.name,
        "pinned": known.pinned,
    }


def conversation_json(fleet: Fleet, session: Session, conversation: Conversation) -> Record:
    from clikae.store.origins import origin_of

    [cost] = listing.costs_of(fleet, [session])
    facts = json_output.session_facts_json(session, cost)
    return (
        json_output.conversation_json(session, conversation.steps)
        | facts
        | {
            "origin": origin_of(fleet.store, session.id),
            "mail": json_output.mail_json(conversation),
        }
    )
