"""The experiments that a store holds, each in a folder with its ledger and its last findings."""

from __future__ import annotations

import json
from pathlib import Path

from clikae.lab.trials import Ledger
from clikae.model.json_access import Record, number_at, records_at, text_at
from clikae.model.json_output import iso
from clikae.store.store import Store
from clikae.system import files, locks

FORMAT = 1
PAGE = "report.html"
_SUMMARY = "summary.json"


def folder_of(store: Store) -> Path:
    return store.root / "lab" / "experiments"


def record(folder: Path, findings: Record, plan_file: Path, page: Path) -> None:
    """Keep what the ledger does not say, for the list."""
    summary = {
        "format": FORMAT,
        **{key: findings[key] for key in ("source", "title", "at", "check", "repeats", "stopped")},
        "arms": [{key: arm[key] for key in ("name", "verdict")} for arm in findings["arms"]],
        "plan": str(plan_file),
        "html": str(page),
    }
    files.write_text(folder / _SUMMARY, json.dumps(summary) + "\n")


def listed(store: Store) -> list[Record]:
    """Newest first."""
    folders = [Path(entry.path) for entry in files.entries(folder_of(store)) if entry.is_dir()]
    rows = [row for folder in folders if (row := _row(folder))["arms"]]
    return sorted(rows, key=lambda row: row["updated_at"] or "", reverse=True)


def _row(folder: Path) -> Record:
    """The first release kept no summary, so its experiments have only what the ledger says."""
    summary = files.read_json_or_empty(folder / _SUMMARY)
    ledger = Ledger(folder / "trials.jsonl")
    verdicts = {text_at(arm, "name"): arm.get("verdict") for arm in records_at(summary, "arms")}
    names = dict.fromkeys([*filter(None, verdicts), *(trial.arm for trial in ledger.runs)])
    scores = {name: ledger.score(name) for name in names}
    repeats = number_at(summary, "repeats")
    pending = repeats and sum(max(0, int(repeats) - score.trials) for score in scores.values())
    page = Path(text_at(summary, "html") or folder / PAGE)
    times = map(files.modified_at, (folder / "trials.jsonl", folder / _SUMMARY))
    return {
        "id": folder.name,
        **{key: summary.get(key) for key in ("source", "title", "at", "check", "plan", "stopped")},
        "running": locks.is_locked(folder / "lock"),
        "pending": pending,
        "arms": [
            {"name": name, **score._asdict(), "verdict": verdicts.get(name)}
            for name, score in scores.items()
        ],
        "updated_at": iso(max(filter(None, times), default=None)),
        "html": str(page) if files.exists(page) else None,
    }
