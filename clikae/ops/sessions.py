"""Finding a session, showing it, and comparing two."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from clikae.model import json_output
from clikae.model.conversation import Conversation
from clikae.model.json_access import Record
from clikae.model.session import Session
from clikae.ops.results import DiffResult
from clikae.sessions.filters import Filter
from clikae.sessions.progress import open_index
from clikae.sessions.query import terms_of_arguments
from clikae.store.fleet import Fleet
from clikae.store.store import Store

_MAX_MATCHES = 50
_ID_LENGTH = 8  # a word this long that starts an id is taken for one


def matching(fleet: Fleet, words: Sequence[str]) -> list[Session]:
    """The sessions that the words name: by the start of an id, or by their text."""
    index = open_index(fleet)
    by_id = index.named(words[0], limit=_MAX_MATCHES) if len(words) == 1 else []
    # "face" and "404" are words too, even if some id starts with them.
    if by_id and (len(words[0]) >= _ID_LENGTH or by_id[0].id == words[0] or "@" in words[0]):
        return by_id
    by_text = index.sessions(Filter(terms_of_arguments(words)), _MAX_MATCHES)
    return list({session.location: session for session in [*by_id, *by_text]}.values())


def conversation_json(store: Store, session: Session, conversation: Conversation) -> Record:
    from clikae.lab.origins import origin_of

    return json_output.conversation_json(session, conversation.steps) | {
        "origin": origin_of(store, session.id),
        "mail": json_output.mail_json(conversation),
    }


def diff(fleet: Fleet, first_id: str, second_id: str) -> DiffResult:
    from clikae.lab.diff import diff as compare
    from clikae.sessions.spooled_transcript import read_full_transcript

    index = open_index(fleet)
    first = read_full_transcript(index.by_id(first_id))
    second = read_full_transcript(index.by_id(second_id))
    return cast(DiffResult, compare(fleet.store, first, second))
