"""Writing a branch of a grok session.

The screen's file is cut by record, and the model's file by what the records say.
"""

from __future__ import annotations

import json
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from clikae.adapters import drafts
from clikae.adapters.grok.importer import group_of
from clikae.adapters.grok.layout import HISTORY, SUMMARY, UPDATES
from clikae.adapters.grok.transcript import history_words, summary_in
from clikae.model.branch_point import BranchPoint, NotNativeError
from clikae.model.json_access import Record, record_at, records_at, text_at
from clikae.model.json_output import iso
from clikae.model.tank import Tank
from clikae.system import files, jsonl

_CHUNKS = ("user_message_chunk", "agent_message_chunk")


def write(source: Path, tank: Tank, cut: BranchPoint) -> Path:
    if source.name != UPDATES:
        raise NotNativeError
    session = str(uuid.uuid4())
    summary = files.read_json(source.with_name(SUMMARY))
    folder = group_of(tank, cut.cwd) / session
    # A replay chooses its own sandbox.
    for key in (
        "last_turn_summary",
        "session_kind",
        "hidden",
        *(["sandbox_profile"] if cut.move else []),
    ):
        summary.pop(key, None)
    summary = cut.moved(summary) | {
        "info": {"id": session, "cwd": cut.cwd},
        "title_is_manual": True,
    }
    summary |= dict.fromkeys(("session_summary", "generated_title"), cut.title)
    summary |= dict.fromkeys(("updated_at", "last_active_at"), iso(time.time()))
    with drafts.new_folder(tank.path / "sessions", folder) as draft:
        jsonl.write(draft / HISTORY, map(cut.moved, _history(source.with_name(HISTORY), cut)))
        jsonl.write(draft / UPDATES, map(cut.moved, _updates(source, cut, session)))
        files.write_text(draft / SUMMARY, json.dumps(summary, indent=2))
    return folder / UPDATES


def _updates(source: Path, cut: BranchPoint, session: str) -> Iterator[Record]:
    origins = {step.origin for step in cut.steps}
    message = 0
    speaker = None
    for number, record in enumerate(jsonl.records(jsonl.Lines(source)), 1):
        if number in cut.repeated:
            continue
        params = record_at(record, "params")
        update = record_at(params, "update")
        kind = update.get("sessionUpdate")
        call = text_at(update, "toolCallId")
        message = number if number in origins or kind != speaker else message
        speaker = kind
        if kind in _CHUNKS:
            keep = message <= cut.last and number < cut.following
            if message in cut.texts:
                keep &= number == message and cut.texts[message] is not None
                update["content"] = {"type": "text", "text": cut.texts[message]}
        elif call:
            keep = call in cut.calls
            result = cut.calls.get(call)
            if result is not None and kind == "tool_call_update":
                update.pop("rawOutput", None)
                update["content"] = [
                    {"type": "content", "content": {"type": "text", "text": result}}
                ]
                update |= {"status": "completed"} if update.get("status") == "failed" else {}
        else:
            keep = number <= cut.last or (number < cut.following and kind == "turn_completed")
        if keep:
            params["sessionId"] = session
            yield record


def _history(source: Path, cut: BranchPoint) -> Iterator[Record]:  # noqa: C901
    steps = [
        (step.kind, hash(step.text.strip()), step.origin, step.tool and step.tool.id)
        for step in cut.steps
    ]
    awaited = set(cut.calls)
    thoughts = list[Record]()
    reached = 0
    patched = set()

    def find(kind: str, text: str = "", call: str | None = None) -> int:
        """The origin of the next step that is this one.

        Those before a compaction are passed over.
        """
        nonlocal reached
        for position in range(reached, len(steps)):
            if steps[position][:2] == (kind, hash(text.strip())) and steps[position][3] == call:
                reached = position + 1
                return steps[position][2]
        raise NotNativeError

    for record in jsonl.records_in(source):
        if record.get("type") == "tool_result":
            call = text_at(record, "tool_call_id")
            if call in awaited:
                awaited.remove(call)
                yield record | ({} if cut.calls[call] is None else {"content": cut.calls[call]})
        elif reached == len(steps):
            continue
        elif record.get("type") == "reasoning":
            thoughts.append(record)
        else:
            summary = summary_in(record)
            words = ("summary", summary) if summary else history_words(record)
            if words and (origin := find(*words)) in cut.texts:
                patched.add(origin)
                text = cut.texts[origin] or ""
                query = [{"type": "text", "text": f"<user_query>\n{text}\n</user_query>"}]
                record["content"] = query if text and words[0] == "prompt" else text
            calls = []
            for made in records_at(record, "tool_calls"):
                if (
                    reached < len(steps)
                    and find("tool", call=text_at(made, "id"))
                    and made.get("id") in cut.calls
                ):
                    calls.append(made)
            record.pop("tool_calls", None)
            if calls or record.get("content", True):
                yield from thoughts
                yield record | ({"tool_calls": calls} if calls else {})
            thoughts.clear()
    if reached < len(steps) or patched != set(cut.texts):
        raise NotNativeError
