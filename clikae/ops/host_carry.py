"""Carrying a session to another machine, bringing one here, and opening one there."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from clikae.hosts import arriving, departing, link
from clikae.model.consent import Consent, ConsentKind, Consents
from clikae.model.host_messages import Arrival, ArrivalWish, Arrived, Departure, Fetch
from clikae.model.session import Session
from clikae.ops import host_listings
from clikae.ops.results import CarryResult
from clikae.relay import tos_notice
from clikae.sessions import carried_away
from clikae.sessions.enclosing import is_inside_an_engine
from clikae.store.fleet import Fleet
from clikae.store.settings import Host
from clikae.system import ssh
from clikae.text.errors import CodedError


class HostCarry(NamedTuple):
    """A proposed carry between this machine and a host, in either direction."""

    host: Host
    wish: ArrivalWish
    arrival: Arrival
    consents: list[Consent]
    warnings: list[str]

    @property
    def source(self) -> str:
        return f"{self.wish.departure.engine}/{self.wish.departure.tank}"

    @property
    def target(self) -> str:
        return f"{self.arrival.engine}/{self.arrival.tank}"


def refuse_inside_an_engine(fleet: Fleet) -> None:
    if is_inside_an_engine(fleet):
        raise CodedError("host_carry_needs_the_user")


def _exchange_readings(fleet: Fleet, host: Host) -> None:
    """Share fuel readings first, or a tank on the dry account would not be known to be dry."""
    host_listings.ask_for_fuel(link.Link(fleet, host), host_listings.own_evidence(fleet))


def _all_consents(fleet: Fleet, departure: Departure, arrival: Arrival) -> list[Consent]:
    needed = [*departing.consents(departure, arrival), *arrival.consents]
    is_one_account = departure.account is not None and departure.account == arrival.account
    if not (is_one_account or tos_notice.was_shown(fleet.store)):
        needed.append(tos_notice.consent())
    return needed


def _agreed(fleet: Fleet, carry: HostCarry, consents: Consents) -> ArrivalWish:
    """The request to send, with the tank that the user was shown and their consents."""
    consents.require(carry.consents)
    kinds: list[ConsentKind] = [consent.kind for consent in carry.consents]
    if "terms" in kinds:
        tos_notice.mark_shown(fleet.store)
    wish = carry.wish
    return ArrivalWish(wish.departure, carry.target, wish.cwd, wish.will_start, kinds)


def propose_sending(
    fleet: Fleet, session: Session, host_name: str, tank: str, cwd: str | None, *, will_start: bool
) -> HostCarry:
    """`tank` and `cwd` are the host's."""
    refuse_inside_an_engine(fleet)
    host = link.named(fleet, host_name)
    departure = departing.describe(fleet, session)
    _exchange_readings(fleet, host)
    wish = ArrivalWish(departure, tank or None, as_typed_for_a_host(cwd), will_start)
    arrival = link.Link(fleet, host).ask("propose_arrival", wish, Arrival)
    arrival.consents = [
        consent._replace(reason=link.remark_of(host, consent.reason), crosses_binding=True)
        for consent in arrival.consents
    ]
    warnings = [*departure.warnings, *(link.remark_of(host, one) for one in arrival.warnings)]
    return HostCarry(host, wish, arrival, _all_consents(fleet, departure, arrival), warnings)


def as_typed_for_a_host(path: str | None) -> str | None:
    """This machine's shell has turned `~` into its own home, which the host's may not be."""
    if path and path.partition("/")[0] in (".", ".."):
        raise CodedError("relative_path_for_host", path=path)
    if path and Path(path).is_relative_to(Path.home()):
        return os.path.join("~", Path(path).relative_to(Path.home()))
    return path


def send(fleet: Fleet, session: Session, carry: HostCarry, consents: Consents) -> Arrived:
    wish = _agreed(fleet, carry, consents)
    with tempfile.TemporaryFile() as file:
        departing.pack(fleet, session, carry.arrival, consents, file)
        arrived = link.Link(fleet, carry.host).ask("arrive", wish, Arrived, sends=file)
    arrived.notes = [link.remark_of(carry.host, note) for note in arrived.notes[:5]]
    route = f"{carry.source} → {carry.target}@{carry.host.name}"
    fleet.store.add_to_history(f"to: {route} ({mechanism_of(carry)} {session.id})")
    carried_away.record(fleet.store, session, carry.host.name, arrived.session)
    return arrived


def mechanism_of(carry: HostCarry) -> Literal["resume", "import"]:
    return "resume" if carry.arrival.is_whole else "import"


def propose_bringing(
    fleet: Fleet, host: Host, reference: str, tank: str | None, cwd: str | None
) -> HostCarry:
    refuse_inside_an_engine(fleet)
    _exchange_readings(fleet, host)
    departure = link.Link(fleet, host).ask("describe", reference, Departure)
    wish = ArrivalWish(departure, tank, cwd and str(fleet.context.absolute(cwd)))
    arrival = arriving.propose(fleet, wish)
    warnings = [*(link.remark_of(host, one) for one in departure.warnings[:5]), *arrival.warnings]
    return HostCarry(host, wish, arrival, _all_consents(fleet, departure, arrival), warnings)


def bring(fleet: Fleet, reference: str, carry: HostCarry, consents: Consents) -> Arrived:
    wish = _agreed(fleet, carry, consents)
    fetch = Fetch(reference, carry.arrival, wish.consents)
    with tempfile.TemporaryFile() as file:
        link.Link(fleet, carry.host).ask("fetch", fetch, bool, receives=file)
        return arriving.take(fleet, wish, carry.host.name, file)


def opening_command(
    fleet: Fleet, host: Host, reference: str, args: Sequence[str], *, was_carried: bool
) -> list[str]:
    """The command that goes on with a host's session, on this terminal."""
    words = ["hosts", "open", *(["--carried"] * was_carried), "--", reference, *args]
    command = link.command_on(host, words)
    has_terminal = fleet.context.has_terminal
    return ssh.command_line(host.name, command, host.timeout, has_terminal=has_terminal)


def as_json(carry: HostCarry, arrived: Arrived, argv: Sequence[str]) -> CarryResult:
    return {
        "mechanism": mechanism_of(carry),
        "from": carry.source,
        "to": carry.target,
        "session": arrived.session,
        "brief": None,
        "argv": list(argv),
        "context_tokens": None,
        "brief_tokens": None,
        "host": carry.host.name,
        "cwd": carry.arrival.cwd,
    }
