"""Writing a branch of a claude transcript. The records that are kept are linked into one chain."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from pathlib import Path

from clikae.adapters import drafts
from clikae.adapters.claude import commands
from clikae.adapters.claude.records import is_banner
from clikae.adapters.claude.slug import slug
from clikae.adapters.claude.transcript import is_chained
from clikae.model.branch_point import BranchPoint, NotNativeError
from clikae.model.json_access import Record, record_at, records_at, text_at, value_at
from clikae.model.tank import Tank
from clikae.system import jsonl

_THINKING = ("thinking", "redacted_thinking")


def write(source: Path, tank: Tank, cut: BranchPoint) -> Path:
    session = str(uuid.uuid4())
    path = tank.path / "projects" / slug(cut.cwd) / f"{session}.jsonl"
    with drafts.new_file(tank.path / "projects", path) as draft:
        jsonl.write(
            draft, (cut.moved(record) | {"sessionId": session} for record in _linked(source, cut))
        )
    return path


def _linked(source: Path, cut: BranchPoint) -> Iterator[Record]:
    parent = None
    cwd = None
    for record in _kept(source, cut):
        cwd = cwd or text_at(record, "cwd")
        if "uuid" in record:
            record[
                "logicalParentUuid" if record.get("subtype") == "compact_boundary" else "parentUuid"
            ] = parent
            record.pop("slug", None)  # it names the source's plan file
            parent = record["uuid"]
        yield record
    if cut.moved(cwd) != cut.cwd:  # the session has changed directory since it began
        yield {"type": "relocated", "relocatedCwd": cut.cwd}
    yield {"type": "custom-title", "customTitle": cut.title}


def _kept(source: Path, cut: BranchPoint) -> Iterator[Record]:
    awaited = set(cut.calls)
    thoughts = list[Record]()
    replaced = list[object]()
    owner = None
    for number, record in enumerate(jsonl.records(jsonl.Lines(source)), 1):
        if record.get("type") == "session-owner" and owner is None:
            owner = record
            yield record
        is_turn = record.get("type") in ("user", "assistant")
        if not is_chained(record) or is_banner(record) or number in cut.repeated:
            continue
        if (number in cut.texts or number == cut.last) and commands.command_in(record):
            raise NotNativeError  # what such a command set up lies in the records around it
        if number > cut.last and not awaited and owner:
            return
        is_live = number <= cut.last and number not in cut.rewound
        if record.get("isMeta") and record.get("parentUuid") in replaced:
            # What a slash command expanded to.
            continue
        replaced += [record.get("uuid")] if number in cut.texts else []
        if not _patch(record, cut, number, is_live, awaited):
            continue
        record.setdefault("uuid", str(uuid.uuid4()))
        blocks = records_at(record, "message", "content")
        if blocks and all(block.get("type") in _THINKING for block in blocks):
            thoughts.append(record)  # of no use unless something of its message is kept
            continue
        if is_turn:
            message = value_at(record, "message", "id")
            yield from (
                thought for thought in thoughts if value_at(thought, "message", "id") == message
            )
            thoughts.clear()
        yield record


def _patch(
    record: Record, cut: BranchPoint, number: int, is_live: bool, awaited: set[str | None]
) -> bool:
    """Returns whether anything is left of the record."""
    message = record_at(record, "message")
    text = cut.texts.get(number)
    if not isinstance(message.get("content"), list):
        if text and "attachment" in record:
            record["attachment"]["prompt"] = text
        elif text:
            message["content"] = text
        return is_live and (text is not None or number not in cut.texts)
    blocks = []
    for block in records_at(message, "content"):
        if block.get("type") == "tool_use":
            blocks += [block] if is_live and text_at(block, "id") in cut.calls else []
        elif block.get("type") != "tool_result":
            is_replaced = number in cut.texts and (block.get("type") == "text" or text is None)
            blocks += [block] if is_live and not is_replaced else []
        elif (
            call := text_at(block, "tool_use_id")
        ) in awaited:  # a parallel call's may come after the cut
            awaited.remove(call)
            result = cut.calls[call]
            if result is not None:
                block |= {"content": result, "is_error": False}
                record.pop("toolUseResult", None)
            blocks.append(block)
    if text:
        before_calls = next(
            (n for n, block in enumerate(blocks) if block.get("type") == "tool_use"), len(blocks)
        )
        blocks.insert(before_calls, {"type": "text", "text": text})
    message["content"] = blocks
    return bool(blocks)
