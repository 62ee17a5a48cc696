"""A carry between machines, on the one that has the session."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import IO

from clikae.hosts import bundle, places
from clikae.model import formatting, json_output
from clikae.model.consent import Consent, Consents
from clikae.model.conversation import Step
from clikae.model.host_messages import Arrival, Departure
from clikae.model.plain_text import shorten
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay import importing
from clikae.sessions import live
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.text.message import Message
from clikae.text.phrase import joined


def account_key(tank: Tank) -> str | None:
    return account_of(tank).key_on(tank.engine)


def accounts_bound_to(fleet: Fleet, directory: str | None) -> list[str | None] | None:
    """None if the directory is not bound."""
    keys = bindings.keys_at(fleet, directory)
    return [account_key(tank) for tank in fleet.ai_tanks if tank.key in keys] if keys else None


def describe(fleet: Fleet, session: Session) -> Departure:
    tank = session.tank
    open_session = live.find_open([tank], session.id)
    warnings = [Message("still_open", place=live.whereabouts(open_session))] if open_session else []
    return Departure(
        session.id,
        shorten(session.title, 200),
        tank.engine,
        tank.name,
        account_key(tank),
        places.describe(session.cwd, with_changes=True) if session.cwd else None,
        bundle.can_travel_whole(tank.engine),
        tank.solo,
        accounts_bound_to(fleet, session.cwd),
        list(warnings),
    )


def consents(departure: Departure, arrival: Arrival) -> list[Consent]:
    """What the machine that has the session needs the user to agree to."""
    source = f"{departure.engine}/{departure.tank}"
    target = f"{arrival.engine}/{arrival.tank}"
    needed = []
    if arrival.engine != departure.engine:
        needed.append(Consent("other_vendor", Message("to_other_vendor", target=target)))
    boundaries = [Message("solo_source", source=source)] if departure.is_solo else []
    if not stays_inside(departure.bound_to, [arrival.account]):
        directory = formatting.place(departure.place.root if departure.place else None)
        boundaries.append(Message("account_outside_binding", directory=directory, target=target))
    if boundaries:
        needed.append(Consent("leave_boundary", joined(". ", boundaries), True))
    return needed


def stays_inside(bound_to: Sequence[str | None] | None, accounts: Sequence[str | None]) -> bool:
    """Whether work that is bound to some accounts would be on those alone."""
    return bound_to is None or all(account and account in bound_to for account in accounts)


def pack(
    fleet: Fleet, session: Session, arrival: Arrival, given: Consents, file: IO[bytes]
) -> None:
    """Write what is to be sent, once the boundaries have been checked again under the lock."""
    with fleet.locked() as current:
        session = session._replace(tank=current.require_same(session.tank))
        given.require_still(consents(describe(current, session), arrival))
    if arrival.is_whole:
        bundle.pack(fleet.store, session, file)
        return
    imported, losses = importing.prepare(fleet, session, arrival.cwd)
    summary = [Step("summary", imported.summary)] if imported.summary else []
    export = json_output.conversation_json(session, [*summary, *imported.steps])
    file.write(json.dumps({"steps": export["steps"], "losses": losses}).encode())
    file.seek(0)
