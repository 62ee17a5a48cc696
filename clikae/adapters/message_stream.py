"""claude's stream of JSON messages, which grok imitates."""

from __future__ import annotations

from clikae.model.job import Heard
from clikae.model.json_access import Record, records_at, text_at


def hear(event: Record, heard: Heard) -> None:
    heard.session_id = heard.session_id or text_at(event, "session_id") or None
    if event.get("type") == "assistant":
        calls = [block for block in records_at(event, "message", "content") if block.get("type") == "tool_use"]
        heard.last_tool = text_at(calls[-1], "name") if calls else heard.last_tool
    elif event.get("type") == "result":
        words, errors = text_at(event, "result") or "", event.get("errors")
        if event.get("stop_reason") == "cancelled":
            heard.ended_well, heard.declined = True, f"its call of {heard.last_tool or 'a tool'} was not allowed"
        elif event.get("is_error"):
            listed = " ".join(map(str, errors)) if isinstance(errors, list) else ""
            heard.ended_well, heard.error = False, words or listed or text_at(event, "subtype")
        else:
            heard.ended_well, heard.answer = True, words
