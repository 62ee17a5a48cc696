"""A session in the form that `opencode import` takes, and how two copies of one relate."""

from __future__ import annotations

import hashlib
import time

from clikae.adapters.copies import Relation
from clikae.adapters.opencode import database, ids
from clikae.model.json_access import Record, record_at, records_at, text_at
from clikae.system.jsonl import parse


def export_of(location: str, *, with_undone: bool = False) -> Record:
    """A session's export, less its own permissions, in which `run` bans asking the user."""
    facts, *records = map(parse, database.records_of(location))
    info = {key: value for key, value in record_at(facts, "session").items() if value is not None}
    # A step that has no parts has failed, or is still waiting. An import could never update it.
    messages = [record for record in records if record and records_at(record, "parts")]
    return assembled(info, [one for one in messages if with_undone or not one.get("undone")])


def assembled(info: Record, messages: list[Record]) -> Record:
    """The export of these messages. Each is told its session, and each part its message."""
    now = int(time.time() * 1000)
    for message in messages:
        message["info"]["sessionID"] = info["id"]
        for part in records_at(message, "parts"):
            part |= {"sessionID": info["id"], "messageID": message["info"]["id"]}
    times = {"created": now, **record_at(info, "time"), "updated": now}
    return {"info": {**info, "projectID": "global", "time": times}, "messages": messages}


def duplicated(export: Record, salt: str) -> Record:
    """The same, under new ids. An import silently drops a message whose id the tank has."""
    parts = (part for message in export["messages"] for part in records_at(message, "parts"))
    for row in (export["info"], *(message["info"] for message in export["messages"]), *parts):
        for key in row.keys() & {"id", "parentID", "tail_start_id"}:
            row[key] = ids.for_duplicate(str(row[key]), salt)
    return assembled(export["info"], export["messages"])


def digest_of(location: str) -> str:
    return hashlib.sha256(ascii(_contents(location)).encode()).hexdigest()


def compare(this: str, other: str) -> Relation:
    try:
        theirs = _contents(other)
    except FileNotFoundError:
        return Relation.ABSENT
    ours = _contents(this)
    if ours == theirs:
        return Relation.SAME
    if ours[: len(theirs)] == theirs:
        return Relation.BEHIND
    return Relation.AHEAD if theirs[: len(ours)] == ours else Relation.DIVERGED


def _contents(location: str) -> list[tuple[object, ...]]:
    """Each part, with enough to tell one that was copied before it was finished."""
    return [
        (part.get("id"), text_at(part, "state", "status"), len(text_at(part, "text") or ""))
        for message in export_of(location)["messages"]
        for part in records_at(message, "parts")
    ]
