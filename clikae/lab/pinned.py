"""Remembering the steps that an experiment began from, to notice if the session changes.

A plan names its steps by number. A rewind, or a corrected reader, can give a number to another
step, and trials from before and after that must not be counted together.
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
from clikae.text.errors import CodedError, UnreadableError
from clikae.text.message import Message

FORMAT = 1
_NAME = "steps.json"
_START_AGAIN = Message("check_step_numbers")


def record(folder: Path, transcript: FullTranscript, at: int) -> None:
    files.write_text(
        folder / _NAME, json.dumps({"format": FORMAT, "steps": _hashes(transcript, at)}) + "\n"
    )


def check(folder: Path, transcript: FullTranscript, at: int) -> None:
    """Raises an error unless steps 1 to `at` are still those that the experiment in this folder
    began from.
    """
    path = folder / _NAME
    advice = _START_AGAIN.format(transcript.session.id)
    if not files.exists(path):
        if _was_misread(transcript, at):
            cause = Message("misread_by_older_version", at=at)
            raise CodedError("pinned_step_misread", cause=cause, next_step=advice)
        return
    saved = files.read_json(path)
    if (number_at(saved, "format") or 0) > FORMAT:
        raise CodedError("trials_too_new", path=path)
    before = saved.get("steps")
    if not isinstance(before, list) or len(before) != at:
        raise UnreadableError(path, Message("no_pinned_steps"), Message("start_again_fresh"))
    for number, (old, new) in enumerate(zip(before, _hashes(transcript, at), strict=True), 1):
        if old != new:
            cause = Message("step_has_changed", number=number)
            raise CodedError("pinned_step_changed", cause=cause, next_step=advice)


def _hashes(transcript: FullTranscript, at: int) -> list[str]:
    return [_hash(step) for step in transcript.steps[:at]]


def _hash(step: Step) -> str:
    """A digest of a step.

    It leaves out a call's output, which grok words differently once it has compacted.
    """
    facts = (step.kind, step.text, step.tool and (step.tool.name, step.tool.arguments))
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]


def _was_misread(transcript: FullTranscript, at: int) -> bool:
    session, steps, facts = transcript
    last = max(step.origin for step in steps.outline[:at])
    if any(number <= last for number in facts.repeated):  # that version read a repeat as a new step
        return True
    return ENGINES[session.tank.engine].sessions.was_misread(session.location, facts, steps[:at])
