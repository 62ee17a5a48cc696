"""The API's functions for branches, replays, comparisons, experiments and exports."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from clikae.api.common import PathLike, consents_from, open_fleet, raises_clikae_errors, words_from
from clikae.lab import past_experiments
from clikae.ops import bisect as bisect_op
from clikae.ops import branch as branch_op
from clikae.ops import diff as diff_op
from clikae.ops import experiment as experiment_op
from clikae.ops import export as export_op
from clikae.ops import import_file as import_op
from clikae.ops import replay as replay_op
from clikae.ops.branch import Edits
from clikae.ops.results import (
    BisectResult,
    BranchResult,
    DiffResult,
    ExperimentResult,
    ExportResult,
    ImportResult,
    PastExperimentResult,
    ReplayResult,
)
from clikae.sessions.progress import open_index
from clikae.text.errors import CodedError

Texts = Mapping[int, str] | None  # the new text of each step, by its number


def _edits(prompts: Texts, results: Texts, replies: Texts, drop: Iterable[int]) -> Edits:
    return Edits((prompts or {}).items(), (results or {}).items(), (replies or {}).items(), drop)


@raises_clikae_errors
def branch(
    session_id: str,
    at: int,
    *,
    tank: str | None = None,
    prompts: Texts = None,
    results: Texts = None,
    replies: Texts = None,
    drop: Iterable[int] = (),
    allow: Iterable[str] = (),
) -> BranchResult:
    """Make a new session of another's steps 1 to `at`, as `clikae branch --json` does."""
    consents = consents_from(allow)
    fleet = open_fleet()
    source = open_index(fleet).by_id(session_id)
    proposal = branch_op.propose(fleet, source, at, _edits(prompts, results, replies, drop), tank)
    return branch_op.as_json(branch_op.apply(fleet, proposal, consents))


@raises_clikae_errors
def replay(
    session_id: str,
    at: int,
    *,
    tank: str | None = None,
    prompts: Texts = None,
    results: Texts = None,
    replies: Texts = None,
    drop: Iterable[int] = (),
    tools: str = "recorded",
    fixture: PathLike | None = None,
    model: str | None = None,
    commit: str | None = None,
    timeout: float | None = None,
    args: Sequence[str] = (),
    files: str | None = None,
    through: int | str | None = None,
    check: str | None = None,
    allow: Iterable[str] = (),
) -> ReplayResult:
    """Let the engine go on from a step, in a scratch copy, as `clikae replay --json` does."""
    consents = consents_from(allow)
    fleet = open_fleet()
    options = replay_op.ReplayOptions(
        tank, tools, fixture, model, commit, timeout, words_from(args), files, through, check
    )
    proposal = replay_op.propose(
        fleet, session_id, at, _edits(prompts, results, replies, drop), options
    )
    return replay_op.as_json(proposal.spec, replay_op.run(fleet, proposal, consents))


@raises_clikae_errors
def bisect(session_id: str, check: str, *, timeout: float | None = None) -> BisectResult:
    """Find the first step after which a shell command fails, as `clikae bisect --json` does."""
    fleet = open_fleet()
    return bisect_op.run(fleet, bisect_op.propose(fleet, session_id, check, timeout))


@raises_clikae_errors
def diff(a: str, b: str, *, html: PathLike | None = None) -> DiffResult:
    """Compare two sessions, as `clikae diff --json` does. `html` names a page to write."""
    return diff_op.compare(open_fleet(), a, b, html).result


@raises_clikae_errors
def experiment(
    plan: PathLike,
    *,
    dry_run: bool = False,
    fresh: bool = False,
    html: PathLike | None = None,
    detach: bool = False,
    allow: Iterable[str] = (),
) -> ExperimentResult:
    """Run the plan in that file, as `clikae experiment --yes --json` does."""
    consents = consents_from(allow)
    proposal = experiment_op.propose(open_fleet(), plan, fresh=fresh, html=html)
    if dry_run:
        return experiment_op.so_far(proposal)
    return (experiment_op.detach if detach else experiment_op.run)(proposal, consents)


@raises_clikae_errors
def list_experiments() -> list[PastExperimentResult]:
    """The experiments that have been run, as `clikae experiment --list --json` prints them."""
    return cast(list[PastExperimentResult], past_experiments.listed(open_fleet().store))


@raises_clikae_errors
def export(
    session_id: str,
    *,
    redact: str | None = None,
    patterns: Sequence[str] = (),
    file: PathLike | None = None,
    format: str | None = None,
) -> ExportResult:
    """A session as `clikae export --json` prints it. With `file`, it is also written there.

    The file's `format` is md, json or html. By default it goes by how the name ends.
    """
    if format not in (None, "json") and file is None:
        raise CodedError("format_needs_file", format=format)
    fleet = open_fleet()
    proposal = export_op.propose(
        fleet, session_id, form=format, redact=redact, patterns=words_from(patterns), file=file
    )
    if file:
        export_op.write(fleet, proposal, io.BytesIO())
    document: ExportResult = json.loads("".join(proposal._replace(form="json").pieces()))
    return document


@raises_clikae_errors
def import_session(
    file: PathLike,
    to: str,
    *,
    cwd: PathLike | None = None,
    conversation: str | None = None,
    allow: Iterable[str] = (),
) -> ImportResult:
    """Make a session of an export or an OpenTelemetry trace, as `clikae import --json` does."""
    consents = consents_from(allow)
    fleet = open_fleet()
    proposal = import_op.propose(fleet, file, to, cwd=cwd, conversation=conversation)
    return import_op.apply(fleet, proposal, consents)
