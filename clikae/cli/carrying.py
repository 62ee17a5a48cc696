"""The terminal's side of a carry: show the proposal, ask, carry, and start the engine."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from clikae.cli import output, prompts
from clikae.cli.launch import start
from clikae.fuel.next_tank import Chooser
from clikae.fuel.read import read_fuel
from clikae.launch.start import program_of
from clikae.model import formatting
from clikae.model.consent import ConsentError, Consents
from clikae.model.fuel import Reading
from clikae.model.plain_text import one_line
from clikae.model.session import short_id
from clikae.model.tank import Tank
from clikae.ops import carry as carry_op
from clikae.relay import carry
from clikae.relay.carry import Carry, CarryOptions, Mechanism
from clikae.relay.resume_plan import shell_command
from clikae.relay.route import Source
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError, with_next_step
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined


class CarryFlags(NamedTuple):
    """How the user asked for a carry."""

    options: CarryOptions = CarryOptions()
    mechanism: Mechanism | None = None
    is_named: bool = True  # whether they chose the target, or left it to the reserve
    may_leave_boundary: bool = True  # False if they chose from a list that showed no boundary
    asks: bool = False
    yes: bool = False  # whether they have said not to ask, even about crossing a binding
    no_launch: bool = False
    as_json: bool = False
    tmux: bool | None = None
    is_supervised: bool = False  # then the session's own terminal goes on with it


def carry_and_launch(fleet: Fleet, source: Source, target: Tank, flags: CarryFlags) -> None:
    agreed = agree(fleet, source, target, flags)
    if agreed:
        apply_and_launch(fleet, *agreed, flags)


def apply_and_launch(fleet: Fleet, proposal: Carry, consents: Consents, flags: CarryFlags) -> None:
    carried = carry_op.apply(fleet, proposal, consents, flags.options)
    # Report on stderr if stdout is needed for the JSON, or for the engine that is launched next.
    for sentence in carried.completed.report:
        output.done(sentence, to_stderr=flags.as_json or not flags.no_launch)
    if flags.as_json:
        output.as_json(carried.as_json())
    if flags.no_launch:
        if not flags.as_json:
            output.write(Message("start_it_with", command=shell_command(carried.plan)))
        return
    if flags.as_json:
        os.dup2(2, 1)
    if prompts.can_ask():
        prompts.drop_pending_input()
    start(fleet.reloaded(), carried.plan, flags.tmux)


def agree(
    fleet: Fleet, source: Source, target: Tank, flags: CarryFlags
) -> tuple[Carry, Consents] | None:
    """The carry that the user has agreed to, with all its consents. None if they backed out."""
    proposal = _agreed_proposal(fleet, source, target, flags)
    if proposal:
        if not flags.may_leave_boundary:
            # A boundary that is there now was made after the user had chosen, so it holds.
            Consents().require_still(
                consent for consent in proposal.consents if consent.kind == "leave_boundary"
            )
        if _shows_proposal(flags, proposal.mechanism):
            consents = prompts.consents_by_naming(proposal.consents, at_a_binding="agreed")
        else:
            consents = prompts.consents_by_naming(
                proposal.consents, at_a_binding="warn" if flags.yes else "ask"
            )
        # They may stop at a binding, or at the notice about the vendors' terms.
        with suppress(ConsentError):
            consents.require(proposal.consents)
            return proposal, consents
    output.err(Message("nothing_carried"))
    if flags.as_json:
        output.as_json(None)
    return None


def _refuse_if_consent_is_needed(proposal: Carry) -> None:
    """Refuse a carry that needs consent, to a target that the user neither named nor is asked
    about.
    """
    target = proposal.target
    try:
        # The terms notice is left out here, since it is shown later.
        Consents(["terms"]).require(proposal.consents)
    except ConsentError as error:
        raise with_next_step(
            error, Message("name_it_to_send", engine=target.engine, name=target.name)
        ) from None


def _agreed_proposal(fleet: Fleet, source: Source, target: Tank, flags: CarryFlags) -> Carry | None:
    """The carry, as proposed or as the user changed it. None if they cancelled."""
    mechanism = flags.mechanism
    while True:
        proposal = carry_op.propose(
            fleet, source, target, mechanism, ends_engine=flags.is_supervised
        )
        asks = _shows_proposal(flags, mechanism)
        if not (asks or flags.is_named):
            _refuse_if_consent_is_needed(proposal)
        if not flags.no_launch:
            program_of(fleet, target.engine)
        if asks:
            _show(fleet, proposal)
            output.warn(*(f"{one.reason}." for one in proposal.consents if one.crosses_binding))
        output.warn(*proposal.warnings)
        if not asks:
            sends = proposal.size.in_words(proposal.mechanism)
            if sends:
                output.err((sends, output.DIM))
            return proposal
        to_other_engine = target.engine != source.tank.engine
        if to_other_engine:
            question = Message("ask_carry_or_import")
        else:
            question = Message("ask_carry_or_fresh")
        match prompts.ask(question):
            case "y" | "yes":
                return proposal
            case "f":
                mechanism = "import" if to_other_engine else "fresh"
            case "p" | "pick":
                target = pick_target(fleet, read_fuel(fleet.reloaded()), source.tank) or target
                mechanism = None
            case _:
                return None


def _shows_proposal(flags: CarryFlags, mechanism: Mechanism | None) -> bool:
    return flags.asks and prompts.can_ask() and mechanism != "fresh"


def _describe(reading: Reading) -> str:
    parts = (
        reading.account.email,
        formatting.verdict(reading, time.time()),
        formatting.usage(reading),
    )
    return joined("  ", (reading.tank.key, joined(" · ", parts)))


def _show(fleet: Fleet, proposal: Carry) -> None:
    rows: list[tuple[str, str]] = []
    session = proposal.session
    if session:
        age = formatting.ago(session.updated_at, time.time())
        facts = (
            short_id(session.id),
            age,
            formatting.size(session.size),
            formatting.place(session.cwd),
        )
        rows += [(Phrase("Carry"), session.title), ("", joined(" · ", facts))]
    source, target = read_fuel(fleet.reloaded(), [proposal.source, proposal.target])
    rows += [(Phrase("From"), _describe(source)), (Phrase("To"), _describe(target))]
    rows.append((Phrase("How"), carry.explanation(proposal.mechanism)))
    sends = proposal.size.in_words(proposal.mechanism)
    if sends:
        rows.append((Phrase("Size"), sends))
    output.err()
    for cells in output.aligned([(label, output.DIM), text] for label, text in rows):
        output.err("  ", *cells)
    output.err()


def pick_target(fleet: Fleet, readings: Sequence[Reading], source: Tank) -> Tank | None:
    targets = carry.possible_targets(Chooser.of(fleet), readings, source)
    if not targets:
        raise CodedError("no_target", source=source.key, engine=source.engine)
    choice = prompts.pick(
        Message("ask_carry_where"), [one_line(_describe(reading)) for reading in targets]
    )
    return None if choice is None else targets[choice].tank
