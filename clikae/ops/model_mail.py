"""Mail through the MCP server. An agent uses its own name, and any other session its tank's."""

from __future__ import annotations

import os
import re
import zlib

from clikae.mail import commands, file_transport
from clikae.mail.service import MailService
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.ops import mail as mail_op
from clikae.ops.asker import Asker
from clikae.ops.model_answers import DATA_NOTE, masked_excerpt
from clikae.store import agent_records, boundaries
from clikae.store.agent_records import EVERYONE, USER
from clikae.text.errors import CodedError

_MAX_MESSAGES = 10
_MAX_TEXT_LENGTH = 16_000
_MAX_ANSWER_LENGTH = 20_000


def address_of(tank: Tank) -> str:
    """An address is short and in small letters, so some names need a number to stay apart."""
    address = f"tank.{tank.engine}.{tank.name}"
    if re.fullmatch(agent_records.NAME, address):
        return address
    return f"{address[:30].lower()}.{zlib.crc32(tank.key.encode()):08x}"


def send(asker: Asker, to: str, text: str) -> Record:
    fleet = asker.fleet
    if to == EVERYONE or to.startswith("#"):
        raise CodedError("one_recipient_only")
    recipient = _end_named(asker, to)
    if recipient:
        is_barred = bool(boundaries.against_reading(fleet, asker.tank, recipient[0], asker.cwd))
    else:
        is_barred = asker.tank.solo and to != USER
    if is_barred:
        raise CodedError("recipient_out_of_reach", to=to[:60])
    if file_transport.is_inside_agent(fleet.context):
        return mail_op.send(fleet.context, to, text)
    address = _own_address(asker)
    sent = MailService(fleet, address, is_agent=True).send(to, text, os.urandom(8).hex())
    return {"from": address, **sent}


def read(asker: Asker) -> Record:
    """Mail from across a boundary stays unread, and so does what there is no room for."""
    context = asker.fleet.context
    answer: Record = {"note": DATA_NOTE}
    if not file_transport.is_inside_agent(context):
        answer["your_address"] = _own_address(asker)

    def run(command: commands.Read) -> list[Record]:
        return list(mail_op.run(context, command, answer.get("your_address")))

    readable = [mail for mail in run(commands.Read(peek=True)) if _may_read(asker, mail["from"])]
    batch = readable[:_MAX_MESSAGES]
    while len(batch) > 1 and sum(len(mail["text"]) for mail in batch) > _MAX_ANSWER_LENGTH:
        batch.pop()
    messages = run(commands.Read(ids=[mail["id"] for mail in batch]))
    for message in messages:
        message["text"] = masked_excerpt(message["text"], _MAX_TEXT_LENGTH)
    return answer | {"messages": messages, "has_more": len(readable) > len(batch)}


def _may_read(asker: Asker, sender: str) -> bool:
    end = _end_named(asker, sender)
    return end is None or not boundaries.against_reading(asker.fleet, end[0], asker.tank, end[1])


def _own_address(asker: Asker) -> str:
    address = address_of(asker.tank)
    if address in agent_records.names(asker.fleet.store):
        raise CodedError("address_is_an_agents", address=address)
    return address


def _end_named(asker: Asker, name: str) -> tuple[Tank, str | None] | None:
    """The tank behind an address, and its directory if that is known. None for the user's own."""
    fleet = asker.fleet
    if name in agent_records.names(fleet.store):
        record = agent_records.load(fleet.store, name)
        return fleet.named(record.tank), record.cwd
    return next(((tank, None) for tank in fleet.ai_tanks if address_of(tank) == name), None)
