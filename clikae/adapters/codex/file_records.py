"""What codex records of files: the diff of each patch that it has applied."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from clikae.adapters.codex import rollouts
from clikae.adapters.codex.transcript import bulk
from clikae.adapters.reading import HEAD_BYTES
from clikae.model.file_edit import NO_FILE, Contents, FileEdit, FileRecord, Replacement, hunk
from clikae.model.json_access import Record, instant_at, record_at, text_at
from clikae.system.jsonl import Lines
from clikae.system.quick_json import parse_quickly

_HUNK_HEADING = re.compile(r"^@@ -\d+(?:,\d+)? \+(\d+)(?:,\d+)? @@.*\n", re.M)


def file_records(path: Path) -> Iterator[FileRecord]:
    calls: set[str | None] = set()
    latest_call = None
    seen = set()
    for line in chain(rollouts.inherited_lines(path), Lines(path)):
        if bulk(line[:HEAD_BYTES]) != "call" and b'"changes"' not in line:
            continue
        record = parse_quickly(line)
        payload = record_at(record, "payload")
        if (text_at(payload, "type") or "").endswith("_call"):
            latest_call = text_at(payload, "call_id")
            calls.add(latest_call)
        patch = record_at(payload, "item") or payload  # older versions have an event of its own
        name = text_at(patch, "call_id") or text_at(patch, "id")
        if not _was_applied(patch) or name in seen:
            continue
        seen.add(name)
        # A patch that a script applies has an id of its own.
        call_id = name if name in calls else latest_call
        for file, change in record_at(patch, "changes").items():
            yield FileRecord(_edit_of(file, change), call_id, instant_at(record, "timestamp"))


def _was_applied(patch: Record) -> bool:
    if patch.get("type") == "FileChange":
        return patch.get("status") == "completed"
    return patch.get("type") == "patch_apply_end" and patch.get("success") is True


def _edit_of(path: str, change: object) -> FileEdit:
    contents = Contents.of_text(text_at(change, "content") or "")
    match text_at(change, "type"):
        case "add":
            return FileEdit(path, after=contents, may_be_new=True)
        case "delete":
            return FileEdit(path, contents, NO_FILE)
    diffs = [_hunks(text_at(change, "unified_diff") or "")]
    moved_to = text_at(change, "move_path")
    return FileEdit(moved_to or path, diffs=diffs, moved_from=path if moved_to else None)


def _hunks(diff: str) -> list[Replacement]:
    _, *parts = _HUNK_HEADING.split(diff)
    return [
        hunk(body.removesuffix("\n").split("\n"), max(1, int(start)))
        for start, body in zip(parts[::2], parts[1::2], strict=True)
    ]
