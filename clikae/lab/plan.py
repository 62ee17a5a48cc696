"""An experiment's plan, as its file gives it."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.registry import engine_named
from clikae.lab import fixture_file, patches
from clikae.lab.patches import STEP_KINDS, Patches
from clikae.lab.recording import Fixture
from clikae.lab.replay import TOOLS
from clikae.lab.scratch import FILES
from clikae.system import toml_form
from clikae.system.toml_form import Form
from clikae.text.errors import CodedError
from clikae.text.message import Message

MAX_TRIALS = 1000
MAX_ARMS = 20

_KEYS = """session at through check repeats tools fixture files commit tanks max_runs timeout stop
    arm""".split()
_ARM_KEYS = [*"name engine model at files instructions replace args".split(), *STEP_KINDS, "drop"]


class GivenFile(NamedTuple):
    """A file that the plan names, to be put into each of an arm's copies."""

    name: str  # as the plan spells it
    data: bytes


class Arm(NamedTuple):
    """One variant in an experiment."""

    name: str
    engine: str | None
    model: str | None
    patches: Patches
    at: int
    files: str | None  # "then" or "today"; None if the plan does not say
    instructions: GivenFile | None
    replaced: Mapping[str, GivenFile]  # by their paths from the project's root
    args: Sequence[str]

    def differences_from(self, plan_at: int) -> list[object]:
        """All that it varies besides its engine, model and patches, as values for a digest."""
        given = {"": self.instructions, **self.replaced}
        digests = {path: hashlib.sha256(one.data).hexdigest() for path, one in given.items() if one}
        own_step = False if self.at == plan_at else self.at
        facts = [own_step, self.files == "then", digests, list(self.args)]
        return facts if any(facts) else []


class Stop(NamedTuple):
    """The conditions on which an experiment ends early."""

    crashes: int  # of one arm, in a row
    minutes: int | None
    decided: bool  # once every arm clearly differs from the baseline


class ExperimentPlan(NamedTuple):
    """The contents of an experiment's plan file."""

    session: str
    at: int
    check: str
    arms: Sequence[Arm]  # the first is the baseline
    repeats: int
    tools: str
    fixtures: Sequence[Fixture]
    commit: str | None
    tanks: Sequence[str]
    max_runs: int
    timeout: int
    stop: Stop
    through: int | str | None  # a step, or "end"

    def fingerprint(self, through: int | None, *settled: object) -> str:
        """A digest of all that bears on a trial's result.

        Adding repeats or tanks leaves it the same, so the earlier trials still count.
        """
        arms = [(arm.name, arm.model, sorted(map(list, arm.patches.items()))) for arm in self.arms]
        facts = (self.at, self.check, arms, self.tools, self.fixtures, self.timeout, settled)
        # A plan with none of these keeps the digest that the first release gave it.
        varied = [arm.differences_from(self.at) for arm in self.arms]
        more = [varied, through] if any(varied) or through else []
        return hashlib.sha256(json.dumps([*facts, *more]).encode()).hexdigest()[:12]


def read_plan(path: Path) -> ExperimentPlan:
    form = toml_form.load(path, _KEYS)
    at = form.needs("at", form.get("at", int))
    tables = form.tables("arm", _ARM_KEYS)
    arms = [_arm(table, path.parent, at, _which_files(form)) for table in tables]
    if not 0 < len(arms) <= MAX_ARMS:
        raise form.mistake(Message("wrong_number_of_arms", max_arms=MAX_ARMS))
    if len({arm.name for arm in arms}) < len(arms):
        raise form.mistake(Message("arms_share_a_name"))
    repeats = form.number("repeats", 1, MAX_TRIALS // len(arms)) or 5
    tools = (form.word("tools") or TOOLS[0]).lower()
    if tools not in TOOLS:
        raise form.mistake(Message("tools_must_be", tools=" or ".join(TOOLS)))
    fixture = form.word("fixture")
    if fixture and tools == "live":
        raise form.mistake(Message("fixture_has_no_use"))
    if tools != "live" and any(arm.args for arm in arms):
        raise form.mistake(Message("args_need_live_tools"))
    through = form.raw("through")
    if not isinstance(through, int | str | None):
        raise form.mistake(Message("must_be", key="through", shape=Message("step_or_end")))
    stop = Form(form.get("stop", dict) or {}, f"[stop] of {form.where}", Stop._fields)
    return ExperimentPlan(
        session=form.needs("session", form.word("session")),
        at=at,
        check=form.needs("check", form.word("check")),
        arms=arms,
        repeats=repeats,
        tools=tools,
        fixtures=fixture_file.read_fixtures(path.parent / os.path.expanduser(fixture))
        if fixture
        else [],
        commit=form.word("commit"),
        tanks=[_tank(name) for name in form.listed("tanks", str)],
        max_runs=form.number("max_runs", 1, 10 * MAX_TRIALS) or 2 * repeats * len(arms),
        timeout=form.number("timeout", 1, 86400) or 1800,
        stop=Stop(
            stop.number("crashes", 1, 1000) or 3,
            stop.number("minutes", 1, 10**6),
            bool(stop.get("decided", bool)),
        ),
        through=through,
    )


def _tank(word: str) -> str:
    engine, slash, name = word.strip().rpartition("/")
    return engine.lower() + slash + name


def _which_files(form: Form) -> str | None:
    word = form.word("files")
    if word and word.lower() not in FILES:
        raise form.mistake(Message("must_be", key="files", shape=" or ".join(FILES)))
    return word and word.lower()


def _given_file(folder: Path, name: str) -> GivenFile:
    path = folder / os.path.expanduser(name)
    if "\0" in name or not path.is_file():
        raise CodedError("no_such_file", path=path)
    if path.stat().st_size > toml_form.MAX_BYTES:
        raise CodedError("file_too_big", path=path, megabytes=toml_form.MAX_BYTES // 10**6)
    return GivenFile(name, path.read_bytes())


def _replaced_files(form: Form, folder: Path) -> dict[str, GivenFile]:
    shape = Message("replace_form")
    found = {}
    for target, name in (form.get("replace", dict, shape) or {}).items():
        if not isinstance(name, str):
            raise form.mistake(Message("must_be", key="replace", shape=shape))
        path = Path(os.path.normpath(target.strip()))
        is_inside = path.parts and path.parts[0] not in ("/", "..", "~") and "\0" not in target
        if not is_inside or ".git" in map(str.lower, path.parts):
            raise form.mistake(Message("replaced_file_outside", path=target[:80]))
        found[str(path)] = _given_file(folder, name.strip())
    return found


def _arm(form: Form, folder: Path, at: int, files: str | None) -> Arm:
    """`at` and `files` are the plan's, for an arm that has none of its own."""
    given: list[tuple[str, object, str | None]] = [
        ("drop", step, None) for step in form.listed("drop", int)
    ]
    for kind in STEP_KINDS:
        for step, text in (form.get(kind, dict, Message("patch_form", kind=kind)) or {}).items():
            if not isinstance(text, str):
                raise form.mistake(Message("patch_must_be_string", kind=kind, step=step))
            given.append((kind, step, text))
    name = form.needs("name", form.word("name"))
    engine = form.word("engine")
    instructions = form.word("instructions")
    own_at = form.get("at", int)
    if len(name) > 80:
        raise form.mistake(Message("arm_name_too_long"))
    return Arm(
        name,
        engine and engine_named(engine.lower()).name,
        form.word("model"),
        patches.collected(given),
        at if own_at is None else own_at,
        _which_files(form) or files,
        _given_file(folder, instructions) if instructions else None,
        _replaced_files(form, folder),
        form.listed("args", str),
    )
