"""The mail, sorted into conversations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from clikae.mail import commands, service
from clikae.model.agent import Request
from clikae.model.json_access import Record
from clikae.ops import mail
from clikae.store.agent_records import EVERYONE, USER
from clikae.store.fleet import Fleet
from clikae.text.phrase import Phrase, joined

_MAX_MESSAGES = 1000


class Conversation(NamedTuple):
    """The mail between two names, or in one room."""

    addresses: tuple[str, ...]  # whom the user writes to in it
    messages: Sequence[Record] = ()  # oldest first, as `mail log` gives them

    @property
    def identity(self) -> object:
        return self.addresses

    @property
    def title(self) -> str:
        has_the_user = len(self.addresses) == 1 and not _is_a_room(self.addresses[0])
        return joined(" ↔ ", [Phrase("you")] * has_the_user + list(self.addresses))

    @property
    def is_unanswered(self) -> bool:
        """Whether its last message is one to the user."""
        return bool(self.messages) and USER in self.messages[-1]["deliveries"]


class Post(NamedTuple):
    """All the mail at one moment."""

    conversations: Sequence[Conversation] = ()  # the latest first
    held: Sequence[Request] = ()  # messages that wait for the user's yes


def read(fleet: Fleet) -> Post:
    by_addresses = defaultdict(list)
    for message in mail.run(fleet.context, commands.Log(_MAX_MESSAGES)):
        by_addresses[_addresses_of(message)].append(message)
    conversations = [Conversation(*found) for found in by_addresses.items()]
    conversations.sort(key=lambda conversation: -conversation.messages[-1]["id"])
    return Post(conversations, service.held(fleet))


def _is_a_room(address: str) -> bool:
    return address.startswith("#") or address == EVERYONE


def _addresses_of(message: Record) -> tuple[str, ...]:
    to = message["to"]
    if _is_a_room(to):
        return (to,)
    return tuple(sorted({message["from"], to} - {USER})) or (USER,)
