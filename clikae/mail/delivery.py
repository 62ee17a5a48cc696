"""Handing an agent its mail, once and in order."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress

from clikae.adapters.registry import ENGINES
from clikae.mail import mailbox, prompts, waits
from clikae.mail.service import MUTES
from clikae.model.agent import Mail
from clikae.store import agent_records
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.system import files, log

_BATCH_BYTES = 20_000
_ENVELOPE_BYTES = 250  # which a batch has only once
_LOST_AFTER_SECONDS = 5
# Enough of SQLite's header to include its change counter, which shows every write; mtime may not.
_DATABASE_HEADER_BYTES = 28


class MailDelivery:
    """One agent's incoming mail. A message counts as read once it is in the session's record.

    `locate` gives the location of the agent's session, if it has one yet.
    """

    def __init__(self, fleet: Fleet, agent: AgentRecord, locate: Callable[[], str | None]) -> None:
        self._store = fleet.store
        self._wakes_per_hour = fleet.settings.wakes_per_hour
        self._agent = agent
        self._locate = locate
        self._handed: list[Mail] = []  # given to the engine, and not yet seen in its record
        self._in_this_turn: list[Mail] = []
        self._cut_off: set[int] = set()  # the ids of mail whose turn ended at a limit
        self._cut_off_is_due = False
        self._cursors: dict[str, str] = {}
        self._mailbox_version: object = None
        self._idle_since: float | None = None
        self._is_due = False
        self._wait_lapses_at: float | None = None  # while an answer is kept for `send --wait`
        self.capped_until: float | None = None

    def recover(self) -> None:
        """Hand over again whatever an earlier run handed over and the engine did not record."""
        if files.exists(mailbox.path_of(self._store)):
            with mailbox.opened(self._store) as box:
                self._handed = box.of(self._agent.name, "handed")
            self._cursors = {}
            self._settle(give_up=True)

    def is_due(self, *, idle: bool) -> bool:
        """Whether there is mail to wake the agent for."""
        if self._handed:
            now = time.monotonic()
            self._idle_since = (self._idle_since or now) if idle else None
            self._settle(give_up=now > (self._idle_since or now) + _LOST_AFTER_SECONDS)
        with suppress(FileNotFoundError):  # no mail was ever sent
            with mailbox.path_of(self._store).open("rb") as file:
                header = file.read(_DATABASE_HEADER_BYTES)
            cap_has_ended = bool(self.capped_until and time.time() > self.capped_until)
            wait_has_lapsed = bool(self._wait_lapses_at and time.time() > self._wait_lapses_at)
            version = (header, cap_has_ended, wait_has_lapsed, self._cut_off_is_due)
            if version != self._mailbox_version:
                with mailbox.opened(self._store) as box:
                    self._is_due = bool(self._next_batch(box))
                self._mailbox_version = version
        return self._is_due and not self._handed

    def take(self) -> str | None:
        """The text to give the engine now, if any."""
        if self._handed:
            return None
        name = self._agent.name
        with mailbox.opened(self._store) as box:
            batch = self._next_batch(box)
            box.mark(name, batch, "handed")
            waiting = [
                wait.question.sender for wait in waits.current(box) if wait.question in batch
            ]
            if any(
                mail.sender != agent_records.USER and mail.id not in self._cut_off for mail in batch
            ):
                box.count_wake(name)
        again = any(mail.id in self._cut_off for mail in batch)
        if again:
            # Move the cursor to the end, so that the earlier delivery is not taken for this one.
            self._is_recorded(b"")
        self._cut_off -= {mail.id for mail in batch}
        self._handed = batch
        self._in_this_turn += batch
        self._idle_since = None
        self._is_due = False
        return prompts.envelope(name, batch, again=again, waiting=waiting) if batch else None

    def turn_ended(self) -> bool:
        """The turn's mail has been dealt with. Returns whether some is left for the next turn."""
        self._settle(give_up=False)
        self._in_this_turn = list(self._handed)
        return bool(self._handed)

    def turn_was_cut_off(self) -> None:
        """The turn's mail is unread again. It wakes no one until `send_cut_off_mail` is called."""
        if self._in_this_turn:
            with mailbox.opened(self._store) as box:
                box.mark(self._agent.name, self._in_this_turn, "unread")
        self._cut_off |= {mail.id for mail in self._in_this_turn}
        self._cut_off_is_due = False
        self._in_this_turn = []
        self._handed = []

    def send_cut_off_mail(self) -> None:
        self._cut_off_is_due = True

    @property
    def has_cut_off_mail(self) -> bool:
        return bool(self._cut_off)

    @property
    def is_resending(self) -> bool:
        return bool(self._cut_off) and self._cut_off_is_due

    def _next_batch(self, box: mailbox.Mailbox) -> list[Mail]:
        """Mail that wakes no one goes along with the next that does."""
        unread = self._without_awaited_answers(box, box.of(self._agent.name, "unread"))
        self._cut_off &= {mail.id for mail in unread}
        self._note_cap(box.capped_until(self._agent.name, self._wakes_per_hour))
        muted = set(box.listed(MUTES).get(self._agent.name, []))
        if not any(self._wakes(mail, muted) for mail in unread):
            return []
        batch: list[Mail] = []
        size = 0
        for mail in unread:
            size += len(prompts.envelope(self._agent.name, [mail]).encode()) - _ENVELOPE_BYTES
            if batch and size >= _BATCH_BYTES:
                break
            batch.append(mail)
        return batch

    def _without_awaited_answers(self, box: mailbox.Mailbox, unread: list[Mail]) -> list[Mail]:
        """The agent's `mail send --wait` prints those, and it is to get each message once."""
        own = [wait for wait in waits.current(box) if wait.question.sender == self._agent.name]
        self._wait_lapses_at = min((wait.lapses_at for wait in own), default=None)
        answers = [waits.answer_to(box, wait.question) for wait in own]
        return [mail for mail in unread if mail not in answers]

    def _wakes(self, mail: Mail, muted: set[str]) -> bool:
        if mail.id in self._cut_off:
            return self._cut_off_is_due
        if mail.quiet or not muted.isdisjoint((mail.sender, mail.to, agent_records.EVERYONE)):
            return False
        return mail.sender == agent_records.USER or not self.capped_until

    def _note_cap(self, until: float | None) -> None:
        if until and not self.capped_until:
            agent_records.log_event(self._store, self._agent.name, "capped")
        self.capped_until = until

    def _settle(self, *, give_up: bool) -> None:
        """Mark handed mail as read if it has arrived.

        With `give_up`, it is otherwise unread again.
        """
        if not self._handed:
            return
        arrived = self._is_recorded(self._handed[0].key.encode())
        if not (arrived or give_up):
            return
        with mailbox.opened(self._store) as box:
            box.mark(self._agent.name, self._handed, "read" if arrived else "unread")
        for mail in self._handed:
            if arrived:
                facts = {"id": mail.id, "from": mail.sender}
                agent_records.log_event(self._store, self._agent.name, "mail", **facts)
            elif mail in self._in_this_turn:
                self._in_this_turn.remove(mail)
        self._handed = []

    def _is_recorded(self, key: bytes) -> bool:
        """Whether any record that was added since the last look holds the key."""
        location = self._locate()
        if location is None:
            return False
        found = False
        with log.ignoring(OSError):  # the mail is then handed over again, which beats losing it
            storage = ENGINES[self._agent.engine].sessions.storage
            records = storage.read_since(location, self._cursors.get(location))
            for record in records:
                found = found or key in record
            self._cursors[location] = records.cursor()
        return found
