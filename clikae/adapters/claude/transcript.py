"""claude's transcripts: `projects/<slug>/<id>.jsonl`, a tree of records."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from clikae.adapters.claude import commands
from clikae.adapters.claude.chain import Chain
from clikae.adapters.claude.fuel import observation
from clikae.adapters.claude.records import is_banner, mail_of, words_of
from clikae.adapters.reading import whole_records
from clikae.model.conversation import Conversation, MessageKind
from clikae.model.json_access import (
    Record,
    joined_text,
    number_at,
    record_at,
    records_at,
    text_at,
    value_at,
)
from clikae.system.jsonl import Lines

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


def bulk(head: bytes) -> str | None:
    """What the start of a line shows it to be, if it is a call, a result or the model's context."""
    # On bytes, `find` takes half as long as `in`, and this runs for many lines.
    if head.find(b'"tool_use_id":') >= 0:
        return "result"
    if head.find(b'"content":[{"type":"tool_use"') >= 0:
        return "call"
    is_context = head.find(b'"type":"api-request') >= 0 or (
        head.find(b'"attachment":{') >= 0 and head.find(b"queued_command") < 0
    )
    return "context" if is_context else None


def is_chained(record: Record) -> bool:
    """Whether the record is a link in the main conversation's chain."""
    is_link = record.get("type") in ("user", "assistant") or text_at(record, "uuid") is not None
    return is_link and record.get("isSidechain") is not True


def follow(record: Record, chain: Chain, memo: Record) -> list[tuple[int, MessageKind, str]]:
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


class _Node(NamedTuple):
    record: int
    message_id: str | None


def read(path: Path, conversation: Conversation) -> None:
    chain = Chain()
    memo = Record()
    nodes = list[_Node]()
    for record in filter(is_chained, whole_records(Lines(path), conversation, bulk)):
        if chain.is_repeat(record):
            conversation.repeated.add(conversation.record)
            continue
        message_id = text_at(record, "message", "id") if record.get("type") == "assistant" else None
        nodes.append(_Node(conversation.record, message_id))
        for node, kind, text in follow(record, chain, memo):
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
        counts = record_at(record, "message", "usage")
        if counts:
            sent = sum(
                number_at(counts, f"{kind}input_tokens") or 0
                for kind in ("", "cache_creation_", "cache_read_")
            )
            conversation.spend(message_id or len(nodes), sent, number_at(counts, "output_tokens"))
    _keep_live_steps(conversation, nodes, chain.live())


def _add_tool_work(record: Record, conversation: Conversation) -> None:
    if record.get("type") == "assistant" and is_banner(record):
        _add_banner(record, conversation)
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


def _add_banner(record: Record, conversation: Conversation) -> None:
    if record.get("isApiErrorMessage") is True or "apiError" in record:
        seen = observation(record)
        words = joined_text(record_at(record, "message").get("content"))
        conversation.cut_off(words, by_a_limit=seen is not None and seen.kind == "limit")
    else:  # a filler, such as "No response requested."
        conversation.left_out["banner"] += 1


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
