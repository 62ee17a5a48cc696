"""Making a new session of another's first steps."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from clikae.lab import branch, patches
from clikae.lab.branch import Branch
from clikae.lab.patches import Patches
from clikae.model.consent import Consent, Consents
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.ops.results import BranchResult
from clikae.sessions.spooled_transcript import FullTranscript, read_full_transcript
from clikae.store.fleet import Fleet
from clikae.text.message import Message


class Edits(NamedTuple):
    """Changes to a session's steps, as the user gave them: step numbers with new texts."""

    prompts: Iterable[tuple[object, str]] = ()
    results: Iterable[tuple[object, str]] = ()
    replies: Iterable[tuple[object, str]] = ()
    drop: Iterable[object] = ()

    def as_patches(self) -> Patches:
        given: list[tuple[str, object, str | None]] = [("drop", step, None) for step in self.drop]
        for kind, texts in (
            ("prompt", self.prompts),
            ("result", self.results),
            ("reply", self.replies),
        ):
            given += [(kind, step, text) for step, text in texts]
        return patches.collected(given)


class BranchProposal(NamedTuple):
    """A branch that has been checked, and the consents that it needs."""

    transcript: FullTranscript
    at: int
    patches: Patches
    target: Tank
    consents: list[Consent]


def find_target(fleet: Fleet, source: Session, word: str | None) -> Tank:
    """The session's own tank, unless one is named.

    A bare name is first looked for in its engine.
    """
    if word is None:
        return source.tank
    namesakes = [tank for tank in fleet.of(source.tank.engine) if tank.name == word]
    return namesakes[0] if namesakes else fleet.named(word)


def propose(
    fleet: Fleet, source: Session, at: int, edits: Edits, tank: str | None = None
) -> BranchProposal:
    changes = edits.as_patches()
    target = find_target(fleet, source, tank)
    transcript = read_full_transcript(source)
    branch.check_target(source, target)
    patches.check(changes, transcript.steps.outline, at)
    return BranchProposal(
        transcript, at, changes, target, branch.crossing_to(source, target).consents(fleet)
    )


def apply(fleet: Fleet, proposal: BranchProposal, consents: Consents) -> Branch:
    transcript, at, changes, target, needed = proposal
    consents.require(needed)
    cwd = transcript.session.cwd or str(fleet.context.require_cwd())
    made = branch.write(fleet, transcript, at, at, changes, target, cwd, None, consents)
    warn_if_imported(fleet, made)
    return made


def warn_if_imported(fleet: Fleet, made: Branch) -> None:
    if made.losses:
        fleet.context.reporter.warn(Message("branch_is_import", losses=made.losses))


def as_json(made: Branch) -> BranchResult:
    session = made.session
    return {
        "id": session.id or None,
        "engine": session.tank.engine,
        "tank": session.tank.name,
        "cwd": session.cwd,
        "source": made.source.id,
        "at": made.at,
    }
