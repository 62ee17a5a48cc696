"""Adding jobs to the queue. All of them are checked first, and then all are added or none."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.registry import ENGINES, ai_engines, engine_named
from clikae.failover import notifications, policy
from clikae.failover.queued import allowed_tanks
from clikae.fuel.limit_pattern import limit_pattern
from clikae.jobs import runner_process, worktree
from clikae.jobs.schedule import wait_for_jobs
from clikae.jobs.work import check_may_write, check_prompt
from clikae.launch.start import program_of
from clikae.model import formatting, times
from clikae.model.consent import Consent, ConsentError, Consents
from clikae.model.plain_text import encodable, one_line, shorten
from clikae.model.queued_job import JOB_VARIABLE, Job, JobKind, JobRequest
from clikae.model.tank import Tank
from clikae.ops.job_inputs import check_not_empty, check_the_check, check_timeout
from clikae.relay import tos_notice
from clikae.sessions.enclosing import is_inside_an_engine
from clikae.store import boundaries, job_queue
from clikae.store.fleet import Fleet
from clikae.store.logins import read_login
from clikae.system import git, projects
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message
from clikae.usage.tank_names import TankChanges

MAX_UNFINISHED = 1000
_MAX_NAME_LENGTH = 80
_DEFAULT_NAME_LENGTH = 48
_SLACK_SECONDS = 120  # for a time that was now when it was typed


class JobOptions(NamedTuple):
    """One job, as the user gave it."""

    prompt: str
    name: str | None = None
    engines: Sequence[str] = ()
    tank: str | None = None
    cwd: str | None = None
    worktree: bool = False
    check: str | None = None
    retries: int = 0
    timeout: float | None = None
    after: Sequence[str] = ()  # ids or names, also of jobs that are added with it
    at: str | float | None = None
    spare: bool = False
    args: Sequence[str] = ()
    where: str | None = None  # its place in a task file, for errors


class NewJob(NamedTuple):
    """A job that has been checked."""

    name: str
    prompt: str
    request: JobRequest
    consents: list[Consent]
    follows: Sequence[int] = ()  # the positions of jobs that are added with it


class _Checker:
    """Checks the jobs of one request, and asks git about each directory only once."""

    def __init__(self, fleet: Fleet, kind: JobKind, asked_by: Tank | None) -> None:
        self._fleet = fleet
        self._kind = kind
        self._asked_by = asked_by
        self._commits: dict[Path, str] = {}
        self._warn_once = functools.cache(fleet.context.reporter.warn)

    def new_job(self, options: JobOptions) -> NewJob:
        fleet = self._fleet
        with _blaming(options, "prompt"):
            check_not_empty(options.prompt)
        with _blaming(options, "name"):
            name = _name_for(options)
        with _blaming(options, "cwd"):
            cwd = self._directory(options)
        with _blaming(options, "engine"):
            named = _engines_named(fleet, options.engines)
        with _blaming(options, "tank"):
            tank = self._tank(options, named)
        engines = [tank.engine] if tank else named or self._usual_engines()
        request = JobRequest(
            str(cwd),
            engines,
            self._kind,
            tank=tank and tank.key,
            spare=options.spare,
            consents=policy.standing_consents(fleet.store.autonomy),
            asked_by=self._asked_by and self._asked_by.key,
        )
        self._add_details(request, options, names_one_engine=bool(tank) or len(named) == 1)
        with _blaming(options, "args"):
            for engine in engines if self._kind != "question" else ():
                check_may_write(engine, options.args)
        consents = boundaries.consents_to_start(fleet, tank, [str(cwd)]) if tank else []
        if tank and (boundary := boundaries.against_choosing(fleet, tank, [str(cwd)])):
            self._warn_once(f"{boundary.reason}.")
        if len(named) > 1 and not tank:
            reason = Message("job_may_change_engine", engines=", ".join(named))
            consents.append(Consent("other_vendor", reason))
        request.consents += [consent.kind for consent in consents]
        with _blaming(options, "tank" if tank else "engine"):
            usable = {one.engine for one in allowed_tanks(fleet, request)}
            if not usable:
                raise CodedError("no_tank_for_job", path=formatting.place(cwd))
        with _blaming(options, "prompt"):
            for engine in usable:
                check_prompt(engine, options.prompt)
        return NewJob(name, options.prompt, request, consents)

    def _add_details(
        self, request: JobRequest, options: JobOptions, *, names_one_engine: bool
    ) -> None:
        with _blaming(options, "retries" if options.retries else "check"):
            check_the_check(options.check, options.retries)
            request.check = options.check and _storable(options.check)
            request.retries = options.retries
        with _blaming(options, "timeout"):
            check_timeout(options.timeout)
            request.timeout = options.timeout or None
        with _blaming(options, "args"):
            if options.args and not names_one_engine:
                raise CodedError("arguments_need_an_engine")
            request.args = [_storable(word) for word in options.args]
        with _blaming(options, "at"):
            request.at = times.coming(options.at) if isinstance(options.at, str) else options.at
            if request.at is not None and request.at < time.time() - _SLACK_SECONDS:
                raise CodedError("time_has_passed")
        with _blaming(options, "worktree"):
            request.commit = self._commit_of(Path(request.cwd)) if options.worktree else None

    def _directory(self, options: JobOptions) -> Path:
        context = self._fleet.context
        named = context.require_cwd() if options.cwd is None else _storable(options.cwd)
        cwd = Path(os.path.realpath(context.absolute(named)))
        if not cwd.is_dir():
            raise CodedError("not_a_directory", directory=formatting.place(cwd))
        return Path(_storable(str(cwd)))

    def _usual_engines(self) -> list[str]:
        """Those that a job may use when it names none.

        One has to be named if it is machine-wide, or cannot be kept to the job's folder.
        """
        find = self._fleet.context.find_program
        installed = (one for one in ai_engines() if find(one.name) and not one.machine_wide)
        return [one.name for one in installed if one.headless.may_write_with(())]

    def _tank(self, options: JobOptions, engines: Sequence[str]) -> Tank | None:
        fleet = self._fleet
        if options.tank is None:
            # Work never leaves a solo tank by itself, so a shell that is pinned to one keeps it.
            pinned = [] if self._asked_by else fleet.pinned_in_shell()
            solo = (tank for tank in pinned if tank.solo)
            return next((tank for tank in solo if not engines or tank.engine in engines), None)
        word = options.tank.strip()
        is_bare = len(engines) == 1 and "/" not in word
        tank = fleet.get(engines[0], word) if is_bare else fleet.named(word)
        if engines and list(engines) != [tank.engine]:
            raise CodedError("tank_not_of_engine", keys=tank.key, engine=", ".join(engines))
        engine = ENGINES[tank.engine]
        engine.require_ai()
        program_of(fleet, engine.name)
        login = read_login(_without_logins(fleet), tank, [])
        if login.missing:
            raise CodedError("signed_out", tank=tank.key, command=engine.sign_in_command(tank))
        if login.by_token and not fleet.settings.allow_billed(tank.key):
            raise CodedError("job_tank_is_billed", tank=tank.key)
        return tank

    def _commit_of(self, cwd: Path) -> str:
        if cwd not in self._commits:
            place = formatting.place(cwd)
            worktree.checkout_for(cwd)
            commit = git.commit_named(cwd, "HEAD")
            if commit is None:
                raise CodedError("worktree_needs_a_commit", path=place)
            # A model's request has not been approved yet, and nobody would see the warning.
            if not self._asked_by and len(git.status(str(cwd))) > 1:
                self._fleet.context.reporter.warn(Message("worktree_lacks_changes", path=place))
            self._commits[cwd] = commit
        return self._commits[cwd]


def _without_logins(fleet: Fleet) -> Fleet:
    environment, _ = runner_process.lasting_environment(fleet)
    return Fleet(fleet.context._replace(environment=environment))


@contextmanager
def _blaming(options: JobOptions, key: str) -> Iterator[None]:
    """For a job from a task file, an error in the block names the job and that key."""
    try:
        yield
    except ClikaeError as error:
        if options.where is None:
            raise
        raise CodedError(
            "bad_job", where=options.where, key=key, cause=error.cause, next_step=error.next_step
        ) from None


def _storable(text: str) -> str:
    if "\0" in text or encodable(text) != text:
        raise CodedError("not_plain_text", text=one_line(text)[:80])
    return text


def _name_for(options: JobOptions) -> str:
    if options.name is None:
        first_line = options.prompt.strip()[:1000].partition("\n")[0]
        name = shorten(one_line(first_line).strip(), _DEFAULT_NAME_LENGTH)
        return name if name and not name.isdecimal() else f"job {name}".strip()
    name = one_line(options.name).strip()
    if not name or name.isdecimal() or len(name) > _MAX_NAME_LENGTH:
        raise CodedError("bad_job_name", most=_MAX_NAME_LENGTH)
    return name


def _engines_named(fleet: Fleet, words: Sequence[str]) -> list[str]:
    """Each word may itself be a list, with commas."""
    names = []
    for word in (part.strip().lower() for given in words for part in given.split(",")):
        engine = engine_named(word)
        engine.require_ai()
        program_of(fleet, engine.name)
        names.append(engine.name)
    return list(dict.fromkeys(names))


def propose(
    fleet: Fleet,
    wanted: Sequence[JobOptions],
    kind: JobKind = "task",
    asked_by: Tank | None = None,
) -> list[NewJob]:
    """`asked_by` is the tank of the model that wants them, if it is not the user."""
    refuse_inside_a_models_job(fleet)
    if len(wanted) > MAX_UNFINISHED:
        raise CodedError("too_many_jobs", most=MAX_UNFINISHED)
    # A mistake in either of these would otherwise stop the jobs when nobody is looking.
    fleet.settings.jobs()
    limit_pattern(fleet.context)
    checker = _Checker(fleet, kind, asked_by)
    return _with_order(fleet, wanted, [checker.new_job(options) for options in wanted])


def refuse_inside_a_models_job(fleet: Fleet) -> None:
    with job_queue.viewed(fleet.store) as queue:
        word = fleet.context.environment.get(JOB_VARIABLE)
        enclosing = queue.find(word) if word else None
    if enclosing and enclosing.request.asked_by:
        raise CodedError("job_cannot_add_jobs")


def _with_order(fleet: Fleet, wanted: Sequence[JobOptions], new: list[NewJob]) -> list[NewJob]:
    """The jobs, each with the ones that it follows."""
    positions: dict[str, int] = {}
    for position, options in enumerate(wanted):
        with _blaming(options, "name"):
            name = new[position].name
            if options.name and positions.setdefault(name.casefold(), position) != position:
                raise CodedError("job_name_repeated", name=name)
    ordered = []
    with job_queue.viewed(fleet.store) as queue:
        for options, job in zip(wanted, new, strict=True):
            follows = []
            earlier = []
            for word in options.after:
                # A lone job that follows its own name means the earlier job of that name.
                in_file = positions.get(word.strip().casefold()) if options.where else None
                if in_file is not None:
                    follows.append(in_file)
                    earlier.append(new[in_file].request)
                    continue
                with _blaming(options, "after"):
                    stored = _earlier_job(queue, word)
                job.request.after.append(stored.id)
                earlier.append(stored.request)
            if _misses_work_of(earlier, job.request):
                fleet.context.reporter.warn(Message("job_lacks_earlier_work", name=job.name))
            ordered.append(job._replace(follows=follows))
    try:
        TopologicalSorter({n: job.follows for n, job in enumerate(ordered)}).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        with _blaming(wanted[circle[0]], "after"):
            names = " → ".join(new[position].name for position in circle[:10])
            raise CodedError("jobs_in_a_cycle", names=names) from None
    return ordered


def _misses_work_of(earlier: Sequence[JobRequest], request: JobRequest) -> bool:
    """Whether it follows a job in a worktree of its project, and does not start at that branch."""
    in_worktrees = [one for one in earlier if one.commit]
    own = projects.checkout_of(request.cwd) if in_worktrees else None
    count = (
        sum(own.is_of_same_project(projects.checkout_of(one.cwd)) for one in in_worktrees)
        if own
        else 0
    )
    return count > (1 if request.commit else 0)


def _earlier_job(queue: job_queue.Queue, word: str) -> Job:
    job = queue.find(word)
    if job is None:
        raise CodedError("unknown_job", word=word[:80])
    if job.has_ended and job.state != "done":
        raise CodedError("earlier_job_failed", job=job.label, id=job.id)
    return job


def add(
    fleet: Fleet, new: Sequence[NewJob], consents: Consents, *, is_allowed: bool | None = None
) -> list[Job]:
    """Queue them, and return at once.

    Unless `is_allowed` says otherwise, jobs from inside an engine wait for the user's yes.
    """
    if is_allowed is None:
        is_allowed = not is_inside_an_engine(fleet)
    consents.require(consent for job in new for consent in job.consents)
    if is_allowed:
        with suppress(ConsentError):  # the jobs then still run, and wait at a limit
            show_the_terms(fleet, [job.request for job in new], consents)
    environment, logins = runner_process.lasting_environment(fleet)
    if logins:
        fleet.context.reporter.warn(Message("jobs_ignore_variables", names=", ".join(logins)))
    tank_changes = len(TankChanges(fleet.store))
    added = []
    with job_queue.opened(fleet.store) as queue:
        unfinished = {job.id: job for job in queue.unfinished()}
        if len(unfinished) + len(new) > MAX_UNFINISHED:
            raise CodedError("too_many_jobs", most=MAX_UNFINISHED)
        first_id = queue.next_id()
        for position, one in enumerate(new):
            one.request.after += [first_id + earlier for earlier in one.follows]
            job = Job(first_id + position, one.name, one.request, time.time())
            job.tank_changes = tank_changes
            # The caller makes an allowed carry. If that is cut short, only the user can go on.
            if not is_allowed or one.request.kind == "carry":
                job.await_approval()
            elif one.request.after and set(one.request.after) <= unfinished.keys():
                # No runner need start only to say so.
                wait = wait_for_jobs([unfinished[earlier] for earlier in one.request.after])
                job.wait_for(wait.what, wait.reason)
            queue.add(job, one.prompt, environment)
            queue.note(job, "queued", job.reason or Message("job_queued"))
            added.append(job)
    if is_allowed:
        runner_process.start_if_needed(fleet, by_own_server=added[0].request.asked_by is not None)
    else:
        notifications.job_needs_approval(fleet, added[0])
    return added


def show_the_terms(fleet: Fleet, requests: Sequence[JobRequest], consents: Consents) -> None:
    """Show the notice now, since nobody will be there when a job moves to another account."""
    if tos_notice.was_shown(fleet.store):
        return
    if any(len(allowed_tanks(fleet, request)) > 1 for request in requests):
        consents.require([tos_notice.consent()])
        tos_notice.mark_shown(fleet.store)
