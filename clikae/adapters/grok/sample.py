"""A made-up grok tank, for the demo."""

from __future__ import annotations

import json
from pathlib import Path

from clikae.adapters.grok.layout import HISTORY, SUMMARY
from clikae.model.json_output import iso
from clikae.model.sample import Sample
from clikae.system import files, jsonl


def write(home: Path, sample: Sample) -> None:
    files.write_text(
        home / "auth.json", json.dumps({"demo": {"email": sample.email}}), durable=False
    )
    for session in sample.sessions:
        folder = home / "sessions" / "demo" / session.id
        info = {"id": session.id, "cwd": session.cwd}
        summary = {"info": info, "generated_title": session.title, "updated_at": iso(session.at)}
        files.write_text(folder / SUMMARY, json.dumps(summary), durable=False)
        rows = (
            {"type": kind, "content": text}
            for turn in session.turns
            for kind, text in zip(("user", "assistant"), turn, strict=True)
        )
        files.write_text(folder / HISTORY, jsonl.dumps(rows), durable=False)
