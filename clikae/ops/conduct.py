"""Putting one question to several tanks at once, read-only."""

from __future__ import annotations

import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from clikae.fuel.limit_pattern import limit_pattern
from clikae.jobs import conduct
from clikae.jobs.conduct import Leg
from clikae.model import formatting
from clikae.model.consent import Consents
from clikae.model.job import Task
from clikae.ops.job_inputs import check_not_empty, check_timeout, folders_named
from clikae.ops.results import ConductResult, LegResult
from clikae.store import boundaries, output_paths
from clikae.store.fleet import Fleet
from clikae.system import files
from clikae.text.errors import CodedError


class Question(NamedTuple):
    """A question that is ready to be put: each tank's leg, and the folder for the answers."""

    legs: list[Leg]
    task: Task
    pattern: re.Pattern[str] | None
    folder: Path
    required: int  # how many legs must answer


def prepare(
    fleet: Fleet,
    tanks: Sequence[str],
    prompt: str,
    consents: Consents,
    add_dirs: Sequence[str | os.PathLike[str]] = (),
    out_dir: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    required: int = 1,
) -> Question:
    """Check everything, and make the folder, before any fuel is spent."""
    context = fleet.context
    legs = conduct.legs_named(tanks)
    if not 1 <= required <= len(legs):
        raise CodedError("bad_require", required=required, count=len(legs))
    pattern = limit_pattern(context)
    check_not_empty(prompt)
    check_timeout(timeout)
    cwd = context.require_cwd()
    task = Task(
        prompt,
        folders_named(context, add_dirs) or [cwd],
        cwd,
        read_only=True,
        timeout=timeout or None,
    )
    named = {f"{leg.engine}/{leg.tank}" for leg in legs}
    directories = [str(folder) for folder in (cwd, *task.folders)]
    for tank in fleet.ai_tanks:
        if tank.key in named:
            consents.require(boundaries.consents_to_start(fleet, tank, directories))
    conduct.prepare(fleet, legs, task)
    folder = _answers_folder(fleet, out_dir)
    for leg in legs:  # an answer's file may be a link to something that must not be overwritten
        output_paths.check_output(fleet, leg.output_in(folder))
        output_paths.check_output(fleet, leg.output_in(folder).with_suffix(".status"))
    warnings = [
        warning for leg in legs if leg.run for warning in leg.run.warnings if warning != leg.caveat
    ]
    for warning in dict.fromkeys(warnings):
        context.reporter.warn(warning)
    return Question(legs, task, pattern, folder, required)


def _answers_folder(fleet: Fleet, named: str | os.PathLike[str] | None) -> Path:
    if named is None:
        return Path(tempfile.mkdtemp(prefix="clikae-conduct-"))
    folder = output_paths.for_output(fleet, named)
    files.make_private_folder(folder)
    tempfile.TemporaryFile(dir=folder).close()  # it fails if the folder cannot be written to
    return folder


def run(question: Question, on_progress: Callable[[], None] = lambda: None) -> ConductResult:
    legs, task, pattern, folder, required = question
    conduct.conduct(legs, folder, task.timeout, pattern, on_progress)
    statuses = Counter(leg.status for leg in legs)
    return {
        "ok": statuses["CAPTURED"] >= required,
        "out_dir": str(folder),
        "captured": statuses["CAPTURED"],
        "dry": statuses["DRY"],
        "other": len(legs) - statuses["CAPTURED"] - statuses["DRY"],
        "legs": [_leg_json(leg, folder) for leg in legs],
    }


def _leg_json(leg: Leg, folder: Path) -> LegResult:
    return {
        "engine": leg.engine,
        "tank": leg.tank,
        "status": leg.status,
        "detail": formatting.reset_words(leg.detail) if leg.status == "DRY" else leg.detail,
        "caveat": leg.caveat,
        "denied_tools": leg.run.run_output.denied_tools if leg.run else None,
        "output": str(leg.output_in(folder)),
        "output_bytes": leg.output_bytes,
        "log": str(leg.run.log) if leg.run else None,
    }
