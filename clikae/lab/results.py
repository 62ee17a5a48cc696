"""What an experiment's trials show, as JSON and in words."""

from __future__ import annotations

from clikae.lab import stats
from clikae.lab.experiment import Experiment
from clikae.lab.plan import Arm
from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.text.message import Message

HEADING = ("ARM", "PASSED", "RATE", "95% INTERVAL", "DIFFERENCE", "DRY", "CRASHED")


def findings(experiment: Experiment) -> Record:
    plan = experiment.plan
    source = experiment.source
    return {
        "id": experiment.id,
        "source": source.id,
        "title": source.title,
        "at": plan.at,
        "check": plan.check,
        "tools": plan.tools,
        "commit": experiment.project.commit,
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
    differs = p_value is not None and p_value * len(others) < 1 - stats.CONFIDENCE
    verdict = ("better" if gap.value > 0 else "worse") if gap and differs else "cannot_tell"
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
    }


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
    def sentence(arm: Record) -> str:
        p_value = arm["p_value"]
        name = f"'{arm['name']}'"
        baseline = f"'{found['baseline']}'"
        chance = (
            ""
            if p_value is None
            else " (p < 0.001)"
            if p_value < 0.001
            else f" (p = {p_value:.3f})"
        )
        if arm["verdict"] == "cannot_tell":
            return Message("arms_cannot_be_told_apart", name=name, baseline=baseline, chance=chance)
        return (
            f"{name} passes {'more' if arm['verdict'] == 'better' else 'less'} often than "
            f"{baseline}{chance}."
        )

    return [sentence(arm) for arm in found["arms"][1:]]


def setting(found: Record) -> str:
    if found["commit"]:
        files = f"commit {found['commit'][:12]}"
    else:
        when = (found["copied_at"] or "")[:16].replace("T", " ")
        files = Message("files_as_of", when=when) if when else "the files"
    start = f"step {found['at']} of {found['source']}"
    return Message("trial_setting", start=start, tools=found["tools"], files=files)
