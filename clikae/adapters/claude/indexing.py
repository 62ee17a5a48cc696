"""Reading a claude transcript into the index, which needs less of it than `transcript.py`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from clikae.adapters.claude import commands, usage
from clikae.adapters.claude.chain import Chain
from clikae.adapters.claude.transcript import bulk, follow, is_chained
from clikae.adapters.reading import HEAD_BYTES
from clikae.adapters.tool_calls import actions_of
from clikae.model.index_entry import IndexEntry
from clikae.model.json_access import (
    Record,
    instant_at,
    is_believable_time,
    number_at,
    records_at,
    text_at,
)
from clikae.system.quick_json import decoder_of, parse_quickly

_PARENT_KEY = b'{"parentUuid":"'
_SESSION_ID = re.compile(r"[0-9a-f-]{36}")
# Most lines are one of these two, and one search for the first role tells which.
_USUAL_MESSAGE = re.compile(
    rb'role":"(?:(?P<answer>assistant")|(?P<result>user","content":\[\{"tool_use_id":))?'
).search


class _Block(msgspec.Struct, gc=False):
    type: str
    text: str = ""
    name: str | None = None
    input: object = None


class _Message(msgspec.Struct, gc=False):
    id: str
    model: str
    content: tuple[_Block]  # claude writes a record for each block
    usage: usage.Usage


class _Answer(msgspec.Struct, rename="camel", gc=False):
    """An assistant's record in its usual shape. Most are such, and this is quick to decode."""

    type: Literal["assistant"]
    uuid: str
    parent_uuid: str
    timestamp: Annotated[datetime, msgspec.Meta(tz=True)]
    message: _Message
    git_branch: str | None = None
    is_sidechain: bool = False
    is_api_error_message: bool = False
    forked_from: object = None


_decode_answer = decoder_of(_Answer)


def extend(entry: IndexEntry, path: str, lines: Iterable[bytes]) -> None:
    chain = Chain(**entry.memo.get("chain", {}))
    entry.memo.setdefault("said_at", [])
    last_turn = None
    for line in lines:
        usual = _USUAL_MESSAGE(line, 0, HEAD_BYTES)
        role = (usual and usual.lastgroup) or bulk(line[:HEAD_BYTES])
        if role == "answer" and _take_usual_answer(entry, chain, line):
            last_turn = line
            continue
        # Nearly all the bytes are tools' results and recorded requests, which are not parsed.
        if role == "result" or (role == "context" and not _must_parse(line, chain)):
            if role == "result" and chain.last_repeat is None:
                last_turn = line
            chain.is_linked = chain.is_linked or line.startswith(_PARENT_KEY)
        elif (record := parse_quickly(line)) and _take_record(entry, chain, record):
            last_turn = line
    if chain.has_forked:
        _keep_live_steps(entry, chain.live())
    entry.memo["chain"] = vars(chain)
    record = parse_quickly(last_turn) if last_turn else None
    entry.updated_at = instant_at(record, "timestamp") or entry.updated_at
    entry.use_branch(text_at(record, "gitBranch"))
    if entry.branch == "HEAD":  # what claude records outside a repository
        entry.branch = None


def extend_subagent(entry: IndexEntry, path: str, lines: Iterable[bytes]) -> None:
    """Add a subagent's responses. What it said is not indexed."""
    for line in lines:
        if b'"assistant"' in line or b'"credential_org"' in line[:HEAD_BYTES]:
            record = parse_quickly(line) or {}
            entry.cwd = entry.cwd or text_at(record, "cwd")
            entry.parent = entry.parent or text_at(record, "sessionId")
            usage.note_source(entry, record)
            if record.get("type") == "assistant":
                usage.count_record(entry, record)
    folder, is_in_a_session, _ = path.rpartition("/subagents/")
    if is_in_a_session and _SESSION_ID.fullmatch(os.path.basename(folder)):
        entry.parent = os.path.basename(folder)
    entry.id = f"{entry.parent}/{Path(path).stem}"
    entry.hidden = True


def _take_usual_answer(entry: IndexEntry, chain: Chain, line: bytes) -> bool:
    """Do what `_take_record` would, for a sound answer that follows the record before it.

    Returns False, having done nothing, for any other.
    """
    answer = _decode_answer(line)
    memo = entry.memo
    if answer is None or answer.is_sidechain or answer.is_api_error_message:
        return False
    message = answer.message
    at = answer.timestamp.timestamp()
    # A new model may be claude's own "<synthetic>", and the first record has the directory.
    if (
        message.model != entry.model
        or not (message.id and is_believable_time(at))
        or commands.is_pending(memo)
    ):
        return False
    if not chain.add_to_leaf(answer.uuid, answer.parent_uuid, message.id):
        return False
    is_forked = answer.forked_from is not None
    length = usage.count(entry, message.id, at, message.model, message.usage, is_forked)
    entry.context_tokens = length or entry.context_tokens
    if answer.git_branch != entry.branch:
        entry.use_branch(answer.git_branch)
    (block,) = message.content
    if block.type == "tool_use":
        entry.messages.append(("tool", actions_of(block.name, block.input)))
        memo["said_at"].append(chain.leaf)
    elif block.text and not block.text.isspace():
        entry.messages.append(("reply", block.text))
        memo["said_at"].append(chain.leaf)
    return True


def _take_record(entry: IndexEntry, chain: Chain, record: Record) -> bool:
    """Add any record to the entry. Returns whether it was a new turn of the conversation."""
    kind = record.get("type")
    usage.note_source(entry, record)
    if kind == "assistant":
        usage.count_record(entry, record)
    if chain.is_repeat(record):
        return False
    _note_labels(entry, record)
    if is_chained(record):
        _note_steps(entry, chain, record)
    return kind in ("user", "assistant")


def _must_parse(line: bytes, chain: Chain) -> bool:
    """Whether a record of context names the account, or may be the first after a rewind."""
    if b'"credential_org"' in line[:HEAD_BYTES]:
        return True
    if not line.startswith(_PARENT_KEY):
        return False
    parent = line[len(_PARENT_KEY) : line.find(b'"', len(_PARENT_KEY))]
    return parent.decode("latin-1") in chain.prompt_parents


def _note_labels(entry: IndexEntry, record: Record) -> None:
    # A record's own `cwd` follows the shell's every `cd`, so only the first one is the session's.
    entry.cwd = entry.cwd or text_at(record, "cwd")
    kind = record.get("type")
    if kind == "assistant":
        entry.use_branch(text_at(record, "gitBranch"))
    elif kind == "relocated":
        entry.cwd = text_at(record, "relocatedCwd") or entry.cwd
    elif kind == "custom-title":
        entry.user_title = text_at(record, "customTitle") or entry.user_title
    elif kind == "ai-title":
        entry.machine_title = text_at(record, "aiTitle") or entry.machine_title
    elif kind == "summary":
        entry.machine_title = entry.machine_title or text_at(record, "summary")
    elif record.get("subtype") == "away_summary" and (recap := text_at(record, "content")):
        entry.recap = recap.partition(" (turn off recaps")[0].partition(" (disable recaps")[0]


def _note_steps(entry: IndexEntry, chain: Chain, record: Record) -> None:
    nodes = entry.memo["said_at"]
    for node, kind, text in follow(record, chain, entry.memo):
        entry.messages.append((kind, text))
        nodes.append(node)
    for block in records_at(record, "message", "content"):
        if block.get("type") == "tool_use":
            entry.messages.append(("tool", actions_of(text_at(block, "name"), block.get("input"))))
            nodes.append(chain.leaf)
    if record.get("subtype") == "compact_boundary":
        entry.context_tokens = int(number_at(record, "compactMetadata", "postTokens") or 0) or None


def _keep_live_steps(entry: IndexEntry, live: set[int]) -> None:
    """The others wait in the memo, since a second window may yet go on from them."""
    said = [
        (node, *words)
        for node, words in zip(entry.memo.get("said_at", []), entry.messages, strict=False)
    ]
    said = sorted([*said, *map(tuple, entry.memo.get("rewound", []))], key=lambda step: step[0])
    entry.messages = [(kind, text) for node, kind, text in said if node in live]
    entry.memo["said_at"] = [node for node, _, _ in said if node in live]
    entry.memo["rewound"] = [words for words in said if words[0] not in live]
