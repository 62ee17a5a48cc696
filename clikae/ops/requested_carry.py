"""The carry that a model has asked for: its own session's, once the turn has ended."""

from __future__ import annotations

from clikae.failover.requested_move import billing_reasons
from clikae.jobs import renames
from clikae.jobs.outcome import record_end
from clikae.model.consent import ConsentError, Consents
from clikae.model.queued_job import Job
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.ops import carry as carry_op
from clikae.ops import live_move
from clikae.ops.live_move import Mover
from clikae.relay.carry import Carry
from clikae.relay.route import Source
from clikae.sessions.index import Index
from clikae.store import boundaries, job_queue
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, CodedError
from clikae.usage.tank_names import TankChanges


def propose(fleet: Fleet, session: Session, target: Tank) -> tuple[Carry, Mover]:
    """No yes opens a boundary to a model's request, or a tank that costs money."""
    if boundaries.between(fleet, session.tank, target, [session.cwd]):
        raise CodedError("target_out_of_reach", target=target.key)
    if billing_reasons(fleet, target):
        raise CodedError("target_costs_money", target=target.key)
    mover = live_move.mover_of(fleet, session, is_lasting=True)
    if mover is None:
        raise CodedError("session_cannot_move_itself")
    return carry_op.propose(fleet, Source(session.tank, session), target, ends_engine=True), mover


def make(fleet: Fleet, job: Job, consents: Consents) -> Job:
    """Have the session moved, and end the job that stood for the request."""
    renames.follow(job, TankChanges(fleet.store))
    request = job.request
    try:
        session = Index(fleet).by_id(request.session or "", [request.asked_by or ""])
        proposal, mover = propose(fleet, session, fleet.named(request.tank or ""))
        consents.require(proposal.consents)
        with job_queue.viewed(fleet.store) as queue:
            queue.get(job.id).require_queued()
        news = live_move.news_of(proposal, mover(proposal, consents))
    except ConsentError:  # the request stays open
        raise
    except ClikaeError as error:
        with job_queue.changing(fleet.store, job.id) as (queue, job):
            if not job.has_ended:
                record_end(queue, job, "failed", error.code, str(error))
        raise
    with job_queue.changing(fleet.store, job.id) as (queue, job):
        record_end(queue, job, "done", "done", news)
    return job
