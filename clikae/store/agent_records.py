"""The agents on record. Each has a folder in `agents/`, which outlasts its processes."""

from __future__ import annotations

import json
import re
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from clikae.model import json_output
from clikae.model.agent import Autonomy, Permissions
from clikae.store.store import Store
from clikae.system import files, locks, log
from clikae.text.errors import CodedError, UnreadableError
from clikae.text.message import Message

FORMAT = 1
USER = "user"
EVERYONE = "all"
NAME = r"[a-z0-9][a-z0-9._-]{0,39}"
FOLDER_PREFIX = "clikae-agent-"

_MAX_EVENT_BYTES = 20 * 10**6


@dataclass
class AgentRecord:
    """What is stored about an agent, in its `agent.json`."""

    name: str
    tank: str  # its key
    cwd: str
    permissions: Permissions = "ask"
    args: list[str] = field(default_factory=list)
    suspend_after: float | None = None
    session: str | None = None
    folder: str | None = None  # of its sockets, while it runs
    # Its state whenever it has no daemon.
    ended: Literal["exited", "suspended", "stopped"] = "exited"
    trouble: str | None = None  # why it exited
    tank_id: str | None = None  # tells its tank from a later one of the same name
    auto: Autonomy | None = None  # its own level; with none, it follows the store's
    is_trusted: bool = False  # the user has vouched for its directory, on whichever tank
    is_carried: bool = False  # its session came from another tank, and has not been opened since
    # For those who mail it while it runs: whether it is waiting at a limit, and until when.
    is_dry: bool = False
    resets_at: float | None = None

    @property
    def engine(self) -> str:
        return self.tank.partition("/")[0]


def check_name(name: str) -> None:
    if not re.fullmatch(NAME, name) or name in (USER, EVERYONE):
        raise CodedError("bad_agent_name", name=name[:60], user=USER, everyone=EVERYONE)


def home_of(store: Store, name: str) -> Path:
    return store.root / "agents" / name


def outbox_of(store: Store, name: str) -> Path:
    return store.root / "mail" / "spool" / name


def names(store: Store) -> list[str]:
    return sorted(
        entry.name for entry in files.entries(store.root / "agents") if _may_be_an_agent(entry.path)
    )


def _may_be_an_agent(folder: str) -> bool:
    """One whose folder cannot be read keeps its name, and loading it says what is wrong."""
    try:
        return files.exists(f"{folder}/agent.json")
    except UnreadableError as error:
        log.swallowed(error)
        return True


def load(store: Store, name: str) -> AgentRecord:
    import msgspec

    known = names(store)
    if name not in known:
        listed = Message("there_are", names=", ".join(known)) if known else None
        raise CodedError("unknown_agent", name=name[:60], next_step=listed)
    path = home_of(store, name) / "agent.json"
    document = files.read_json(path)
    if document.get("format") == FORMAT:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(document | {"name": name}, AgentRecord)
    raise UnreadableError(path, Message("unknown_format"))


def save(store: Store, record: AgentRecord) -> None:
    """Write an agent's record. While the agent runs, only its daemon does this."""
    files.write_text(
        home_of(store, record.name) / "agent.json",
        json.dumps({"format": FORMAT, **asdict(record)}, indent=2),
    )


def socket_link(store: Store, name: str) -> Path:
    """A link to the daemon's socket."""
    return home_of(store, name) / "line"


def daemon_lock(store: Store, name: str) -> Path:
    """Held by the agent's daemon."""
    return home_of(store, name) / "companion.lock"


def is_running(store: Store, name: str) -> bool:
    return locks.is_locked(daemon_lock(store, name))


def events_file(store: Store, name: str) -> Path:
    return home_of(store, name) / "events.jsonl"


def log_event(store: Store, name: str, kind: str, /, **facts: object) -> None:
    path = events_file(store, name)
    if path.exists() and path.stat().st_size > _MAX_EVENT_BYTES:
        path.replace(path.with_suffix(".old"))
    files.append_line(
        path,
        json.dumps({"at": json_output.iso(time.time()), "agent": name, "event": kind, **facts}),
    )
