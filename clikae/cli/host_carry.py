"""The terminal's side of `to TANK@HOST`, and of resuming a session that another machine has."""

from __future__ import annotations

import os
import shlex
import time
from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from clikae.cli import host_tables, output, prompts
from clikae.cli.launch import start
from clikae.cli.next_action import act_on
from clikae.fuel.read import read_fuel
from clikae.hosts import link
from clikae.model import formatting
from clikae.model.consent import Consent, ConsentError, Consents
from clikae.model.json_access import Record, instant_at
from clikae.model.plain_text import one_line, shorten
from clikae.ops import host_carry, host_listings
from clikae.relay import route
from clikae.relay.next_action import Resume
from clikae.relay.resume_choices import way_on_own_tank, ways_into_open_session
from clikae.relay.resume_plan import plan_going_on
from clikae.sessions.progress import open_index
from clikae.store.fleet import Fleet
from clikae.store.logins import is_keychain_locked
from clikae.text.errors import CodedError, with_next_step
from clikae.text.message import Message

_MAX_CHOICES = 9


class SendFlags(NamedTuple):
    """How the user asked for a carry to another machine."""

    session_id: str | None
    cwd: str | None
    args: Sequence[str]
    full: bool
    yes: bool
    no_launch: bool
    as_json: bool


class ResumeFlags(NamedTuple):
    """How the user asked for a session that is on another machine."""

    host: str | None
    brings_it: bool
    tank: str | None
    cwd: str | None
    yes: bool


def agree(needed: Sequence[Consent], *, yes: bool) -> Consents:
    """Naming a tank agrees to its vendor. A boundary on either machine takes a yes of its own."""
    consents = prompts.consents(
        ["other_vendor", "leave_boundary"] if yes else ["other_vendor"], pause=not yes
    )
    boundaries = [consent for consent in needed if consent.kind == "leave_boundary"]
    if yes:
        output.warn(*(f"{consent.reason}." for consent in boundaries))
    elif boundaries:  # one answer is for all of them
        both = boundaries[0]._replace(reason=". ".join(consent.reason for consent in boundaries))
        try:
            consents.require([both])
        except ConsentError as error:
            advice = (
                Message("nothing_changed")
                if prompts.can_ask()
                else Message("add_flag", flag="--yes")
            )
            raise with_next_step(error, advice) from None
    return consents


def send(fleet: Fleet, target: str, flags: SendFlags) -> None:
    """`target` is TANK@HOST. A host's name may itself hold an @, and a tank's may not."""
    tank, _, host = target.partition("@")
    link.named(fleet, host)
    source = route.find_source(fleet, open_index(fleet), flags.session_id)
    if source.session is None:
        raise CodedError("no_session_on_tank", tank=source.tank.key)
    session = source.session
    carry = host_carry.propose_sending(
        fleet, session, host, tank, flags.cwd, will_start=not flags.no_launch
    )
    if flags.full and carry.arrival.engine == session.tank.engine:
        raise CodedError("full_within_engine")
    output.warn(*carry.warnings)
    consents = agree(carry.consents, yes=flags.yes)
    consents.require(carry.consents)
    output.status(Message("sending_to_host", host=host))
    arrived = host_carry.send(fleet, session, carry, consents)
    output.warn(*arrived.notes)
    route_taken = f"{carry.source} → {carry.target}@{host}"
    done = Message("carried_to_host", title=session.title, route=route_taken, cwd=carry.arrival.cwd)
    output.done(done, to_stderr=flags.as_json or not flags.no_launch)
    reference = f"{arrived.session}@{carry.arrival.tank}"
    argv = host_carry.opening_command(
        fleet, carry.host, reference, flags.args, was_carried=carry.arrival.is_whole
    )
    if flags.as_json:
        output.as_json(host_carry.as_json(carry, arrived, argv))
    if not flags.no_launch:
        _become(argv, keeps_stdout=not flags.as_json)
    if not flags.as_json:
        later = shlex.join(["clikae", "resume", reference, "--host", host])
        output.write(Message("start_it_with", command=later))


def _become(argv: list[str], *, keeps_stdout: bool = True) -> NoReturn:
    output.flush()
    if not keeps_stdout:
        os.dup2(2, 1)
    os.execvp(argv[0], argv)


def resume(
    fleet: Fleet, words: Sequence[str], args: Sequence[str], tmux: bool | None, flags: ResumeFlags
) -> None:
    hosts = [link.named(fleet, flags.host)] if flags.host else link.listed(fleet)
    row = _one_of(host_listings.sessions_matching(fleet, hosts, words), words)
    if row is None:
        return
    host = link.named(fleet, row["host"])
    brings_it = flags.brings_it
    if not (brings_it or flags.host) and prompts.can_ask():
        output.err((one_line(row["title"]), output.BOLD))
        choices = [Message("open_on_host", host=host.name), Message("bring_it_here")]
        choice = prompts.pick(Message("ask_what_now"), choices)
        if choice is None:
            return
        brings_it = choice == 1
    if not brings_it:
        if tmux:
            raise CodedError("flag_not_for_hosts", flag="--tmux")
        _become(host_carry.opening_command(fleet, host, row["ref"], args, was_carried=False))
    carry = host_carry.propose_bringing(fleet, host, row["ref"], flags.tank, flags.cwd)
    output.warn(*carry.warnings)
    arrived = host_carry.bring(fleet, row["ref"], carry, agree(carry.consents, yes=flags.yes))
    output.warn(*arrived.notes)
    reference = f"{arrived.session}@{carry.arrival.tank}"
    resume_here(fleet, reference, args, tmux, was_carried=carry.arrival.is_whole)


def _one_of(rows: Sequence[Record], words: Sequence[str]) -> Record | None:
    if not rows:
        raise CodedError("no_matching_session", words=" ".join(words))
    if len(rows) == 1:
        return rows[0]
    if not prompts.can_ask() or len(rows) > _MAX_CHOICES:
        host_tables.sessions(rows)
        raise CodedError("several_match_on_hosts")
    now = time.time()
    labels = [
        one_line(
            f"{shorten(row['title'], 50)}  ({row['engine']}/{row['tank']}@{row['host']}, "
            f"{formatting.ago(instant_at(row, 'updated_at') or now, now)})"
        )
        for row in rows
    ]
    choice = prompts.pick(Message("ask_which_session"), labels)
    return None if choice is None else rows[choice]


def resume_here(
    fleet: Fleet, reference: str, args: Sequence[str], tmux: bool | None, *, was_carried: bool
) -> None:
    """Go on with a session on this machine, for a carry that arrived or for another machine."""
    session = open_index(fleet).by_id(reference)
    if is_keychain_locked(fleet, session.tank):
        output.warn(Message("keychain_locked_over_ssh"))
    elif not was_carried:  # a carry has warned already
        [reading] = read_fuel(fleet, [session.tank])
        if reading.is_stuck:
            output.warn(formatting.tank_state(reading, time.time()))
    warnings, ways = ways_into_open_session([session.tank], session)
    output.warn(*warnings)
    if warnings and prompts.can_ask():
        ways.append(way_on_own_tank(session, is_warned=True))
        choice = prompts.pick(Message("ask_what_now"), [label for label, _ in ways])
        if choice is None:
            return
        _, action = ways[choice]
        if not isinstance(action, Resume):
            act_on(action, args, tmux)
            return
    plan = plan_going_on(fleet, session, args, None, carried=was_carried)
    output.done(Message("resuming", title=session.title, tank=session.tank.key), to_stderr=True)
    start(fleet, plan, tmux)
