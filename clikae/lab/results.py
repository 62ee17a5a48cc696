"""What an experiment's trials show, as JSON and in words."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Sequence

from clikae.lab import stats
from clikae.lab.experiment import Experiment
from clikae.lab.files import rebuilding
from clikae.lab.plan import Arm
from clikae.lab.trials import Trial
from clikae.model import formatting
from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.model.plain_text import one_line, shorten
from clikae.text.message import Message

HEADING = ("ARM", "PASSED", "RATE", "95% INTERVAL", "DIFFERENCE", "DRY", "CRASHED")
SPENDING_HEADING = ("ARM", "MET A REFUSAL", "TOKENS", "COST", "TIME", "WHAT IT CHANGED")
_MAX_QUOTED = 60


def findings(experiment: Experiment) -> Record:
    plan = experiment.plan
    source = experiment.source
    return {
        "id": experiment.id,
        "source": source.id,
        "title": source.title,
        "at": plan.at,
        "through": experiment.through,
        "check": plan.check,
        "tools": plan.tools,
        "commit": experiment.project.commit,
        "rebuilt": experiment.rebuilt,
        "copied_at": iso(experiment.copied_at),
        "tanks": [tank.key for tank in experiment.tanks],
        "repeats": plan.repeats,
        "runs": len(experiment.ledger.runs),
        "max_runs": plan.max_runs,
        "pending": len(experiment.pending),
        "stopped": experiment.stopped,
        "confidence": stats.CONFIDENCE,
        "baseline": experiment.arms[0].name,
        "arms": [_arm(experiment, arm) for arm in experiment.arms],
        "trials": [trial._asdict() for trial in experiment.ledger.runs],
    }


def _arm(experiment: Experiment, arm: Arm) -> Record:
    ledger = experiment.ledger
    first, *others = experiment.arms
    score = ledger.score(arm.name)
    baseline = ledger.score(first.name)
    rate = stats.pass_rate(score) if score.trials else None
    is_compared = arm is not first and score.trials and baseline.trials
    gap, p_value = (
        (stats.difference(score, baseline), stats.p_value(score, baseline))
        if is_compared
        else (None, None)
    )
    # Each further arm is a further chance of a fluke.
    threshold = (1 - stats.CONFIDENCE) / max(1, len(others))
    seems_to_differ = p_value is not None and p_value < threshold
    differs = seems_to_differ and ledger.cautious_p_value(arm.name, first.name) < threshold
    verdict = ("better" if gap.value > 0 else "worse") if gap and differs else "cannot_tell"
    scored = ledger.scored(arm.name)
    return {
        "name": arm.name,
        "engine": arm.engine,
        "model": arm.model,
        **{
            outcome: ledger.count(arm.name, outcome)
            for outcome in ("passed", "failed", "dry", "crashed")
        },
        "pass_rate": rate.value if rate else None,
        "interval": [rate.low, rate.high] if rate else None,
        "difference": gap.value if gap else None,
        "difference_interval": [gap.low, gap.high] if gap else None,
        "p_value": p_value,
        "verdict": None if arm is first else verdict,
        "explained_by_refusals": seems_to_differ and not differs,
        "met_refusals": sum(trial.met_a_refusal for trial in scored),
        "refused": list(dict.fromkeys(call for trial in scored for call in trial.refused)),
        "at": arm.at,
        "files": experiment.specs[arm.name].project.kind,
        "changes": _changes(experiment, arm),
        "tanks": [
            {"tank": tank, "trials": count}
            for tank, count in sorted(Counter(trial.tank for trial in scored).items())
        ],
        **_spending(scored),
    }


def _spending(trials: Sequence[Trial]) -> Record:
    """The sums over these trials. Each is None if nothing of the kind was recorded."""
    tokens = Counter[str]()
    for trial in trials:
        tokens.update(trial.tokens or {})
    costs = [trial.cost for trial in trials if trial.cost is not None]
    return {
        "tokens": dict(tokens) or None,
        "cost": round(sum(costs), 8) if costs else None,
        "seconds": round(sum(trial.seconds or 0 for trial in trials), 1) if trials else None,
    }


def _changes(experiment: Experiment, arm: Arm) -> list[str]:
    """How an arm differs from the session as it was, each in a few words."""
    found: list[str] = []
    if arm.engine != experiment.source.tank.engine:
        found.append(Message("change_engine", engine=arm.engine))
    if arm.model:
        found.append(Message("change_model", model=arm.model))
    if arm.at != experiment.plan.at:
        found.append(Message("change_step", at=arm.at))
    if len({spec.project.kind for spec in experiment.specs.values()}) > 1:
        found.append(experiment.specs[arm.name].project.files)
    for number, (kind, text) in sorted(arm.patches.items()):
        if text is None:
            found.append(Message("change_drop", step=number))
        else:
            quoted = shorten(one_line(text), _MAX_QUOTED)
            found.append(Message("change_text", kind=kind, step=number, text=quoted))
    if arm.instructions:
        found.append(Message("change_instructions", file=arm.instructions.name))
    for path, file in arm.replaced.items():
        found.append(Message("change_file", path=path, file=file.name))
    if arm.args:
        found.append(Message("change_flags", flags=shlex.join(arm.args)))
    return found


def spending_row(arm: Record) -> list[str]:
    """Tokens, cost and time are for one trial, on average."""
    trials = arm["passed"] + arm["failed"]
    tokens = arm["tokens"] and sum(arm["tokens"].values())
    return [
        arm["name"],
        f"{arm['met_refusals']} of {trials}",
        formatting.tokens(tokens // trials) if tokens else "-",
        "-" if arm["cost"] is None else formatting.dollars(arm["cost"] / trials),
        "-" if arm["seconds"] is None else f"{arm['seconds'] / trials:.1f} s",
        "; ".join(arm["changes"]) or Message("change_nothing"),
    ]


def row(arm: Record) -> list[str]:
    gap = "-" if arm["verdict"] else "baseline"
    if arm["difference"] is not None:
        value, low, high = (
            round(100 * fraction) for fraction in (arm["difference"], *arm["difference_interval"])
        )
        gap = f"{value:+} points ({low:+} to {high:+})"
    rate = (
        [f"{arm['pass_rate']:.0%}", "{:.0%} to {:.0%}".format(*arm["interval"])]
        if arm["interval"]
        else ["-", "-"]
    )
    return [
        arm["name"],
        f"{arm['passed']} of {arm['passed'] + arm['failed']}",
        *rate,
        gap,
        str(arm["dry"]),
        str(arm["crashed"]),
    ]


def conclusions(found: Record) -> list[str]:
    return [_conclusion(arm, found["baseline"]) for arm in found["arms"][1:]]


def _conclusion(arm: Record, baseline: str) -> str:
    p_value = arm["p_value"]
    name = f"'{arm['name']}'"
    baseline = f"'{baseline}'"
    chance = ""
    if p_value is not None:
        chance = " (p < 0.001)" if p_value < 0.001 else f" (p = {p_value:.3f})"
    if arm["explained_by_refusals"]:
        return Message("refusals_could_explain", name=name, baseline=baseline)
    if arm["verdict"] == "better":
        return Message("arm_passes_more", name=name, baseline=baseline, chance=chance)
    if arm["verdict"] == "worse":
        return Message("arm_passes_less", name=name, baseline=baseline, chance=chance)
    return Message("arms_cannot_be_told_apart", name=name, baseline=baseline, chance=chance)


def doubts(found: Record) -> list[str]:
    """What a reader must know before trusting the rates."""
    notes: list[str] = []
    for arm in found["arms"]:
        if arm["met_refusals"]:
            trials = formatting.count(arm["met_refusals"], "trial")
            calls = "; ".join(arm["refused"][:3]) or Message("calls_not_kept")
            notes.append(Message("arm_met_refusals", name=arm["name"], trials=trials, calls=calls))
    if notes and found["tools"] == "recorded":
        notes.append(Message("how_to_allow_calls"))
    for rebuilt in found["rebuilt"]:
        notes += rebuilding.sentences(rebuilt)[1]
    return list(dict.fromkeys(notes))


def setting(found: Record) -> str:
    when = (found["copied_at"] or "")[:16].replace("T", " ")
    if found["commit"]:
        files = f"commit {found['commit'][:12]}"
    elif all(arm["files"] == "then" for arm in found["arms"]):
        files = Message("files_as_then")
    else:
        files = Message("files_as_of", when=when) if when else "the files"
    steps = " or ".join(dict.fromkeys(str(arm["at"]) for arm in found["arms"]))
    start = f"step {steps} of {found['source']}"
    if found["through"]:
        start = Message("start_and_through", start=start, through=found["through"])
    return Message("trial_setting", start=start, tools=found["tools"], files=files)
