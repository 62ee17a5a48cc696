"""The steps that an experiment's trials began from.

A plan names its steps by number. A rewind, or a corrected reader, can give a number to another step, and trials from
before and after that must not be counted together.
"""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.model.conversation import Step
from clikae.model.json_access import number_at
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.system import files
from clikae.text.errors import ClikaeError, UnreadableError

FORMAT = 1
_NAME = "steps.json"
_START_AGAIN = "Check the plan's step numbers against `clikae show {}`, then start again with --fresh."


def record(folder: Path, transcript: FullTranscript, at: int) -> None:
    files.write_text(folder / _NAME, json.dumps({"format": FORMAT, "steps": _hashes(transcript, at)}) + "\n")


def check(folder: Path, transcript: FullTranscript, at: int) -> None:
    """Raises an error unless steps 1 to `at` are still those that the experiment in this folder began from."""
    path, advice = folder / _NAME, _START_AGAIN.format(transcript.session.id)
    if not files.exists(path):
        if _was_misread(transcript, at):
            cause = f"This experiment was begun by an older clikae, which misread the session up to step {at}"
            raise ClikaeError(f"{cause}, so that step has changed", advice)
        return
    saved = files.read_json(path)
    if (number_at(saved, "format") or 0) > FORMAT:
        raise ClikaeError(f"{path} was written by a newer clikae", "Upgrade, or start again with --fresh.")
    if not isinstance(before := saved.get("steps"), list) or len(before) != at:
        raise UnreadableError(path, "it does not list the experiment's steps", "Start again with --fresh.")
    for number, (old, new) in enumerate(zip(before, _hashes(transcript, at), strict=True), 1):
        if old != new:
            cause = f"Step {number} of the session has changed since this experiment began"
            raise ClikaeError(f"{cause}, so new trials would not compare with the earlier ones", advice)


def _hashes(transcript: FullTranscript, at: int) -> list[str]:
    return [_hash(step) for step in transcript.steps[:at]]


def _hash(step: Step) -> str:
    """Without a call's output, which grok words differently once it has compacted."""
    facts = (step.kind, step.text, step.tool and (step.tool.name, step.tool.arguments))
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]


def _was_misread(transcript: FullTranscript, at: int) -> bool:
    session, steps, facts = transcript
    last = max(step.origin for step in steps.outline[:at])
    if any(number <= last for number in facts.repeated):  # that version read a repeat as a new step
        return True
    return ENGINES[session.tank.engine].sessions.was_misread(session.location, facts, steps[:at])
