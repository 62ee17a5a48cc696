"""What a model may set going through the MCP server: a question, a job, or its own carry.

None of it may be a way out of the engine's sandbox. So a model gives no command, flag or consent,
and each request waits for the user's yes, unless a setting allows that tool.
"""

from __future__ import annotations

import os
from collections.abc import Sequence

from clikae.adapters.registry import ENGINES, engine_named
from clikae.failover import notifications
from clikae.fuel.read import read_fuel
from clikae.model import formatting
from clikae.model.consent import ConsentError, Consents
from clikae.model.json_access import Record
from clikae.model.queued_job import Job
from clikae.model.session import Session
from clikae.ops import model_reading, new_jobs, requested_carry
from clikae.ops.asker import Asker
from clikae.ops.new_jobs import JobOptions, NewJob
from clikae.relay import route
from clikae.sessions import live
from clikae.sessions.finder import locate
from clikae.sessions.index import Index
from clikae.store import job_queue
from clikae.system import paths, processes, projects
from clikae.text.errors import CodedError
from clikae.text.message import Message

_QUESTION_SECONDS = 15 * 60
_JOB_SECONDS = 4 * 3600
# It also keeps the text from being taken for one of the engine's slash commands.
_PREFACE = "Another session's model asks this of you:\n\n"


def ask_engine(asker: Asker, prompt: str, engine: str | None) -> Record:
    name = _engine_or_own(asker, engine)
    if not ENGINES[name].headless.has_read_only_mode:
        raise CodedError("no_read_only_mode", engine=name)
    options = JobOptions(prompt, engines=[name], timeout=_QUESTION_SECONDS)
    [new] = new_jobs.propose(asker.fleet, [options], "question", asker.tank)
    job = _queue(asker, new, _is_allowed(asker, "ask_engine", name))
    return model_reading.get_job(asker, str(job.id), model_reading.MAX_WAIT_SECONDS)


def add_job(
    asker: Asker,
    prompt: str,
    name: str | None,
    engine: str | None,
    directory: str | None,
    after: Sequence[int],
) -> Record:
    engine = _engine_or_own(asker, engine)
    options = JobOptions(
        prompt,
        name,
        [engine],
        cwd=_in_its_project(asker, directory),
        worktree=True,
        timeout=_JOB_SECONDS,
        after=[str(model_reading.visible_job(asker, str(one)).id) for one in after],
    )
    [new] = new_jobs.propose(asker.fleet, [options], "task", asker.tank)
    return model_reading.job_json(_queue(asker, new, _is_allowed(asker, "add_job", engine)))


def carry(asker: Asker, tank: str | None, session_id: str | None) -> Record:
    fleet = asker.fleet
    session = _own_session(asker, session_id)
    words = [tank] if tank else []
    target = route.find_target(
        fleet, read_fuel(fleet), asker.tank, words, session.cwd, may_bill=False
    )
    proposal, _ = requested_carry.propose(fleet, session, target)
    name = Message("carry_job_name", target=target.key)
    options = JobOptions(session.title or name, name, tank=target.key)
    [new] = new_jobs.propose(fleet, [options], "carry", asker.tank)
    new.request.session = session.id
    # The terms are the user's to read, whatever the settings allow.
    needs_the_terms = any(consent.kind == "terms" for consent in proposal.consents)
    is_allowed = _is_allowed(asker, "carry", target.engine) and not needs_the_terms
    job = _queue(asker, new, is_allowed)
    if is_allowed:
        try:
            job = requested_carry.make(fleet, job, Consents(["other_vendor"]))
        except ConsentError:
            notifications.job_needs_approval(fleet, job)
    return model_reading.job_json(job)


def _engine_or_own(asker: Asker, word: str | None) -> str:
    engine = engine_named(word.strip().lower()) if word else ENGINES[asker.tank.engine]
    engine.require_ai()
    return engine.name


def _in_its_project(asker: Asker, directory: str | None) -> str:
    directory = asker.cwd if directory is None else directory
    wanted = os.path.realpath(asker.fleet.context.project_directory(directory))
    own = asker.checkout
    is_inside = paths.is_inside(wanted, own.top if own else asker.cwd)
    # Any other repository could be of the model's own making, with settings to match.
    found = projects.checkout_of(wanted)
    is_own = own and found and paths.is_same(found.top, own.top) and own.is_of_same_project(found)
    if not is_inside or (found and not is_own):
        raise CodedError("outside_its_project", directory=formatting.place(directory)[:200])
    return wanted


def _is_allowed(asker: Asker, tool: str, engine: str) -> bool:
    """Whether the settings let that tool act without the user's yes."""
    is_vendor_allowed = engine == asker.tank.engine or asker.may_use_other_vendors
    return is_vendor_allowed and tool in asker.fleet.settings.own_server().allowed


def _queue(asker: Asker, new: NewJob, is_allowed: bool) -> Job:
    cap = asker.fleet.settings.own_server().per_hour
    with job_queue.opened(asker.fleet.store) as queue:
        if queue.count_model_request() > cap:
            raise CodedError("too_many_requests", cap=cap)
    new.request.consents = []  # whatever the user has agreed to is for the user's own jobs
    new = new._replace(prompt=_PREFACE + new.prompt) if new.request.kind != "carry" else new
    return new_jobs.add(asker.fleet, [new], Consents(), is_allowed=is_allowed)[0]


def _own_session(asker: Asker, session_id: str | None) -> Session:
    """The session of the engine that has started this process."""
    ancestors = processes.lineage(os.getpid())
    ids = [
        one.session_id
        for one in live.visible_sessions([asker.tank])
        if one.session_id and one.pid in ancestors and session_id in (None, one.session_id)
    ]
    location = locate(asker.tank, ids) if len(ids) == 1 else None
    session = Index(asker.fleet).at_location(asker.tank, location) if location else None
    if session is None:
        raise CodedError("own_session_not_found")
    return session
