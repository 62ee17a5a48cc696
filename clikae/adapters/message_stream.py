"""Reading the stream of JSON messages that claude and grok print when headless.

agy uses it too, for a result that it prints as one JSON document.
"""

from __future__ import annotations

from clikae.model.job import RunOutput
from clikae.model.json_access import Record, records_at, text_at
from clikae.text.message import Message

_SUBJECT_KEYS = ("command", "file_path", "target_file", "pattern", "path", "url", "description")


def parse_event(event: Record, run_output: RunOutput) -> None:
    run_output.session_id = run_output.session_id or text_at(event, "session_id") or None
    if event.get("type") == "assistant":
        for block in records_at(event, "message", "content"):
            if block.get("type") == "tool_use":
                subjects = (text_at(block, "input", key) for key in _SUBJECT_KEYS)
                run_output.note_call(text_at(block, "name"), next(filter(None, subjects), None))
            elif block.get("type") == "text":
                run_output.tell(text_at(block, "text") or "")
    elif event.get("type") == "result":
        words = text_at(event, "result") or ""
        errors = event.get("errors")
        if event.get("stop_reason") == "cancelled":
            # Taken to mean a denied tool call: not an engine failure, but no answer either.
            run_output.ended_well = True
            run_output.declined = Message(
                "call_not_allowed", last_tool=run_output.last_tool or "a tool"
            )
        elif event.get("is_error"):
            listed = " ".join(map(str, errors)) if isinstance(errors, list) else ""
            run_output.ended_well = False
            run_output.error = words or listed or text_at(event, "subtype")
        else:
            run_output.ended_well = True
            run_output.answer = words
