"""What grok records of files: each edit's result, and how each turn found them, for a rewind."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from clikae.adapters.grok.layout import SUMMARY
from clikae.model.file_edit import NO_FILE, Contents, FileEdit, FileRecord, Replacement
from clikae.model.json_access import Record, instant_at, number_at, record_at, records_at, text_at
from clikae.system import files, jsonl


def file_records(path: Path) -> Iterator[FileRecord]:
    originals = _originals(path)
    turn = None
    seen = set()
    lines = (line for line in jsonl.Lines(path) if b'"promptIndex"' in line or b"EditsApp" in line)
    for record in jsonl.records(lines):
        update = record_at(record, "params", "update")
        if update.get("sessionUpdate") == "user_message_chunk":
            turn = number_at(update, "_meta", "promptIndex")
        call_id = text_at(update, "toolCallId")
        edit = _edit_in(record_at(update, "rawOutput", "EditsApplied"))
        if edit and call_id not in seen:
            seen.add(call_id)
            before = originals.pop((turn, edit.path), edit.before)
            at = instant_at(record, "params", "_meta", "agentTimestampMs")
            yield FileRecord(edit._replace(before=before), call_id, at)


def _originals(path: Path) -> dict[tuple[float | None, str], Contents]:
    """Each file as it was before a turn first changed it, by the turn and the file's path."""
    cwd = text_at(files.read_json_or_empty(path.with_name(SUMMARY)), "info", "cwd") or ""
    found = {}
    for point in jsonl.records_or_none(path.with_name("rewind_points.jsonl")):
        for name, copy in record_at(point, "file_snapshots").items():
            text = record_at(copy).get("content")
            key = (number_at(point, "prompt_index"), os.path.join(cwd, name))
            found[key] = Contents.of_text(text) if isinstance(text, str) else NO_FILE
    return found


def _edit_in(result: Record) -> FileEdit | None:
    path = text_at(result, "absolute_path")
    if path is None:
        return None
    old = text_at(result, "old_string") or ""
    new = text_at(result, "new_string") or ""
    if not old:
        return FileEdit(path, NO_FILE, Contents.of_text(new))
    if (text_at(result, "tool_output_for_prompt") or "").startswith("Wrote file"):
        return FileEdit(path, Contents.of_text(old), Contents.of_text(new))
    places = [_replacement(detail) for detail in records_at(result, "edits", "details")]
    return FileEdit(path, diffs=[places or [Replacement(old, new)]])


def _replacement(detail: Record) -> Replacement:
    new = text_at(detail, "new_string") or ""
    # A deleted text can be put back only after what came before it on its line.
    start = "" if new else text_at(detail, "line_prefix") or ""
    old = text_at(detail, "old_string") or ""
    return Replacement(start + old, start + new, int(number_at(detail, "new_line") or 1))
