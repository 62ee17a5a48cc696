"""Writing a branch: a new session made of another's first steps."""

from __future__ import annotations

import math
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from clikae.adapters.registry import ENGINES, engines_that
from clikae.lab import patches
from clikae.lab.patches import Patches
from clikae.model.branch_point import BranchPoint, NotNativeError, PathRewrite
from clikae.model.consent import Consents
from clikae.model.conversation import Step
from clikae.model.plain_text import shorten
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay import copy_session, importing
from clikae.relay.crossing import Crossing
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.store import origins
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError

# It does not name the source, where the model could read what came after the cut.
_NOTE = (
    "This conversation was imported. Its earlier tool calls may name another program's tools: use "
    "your own."
)


class Branch(NamedTuple):
    """A branch that has been written, and where it came from."""

    session: Session
    source: Session
    at: int
    losses: str | None = None  # if it had to be imported, a sentence on what that dropped


def check_target(source: Session, target: Tank) -> None:
    crossing_to(source, target).check()
    require_branching(target.engine)


def pass_on_trust(source: Session, target: Tank) -> None:
    if source.cwd and target != source.tank and target.engine == source.tank.engine:
        ENGINES[target.engine].writer.pass_on_trust(source.tank, target, source.cwd)


def write(
    fleet: Fleet,
    transcript: FullTranscript,
    at: int,
    count: int,
    changes: Patches,
    target: Tank,
    cwd: str,
    move: PathRewrite | None,
    consents: Consents,
    *,
    must_import: bool = False,
) -> Branch:
    """Write a branch into the target.

    The branch holds `count` steps. That is one short of `at` when a replay is to send that prompt
    itself.
    """
    source = transcript.session
    location = None
    losses = None
    title = f"{shorten(source.title, 80)} (branch at step {at})"
    changes = {number: patch for number, patch in changes.items() if number <= count}
    with crossing_to(source, target).permitted(fleet, consents):
        if target.engine == source.tank.engine and not must_import:
            if target != source.tank:
                copy_session.record_carry_point(fleet, source, target)
                pass_on_trust(source._replace(cwd=source.cwd or cwd), target)
            with suppress(NotNativeError):
                location = ENGINES[target.engine].writer.write_branch(
                    source.location,
                    target,
                    _branch_point(transcript, count, changes, title, cwd, move),
                )
        if location is None:
            location, losses = _import(fleet, transcript, count, changes, target, title, cwd, move)
    session_id = ENGINES[target.engine].sessions.id_of(location)
    origins.record(fleet.store, session_id, source, at, patches.kinds_of(changes), move)
    session = source._replace(
        id=session_id, tank=target, location=location, cwd=cwd, title=title, copies=(target.key,)
    )
    return Branch(session, source, at, losses)


def _branch_point(
    transcript: FullTranscript,
    count: int,
    changes: Patches,
    title: str,
    cwd: str,
    move: PathRewrite | None,
) -> BranchPoint:
    outline = transcript.steps.outline
    texts = {
        outline[n - 1].origin: patch.text for n, patch in changes.items() if not outline[n - 1].tool
    }
    kept = [
        (n, call) for n in patches.kept_numbers(changes, count) if (call := outline[n - 1].tool)
    ]
    calls = {call.id: changes[n].text if n in changes else None for n, call in kept}
    last = outline[count - 1].origin
    following = outline[count].origin if count < len(outline) else math.inf
    # An adapter finds a text by its record, and a call by its id, and cannot add a result where
    # there was none.
    sharing = Counter(step.origin for step in outline if not step.tool)
    ids = Counter(step.tool.id for step in outline if step.tool)
    splits_a_record = following <= last and not outline[count].tool
    unanswered = any(n in changes and call.output is None for n, call in kept)
    if (
        splits_a_record
        or unanswered
        or any(sharing[text] > 1 for text in texts)
        or any(ids[call] > 1 for call in calls)
    ):
        raise NotNativeError
    facts = transcript.facts
    return BranchPoint(
        title,
        cwd,
        move,
        transcript.steps[:count],
        last,
        following,
        facts.rewound,
        facts.repeated,
        texts,
        calls,
    )


def _import(
    fleet: Fleet,
    transcript: FullTranscript,
    count: int,
    changes: Patches,
    target: Tank,
    title: str,
    cwd: str,
    move: PathRewrite | None,
) -> tuple[str, str]:
    def step_at(number: int) -> Step:
        step = patches.applied(transcript.steps[number - 1], changes.get(number))._replace(
            origin=number
        )
        if move and (call := step.tool):
            return step._replace(
                tool=replace(call, input=move.applied(call.input), output=move.applied(call.output))
            )
        return step._replace(text=move.applied(step.text)) if move else step

    newest_first = map(step_at, reversed(patches.kept_numbers(changes, count)))
    imported, losses = importing.fitted(
        fleet, newest_first, Counter(transcript.facts.left_out), title, cwd, _NOTE
    )
    lost = {n for n, patch in changes.items() if patch.text is not None} - {
        step.origin for step in imported.steps
    }
    if lost:
        raise CodedError("step_too_far_back", step=min(lost))
    return ENGINES[target.engine].writer.write_import(target, imported), losses


def require_branching(engine: str) -> None:
    if not ENGINES[engine].writer.can_branch:
        able = engines_that(lambda other: other.writer.can_branch)
        raise CodedError("cannot_branch", engine=engine, able=able)


def crossing_to(source: Session, target: Tank) -> Crossing:
    return Crossing(source.tank, target, [source.cwd])
