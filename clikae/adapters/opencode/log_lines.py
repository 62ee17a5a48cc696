"""Reading opencode's log. All its processes on a tank share it, each under the id of its run."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from clikae.adapters import failures
from clikae.adapters.opencode import layout
from clikae.adapters.reading import vendor_words
from clikae.model.fuel import Observation
from clikae.model.json_access import instant_at

Fields = dict[str, str]

_RECENT_BYTES = 2 * 2**20
_FIELD = re.compile(r'([\w.]+)=("(?:[^"\\]|\\.)*"|\S*)')
_TELLING_LINE = re.compile(
    rb"^timestamp=(\S+) level=\w+ run=(\w+) "
    rb'message=("creating instance"|"stream error"|asking|loop|replied|stream) .*',
    re.M,
)
# The free models' daily limit is worded like any throttling.
_FREE_MODEL = rf"{layout.FREE_PROVIDER}/(?:.*-free|big-pickle)"
_FREE_LIMIT = "Rate limit exceeded"


@dataclass
class Run:
    """What the log shows of one process."""

    id: str
    began_at: float
    directory: str | None = None
    session_id: str | None = None  # the last in which it called a model, and not as a subagent
    last_line: bytes = b""


def fields_of(line: bytes) -> Fields:
    found = _FIELD.findall(line.decode(errors="replace"))
    return {name: _unquoted(value) for name, value in reversed(found)}


def _unquoted(value: str) -> str:
    try:
        return str(json.loads(value)) if value.startswith('"') else value
    except ValueError:  # the line is not yet whole
        return value


def failure_in(fields: Fields, source: str) -> Observation | None:
    """What a line says of the account. It has the service's words, but no status."""
    at = instant_at(fields, "timestamp")
    # A title is written by another model, which may be another provider's.
    if fields.get("message") != "stream error" or fields.get("small") == "true" or at is None:
        return None
    words = vendor_words(re.sub(r"^\w+Error: ", "", fields.get("error.error", ""))) or ""
    return failure(words, f"{fields.get('providerID')}/{fields.get('modelID')}", at, source)


def failure(words: str, model: str, at: float, source: str) -> Observation | None:
    """What a provider's words say of the account. The model is given as "provider/model"."""
    is_free_limit = re.fullmatch(_FREE_MODEL, model) and words.startswith(_FREE_LIMIT)
    cause = "limit" if is_free_limit else failures.cause_of(None, words)
    if cause != "limit":
        return failures.observation(cause, at, source, words) if cause else None
    from clikae.adapters.resets import reset_time

    minutes = 300 if words.startswith("5-hour") else None
    resets_at = reset_time(words, at)
    return Observation("limit", at, source, minutes=minutes, resets_at=resets_at, words=words)


def recent_runs(log: Path) -> list[Run]:
    """Oldest first. It is for polling, so a log that cannot be read just now has none."""
    try:
        return _runs_up_to(log, os.stat(log).st_size)
    except OSError:
        return []


@lru_cache(maxsize=32)
def _runs_up_to(log: Path, size: int) -> list[Run]:
    with open(log, "rb") as file:
        file.seek(max(0, size - _RECENT_BYTES))
        text = file.read(_RECENT_BYTES)
    runs: dict[bytes, Run] = {}
    calls: dict[bytes, bytes] = {}
    for found in _TELLING_LINE.finditer(text):
        line, at, run_id, message = found.group(0, 1, 2, 3)
        if run_id not in runs:
            runs[run_id] = Run(run_id.decode(), instant_at(at.decode(errors="replace")) or 0)
        run = runs[run_id]
        if message == b'"creating instance"':
            run.directory = run.directory or fields_of(line).get("directory")
        elif b" small=true " not in line:
            run.last_line = line
        if message == b"stream" and b" mode=subagent" not in line and b" small=false " in line:
            calls[run_id] = line
    for run_id, line in calls.items():
        runs[run_id].session_id = fields_of(line).get("session.id")
    return list(runs.values())
