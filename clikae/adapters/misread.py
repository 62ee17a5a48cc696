"""Whether clikae 0.30.0 read the start of a session differently.

That version's experiments name their steps by number alone, and this is how one is checked before it goes on. Each test
looks for a kind of record that the version misread, and errs toward finding one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from clikae.adapters.agy.sessions import is_summary
from clikae.adapters.claude.chain import parent_of
from clikae.adapters.claude.sessions import is_chained
from clikae.adapters.codex import rollouts
from clikae.model.agent import is_mail
from clikae.model.conversation import Conversation, Step
from clikae.model.json_access import Record, joined_text, record_at, records_at, text_at, value_at
from clikae.model.session import Session
from clikae.system.jsonl import Lines, records

# What that version took for a program's text, and so for no prompt.
_CLAUDE_SKIPPED = re.compile(
    r"\s*(?:<(?:system-reminder|command-(?:name|message)|local-command-\w+|bash-(?:input|stdout|stderr)"
    r"|ide_\w+|task-notification|user-prompt-submit-hook)>"
    r"|Caveat: The messages below were generated|\[Request interrupted by user)"
)
_CODEX_SKIPPED = re.compile(
    r"\s*(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|hook_prompt|turn_aborted"
    r"|user_shell_command|subagent_notification|skill|image|/image)[ >])"
)


def was_misread(session: Session, facts: Conversation, steps: Sequence[Step]) -> bool:
    """`steps` are the session's first ones, as they are read now."""
    last = max(step.origin for step in steps)
    if any(number <= last for number in facts.repeated):
        return True
    engine = session.tank.engine
    if engine == "claude":
        return _claude_differs(session.path, facts, steps, last)
    inherited = rollouts.inherited_lines(session.path) if engine == "codex" else ()
    early = islice(records(chain(inherited, Lines(session.path))), last)
    prompts = {step.text.strip() for step in steps if step.kind == "prompt"}
    differs = {"codex": _codex_differs, "grok": _grok_differs}.get(engine, _agy_differs)
    return any(differs(record, prompts) for record in early)


def _claude_differs(path: Path, facts: Conversation, steps: Sequence[Step], last: int) -> bool:
    """That version followed the parent links back from the last turn, whatever they were."""
    parents: dict[int, int] = {}  # by the number of the record
    numbers: dict[str | None, int] = {}
    prompts, previous, leaf = {}, 0, 0
    for number, record in enumerate(records(Lines(path)), 1):
        if is_chained(record):
            parents[number] = numbers.get(parent_of(record) or "", previous)
            numbers[text_at(record, "uuid")] = previous = number
            leaf = number if record.get("type") in ("user", "assistant") else leaf
            if number <= last and number not in facts.rewound and (text := "\n".join(_claude_parts(record))).strip():
                prompts[number] = text
    linked = set()
    while leaf:
        linked.add(leaf)
        leaf = parents[leaf]
    now = {step.origin: step.text for step in steps if step.kind == "prompt"}
    if now.keys() != prompts.keys() or not linked >= now.keys():
        return True
    return any(text != now[number] for number, text in prompts.items() if not text.startswith("<command-message>"))


def _claude_parts(record: Record) -> Iterator[str]:
    content = value_at(record, "message", "content")
    if text_at(record, "attachment", "commandMode") == "prompt":
        record, content = record["attachment"], record["attachment"].get("prompt")
    elif record.get("type") != "user":
        return
    if (
        record.get("isMeta")
        or record.get("isCompactSummary")
        or text_at(record, "origin", "kind") not in (None, "human")
    ):
        return
    for part in [content] if isinstance(content, str) else [text_at(part, "text") for part in records_at(content)]:
        if part and (part.startswith("<command-message>") or not _CLAUDE_SKIPPED.match(part)):
            yield part


def _codex_differs(record: Record, prompts: set[str]) -> bool:
    payload = record_at(record, "payload") or record
    if payload.get("role") == "assistant":
        return any(tag in joined_text(payload.get("content")) for tag in ("<oai-mem-citation>", "<proposed_plan>"))
    if payload.get("role") != "user":
        return payload.get("type") == "thread_goal_updated"
    origins = value_at(payload, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    if isinstance(origins, list) and "user.text" not in origins:
        return False
    parts = (text_at(part, "text") for part in records_at(payload, "content"))
    return _is_lost("\n".join(part for part in parts if part and not _CODEX_SKIPPED.match(part)), prompts)


def _grok_differs(record: Record, prompts: set[str]) -> bool:
    update = record_at(record, "params", "update")
    text, marks = text_at(update, "content", "text") or "", record_at(update, "_meta")
    if update.get("sessionUpdate") != "user_message_chunk":
        return False
    if marks.get("hideFromScrollback") or marks.get("hostTurn") or text.startswith("<system-reminder>"):
        return any(text.strip().endswith(prompt) for prompt in prompts)
    return _is_lost(text, prompts)


def _agy_differs(record: Record, prompts: set[str]) -> bool:
    if record.get("type") == "CHECKPOINT":
        return not is_summary(text_at(record, "content") or "")
    return record.get("type") == "ERROR_MESSAGE"


def _is_lost(old_prompt: str, prompts: set[str]) -> bool:
    return bool(old_prompt.strip()) and not is_mail(old_prompt) and old_prompt.strip() not in prompts
