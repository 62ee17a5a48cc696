"""What a model may read through the MCP server. Each answer is small, and has no secret."""

from __future__ import annotations

import time

from clikae.fuel import forecast
from clikae.fuel.read import read_fuel
from clikae.jobs import renames
from clikae.model import json_output
from clikae.model.conversation import Step
from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.model.queued_job import Job
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.ops import jobs as jobs_op
from clikae.ops import usage as usage_op
from clikae.ops.asker import Asker
from clikae.ops.model_answers import DATA_NOTE, masked_excerpt, without_nulls
from clikae.sessions import query
from clikae.sessions.filters import Filter
from clikae.sessions.index import Index, ambiguous, conversation_of
from clikae.store import boundaries, job_queue
from clikae.text.errors import CodedError
from clikae.usage.report import PERIODS, open_history
from clikae.usage.tank_names import Payer, TankChanges

MAX_WAIT_SECONDS = 45  # engines give up on a tool after about a minute
_PAGE_LENGTH = 12_000
_STEP_LENGTH = 4000
_TOOL_LENGTH = 500
_REPLY_LENGTH = 8000
_SNIPPET_LENGTH = 300
_MAX_ROWS = 40
_MAX_CANDIDATES = 500
_MAX_SEARCHED_LENGTH = 10**6


def fuel(asker: Asker) -> Record:
    now = time.time()
    rows = []
    for reading in read_fuel(asker.fleet, list(filter(asker.reaches, asker.fleet.ai_tanks))):
        full = json_output.reading_json(reading)
        facts = {
            "tank": reading.tank.key,
            **{key: full[key] for key in ("state", "resets_at", "observed_at", "models_out")},
            "windows": [without_nulls(window) for window in full["windows"]],
            "runs_dry_at": iso(forecast.of(reading, now).runs_dry_at),
            "costs_money": reading.is_billed or None,
        }
        rows.append(without_nulls(facts))
    return {"now": iso(now), "your_tank": asker.tank.key, "tanks": rows[:_MAX_ROWS]}


def usage(asker: Asker, by: str, since: str, this_project: bool) -> Record:
    """It is never grouped by project or by session, whose names could be a client's."""
    fleet = asker.fleet
    request = usage_op.UsageRequest(since=since, project=asker.cwd if this_project else None)
    payers = [Payer(tank.key) for tank in fleet.ai_tanks if asker.reaches(tank)]
    scope = usage_op.scope_of(fleet, request)._replace(tanks=payers)
    usage_op.counted_index(fleet)
    with open_history(fleet) as history:
        table = history.table([by], scope)
    rows = usage_op.in_order([by], table)
    shown = rows[-_MAX_ROWS:] if by in PERIODS else rows[:_MAX_ROWS]
    report = usage_op.Report([by], shown, table.total, {})
    return {
        "rows": [without_nulls(row) for row in report.rows_as_json()],
        "rows_left_out": len(rows) - len(shown),
        "total": usage_op.sum_json(table.total),
        "unpriced": sorted(table.total.unpriced),
    }


def _readable_tanks(asker: Asker) -> list[str]:
    """The tanks that may hold something for it. Each session's directory then decides."""
    return [
        tank.key
        for tank in asker.fleet.ai_tanks
        if tank == asker.tank or not (tank.solo or asker.tank.solo)
    ]


def search_sessions(asker: Asker, words: str, limit: int) -> Record:
    wanted = Filter(query.parse(words), tanks=_readable_tanks(asker))
    index = Index(asker.fleet)
    candidates = index.sessions(wanted, _MAX_CANDIDATES)
    found = [session for session in candidates if asker.may_read(session.tank, session.cwd)]
    rows = [
        _heading(session) | without_nulls(_match_in(index, session, wanted.query))
        for session in found[:limit]
    ]
    return {"note": DATA_NOTE, "sessions": rows, "has_more": len(found) > limit}


def _heading(session: Session) -> Record:
    facts = {
        "id": session.id,
        "tank": session.tank.key,
        "title": masked_excerpt(session.title, _SNIPPET_LENGTH),
        "cwd": masked_excerpt(session.cwd, _SNIPPET_LENGTH),
        "branch": masked_excerpt(session.branch, _SNIPPET_LENGTH),
        "updated_at": iso(session.updated_at),
    }
    if session.label:
        facts["id"] = f"{session.id}@{session.tank.name}"
    return without_nulls(facts)


def _match_in(index: Index, session: Session, search: query.Query) -> Record:
    """The snippet is cut after masking. The index's own could start in the middle of a key."""
    steps = [text for kind, text in index.steps_of(session).unpacked() if kind != "mail"]
    if not (session.step and session.step <= len(steps)):
        return {}
    text = " ".join((masked_excerpt(steps[session.step - 1], _MAX_SEARCHED_LENGTH) or "").split())
    first, _ = next(iter(query.spans(text, search.terms)), (0, 0))
    start = max(0, first - _SNIPPET_LENGTH // 3)
    return {"step": session.step, "snippet": text[start : start + _SNIPPET_LENGTH]}


def read_session(asker: Asker, reference: str, start: int) -> Record:
    candidates = Index(asker.fleet).named(reference, _readable_tanks(asker), _MAX_CANDIDATES)
    found = [session for session in candidates if asker.may_read(session.tank, session.cwd)]
    if not found:  # one that is out of reach looks the same as one that does not exist
        raise CodedError("no_session_in_reach", reference=reference[:80])
    if len(found) > 1:
        raise ambiguous(reference, found)
    steps = conversation_of(found[0], output_limit=2 * _STEP_LENGTH).steps
    number = max(1, len(steps) + start + 1 if start < 0 else start)
    page: list[Record] = []
    room = _PAGE_LENGTH
    while number <= len(steps) and room > 0:
        page.append(_step_json(number, steps[number - 1]))
        room -= len(str(page[-1]))
        number += 1
    return {
        "note": DATA_NOTE,
        **_heading(found[0]),
        "total_steps": len(steps),
        "steps": page,
        "next_start": number if number <= len(steps) else None,
    }


def _step_json(number: int, step: Step) -> Record:
    facts: Record = {
        "n": number,
        "kind": step.kind,
        "text": masked_excerpt(step.text, _STEP_LENGTH),
    }
    if step.tool:
        facts["tool"] = masked_excerpt(step.tool.name, _TOOL_LENGTH)
        facts["input"] = masked_excerpt(step.tool.arguments, _TOOL_LENGTH)
        facts["output"] = masked_excerpt(step.tool.output, _TOOL_LENGTH)
        facts["failed"] = step.tool.failed or None
    return without_nulls(facts)


def visible_job(asker: Asker, word: str) -> Job:
    with job_queue.viewed(asker.fleet.store) as queue:
        job = queue.find(word)
    if job:  # another tank may since have taken the name of one that it ran on
        renames.follow(job, TankChanges(asker.fleet.store))
    if job is None or not _may_see(asker, job):
        raise CodedError("no_job_in_reach", word=word[:80])
    return job


def _may_see(asker: Asker, job: Job) -> bool:
    """Its own request has been allowed, so the answer may come from another vendor."""
    fleet = asker.fleet
    request = job.request
    tanks: dict[str | None, Tank] = {tank.key: tank for tank in fleet.ai_tanks}
    keys = [key for key in (*job.tanks, request.tank, request.asked_by) if key]
    if not all(key in tanks for key in keys):  # it is not known where that tank stood
        return False
    if request.asked_by == asker.tank.key:
        return not any(
            boundaries.against_reading(fleet, tanks[key], asker.tank, request.cwd) for key in keys
        )
    if not keys:  # no tank has had it yet, so only its directory can tell
        return not (
            asker.tank.solo or boundaries.against_choosing(fleet, asker.tank, [request.cwd])
        )
    return all(asker.may_read(tanks[key], request.cwd) for key in keys)


def get_job(asker: Asker, word: str, wait_seconds: float) -> Record:
    job = visible_job(asker, word)
    if job.waiting_for != "approval":
        jobs_op.wait(asker.fleet, [job], wait_seconds)
    return job_json(visible_job(asker.now(), str(job.id)))


def job_json(job: Job) -> Record:
    full: Record = dict(jobs_op.as_json(job))
    plain = ("id", "state", "waiting_for", "code", "branch", "session", "check_passed", "attempts")
    changed = full["changed_files"] or []
    facts = {
        "note": DATA_NOTE if job.progress.reply else None,
        **{key: full[key] for key in plain},
        "name": masked_excerpt(job.name, _SNIPPET_LENGTH),
        "reason": masked_excerpt(job.reason, _TOOL_LENGTH),
        "tank": job.tank,
        "reply": masked_excerpt(job.progress.reply, _REPLY_LENGTH),
        "changed_files": [masked_excerpt(path, _SNIPPET_LENGTH) for path in changed[:_MAX_ROWS]],
        "denied_tools": job.progress.denied_tools,
    }
    return without_nulls(facts)
