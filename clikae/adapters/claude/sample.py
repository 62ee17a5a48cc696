"""A made-up claude tank, for the demo."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from clikae.adapters.claude.slug import slug
from clikae.model.json_access import Record
from clikae.model.json_output import iso
from clikae.model.sample import Edit, Prompt, Reply, Run, Sample, SampleSession, Subagent, Summary
from clikae.system import files, jsonl


def write(home: Path, sample: Sample) -> None:
    profile = {"emailAddress": sample.email, "organizationType": f"claude_{sample.plan}"}
    files.write_text(home / ".claude.json", json.dumps({"oauthAccount": profile}), durable=False)
    for session in sample.sessions:
        rows: list[Record] = [{"type": "ai-title", "aiTitle": session.title}, *_records(session)]
        ending = {"timestamp": iso(session.at)}
        if session.recap:
            recap = {"type": "system", "subtype": "away_summary", "content": session.recap}
            rows.append(ending | recap)
        if sample.dry_until and session is sample.sessions[0]:
            rows.append(ending | _limit(sample.dry_until))
        where = {"cwd": session.cwd, "gitBranch": session.branch}
        path = home / "projects" / slug(session.cwd) / f"{session.id}.jsonl"
        files.write_text(path, jsonl.dumps(row | where for row in rows), durable=False)


def _records(session: SampleSession) -> Iterator[Record]:
    model = "claude-sonnet-5" if session.is_light else "claude-opus-5"
    for step, name, at, tokens in session.timed():
        user: Record = {"type": "user", "timestamp": iso(at)}
        if isinstance(step, Prompt | Summary):
            is_summary = isinstance(step, Summary)
            yield user | {"message": {"content": step.text}, "isCompactSummary": is_summary}
            continue
        usage = {
            "input_tokens": 0,
            "output_tokens": tokens.received,
            "cache_creation_input_tokens": tokens.sent,
            "cache_read_input_tokens": tokens.cached,
        }
        block, result = _block(step, session.cwd)
        message = {"id": name, "model": model, "usage": usage, "content": [block | {"id": name}]}
        yield {"type": "assistant", "timestamp": iso(at), "message": message}
        if result:
            content = [{"tool_use_id": name, "type": "tool_result"} | result]
            yield user | {"message": {"content": content}}


def _block(step: Reply | Run | Edit | Subagent, cwd: str) -> tuple[Record, Record]:
    """What the model wrote, and the result if that was a call which has returned."""

    def call(tool: str, **arguments: str) -> Record:
        return {"type": "tool_use", "name": tool, "input": arguments}

    match step:
        case Reply(text):
            return {"type": "text", "text": text}, {}
        case Run(command, output, failed):
            result = {} if output is None else {"content": output, "is_error": failed}
            return call("Bash", command=command), result
        case Edit(path, old, new):
            edit = call("Edit", file_path=f"{cwd}/{path}", old_string=old, new_string=new)
            return edit, {"content": "The file has been updated."}
        case Subagent(task, answer):
            return call("Agent", description=task, prompt=task), {"content": answer}


def _limit(until: float) -> Record:
    return {
        "type": "assistant",
        "message": {"model": "<synthetic>", "content": "You've hit your 5-hour limit"},
        "apiError": "usage_limit_reached",
        "quotaLimits": {"resetsAt": until, "rateLimitType": "five_hour"},
    }
