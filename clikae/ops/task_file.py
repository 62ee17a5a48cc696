"""Reading a task file: `[defaults]`, and a `[[job]]` table for each job."""

from __future__ import annotations

import datetime
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from clikae.model import times
from clikae.ops.new_jobs import JobOptions
from clikae.system import toml_form
from clikae.system.toml_form import Form
from clikae.text.errors import CodedError
from clikae.text.message import Message

_SHARED_KEYS = "engine tank cwd worktree check retries timeout after at spare args".split()
_JOB_KEYS = ["name", "prompt", *_SHARED_KEYS]


def read(path: Path, flags: Mapping[str, Any]) -> list[JobOptions]:
    """`flags` are fields of `JobOptions`. They win over `[defaults]`, and a job's own keys win."""
    document = toml_form.load(path, ["defaults", "job"])
    table = document.get("defaults", dict) or {}
    defaults = _fields(Form(table, f"[defaults] of {path.name}", _SHARED_KEYS), path)
    if isinstance(document.raw("job"), dict):
        raise document.mistake(Message("must_be_array_of_tables", key="job"))
    jobs = []
    for number, values in enumerate(document.listed("job", dict), 1):
        name = values.get("name")
        label = f"{number} ({name[:80]})" if isinstance(name, str) else number
        form = Form(values, f"job {label} of {path.name}", _JOB_KEYS)
        prompt = form.needs("prompt", form.get("prompt", str))
        fields = {**defaults, **flags, **_fields(form, path)}
        jobs.append(JobOptions(prompt, form.word("name"), where=form.where, **fields))
    if not jobs:
        raise CodedError("task_file_has_no_jobs", path=path)
    return jobs


def _fields(form: Form, path: Path) -> dict[str, Any]:
    """The fields of `JobOptions` that a table sets."""
    cwd = form.word("cwd")
    fields = {
        "engines": form.words("engine"),
        "tank": form.word("tank"),
        "cwd": cwd and str(path.parent / os.path.expanduser(cwd)),
        "worktree": form.get("worktree", bool),
        "check": form.word("check"),
        "retries": form.get("retries", int),
        "timeout": _seconds(form),
        "after": _after(form),
        "at": _time(form),
        "spare": form.get("spare", bool),
        "args": None if form.raw("args") is None else form.listed("args", str),
    }
    return {name: value for name, value in fields.items() if value is not None}


def _seconds(form: Form) -> float | None:
    value = form.raw("timeout")
    if isinstance(value, float):
        return value
    if isinstance(value, str) and (seconds := times.seconds_in(value)) is not None:
        return seconds
    return form.get("timeout", int, Message("a_number_of_seconds"))


def _after(form: Form) -> list[str] | None:
    """A job is named by its name or its id, and several by a list."""
    value = form.raw("after")
    if value is None:
        return None
    listed = value if isinstance(value, list) else [value]
    if any(type(one) not in (str, int) for one in listed):
        raise form.mistake(Message("must_be", key="after", shape=Message("names_of_jobs")))
    return [str(one) for one in listed]


def _time(form: Form) -> str | None:
    """TOML has times and dates of its own, which need no quotes."""
    value = form.raw("at")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return form.word("at")
