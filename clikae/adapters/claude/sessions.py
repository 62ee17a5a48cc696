"""claude's transcripts: `projects/<slug>/<id>.jsonl`, a tree of records."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.claude.records import is_banner, words_of
from clikae.adapters.reading import HEAD_BYTES, files_under, whole_records
from clikae.model.conversation import Conversation, Digest, Kind
from clikae.model.fields import Record, instant_at, joined_text, number_at, record_at, records_at, text_at, value_at
from clikae.model.session import SessionFile
from clikae.model.tank import Tank
from clikae.system.jsonl import Lines, parse

_BOOKKEEPING = set(
    """agent-name ai-title api-request api-request-blob api-request-route api-request-shape atis-latch attachment
    cost-state file-history-snapshot last-prompt mode permission-mode pr-link queue-operation session-owner summary
    system tools-used""".split()
)


def session_files(tank: Tank) -> Iterator[SessionFile]:
    for file in files_under(tank.path / "projects", ".jsonl", depth=1):
        if not file.path.rpartition("/")[2].startswith("agent-"):
            yield file


def id_of(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


def is_bookkeeping(record: Record) -> bool:
    if words_of(record):
        return False
    if record.get("type") == "user":  # a local command, such as /exit
        text = joined_text(value_at(record, "message", "content"))
        return record.get("isMeta") is True or text.lstrip().startswith(("<command-", "<local-command-"))
    return str(record.get("type")) in _BOOKKEEPING or is_banner(record)


def extend(digest: Digest, path: str, lines: Iterable[bytes]) -> None:
    last_turn: Record | bytes | None = None
    for line in lines:
        # Nearly all the bytes are tool work and recorded requests, which are passed over unparsed.
        if (role := _bulk(line[:HEAD_BYTES])) and not (role == "call" and b'"text":' in line):
            last_turn = last_turn if role == "context" else line
        elif record := parse(line):
            if record.get("type") in ("user", "assistant"):
                last_turn = record
            _note(digest, record)
    last_turn = parse(last_turn) if isinstance(last_turn, bytes) else last_turn
    digest.updated_at = instant_at(last_turn, "timestamp") or digest.updated_at
    digest.branch = text_at(last_turn, "gitBranch") or digest.branch
    if digest.branch == "HEAD":  # what claude records outside a repository
        digest.branch = None


def _bulk(head: bytes) -> str | None:
    if b'"tool_use_id":' in head:
        return "result"
    if b'"content":[{"type":"tool_use"' in head:
        return "call"
    is_context = b'"type":"api-request' in head or (b'"attachment":{' in head and b"queued_command" not in head)
    return "context" if is_context else None


def _note(digest: Digest, record: Record) -> None:
    digest.cwd = digest.cwd or text_at(record, "cwd")
    kind = record.get("type")
    if words := words_of(record):
        parent = text_at(record, "parentUuid")
        if words[0] == "prompt" and (parent or digest.memo.get("linked")) and "parentUuid" in record:
            _rewind_to(digest, parent or "")
        digest.memo["linked"] = parent is not None
        if words[0] != "summary":
            digest.said.append(words)
    elif kind == "custom-title":
        digest.user_title = text_at(record, "customTitle") or digest.user_title
    elif kind == "ai-title":
        digest.machine_title = text_at(record, "aiTitle") or digest.machine_title
    elif kind == "summary":
        digest.machine_title = digest.machine_title or text_at(record, "summary")
    elif record.get("subtype") == "away_summary" and (recap := text_at(record, "content")):
        digest.recap = recap.partition(" (turn off recaps")[0].partition(" (disable recaps")[0]


def _rewind_to(digest: Digest, parent: str) -> None:
    """A second prompt under one parent replaces the first, and all that followed it."""
    forks: dict[str, int] = digest.memo.setdefault("forks", {"": 0})
    if parent in forks:
        del digest.said[forks[parent] :]
        digest.memo["forks"] = {uuid: at for uuid, at in forks.items() if at <= forks[parent]}
    else:
        forks[parent] = len(digest.said)


class _Node(NamedTuple):
    parent: int  # a position in the file, always an earlier one, so there can be no cycle
    linked: bool
    message_id: str | None
    steps: range
    record: int


def read(path: Path, conversation: Conversation) -> None:
    nodes: list[_Node] = []
    positions: dict[str | None, int] = {}
    leaf = -1
    for record in whole_records(Lines(path), conversation, _bulk):
        is_turn = record.get("type") in ("user", "assistant")
        if record.get("isSidechain") is True or not (is_turn or text_at(record, "uuid")):
            continue
        first_step = len(conversation.steps)
        words = _add_steps(record, conversation)
        named = text_at(record, "parentUuid") or text_at(record, "logicalParentUuid")
        # A broken chain goes on with the record before, unless the user rewound to the very start.
        restarts = words == "prompt" and record.get("parentUuid", "") is None and nodes and nodes[-1].linked
        parent = positions[named] if named and named in positions else -1 if restarts else len(nodes) - 1
        message_id = text_at(record, "message", "id") if record.get("type") == "assistant" else None
        positions[text_at(record, "uuid")] = len(nodes)
        leaf = len(nodes) if is_turn or words else leaf
        steps = range(first_step, len(conversation.steps))
        nodes.append(_Node(parent, named is not None, message_id, steps, conversation.record))
        if usage := record_at(record, "message", "usage"):
            sent = sum(number_at(usage, f"{kind}input_tokens") or 0 for kind in ("", "cache_creation_", "cache_read_"))
            conversation.spend(message_id or len(nodes), sent, number_at(usage, "output_tokens"))
    _keep_branch(conversation, nodes, leaf)


def _add_steps(record: Record, conversation: Conversation) -> Kind | None:
    if words := words_of(record):
        conversation.say(*words)
    elif record.get("type") == "assistant" and is_banner(record):
        conversation.left_out["banner"] += 1
    for block in records_at(record, "message", "content"):
        match block.get("type"):
            case "tool_use":
                conversation.call(text_at(block, "id"), text_at(block, "name"), block.get("input"))
            case "tool_result":
                output = joined_text(block.get("content"))
                conversation.answer(text_at(block, "tool_use_id"), output, failed=block.get("is_error") is True)
            case "thinking" | "redacted_thinking":
                conversation.left_out["reasoning block"] += 1
            case "image" | "document":
                conversation.left_out["attachment"] += 1
    return words[0] if words else None


def _keep_branch(conversation: Conversation, nodes: list[_Node], leaf: int) -> None:
    live = set()
    while leaf >= 0:
        live.add(leaf)
        leaf = nodes[leaf].parent
    # Parallel calls are separate records of one message, and the chain runs through only some of them.
    messages = {nodes[position].message_id for position in live} - {None}
    conversation.rewound = {
        node.record for position, node in enumerate(nodes) if position not in live and node.message_id not in messages
    }
    kept = [
        conversation.steps[step] for node in nodes if node.record not in conversation.rewound for step in node.steps
    ]
    conversation.left_out["rewound step"] += len(conversation.steps) - len(kept)
    conversation.steps = kept
