"""The senders who are waiting for an answer, as `mail send --wait` does.

A wait lapses unless it is renewed, since the command that waits may be killed at any time.
"""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from clikae.mail.mailbox import Mailbox
from clikae.model.agent import Mail, is_notice
from clikae.store.agent_records import USER

_WAITS = "wait"  # a list in the mailbox: for each message's id, when its sender's wait lapses
_LASTS_SECONDS = 10
_RENEW_AFTER_SECONDS = 3


class Wait(NamedTuple):
    """A message whose sender waits for an answer."""

    question: Mail
    recipients: Sequence[str]
    lapses_at: float


def current(box: Mailbox) -> list[Wait]:
    found = []
    for number, times in box.listed(_WAITS).items():
        question = box.message(int(number))
        lapses_at = max(map(float, times))
        if question and lapses_at > time.time():
            found.append(Wait(question, list(box.deliveries(question.id)), lapses_at))
    return found


def keep_up(box: Mailbox, number: int) -> None:
    """Begin or renew the wait for an answer to that message."""
    now = time.time()
    for other, times in box.listed(_WAITS).items():
        left = max(map(float, times)) - now
        if other == str(number) and left > _LASTS_SECONDS - _RENEW_AFTER_SECONDS:
            return  # every write makes each daemon read the mailbox again
        if other == str(number) or left <= 0:
            end(box, int(other))
    box.put_on_list(_WAITS, str(number), str(now + _LASTS_SECONDS))


def end(box: Mailbox, number: int) -> None:
    for lapses_at in box.listed(_WAITS).get(str(number), []):
        box.put_on_list(_WAITS, str(number), lapses_at, off=True)


def answer_to(box: Mailbox, question: Mail) -> Mail | None:
    """The first later message from one of its recipients, to its sender or to the same room."""
    recipients = box.deliveries(question.id)
    for mail in box.given_after(question.sender, question.id):
        is_to_the_asker = mail.to in (question.sender, question.to)
        is_from_a_recipient = any(_is_same_address(mail.sender, name) for name in recipients)
        if is_to_the_asker and is_from_a_recipient and not is_notice(mail):
            return mail
    return None


def _is_same_address(one: str, other: str) -> bool:
    """A host signs with its own name, which need not be the one that ssh knows it by."""
    return one.partition("@")[:2] == other.partition("@")[:2]


def would_deadlock(box: Mailbox, sender: str, recipients: Collection[str]) -> bool:
    """Whether every recipient is waiting for the sender, directly or through others.

    It is asked just after the sender's message was stored.
    """
    if sender == USER:
        return False
    waiting_for = {
        wait.question.sender: wait.recipients
        for wait in current(box)
        if _blocks_its_sender(box, wait, sender)
    }
    to_check = list(recipients)
    checked = {sender}
    while to_check:
        name = to_check.pop()
        if name in checked:
            continue
        if name not in waiting_for:
            return False
        checked.add(name)
        to_check += waiting_for[name]
    return True


def _blocks_its_sender(box: Mailbox, wait: Wait, newest_sender: str) -> bool:
    if wait.question.sender == USER:  # a person can answer from another terminal
        return False
    answer = answer_to(box, wait.question)
    if answer is None:
        return True
    # Two messages that crossed: the later ends the first wait, but its sender never saw the
    # question, so nothing will come back.
    has_seen_it = box.deliveries(wait.question.id).get(newest_sender) == "read"
    return answer.id == box.last_id() and not has_seen_it
