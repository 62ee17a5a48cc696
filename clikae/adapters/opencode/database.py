"""Reading opencode's database.

It also holds logins, and is in use, so it is never written or copied. A session is read as one
record of its own facts, and then one for each message, with its parts.
"""

from __future__ import annotations

import errno
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from clikae.adapters.opencode import layout
from clikae.model.fuel import DAY
from clikae.model.json_access import Record, text_at
from clikae.model.plain_text import encodable
from clikae.model.session import SessionRef
from clikae.system.files import ExplainedError
from clikae.system.jsonl import parse
from clikae.text.message import Message

_LOCK_SECONDS = 1
_BYTES_PER_TOKEN = 4

# A session's own time moves only at the end of each step, so a recent one's last rows count too.
_CHANGED = """CASE WHEN time_updated < :recent THEN time_updated ELSE max(
    time_updated,
    ifnull((SELECT time_updated FROM message WHERE session_id = session.id
        ORDER BY time_created DESC, id DESC LIMIT 1), 0),
    ifnull((SELECT time_updated FROM part WHERE session_id = session.id
        ORDER BY rowid DESC LIMIT 1), 0)
) END"""
_LISTING = f"""SELECT id, parent_id IS NULL, CAST({_CHANGED} AS INT),
    CAST(ifnull(tokens_input + tokens_output, 0) AS INT) FROM session"""
_SIZE = """SELECT (SELECT ifnull(sum(length(data)), 0) FROM message WHERE session_id = :id)
    + (SELECT ifnull(sum(length(data)), 0) FROM part WHERE session_id = :id)"""
_FACTS = """SELECT json_object('id', id, 'parentID', parent_id, 'slug', slug, 'title', title,
    'directory', directory, 'version', version, 'time', json_object('created', time_created)),
    revert FROM session WHERE id = ?"""
_MESSAGES = """SELECT id, CAST(data AS BLOB) FROM message WHERE session_id = ?
    ORDER BY time_created, id"""
_PARTS = "SELECT message_id, id, CAST(data AS BLOB) FROM part WHERE session_id = ? ORDER BY id"
# A later opencode is to keep its messages in this table instead.
_HAS_LATER_MESSAGES = """SELECT 1 FROM session_message WHERE type IN ('user', 'assistant')
    AND session_id NOT IN (SELECT session_id FROM message) LIMIT 1"""


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection that sees one moment. A database that is missing raises FileNotFoundError."""
    os.stat(path)
    # With no write-ahead log nothing has it open, and even a reader would make that log anew.
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    try:
        uri = f"{path.absolute().as_uri()}?{mode}"
        with closing(sqlite3.connect(uri, _LOCK_SECONDS, uri=True)) as database:
            database.text_factory = lambda text: text.decode(errors="replace")
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        raise _explained(path, error) from None


def _explained(path: Path, error: sqlite3.Error) -> OSError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL")):
        return ExplainedError(path, Message("database_locked"), Message("try_once_unlocked"))
    if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")):
        return PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    if name == "SQLITE_ERROR":  # a table or a column is not there
        return _unknown_layout(path)
    return ExplainedError(path, Message("database_damaged"), Message("see_if_opencode_opens_it"))


def _unknown_layout(path: Path) -> ExplainedError:
    return ExplainedError(path, Message("database_of_other_version"), Message("upgrade_either"))


def sessions_in(path: Path) -> list[SessionRef]:
    """Every session, with those of subagents as logs that are no sessions."""
    with opened(path) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        if not tables:  # opencode is only just making it
            return []
        if "session_message" in tables and database.execute(_HAS_LATER_MESSAGES).fetchone():
            raise _unknown_layout(path)
        # Fail here, and once, on a layout in which no session could be read.
        for query in (_FACTS, _MESSAGES, _PARTS):
            database.execute(query, [""])
        rows = database.execute(_LISTING, {"recent": _recent()}).fetchall()
    prefix = layout.location_of(path, "")
    return [
        SessionRef(
            f"{prefix}{session_id}",
            tokens * _BYTES_PER_TOKEN,
            (changed or 0) * 10**6,
            is_session=bool(is_root),
            is_size_estimated=True,
        )
        for session_id, is_root, changed, tokens in rows
    ]


def describe(location: str) -> SessionRef:
    path, session_id = layout.split(location)
    values = {"id": session_id, "recent": _recent()}
    with opened(path) as database:
        row = database.execute(f"{_LISTING} WHERE id = :id", values).fetchone()
        [size] = database.execute(_SIZE, values).fetchone()
    if row is None:
        raise _gone(location)
    return SessionRef(location, size, (row[2] or 0) * 10**6, is_session=bool(row[1]))


def records_of(location: str) -> list[bytes]:
    """A session's records.

    opencode keeps the messages that the user has undone until the next prompt. Those are marked.
    """
    path, session_id = layout.split(location)
    with opened(path) as database:
        row = database.execute(_FACTS, [session_id]).fetchone()
        messages = database.execute(_MESSAGES, [session_id]).fetchall()
        parts: dict[str, list[bytes]] = {}
        for message_id, part_id, data in database.execute(_PARTS, [session_id]):
            parts.setdefault(message_id, []).append(_with_id(part_id, data))
    if row is None:
        raise _gone(location)
    facts, undo = row
    first_undone = text_at(parse(str(undo).encode()), "messageID")
    records = [b'{"session":%b}' % facts.encode()]
    mark = b""
    for message_id, data in messages:
        if message_id == first_undone:
            mark = b',"undone":true'
        info = _with_id(message_id, data)
        own_parts = b",".join(parts.get(message_id, []))
        records.append(b'{"info":%b,"parts":[%b]%b}' % (info, own_parts, mark))
    return records


def last_message(location: str) -> Record:
    """Its own facts, without its parts. Empty if there is none."""
    path, session_id = layout.split(location)
    query = """SELECT CAST(data AS BLOB) FROM message WHERE session_id = ?
        ORDER BY time_created DESC, id DESC LIMIT 1"""
    with opened(path) as database:
        row = database.execute(query, [session_id]).fetchone()
    return (row and parse(row[0])) or {}


def latest_own_messages(path: Path) -> list[bytes]:
    """The latest changes to messages, oldest first, each as `{"info": ...}`.

    An import leaves no event, so these were all made on this tank.
    """
    query = """SELECT CAST(data AS BLOB) FROM event WHERE type LIKE 'message.updated%'
        ORDER BY rowid DESC LIMIT 200"""
    with opened(path) as database:
        has_events = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'event'").fetchone()
        return [data for (data,) in database.execute(query)][::-1] if has_events else []


def latest_in(path: Path, directory: str, begun_before: float) -> str | None:
    """The id of a directory's latest session, among those that had begun by then."""
    query = """SELECT id FROM session WHERE directory = ? AND parent_id IS NULL AND time_created < ?
        ORDER BY time_updated DESC LIMIT 1"""
    with opened(path) as database:
        row = database.execute(query, [encodable(directory), begun_before * 1000]).fetchone()
    return str(row[0]) if row else None


def latest_models(path: Path) -> list[str]:
    """The models of the latest sessions, each as "provider/model"."""
    query = "SELECT model FROM session WHERE model NOT NULL ORDER BY time_updated DESC LIMIT 20"
    with opened(path) as database:
        models = [parse(str(model).encode()) for (model,) in database.execute(query)]
    return [f"{model.get('providerID')}/{model.get('id')}" for model in models if model]


def with_descendants(location: str) -> list[str]:
    """The location of a session, and those of its subagents, parents first."""
    path, session_id = layout.split(location)
    query = """WITH RECURSIVE family (id) AS (
        VALUES (?) UNION SELECT session.id FROM session JOIN family ON parent_id = family.id
    ) SELECT id FROM family"""
    with opened(path) as database:
        return [layout.location_of(path, one) for (one,) in database.execute(query, [session_id])]


def _with_id(row_id: str, data: bytes | None) -> bytes:
    """A row's JSON object, with its id put in first. Parsing it here would be parsing it twice."""
    return b'{"id":%b,%b' % (json.dumps(str(row_id)).encode(), (data or b"")[1:])


def _recent() -> int:
    return int((time.time() - DAY) * 1000)


def _gone(location: str) -> FileNotFoundError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), location)
