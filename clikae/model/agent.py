"""The data that passes between an agent and whoever drives it."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

Permissions = Literal["ask", "deny", "read-only"]
Autonomy = Literal["ask", "safe", "full"]  # from the least to the most
TurnOutcome = Literal["completed", "waiting", "interrupted", "dry", "failed"]
RequestKind = Literal["permission", "question", "plan", "input"]

IDENTITY = "CLIKAE_AGENT"  # the agent's name, for its own tool calls. Every launch removes it
INSIDE = "CLIKAE_AGENT_RUN"  # marks everything that an agent has started, however indirectly
MAIL_OPENING = "Peer mail for you, the agent"
NOTICE_KEY_PREFIX = "dry-"


def is_mail(text: str) -> bool:
    """Whether a prompt is really mail.

    codex and grok record mail as a prompt. Taken for one, it would reach a brief as the user's
    words.
    """
    return MAIL_OPENING in text[:200]


def mail_in(text: str) -> list[tuple[Literal["mail"], str]]:
    """Each message in a text that handed an agent its mail, as "SENDER: BODY"."""
    import re

    if MAIL_OPENING not in text:
        return []
    messages = re.findall(r"^From (\S+), to \S+ \[.*\]:\n((?:>.*\n?)+)", text, re.M)
    return [
        ("mail", f"{sender}: {re.sub(r'(?m)^> ?', '', body).rstrip()}") for sender, body in messages
    ]


class Request(NamedTuple):
    """Something that an agent waits for an answer to."""

    id: str
    agent: str
    kind: RequestKind
    tool: str | None
    input: Any


class Decision(NamedTuple):
    """The user's answer to an agent's request."""

    allowed: bool
    answers: tuple[str, ...] = ()  # one for each question; or one JSON object for a form
    message: str = "The user did not allow this."


class Reply(NamedTuple):
    """How a turn ended. `outcome` is None if it was not waited for."""

    agent: str
    session: str | None
    outcome: TurnOutcome | None
    reply: str | None


class Mail(NamedTuple):
    """One message."""

    id: int
    sender: str
    to: str  # as it was addressed: a name, a #room or all
    sent_at: float
    text: str
    key: str  # unique everywhere, so that it can be found in a session's record
    quiet: bool = False


def is_notice(mail: Mail) -> bool:
    """Whether clikae wrote it in the sender's name, to say that the sender is dry."""
    return mail.key.startswith(NOTICE_KEY_PREFIX)
