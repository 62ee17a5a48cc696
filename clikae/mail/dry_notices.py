"""Telling whoever has mailed an agent that it is dry.

If it is dry already, the send itself says so. If it runs dry before it has dealt with the message,
its daemon mails the sender a notice.
"""

from __future__ import annotations

import hashlib
import time

from clikae.mail import mailbox, waits
from clikae.mail.mailbox import Mailbox
from clikae.model import formatting
from clikae.model.agent import NOTICE_KEY_PREFIX, Mail, is_notice
from clikae.store import agent_records
from clikae.store.store import Store
from clikae.system import files, log
from clikae.text.errors import UnreadableError
from clikae.text.message import Message

_TOLD = "told it is dry"  # a list in the mailbox: for each agent, the ids of those messages


def note_about(store: Store, name: str) -> Message | None:
    """What a sender is told, if that name is a running agent that is dry."""
    if name not in agent_records.names(store) or not agent_records.is_running(store, name):
        return None
    with log.ignoring(UnreadableError):  # its mail is stored all the same
        record = agent_records.load(store, name)
        if record.is_dry:
            return _note(name, record.resets_at)
    return None


def _note(name: str, resets_at: float | None) -> Message:
    now = time.time()
    if resets_at and resets_at > now:
        return Message("recipient_dry_until", name=name, time=formatting.when(resets_at, now))
    return Message("recipient_dry", name=name)


def mark_told(box: Mailbox, name: str, number: int) -> None:
    """Record that a message's sender knows, so that no notice follows."""
    box.put_on_list(_TOLD, name, str(number))


def tell_senders(store: Store, name: str, resets_at: float | None) -> None:
    """Mail one notice to each sender whose mail waits for this agent, and who has not been told."""
    if not files.exists(mailbox.path_of(store)):
        return
    with mailbox.opened(store) as box:
        untold = _untold(box, name)
        for sender in dict.fromkeys(mail.sender for mail in untold):
            theirs = [mail for mail in untold if mail.sender == sender]
            text = Message("notice_from_clikae", notice=_note(name, resets_at))
            digest = hashlib.sha256(f"{name} {theirs[-1].key}".encode()).hexdigest()[:16]
            is_quiet = all(mail.quiet for mail in theirs)
            key = NOTICE_KEY_PREFIX + digest
            notice = Mail(0, name, sender, time.time(), str(text), key, is_quiet)
            box.add(notice, {sender: "unread"})
        for mail in untold:
            mark_told(box, name, mail.id)


def _untold(box: Mailbox, name: str) -> list[Mail]:
    told = box.listed(_TOLD).get(name, [])
    awaited = [wait.question.id for wait in waits.current(box)]
    return [
        mail
        for mail in box.of(name, "unread")
        if str(mail.id) not in told
        and mail.id not in awaited  # the command that waits will say so
        and not is_notice(mail)  # or two dry agents would go on telling each other
        and mail.sender != name
        and "@" not in mail.sender  # nothing goes to another host without the user's yes
    ]
