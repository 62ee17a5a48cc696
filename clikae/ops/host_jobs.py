"""Queueing jobs on another machine."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from clikae.failover.queued import allowed_tanks
from clikae.hosts import arriving, departing, link, places
from clikae.model import formatting
from clikae.model.consent import Consent, Consents
from clikae.model.host_messages import JobsOffer, JobsWish, ProjectPlace
from clikae.model.json_access import Record
from clikae.ops import jobs as jobs_op
from clikae.ops import new_jobs
from clikae.ops.host_carry import as_typed_for_a_host
from clikae.ops.host_listings import JobRow, ask_for_rows
from clikae.ops.new_jobs import JobOptions, NewJob
from clikae.relay import tos_notice
from clikae.sessions.enclosing import is_inside_an_engine
from clikae.store.fleet import Fleet
from clikae.store.logins import is_keychain_locked
from clikae.store.settings import Host
from clikae.text.message import Message


class HostJobs(NamedTuple):
    """Jobs that a host has checked, and the consents that both machines need."""

    host: Host
    wish: JobsWish
    consents: list[Consent]


def propose(
    fleet: Fleet, host_name: str, wanted: Sequence[JobOptions], cwd_there: str | None
) -> HostJobs:
    """A job whose directory is `cwd_there` names the host's. Any other is found by its project."""
    new_jobs.refuse_inside_a_models_job(fleet)
    host = link.named(fleet, host_name)
    here = str(fleet.context.require_cwd())
    jobs: list[tuple[Record, ProjectPlace | None]] = []
    directories = []
    for options in wanted:
        if cwd_there is not None and options.cwd == cwd_there:
            directories.append(here)
            jobs.append((options._asdict() | {"cwd": as_typed_for_a_host(cwd_there)}, None))
        else:
            directories.append(str(fleet.context.absolute(options.cwd or here)))
            jobs.append((options._asdict(), places.describe(directories[-1], with_changes=True)))
    wish = JobsWish(jobs, is_from_an_engine=is_inside_an_engine(fleet))
    offer = link.Link(fleet, host).ask("propose_jobs", wish, JobsOffer)
    needed = [
        one if one.kind == "terms" else one._replace(reason=link.remark_of(host, one.reason))
        for one in offer.consents
    ]
    for position, directory in enumerate(directories):
        accounts = offer.accounts[position] if position < len(offer.accounts) else [None]
        needed += _consents_to_leave(fleet, directory, accounts, host)
    return HostJobs(host, wish, list(dict.fromkeys(needed)))


def _consents_to_leave(
    fleet: Fleet, directory: str, accounts: Sequence[str | None], host: Host
) -> list[Consent]:
    """This machine's boundaries, for a prompt that could run on those accounts."""
    solo = next((tank for tank in fleet.pinned_in_shell() if tank.solo), None)
    if solo:
        return [Consent("leave_boundary", Message("solo_source", source=solo.key), True)]
    if departing.stays_inside(departing.accounts_bound_to(fleet, directory), accounts):
        return []
    place = formatting.place(directory)
    reason = Message("job_outside_binding", directory=place, host=host.name)
    return [Consent("leave_boundary", reason, True)]


def add(fleet: Fleet, proposal: HostJobs, consents: Consents) -> list[Record]:
    host, wish, needed = proposal
    consents.require(needed)
    wish.consents = [consent.kind for consent in needed]
    return ask_for_rows(link.Link(fleet, host), "add_jobs", wish, JobRow)


# On the host.


def _checked(fleet: Fleet, wish: JobsWish) -> list[NewJob]:
    known = arriving.known_directories(fleet)
    wanted = []
    for fields, place in wish.jobs:
        values = [
            fields.get(name, JobOptions._field_defaults.get(name)) for name in JobOptions._fields
        ]
        options = msgspec.convert(values, JobOptions)
        if place:
            _, directory = places.find_directory(place, known)
            for warning in places.differences(place, directory):
                fleet.context.reporter.warn(warning)
        else:
            directory = arriving.directory_named(options.cwd or "~")
        wanted.append(options._replace(cwd=str(directory)))
    return new_jobs.propose(fleet, wanted)


def answer_proposal(fleet: Fleet, wish: JobsWish) -> JobsOffer:
    new = _checked(fleet, wish)
    tanks = [allowed_tanks(fleet, job.request) for job in new]
    needed = [consent for job in new for consent in job.consents]
    if any(len(some) > 1 for some in tanks) and not tos_notice.was_shown(fleet.store):
        needed.append(tos_notice.consent())
    if any(is_keychain_locked(fleet, tank) for tank in {tank for some in tanks for tank in some}):
        fleet.context.reporter.warn(Message("keychain_locked_over_ssh"))
    return JobsOffer(needed, [list(map(departing.account_key, some)) for some in tanks])


def answer_adding(fleet: Fleet, wish: JobsWish) -> list[Any]:
    new_jobs.refuse_inside_a_models_job(fleet)
    new = _checked(Fleet(fleet.context.quiet()), wish)  # the proposal has had its warnings
    given = Consents(wish.consents or ())
    may_be_a_models = wish.is_from_an_engine or is_inside_an_engine(fleet)
    added = new_jobs.add(fleet, new, given, is_allowed=not may_be_a_models)
    return [jobs_op.as_json(job) for job in added]
