"""Reading the prompts and replies in a codex rollout.

It records each twice: once for the model and once for the screen.
"""

from __future__ import annotations

import re
from typing import Literal

from clikae.adapters import repeats
from clikae.adapters.user_text import own_text
from clikae.model.agent import is_mail, mail_in
from clikae.model.conversation import StepKind
from clikae.model.json_access import Record, joined_text, record_at, records_at, text_at, value_at

# codex hides an unclosed one too.
_CITATION = re.compile(r"\s*<oai-mem-citation>.*?(?:</oai-mem-citation>|\Z)", re.S)
# Older versions wrote these with no element around them, and no mark to say who wrote them.
_CODEXS_OPENINGS = (
    "# AGENTS.md instructions",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec processes",
)
_PLAN = "<proposed_plan>"


def words_of(record: Record) -> tuple[StepKind, str] | None:
    """The prompt or reply in a record, whichever copy it is."""
    payload = record_at(record, "payload") or record
    kind, text = (
        _screen_words(payload) if record.get("type") == "event_msg" else _model_words(payload)
    )
    if kind == "reply" and "<oai-" in text:
        text = _CITATION.sub("", text).rstrip()
    return (kind, text) if kind and text.strip() else None


def new_words(
    record: Record, words: tuple[StepKind, str] | None, memo: Record
) -> tuple[StepKind, str] | None:
    """The step that a record adds, given its `words_of`. The second copy of a message adds none."""
    if not words:
        return _new_goal(record, memo)
    kind, text = words
    on_screen = record.get("type") == "event_msg"
    # One copy can have more than the other at either end, so both ends are compared.
    mark = [kind, text[:200], text[-200:]]
    last = memo.pop("unpaired", None)
    if last and last[0] != on_screen and _same(last[1], mark):
        plan = plan_in(text) if kind == "reply" and not on_screen else None
        return ("reply", plan) if plan else None
    memo["unpaired"] = [on_screen, mark]
    return kind, text


def _same(first: list[str], other: list[str]) -> bool:
    if first == other:
        return True
    return first[0] == other[0] and any(
        a in b or b in a for a, b in zip(_bare_ends(first), _bare_ends(other), strict=True)
    )


def _bare_ends(mark: list[str]) -> tuple[str, str]:
    """The first and the last letters of a message, without the spaces between them."""
    return "".join(mark[1].split())[:40], "".join(mark[2].split())[-40:]


def plan_in(reply: str) -> str | None:
    """The plan that a reply proposes. The screen's copy of the reply lacks it."""
    return reply.partition(_PLAN)[2].partition("</proposed_plan>")[0].strip() or None


def _new_goal(record: Record, memo: Record) -> tuple[StepKind, str] | None:
    """`/goal WORDS` leaves no message.

    It is recorded as a goal, and again whenever that goal's status changes.
    """
    payload = record_at(record, "payload")
    if payload.get("type") != "thread_goal_updated":
        return None
    objective = text_at(payload, "goal", "objective") or ""
    is_new = objective.strip() and not repeats.is_repeat(
        memo, objective, value_at(payload, "goal", "createdAt")
    )
    is_the_models = text_at(payload, "turnId") is not None  # a tool set it, during a turn
    return ("prompt", f"/goal {objective}") if is_new and not is_the_models else None


def is_repeat(record: Record, memo: Record, content: object = None) -> bool:
    """Whether the file held this record before.

    One with neither an id nor an ordinal cannot be told from a new one.

    Some providers use an id again, and an ordinal can come twice after a crash, so neither is
    enough alone.
    """
    payload = record_at(record, "payload")
    name = payload.get("call_id") or payload.get("id") or text_at(payload, "item", "id")
    if name is None and "ordinal" not in record:
        return False
    turn = payload.get("turn_id") or text_at(
        payload, "internal_chat_message_metadata_passthrough", "turn_id"
    )
    when = turn or record.get("timestamp")
    return repeats.is_repeat(
        memo, record.get("type"), payload.get("type"), name or record["ordinal"], when, content
    )


def begins_turn(record: Record) -> bool:
    """Whether codex counts the record as a user's turn, even if another agent or a plugin wrote all
    of it.
    """
    return (
        record.get("type") == "event_msg"
        and _screen_words(record_at(record, "payload"))[0] == "prompt"
    )


def mail_of(record: Record) -> list[tuple[Literal["mail"], str]]:
    """The mail that began a turn, given the record for which `begins_turn` is true."""
    text = "\n".join(_parts_on_screen(_item_of(record_at(record, "payload"))))
    return mail_in(text) if is_mail(text) else []


def _item_of(event: Record) -> Record:
    return record_at(event, "item") if event.get("type") == "item_completed" else event


def _parts_on_screen(item: Record) -> list[str]:
    parts = [text_at(part, "text") or "" for part in records_at(item, "content")]
    return parts or [text_at(item, "message") or joined_text(item.get("content"))]


def _screen_words(event: Record) -> tuple[StepKind | None, str]:
    item = _item_of(event)
    if item.get("type") in ("user_message", "UserMessage"):
        parts = _parts_on_screen(item)
        # Old versions showed their own context too, and said so in `kind`.
        is_context = item.get("kind") not in (None, "plain")
        is_context |= item["type"] == "user_message" and parts[0].startswith(_CODEXS_OPENINGS)
        return "prompt", "" if is_context else own_text(parts, sent_by_user=True)
    if item.get("type") in ("agent_message", "AgentMessage"):
        return "reply", text_at(item, "message") or joined_text(item.get("content"))
    return None, ""


def _model_words(item: Record) -> tuple[StepKind | None, str]:
    if item.get("type") != "message":
        return None, ""
    if item.get("role") == "assistant":
        return "reply", joined_text(item.get("content"))
    if item.get("role") != "user":
        return None, ""
    parts = [text_at(part, "text") or "" for part in records_at(item, "content")]
    origins = value_at(item, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    if not isinstance(origins, list):
        parts = [part for part in parts if not part.lstrip().startswith(_CODEXS_OPENINGS)]
        return "prompt", own_text(parts, sent_by_user=False)
    if len(origins) == len(parts):
        parts = [part for part, origin in zip(parts, origins, strict=True) if origin == "user.text"]
    return "prompt", own_text(parts, sent_by_user=True) if "user.text" in origins else ""
