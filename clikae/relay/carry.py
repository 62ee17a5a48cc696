"""A carry: first proposed, so that the user can see what will happen, then performed."""

from __future__ import annotations

import os
import shlex
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from clikae.adapters.copies import Relation
from clikae.adapters.registry import ENGINES
from clikae.fuel import next_tank
from clikae.launch.plan import LaunchPlan, plan_launch
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay import copy_session
from clikae.relay.route import Source
from clikae.sessions import live
from clikae.store.fleet import Fleet
from clikae.store.tank_folder import require_folder
from clikae.text.errors import ClikaeError, CodedError

Mechanism = Literal["resume", "brief", "import", "fresh"]

EXPLANATIONS: dict[Mechanism, str] = {
    "resume": "resume: the whole conversation is copied, and the source is left as it is",
    "brief": "brief: a new session starts from a digest of this one",
    "import": "import: the prompts, replies and tool work become a session of that engine",
    "fresh": "fresh: a new session, with nothing carried",
}
_ABOUT_COPY = {
    Relation.BEHIND: "{target} has an older copy, which will be brought up to date.",
    Relation.AHEAD: "{target} has a copy that went further. That one will be resumed.",
    Relation.DIVERGED: "{target} has a copy that went another way. It will be kept as a session of its own.",
}


class Carry(NamedTuple):
    source: Tank
    target: Tank
    mechanism: Mechanism
    session: Session | None
    warnings: list[str]


class CarryResult(NamedTuple):
    plan: LaunchPlan
    report: list[str]  # what happened, in sentences
    session_id: str | None = None
    brief: Path | None = None

    @property
    def command(self) -> str:
        """A shell command that starts it later."""
        return shlex.join(["clikae", self.plan.tank.key, "--", *self.plan.request])


def check_target(source: Tank, target: Tank, mechanism: Mechanism | None = None) -> None:
    crosses = target.engine != source.engine
    if target == source and mechanism != "brief":
        raise ClikaeError(f"The session is already on {target.key}", "Name another tank, or run `clikae resume`.")
    if target.solo and target != source:
        cause = f"{target.key} is solo, so nothing is carried to it"
        raise ClikaeError(cause, f"To let it rejoin, run `clikae solo {target.engine} {target.name} --off`.")
    if not ENGINES[target.engine].is_ai:
        raise ClikaeError(f"{target.engine} holds no conversations", "Name a tank of an AI engine.")
    require_folder(target)
    if mechanism == "import" and crosses and not ENGINES[target.engine].writer.can_import:
        raise CodedError("cannot_import", engine=target.engine)
    if mechanism == "import" and not crosses:
        raise ClikaeError("--full is for a carry to another engine", "Leave it out: a resume keeps everything.")
    if mechanism == "fresh" and crosses:
        raise ClikaeError("--fresh is for a carry within one engine", f"To start afresh, run `clikae {target.key}`.")


def possible_targets(readings: Sequence[Reading], source: Tank) -> list[Reading]:
    """The tanks that the user may choose, with the reserve's choices first."""
    allowed = []
    for reading in dict.fromkeys([*next_tank.reserves(readings, source), *readings]):
        with suppress(ClikaeError):
            check_target(source, reading.tank)
            allowed.append(reading)
    return allowed


def propose(source: Source, target: Reading, mechanism: Mechanism | None = None) -> Carry:
    """By default, a resume within an engine and a brief to another."""
    tank, session, warnings = target.tank, source.session, []
    check_target(source.tank, tank, mechanism)
    mechanism = mechanism or ("resume" if tank.engine == source.tank.engine else "brief")
    if target.state in ("dry", "signed_out"):
        warnings.append(f"{tank.key} is {formatting.verdict(target, time.time())}.")
    if session is None and mechanism in ("brief", "import"):
        raise ClikaeError(f"{source.tank.key} has no session in this directory", "Name one with `--session ID`.")
    if session is None and mechanism == "resume":
        warnings.append(f"{source.tank.key} has no session in this directory, so there is nothing to carry.")
    if session is None or mechanism == "fresh":
        return Carry(source.tank, tank, "fresh", None, warnings)
    if mechanism == "resume":
        if about := _ABOUT_COPY.get(copy_session.relation_in(tank, session)):
            warnings.append(about.format(target=tank.key))
        if torn := ENGINES[tank.engine].sessions.storage.count_damaged(session.location):
            warnings.append(f"Its record has {formatting.count(torn, 'damaged line')}, which the engine will skip.")
    if found := live.find_open([source.tank, tank], session.id):
        warnings.append(f"The session is still open on {live.whereabouts(found)}. Close it, or both may go on.")
    if session.cwd and not os.path.isdir(session.cwd):
        warnings.append(f"Its directory, {formatting.place(session.cwd)}, is gone. It will go on in this one.")
    return Carry(source.tank, tank, mechanism, session, warnings)


def perform(
    fleet: Fleet,
    carry: Carry,
    args: Sequence[str] = (),
    *,
    by: str = "to",
    prompt: str | None = None,
    brief: str | None = None,
) -> CarryResult:
    """Do all but the launch. `by` is the history's word for who asked. A resume is sent `prompt`."""
    source, target, mechanism, session, _ = carry
    require_folder(target)  # again, as the user may have been slow to answer
    route = f"{source.key} → {target.key}"
    if session is None:
        arrival = CarryResult(plan_launch(fleet, target, args), [f"Fresh start on {target.key}: nothing was carried."])
    elif mechanism == "brief":
        arrival = _by_brief(fleet, session, target, args, brief)
    else:
        from clikae.relay.resume_plan import plan_going_on

        if mechanism == "import":
            from clikae.relay.importing import import_session

            there, losses = import_session(fleet, session, target, _directory_for_a_new_session(fleet, session))
            report = [f'Imported "{session.title}" {route}, as session {there.id}.', losses]
        else:
            there, kept_as = copy_session.transfer(fleet, session, target)
            report = [f'Carried "{session.title}" {route}, to resume with its whole history.']
            report += [f"The copy that was there is now session {kept_as}."] if kept_as else []
        plan = plan_going_on(fleet, there, args, prompt, carried=mechanism == "resume")
        arrival = CarryResult(plan, report, there.id)
    fleet.store.add_to_history(f"{by}: {route} ({mechanism}{f' {session.id}' if session else ''})")
    return arrival


def _directory(session: Session) -> str | None:
    return os.path.realpath(session.cwd) if session.cwd and os.path.isdir(session.cwd) else None


def _directory_for_a_new_session(fleet: Fleet, source: Session) -> str:
    return _directory(source) or fleet.context.cwd or "/"


def _by_brief(fleet: Fleet, session: Session, target: Tank, args: Sequence[str], given: str | None) -> CarryResult:
    from clikae.relay import brief_delivery
    from clikae.relay.brief_facts import TAKE_OVER
    from clikae.relay.resume_plan import plan_going_on

    text, warning = (given, None) if given else brief_delivery.write_brief(fleet, session)
    there = brief_delivery.as_session(fleet, session, target, text, _directory_for_a_new_session(fleet, session), args)
    path = brief_delivery.keep(fleet, text, alone=there is None)
    if there:
        words = ENGINES[target.engine].launch.with_prompt(args, TAKE_OVER, None)
        plan = plan_going_on(fleet, there, words, None, carried=False)
    else:
        plan = plan_launch(
            fleet, target, brief_delivery.args_with_path_of_brief(target, path, args), _directory(session)
        )
    plan.warnings.extend(filter(None, [warning]))
    size = formatting.size(len(text.encode()))
    route = f"{session.tank.key} → {target.key}"
    report = f'Carried "{session.title}" {route} as a brief of {size}: {formatting.place(path)}'
    return CarryResult(plan, [report], there and there.id, path)
