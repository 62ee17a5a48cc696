"""A made-up codex tank, for the demo."""

from __future__ import annotations

import base64
import json
from pathlib import Path

from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.model.sample import Sample
from clikae.system import files, jsonl


def write(home: Path, sample: Sample) -> None:
    claims = {
        "email": sample.email,
        "https://api.openai.com/auth": {"chatgpt_plan_type": sample.plan},
    }
    token = f"demo.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode()}.demo"
    files.write_text(home / "auth.json", json.dumps({"tokens": {"id_token": token}}), durable=False)
    titles = jsonl.dumps(
        {"id": session.id, "thread_name": session.title} for session in sample.sessions
    )
    files.write_text(home / "session_index.jsonl", titles, durable=False)
    for session in sample.sessions:
        rows: list[Record] = [
            {"type": "session_meta", "payload": {"id": session.id, "cwd": session.cwd}}
        ]
        for turn, (prompt, reply) in enumerate(session.turns, 1):
            rows.append(
                {"type": "event_msg", "payload": {"type": "user_message", "message": prompt}}
            )
            rows.append(
                {"type": "event_msg", "payload": {"type": "agent_message", "message": reply}}
            )
            sent, received, cached = session.tokens_in(turn)
            usage = {
                "input_tokens": sent + cached,
                "output_tokens": received,
                "cached_input_tokens": cached,
            }
            response = {"response_id": f"{session.id} {turn}", "model": "gpt-5.5", "usage": usage}
            rows.append({"type": "token_usage_record", "payload": response})
        text = jsonl.dumps({"timestamp": iso(session.at)} | row for row in rows)
        files.write_text(
            home / "sessions" / f"rollout-2026-01-01T00-00-00-{session.id}.jsonl",
            text,
            durable=False,
        )
