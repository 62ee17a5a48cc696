"""An experiment's plan, as its file gives it."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.registry import engine_named
from clikae.lab import fixture_file, patches
from clikae.lab.patches import Patches
from clikae.lab.recording import Fixture
from clikae.lab.replay import TOOLS
from clikae.system import toml_form
from clikae.system.toml_form import Form
from clikae.text.message import Message

MAX_TRIALS = 1000
MAX_ARMS = 20

_KEYS = "session at check repeats tools fixture commit tanks max_runs timeout stop arm".split()
_ARM_KEYS = ["name", "engine", "model", *patches.STEP_KINDS, "drop"]


class Arm(NamedTuple):
    """One variant in an experiment: an engine, a model and patches."""

    name: str
    engine: str | None
    model: str | None
    patches: Patches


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

    def fingerprint(self, *settled: object) -> str:
        """A digest of all that bears on a trial's result.

        Adding repeats or tanks leaves it the same, so the earlier trials still count.
        """
        arms = [(arm.name, arm.model, sorted(map(list, arm.patches.items()))) for arm in self.arms]
        facts = (self.at, self.check, arms, self.tools, self.fixtures, self.timeout, settled)
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]


def read_plan(path: Path) -> ExperimentPlan:
    form = toml_form.load(path, _KEYS)
    arms = [_arm(table) for table in form.tables("arm", _ARM_KEYS)]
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
    stop = Form(form.get("stop", dict) or {}, f"[stop] of {form.where}", Stop._fields)
    return ExperimentPlan(
        session=form.needs("session", form.word("session")),
        at=form.needs("at", form.get("at", int)),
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
    )


def _tank(word: str) -> str:
    engine, slash, name = word.strip().rpartition("/")
    return engine.lower() + slash + name


def _arm(form: Form) -> Arm:
    given: list[tuple[str, object, str | None]] = [
        ("drop", step, None) for step in form.listed("drop", int)
    ]
    for kind in patches.STEP_KINDS:
        for step, text in (form.get(kind, dict, Message("patch_form", kind=kind)) or {}).items():
            if not isinstance(text, str):
                raise form.mistake(Message("patch_must_be_string", kind=kind, step=step))
            given.append((kind, step, text))
    name = form.needs("name", form.word("name"))
    engine = form.word("engine")
    if len(name) > 80:
        raise form.mistake(Message("arm_name_too_long"))
    return Arm(
        name,
        engine and engine_named(engine.lower()).name,
        form.word("model"),
        patches.collected(given),
    )
