"""A made-up claude tank, for the demo."""

from __future__ import annotations

import json
from pathlib import Path

from clikae.adapters.claude.slug import slug
from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.model.sample import Sample
from clikae.system import files, jsonl


def write(home: Path, sample: Sample) -> None:
    profile = {"emailAddress": sample.email, "organizationType": f"claude_{sample.plan}"}
    files.write_text(home / ".claude.json", json.dumps({"oauthAccount": profile}), durable=False)
    for session in sample.sessions:
        rows: list[Record] = [{"type": "ai-title", "aiTitle": session.title}]
        for turn, (prompt, reply) in enumerate(session.turns, 1):
            rows.append({"type": "user", "message": {"content": prompt}})
            sent, received, cached = session.tokens_in(turn)
            usage = {
                "input_tokens": sent,
                "output_tokens": received,
                "cache_read_input_tokens": cached,
            }
            answer = {"id": f"{session.id} {turn}", "model": "claude-opus-5", "usage": usage}
            rows.append({"type": "assistant", "message": answer | {"content": reply}})
        if session.recap:
            rows.append({"type": "system", "subtype": "away_summary", "content": session.recap})
        if sample.dry_until and session is sample.sessions[0]:
            message = {"model": "<synthetic>", "content": "You've hit your 5-hour limit"}
            quota = {"resetsAt": sample.dry_until, "rateLimitType": "five_hour"}
            rows.append(
                {
                    "type": "assistant",
                    "message": message,
                    "apiError": "usage_limit_reached",
                    "quotaLimits": quota,
                }
            )
        where = {"cwd": session.cwd, "gitBranch": "main"}
        text = jsonl.dumps(
            row | where | {"timestamp": iso(session.at - len(rows) + n)}
            for n, row in enumerate(rows)
        )
        folder = home / "projects" / slug(session.cwd)
        files.write_text(folder / f"{session.id}.jsonl", text, durable=False)
