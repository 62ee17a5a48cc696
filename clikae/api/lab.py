"""The API's functions for branches, replays, comparisons, experiments and exports."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Mapping, Sequence

from clikae.api.common import PathLike, consents_from, open_fleet, raises_clikae_errors, words_from
from clikae.ops import branch as branch_op
from clikae.ops import experiment as experiment_op
from clikae.ops import export as export_op
from clikae.ops import replay as replay_op
from clikae.ops import sessions
from clikae.ops.branch import Edits
from clikae.ops.results import (
    BranchResult,
    DiffResult,
    ExperimentResult,
    ExportResult,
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
    allow: Iterable[str] = (),
) -> ReplayResult:
    """Let the engine go on from a step, in a scratch copy, as `clikae replay --json` does."""
    consents = consents_from(allow)
    fleet = open_fleet()
    options = replay_op.ReplayOptions(
        tank, tools, fixture, model, commit, timeout, words_from(args)
    )
    proposal = replay_op.propose(
        fleet, session_id, at, _edits(prompts, results, replies, drop), options
    )
    return replay_op.as_json(proposal.spec, replay_op.run(fleet, proposal, consents))


@raises_clikae_errors
def diff(a: str, b: str) -> DiffResult:
    """Compare two sessions, as `clikae diff --json` does."""
    return sessions.diff(open_fleet(), a, b)


@raises_clikae_errors
def experiment(
    plan: PathLike,
    *,
    dry_run: bool = False,
    fresh: bool = False,
    html: PathLike | None = None,
    allow: Iterable[str] = (),
) -> ExperimentResult:
    """Run the plan in that file, as `clikae experiment --yes --json` does."""
    consents = consents_from(allow)
    proposal = experiment_op.propose(open_fleet(), plan, fresh=fresh, html=html)
    return experiment_op.so_far(proposal) if dry_run else experiment_op.run(proposal, consents)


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
