"""What claude records of files: each tool's result, and the copies in its `file-history`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from clikae.adapters.reading import files_under
from clikae.model.file_edit import NO_FILE, Contents, FileEdit, FileRecord, Replacement, hunk
from clikae.model.json_access import Record, instant_at, number_at, record_at, records_at, text_at
from clikae.system import files, log
from clikae.system.jsonl import Lines
from clikae.system.quick_json import parse_quickly

_SUBAGENT_DEPTH = 4


def file_records(transcript: Path) -> list[FileRecord]:
    backups = transcript.parents[2] / "file-history" / transcript.stem
    subagents = files_under(transcript.with_suffix("") / "subagents", ".jsonl", _SUBAGENT_DEPTH)
    paths = [str(transcript), *(file.location for file in files.readable_only(subagents))]
    return [record for path in paths for record in _records_in(path, backups)]


def _records_in(path: str, backups: Path) -> Iterator[FileRecord]:
    seen: set[object] = set()  # claude lists each backup again, and may write a record twice
    originals: dict[str, Contents] = {}  # of the files whose first edit is about to come
    cwd = ""
    for line in Lines(path):
        if cwd and b'"filePath"' not in line and b'"backupFileName"' not in line:
            continue
        record = parse_quickly(line) or {}
        cwd = cwd or text_at(record, "cwd") or ""
        for name, backup in _backups_in(record):
            file = os.path.join(cwd, name)
            identity = (file, text_at(backup, "backupFileName"), number_at(backup, "version"))
            contents = None if identity in seen else _read_backup(backups, backup)
            seen.add(identity)
            if contents and backup.get("version") == 1:
                originals[file] = contents
            elif contents:
                at = instant_at(backup, "backupTime")
                yield FileRecord(FileEdit.seen(file, contents), None, at)
        results = records_at(record, "message", "content")
        call_id = text_at(results[0], "tool_use_id") if results else None
        edit = _edit_in(record_at(record, "toolUseResult"))
        if edit and call_id not in seen:
            seen.add(call_id)
            if edit.is_change and edit.path in originals:
                edit = edit._replace(before=originals.pop(edit.path))
            yield FileRecord(edit, call_id, instant_at(record, "timestamp"))


def _backups_in(record: Record) -> list[tuple[str, Record]]:
    name = text_at(record, "trackingPath")
    if name:
        return [(name, record_at(record, "backup"))]
    listed = record_at(record, "snapshot", "trackedFileBackups")
    return [(name, record_at(backup)) for name, backup in listed.items()]


def _read_backup(folder: Path, backup: Record) -> Contents | None:
    """None if the copy is gone."""
    name = text_at(backup, "backupFileName")
    if name is None:
        return NO_FILE if "backupFileName" in backup else None
    with log.ignoring(OSError, ValueError):
        return Contents((folder / os.path.basename(name)).read_bytes())
    return None


def _edit_in(result: Record) -> FileEdit | None:
    if "file" in result:
        return _whole_read(record_at(result, "file"))
    path = text_at(result, "filePath")
    if path is None or "structuredPatch" not in result:
        return None
    original = result.get("originalFile")  # left out if it is long
    before = None
    if result.get("type") == "create":
        before = NO_FILE
    elif isinstance(original, str):
        before = Contents.of_text(original, has_own_line_ends=False)
    written = result.get("content")
    after = Contents.of_text(written) if isinstance(written, str) else None
    if result.get("oldString") == "":  # an edit of nothing makes the file
        return FileEdit(path, NO_FILE, Contents.of_text(text_at(result, "newString") or ""))
    return FileEdit(path, before, after, _diffs_in(result))


def _whole_read(file: Record) -> FileEdit | None:
    path = text_at(file, "filePath")
    text = text_at(file, "content")
    if path and text and text.count("\n") + 1 == file.get("totalLines"):
        return FileEdit.seen(path, Contents.of_text(text, has_own_line_ends=False))
    return None


def _diffs_in(result: Record) -> list[list[Replacement]]:
    """The edit's two texts come first. Its hunks are for the screen, and show tabs as spaces."""
    parts = [one for one in records_at(result, "structuredPatch") if type(one.get("lines")) is list]
    hunks = [hunk(map(str, one["lines"]), int(number_at(one, "newStart") or 1)) for one in parts]
    diffs = [hunks] if hunks else []
    old = text_at(result, "oldString")
    new = text_at(result, "newString")
    if old and new:
        return [[Replacement(old, new, is_everywhere=result.get("replaceAll") is True)], *diffs]
    deletion = _deleted_lines(old, parts[0]) if old and len(parts) == 1 else None
    return [[deletion], *diffs] if deletion else diffs


def _deleted_lines(old: str, part: Record) -> Replacement | None:
    """The deletion that a hunk shows, if it is of whole lines. claude takes their last end too."""
    signs = "".join(str(line)[:1] or " " for line in part["lines"])
    lines = old.removesuffix("\n") + "\n"
    if signs.strip(" ") != "-" * lines.count("\n"):
        return None
    return Replacement(lines, "", max(1, int(number_at(part, "newStart") or 1)) + signs.index("-"))
