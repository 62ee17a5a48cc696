"""The rules of mail: who gets a message, and which wait for a yes.

Each operation returns what is shown as JSON.
"""

from __future__ import annotations

import re
import time
from typing import Any

from clikae.mail import commands, dry_notices, mailbox, remote, waits
from clikae.mail.commands import MailCommand
from clikae.mail.mailbox import DeliveryState, Mailbox
from clikae.model import formatting, json_output
from clikae.model.agent import Mail, Request
from clikae.model.json_access import Record
from clikae.model.plain_text import encodable
from clikae.model.tank import Tank
from clikae.store import agent_records, boundaries
from clikae.store.agent_records import EVERYONE, USER
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import files, log
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

MAX_BYTES = 16_000
# The kinds of list in the mailbox.
NAMES = "name"
ROOMS = "room"
MUTES = "mute"
FRESH_STARTS = "fresh start"  # the last message before a name passed across a boundary


def check_text(text: str) -> None:
    if not text.strip():
        raise CodedError("empty_message")
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise CodedError("message_too_long", max_bytes=MAX_BYTES)


def as_json(mail: Mail) -> Record:
    return {
        "id": mail.id,
        "from": mail.sender,
        "to": mail.to,
        "sent_at": json_output.iso(mail.sent_at),
        "text": mail.text,
    }


class MailService:
    """The mail commands, acting for one name.

    `is_agent` is false for the user, and for the user's scripts under any name.
    """

    def __init__(self, fleet: Fleet, name: str, *, is_agent: bool) -> None:
        if not re.fullmatch(rf"{agent_records.NAME}(@[\w.-]{{1,100}})?", name) or name == EVERYONE:
            raise CodedError("bad_address", name=name[:60])
        self._fleet = fleet
        self._store = fleet.store
        self._name = name
        self._is_agent = is_agent

    def run(self, command: MailCommand) -> Any:
        """Returns what the command prints as JSON."""
        match command:
            case commands.Send(to, text, key, quiet, wait):
                return self.send(to, text, key, quiet, wait)
            case commands.Answer(number, is_last_look, peek):
                return self.answer(number, is_last_look, peek)
            case commands.Read(peek, ids):
                return self.read(peek, ids)
            case commands.Log(limit):
                return self.log(limit)
            case commands.Join(room, leave):
                return self.join(room, leave)
            case commands.Rooms():
                return self.rooms()
            case commands.Mute(source, off):
                return self.mute(source, off)

    def send(self, to: str, text: str, key: str, quiet: bool = False, wait: bool = False) -> Record:
        check_text(text)
        if wait and quiet:
            raise CodedError("quiet_and_wait")
        if wait and to == self._name:
            raise CodedError("wait_for_oneself")
        mail = Mail(0, self._name, to, time.time(), encodable(text), key, quiet)
        notes: list[str] = []
        if "@" in to:
            remote.host_of(self._fleet, to)
            if not self._is_agent:
                notes = remote.send(self._fleet, mail)
        with mailbox.opened(self._store) as box:
            # The boundaries as they are, now that the lock is held.
            self._fleet = self._fleet.reloaded()
            recipients = {name: self._state_for(name) for name in self._recipients(box, to)}
            number = box.add(mail, recipients)
            box.put_on_list(NAMES, self._name, self._name)
            notes += [
                note
                for name, state in recipients.items()
                if (note := self._note(box, number, name, state))
            ]
            is_deadlock = wait and waits.would_deadlock(box, self._name, recipients)
            if wait and not is_deadlock:
                waits.keep_up(box, number)
        if is_deadlock:  # raised only now, so that the message is kept
            raise CodedError("waiting_for_each_other", id=number, to=to)
        return {"id": number, "to": list(recipients), "notes": notes}

    def answer(self, number: int, is_last_look: bool = False, peek: bool = False) -> Record | None:
        """The answer to one of this name's messages. It is an error if none can come for now."""
        with mailbox.opened(self._store) as box:
            question = box.message(number)
            if question is None or question.sender != self._name or number <= self._start(box):
                raise CodedError("not_your_message", id=number)
            answer = waits.answer_to(box, question)
            problem = None if answer else self._why_no_answer(box, question)
            if answer and not peek:
                box.mark(self._name, [answer], "read")
            if answer or problem or is_last_look or peek:
                waits.end(box, number)
            else:
                waits.keep_up(box, number)
        if problem:
            raise problem
        return as_json(answer) if answer else None

    def _why_no_answer(self, box: Mailbox, question: Mail) -> CodedError | None:
        """None while any recipient could still answer."""
        names = [name for name, state in box.deliveries(question.id).items() if state != "refused"]
        if not names:
            return CodedError("mail_refused", id=question.id)
        notes = [note for name in names if (note := dry_notices.note_about(self._store, name))]
        if len(notes) < len(names):
            return None
        for name in names:
            dry_notices.mark_told(box, name, question.id)
        return CodedError("no_answer_while_dry", notes=" ".join(notes).removesuffix("."))

    def _recipients(self, box: Mailbox, to: str) -> list[str]:
        agents = agent_records.names(self._store)
        rooms = box.listed(ROOMS)
        known = [*agents, USER, *(name for name in box.listed(NAMES) if "@" not in name)]
        if "@" in to or to in known:
            return [to]
        if to != EVERYONE and to not in rooms:
            addresses = ", ".join(dict.fromkeys([*known, EVERYONE, *rooms]))
            raise CodedError("unknown_recipient", to=to[:60], addresses=addresses)
        names = rooms.get(to) or [
            name for name in agents if agent_records.load(self._store, name).ended != "stopped"
        ]
        others = [name for name in names if name != self._name]
        if not others:
            raise CodedError("empty_room", to=to)
        return others

    def _state_for(self, recipient: str) -> DeliveryState:
        if "@" in recipient:
            return "held" if self._is_agent else "read"
        from_remote_agent = "@" in self._name and not self._name.startswith(f"{USER}@")
        is_from_a_model = self._is_agent or from_remote_agent
        return "held" if is_from_a_model and self._crosses_a_boundary(recipient) else "unread"

    def _note(self, box: Mailbox, number: int, name: str, state: DeliveryState) -> str | None:
        if state == "held":
            return Message("mail_needs_approval", request_id=held_id(number, name))
        if name in agent_records.names(self._store) and not agent_records.is_running(
            self._store, name
        ):
            return Message("recipient_not_running", name=name)
        dry = dry_notices.note_about(self._store, name)
        if dry:
            dry_notices.mark_told(box, name, number)
            return dry
        until = self._name != USER and box.capped_until(name, self._fleet.settings.wakes_per_hour)
        return (
            Message("wakes_used_up", name=name, time=formatting.clock(until, time.time()))
            if until
            else None
        )

    def read(self, peek: bool = False, ids: list[int] | None = None) -> list[Record]:
        with (mailbox.viewed if peek else mailbox.opened)(self._store) as box:
            unread = [one for one in box.of(self._name, "unread") if ids is None or one.id in ids]
            if not peek:
                box.mark(self._name, unread, "read")
                box.put_on_list(NAMES, self._name, self._name)
        return list(map(as_json, unread))

    def log(self, limit: int) -> list[Record]:
        with mailbox.viewed(self._store) as box:
            found = box.log(None if self._name == USER else self._name, limit, self._start(box))
        return [as_json(mail) | {"deliveries": states} for mail, states in found]

    def _start(self, box: Mailbox) -> int:
        """The id up to which this name's mail was an earlier agent's, across a boundary."""
        starts = box.listed(FRESH_STARTS).get(self._name, []) if self._is_agent else []
        return max(map(int, starts), default=0)

    def join(self, room: str, leave: bool = False) -> str:
        room = "#" + room.removeprefix("#")
        if not re.fullmatch(rf"#{agent_records.NAME}", room):
            raise CodedError("bad_room_name", room=room[:60])
        with mailbox.opened(self._store) as box:
            if leave and self._name not in box.listed(ROOMS).get(room, []):
                raise CodedError("not_in_room", name=self._name, room=room)
            box.put_on_list(ROOMS, room, self._name, off=leave)
        return f"{self._name} {'has left' if leave else 'is in'} {room}."

    def rooms(self) -> list[Record]:
        with mailbox.viewed(self._store) as box:
            return [
                {"room": room, "members": members} for room, members in box.listed(ROOMS).items()
            ]

    def mute(self, source: str, off: bool = False) -> str:
        with mailbox.opened(self._store) as box:
            if source != EVERYONE and source not in box.listed(ROOMS) and not off:
                self._recipients(box, source)
            box.put_on_list(MUTES, self._name, source, off=off)
        return f"Mail from {source} {'wakes' if off else 'no longer wakes'} {self._name}."

    def _tank_of(self, name: str) -> Tank | None:
        """An agent's tank. None for the user, and for the user's scripts."""
        if name not in agent_records.names(self._store):
            return None
        return self._fleet.named(agent_records.load(self._store, name).tank)

    def _crosses_a_boundary(self, recipient: str) -> bool:
        if recipient == USER:
            return False
        try:
            ends = [self._tank_of(self._name), self._tank_of(recipient)]
        except ClikaeError as error:  # a tank that cannot be found may be solo
            log.swallowed(error)
            return True
        return boundaries.stops_mail(*ends)


def held_id(number: int, recipient: str) -> str:
    return f"mail:{number}:{recipient.removeprefix('#')}"


def held(fleet: Fleet) -> list[Request]:
    with mailbox.viewed(fleet.store) as box:
        found = box.held()
    return [
        Request(
            held_id(mail.id, to), mail.sender, "permission", "mail", {"to": to, "text": mail.text}
        )
        for to, mail in found
    ]


def release(fleet: Fleet, request_id: str, allowed: bool) -> None:
    with mailbox.opened(fleet.store) as box:
        found = [(to, mail) for to, mail in box.held() if held_id(mail.id, to) == request_id]
        if not found:
            raise CodedError("nothing_waiting", request_id=request_id[:60])
    to, mail = found[0]
    if allowed and "@" in to:
        remote.host_of(fleet, to)
        remote.send(fleet, mail)  # the other end ignores a key that it has had
    with mailbox.opened(fleet.store) as box:
        box.mark(to, [mail], ("read" if "@" in to else "unread") if allowed else "refused")


def hold_for_new_owner(store: Store, name: str) -> int:
    """Keep a name's mail from the agent that takes it over across a boundary.

    Unread mail then waits for the user's yes. Returns how many messages that is.
    """
    if not files.exists(mailbox.path_of(store)):
        return 0
    with mailbox.opened(store) as box:
        waiting = [*box.of(name, "unread"), *box.of(name, "handed")]
        box.mark(name, waiting, "held")
        box.put_on_list(FRESH_STARTS, name, str(box.last_id()))
    return len(waiting)
