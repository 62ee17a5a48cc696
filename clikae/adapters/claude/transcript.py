"""claude's transcripts: `projects/<slug>/<id>.jsonl`, a tree of records."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.claude import commands
from clikae.adapters.claude.chain import Chain
from clikae.adapters.claude.records import is_banner, mail_of, words_of
from clikae.adapters.reading import HEAD_BYTES, whole_records
from clikae.model.conversation import Conversation, IndexEntry, MessageKind
from clikae.model.json_access import (
    Record,
    instant_at,
    joined_text,
    number_at,
    record_at,
    records_at,
    text_at,
    value_at,
)
from clikae.system.jsonl import Lines, parse

_PARENT_KEY = b'{"parentUuid":"'
_BOOKKEEPING = set(
    """agent-name ai-title api-request api-request-blob api-request-route
    api-request-shape atis-latch attachment cost-state file-history-snapshot last-prompt
    mode permission-mode pr-link queue-operation session-owner summary system tools-used""".split()
)


def is_bookkeeping(record: Record) -> bool:
    if words_of(record):
        return False
    if record.get("type") == "user":  # a local command, such as /exit
        text = joined_text(value_at(record, "message", "content"))
        return record.get("isMeta") is True or text.lstrip().startswith(
            ("<command-", "<local-command-")
        )
    return str(record.get("type")) in _BOOKKEEPING or is_banner(record)


def extend(entry: IndexEntry, path: str, lines: Iterable[bytes]) -> None:
    chain = Chain(**entry.memo.get("chain", {}))
    last_turn: Record | bytes | None = None
    for line in lines:
        # Nearly all the bytes are tool work and recorded requests, which are passed over unparsed.
        role = _bulk(line[:HEAD_BYTES])
        if role and not _must_parse(line, role, chain, entry.memo):
            if role != "context" and chain.last_repeat is None:
                last_turn = line
            chain.is_linked = chain.is_linked or line.startswith(_PARENT_KEY)
        elif (record := parse(line)) and not chain.is_repeat(record):
            if record.get("type") in ("user", "assistant"):
                last_turn = record
            _note_labels(entry, record)
            if is_chained(record):
                _note_words(entry, record, chain)
    if chain.has_forked:
        _keep_live_words(entry, chain.live())
    entry.memo["chain"] = vars(chain)
    last_turn = parse(last_turn) if isinstance(last_turn, bytes) else last_turn
    entry.updated_at = instant_at(last_turn, "timestamp") or entry.updated_at
    entry.branch = text_at(last_turn, "gitBranch") or entry.branch
    if entry.branch == "HEAD":  # what claude records outside a repository
        entry.branch = None


def _bulk(head: bytes) -> str | None:
    if b'"tool_use_id":' in head:
        return "result"
    if b'"content":[{"type":"tool_use"' in head:
        return "call"
    is_context = b'"type":"api-request' in head or (
        b'"attachment":{' in head and b"queued_command" not in head
    )
    return "context" if is_context else None


def _must_parse(line: bytes, role: str, chain: Chain, memo: Record) -> bool:
    if role == "call":  # it may hold a reply too, or be the answer to a command
        return b'"text":' in line or commands.is_waiting(memo)
    if role == "context" and line.startswith(_PARENT_KEY):
        # It may be the first record after a rewind.
        parent = line[len(_PARENT_KEY) : line.find(b'"', len(_PARENT_KEY))]
        return parent.decode("latin-1") in chain.prompt_parents
    return False


def is_chained(record: Record) -> bool:
    """Whether the record is a link in the main conversation's chain."""
    is_link = record.get("type") in ("user", "assistant") or text_at(record, "uuid") is not None
    return is_link and record.get("isSidechain") is not True


def _note_labels(entry: IndexEntry, record: Record) -> None:
    # A record's own `cwd` follows the shell's every `cd`, so only the first one is the session's.
    entry.cwd = entry.cwd or text_at(record, "cwd")
    kind = record.get("type")
    if kind == "relocated":
        entry.cwd = text_at(record, "relocatedCwd") or entry.cwd
    elif kind == "custom-title":
        entry.user_title = text_at(record, "customTitle") or entry.user_title
    elif kind == "ai-title":
        entry.machine_title = text_at(record, "aiTitle") or entry.machine_title
    elif kind == "summary":
        entry.machine_title = entry.machine_title or text_at(record, "summary")
    elif record.get("subtype") == "away_summary" and (recap := text_at(record, "content")):
        entry.recap = recap.partition(" (turn off recaps")[0].partition(" (disable recaps")[0]


def _follow(record: Record, chain: Chain, memo: Record) -> list[tuple[int, MessageKind, str]]:
    """Add a record to the chain. Returns the words that it brings to light, each with its node."""
    words = words_of(record)
    node = chain.add(
        record, is_prompt=words is not None and words[0] == "prompt" and record["type"] == "user"
    )
    found: list[tuple[int, MessageKind, str]] = []
    command = commands.follow(memo, record, node, words)
    if command:
        chain.note_prompt(command.node, command.parent_uuid)
        found.append((command.node, "prompt", command.text))
    if words:
        found.append((node, *words))
    else:
        found += [(node, *mail) for mail in mail_of(record)]
    return found


def _note_words(entry: IndexEntry, record: Record, chain: Chain) -> None:
    for node, kind, text in _follow(record, chain, entry.memo):
        if kind != "summary":
            entry.messages.append((kind, text))
            entry.memo.setdefault("said_at", []).append(node)


def _keep_live_words(entry: IndexEntry, live: set[int]) -> None:
    """The others wait in the memo, since a second window may yet go on from them."""
    said = [
        (node, *words)
        for node, words in zip(entry.memo.get("said_at", []), entry.messages, strict=False)
    ]
    said = sorted([*said, *map(tuple, entry.memo.get("rewound", []))])
    entry.messages = [(kind, text) for node, kind, text in said if node in live]
    entry.memo["said_at"] = [node for node, _, _ in said if node in live]
    entry.memo["rewound"] = [words for words in said if words[0] not in live]


class _Node(NamedTuple):
    record: int
    message_id: str | None


def read(path: Path, conversation: Conversation) -> None:
    chain = Chain()
    memo = Record()
    nodes = list[_Node]()
    for record in filter(is_chained, whole_records(Lines(path), conversation, _bulk)):
        if chain.is_repeat(record):
            conversation.repeated.add(conversation.record)
            continue
        message_id = text_at(record, "message", "id") if record.get("type") == "assistant" else None
        nodes.append(_Node(conversation.record, message_id))
        for node, kind, text in _follow(record, chain, memo):
            # A command is known to be a prompt only some records later.
            conversation.record = nodes[node].record
            if kind == "mail":
                conversation.receive(text)
            else:
                conversation.say(kind, text)
        conversation.record = nodes[-1].record
        _add_tool_work(record, conversation)
        if record.get("subtype") == "compact_boundary":
            first = chain.nodes.get(
                text_at(record, "compactMetadata", "preservedSegment", "headUuid") or "", -1
            )
            conversation.unsummarised = range(nodes[first].record, conversation.record)
        usage = record_at(record, "message", "usage")
        if usage:
            sent = sum(
                number_at(usage, f"{kind}input_tokens") or 0
                for kind in ("", "cache_creation_", "cache_read_")
            )
            conversation.spend(message_id or len(nodes), sent, number_at(usage, "output_tokens"))
    _keep_live_steps(conversation, nodes, chain.live())


def _add_tool_work(record: Record, conversation: Conversation) -> None:
    if record.get("type") == "assistant" and is_banner(record):
        conversation.left_out["banner"] += 1
    for block in records_at(record, "message", "content"):
        match block.get("type"):
            case "tool_use":
                conversation.call(text_at(block, "id"), text_at(block, "name"), block.get("input"))
            case "tool_result":
                output = joined_text(block.get("content"))
                conversation.answer(
                    text_at(block, "tool_use_id"), output, failed=block.get("is_error") is True
                )
            case "thinking" | "redacted_thinking":
                conversation.left_out["reasoning block"] += 1
            case "image" | "document":
                conversation.left_out["attachment"] += 1


def _keep_live_steps(conversation: Conversation, nodes: list[_Node], live: set[int]) -> None:
    # Parallel calls are separate records of one message, and the chain may run through only some of
    # them.
    messages = {nodes[position].message_id for position in live} - {None}
    conversation.rewound = {
        node.record
        for position, node in enumerate(nodes)
        if position not in live and node.message_id not in messages
    }
    kept = [step for step in conversation.steps if step.origin not in conversation.rewound]
    conversation.left_out["rewound step"] += len(conversation.steps) - len(kept)
    conversation.steps = kept
