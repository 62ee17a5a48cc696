"""Handing an agent its mail, once and in order. A message counts as delivered when it is in the session's record."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate

from clikae.adapters.registry import ENGINES
from clikae.mail import mailbox, prompts
from clikae.mail.service import MUTES
from clikae.model.agent import Mail
from clikae.store import agent_records
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.system import files

_BATCH_BYTES = 20_000
_LOST_AFTER_SECONDS = 5


class MailDelivery:
    def __init__(self, fleet: Fleet, record: AgentRecord, records: Callable[[], list[str]]) -> None:
        self._record, name = record, record.name
        self._store, self._cap, self._name, self._records = fleet.store, fleet.settings.wakes_per_hour, name, records
        self._handed: list[Mail] = []
        self._cursors: dict[str, str] = {}
        self._seen: object = None
        self._idle_since: float | None = None
        self._is_due = False
        self.capped_until: float | None = None

    def recover(self) -> None:
        """Whatever an earlier run handed over and the engine did not record is handed over again."""
        if files.exists(mailbox.path_of(self._store)):
            with mailbox.opened(self._store) as box:
                self._handed, self._cursors = box.of(self._name, "handed"), {}
            self._settle(give_up=True)

    def is_due(self, *, idle: bool) -> bool:
        if self._handed:
            self._idle_since = (self._idle_since or time.monotonic()) if idle else None
            self._settle(give_up=time.monotonic() > (self._idle_since or time.monotonic()) + _LOST_AFTER_SECONDS)
        with suppress(FileNotFoundError):
            # The header's counter of changes is exact, where a file's time can be too coarse.
            with mailbox.path_of(self._store).open("rb") as file:
                seen = file.read(28), bool(self.capped_until and time.time() > self.capped_until)
            if seen != self._seen:
                with mailbox.opened(self._store) as box:
                    self._seen, self._is_due = seen, bool(self._batch(box))
        return self._is_due and not self._handed

    def _batch(self, box: mailbox.Mailbox) -> list[Mail]:
        """Mail that wakes no one goes along with the next that does."""
        unread, muted = box.of(self._name, "unread"), set(box.listed(MUTES).get(self._name, []))
        waking = [
            one for one in unread if not one.quiet and muted.isdisjoint((one.sender, one.to, agent_records.EVERYONE))
        ]
        until = box.capped_until(self._name, self._cap)
        if until and not self.capped_until:
            agent_records.log_event(self._store, self._name, "capped")
        self.capped_until = until
        if not any(one.sender == agent_records.USER or not until for one in waking):
            return []
        sizes = accumulate(len(prompts.envelope(self._name, [one]).encode()) - 250 for one in unread)
        return [one for one, size in zip(unread, sizes, strict=True) if size < _BATCH_BYTES] or unread[:1]

    def take(self) -> str | None:
        if self._handed:
            return None
        with mailbox.opened(self._store) as box:
            self._handed, self._idle_since, self._is_due = self._batch(box), None, False
            box.mark(self._name, self._handed, "handed")
            if any(one.sender != agent_records.USER for one in self._handed):
                box.count_wake(self._name)
        return prompts.envelope(self._name, self._handed) if self._handed else None

    def _settle(self, *, give_up: bool) -> None:
        if self._handed and ((arrived := self._is_recorded(self._handed[0].key.encode())) or give_up):
            with mailbox.opened(self._store) as box:
                box.mark(self._name, self._handed, "read" if arrived else "unread")
            for one in self._handed if arrived else ():
                agent_records.log_event(self._store, self._name, "mail", **{"id": one.id, "from": one.sender})
            self._handed = []

    def _is_recorded(self, key: bytes) -> bool:
        for path in self._records():
            with suppress(OSError):  # the mail is then handed over again, which is better than losing it
                lines = ENGINES[self._record.engine].sessions.storage.read_since(path, self._cursors.get(path))
                found = any(key in line for line in lines)
                self._cursors[path] = lines.cursor()
                if found:
                    return True
        return False
