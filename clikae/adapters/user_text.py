"""Telling the user's own words from what a program put in the user's turn.

An engine's own marks come first, and each adapter reads those. This module handles the rest, by
shape. Programs wrap what they add in an element with a compound name, such as `<ide_selection>`,
and send it as a message or a part of its own. What cannot be told from a paste stays, because
losing the user's words is the worse mistake.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from clikae.model.agent import is_mail

_OPENING_TAG = re.compile(r"\s*<([A-Za-z][\w-]*)(?:\s[^<>]*)?>")
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w-]*)>\Z")

# Families of names that only programs use. These are removed even from text that the user sent.
_PROGRAM_TAG = re.compile(
    r"(?:ide|editor|vscode|codex|hook|subagent|teammate|local-command)[-_][\w-]+"
    # People write <project-context> themselves, so a program's context has a longer name.
    r"|\w+-[\w-]+-context|[\w-]+-(?:reminder|notification|hook)|\w+_delegation|goal_context|user_action"
    r"|command-(?:name|message|args)|bash-(?:input|stdout|stderr)|(?:cross-session|agent|peer)-message"
    r"|environment_context|user_(?:instructions|info|shell_command)|turn_aborted|recommended_plugins"
    r"|system[-_](?:instruction|reminder)|scheduled-task|heartbeat"
)
# These are a program's only as a whole part, since a user's XML may well have such an element.
_PROGRAM_PART = re.compile(r'<(?:skill>|tick>|image name=|channel source="|/?image>\s*\Z)')
# claude's own marks around what the user pasted.
_PASTE = re.compile(r'</?pasted_content id="\w+">\n?')

# codex's editors and its app put their context first, under headings or in elements, and the
# request last.
_REQUEST_HEADING = re.compile(r"^## My request( for Codex)?:", re.M)
_CONTEXT_ALONE = ("# Context from my IDE setup:\n", "# Files mentioned by the user:\n")
_CONTEXT_OPENING = re.compile(r"<|# [^\n]*:[ \t\r]*\n")


def own_parts(parts: Sequence[str], *, sent_by_user: bool) -> list[str]:
    """What the user wrote, of the text parts of one message.

    `sent_by_user` says that the engine recorded the message as the user's input. An editor may
    still have added to it.
    """
    kept = [text for part in parts if (text := _without_additions(part, sent_by_user)).strip()]
    if sent_by_user and len(kept) == 1:
        return kept
    plain = [text for text in kept if not _is_wrapped(text)]
    return plain or (kept[-1:] if sent_by_user else [])


def own_text(parts: Sequence[str], *, sent_by_user: bool) -> str:
    """Like `own_parts`, as one text. It is empty if the user wrote none of the message."""
    return "\n".join(own_parts(parts, sent_by_user=sent_by_user))


def inside(tag: str, text: str) -> str | None:
    """What an engine wrapped in that element.

    The user's own text may name the tag too, so the last end counts.
    """
    _, opening, rest = text.partition(f"<{tag}>")
    content, closing, _ = rest.rpartition(f"</{tag}>")
    return content.removeprefix("\n").removesuffix("\n") if opening and closing else None


def _without_additions(text: str, sent_by_user: bool) -> str:
    if is_mail(text):
        return ""
    if "## My request" in text:
        text = _request_in(text)
    if text.startswith(_CONTEXT_ALONE):
        return ""
    if "<" not in text:
        return text
    if _PROGRAM_PART.match(text.lstrip()) and text.rstrip().endswith(">"):
        return ""
    text = _without_leading_elements(text, sent_by_user)
    return _PASTE.sub("", _without_trailing_elements(text))


def _request_in(text: str) -> str:
    """What follows the last request heading, which is the one that codex itself goes by."""
    opening = text.lstrip()
    for heading in reversed(list(_REQUEST_HEADING.finditer(text))):
        names_codex = heading[1] is not None
        if _CONTEXT_OPENING.match(opening) or (names_codex and opening.startswith("#")):
            return text[heading.end() :].strip()
    return text


def _without_leading_elements(text: str, sent_by_user: bool) -> str:
    start = 0
    while (tag := _OPENING_TAG.match(text, start)) and _PROGRAM_TAG.fullmatch(tag[1]):
        end = _end_of_element(text, tag)
        if end is None:
            if sent_by_user:  # a question about the tag
                break
            return ""
        start = end
    return text[start:].lstrip() if start else text


def _without_trailing_elements(text: str) -> str:
    end = len(text.rstrip())
    kept = len(text)
    while (tag := _CLOSING_TAG.search(text, max(0, end - 100), end)) and _PROGRAM_TAG.fullmatch(
        tag[1]
    ):
        start = text.rfind(f"\n<{tag[1]}", 0, end)
        if start < 0:
            break
        while start and text[start - 1].isspace():
            start -= 1
        kept = end = start
    return text[:kept]


def _is_wrapped(text: str) -> bool:
    """Whether the text is nothing but elements with compound names.

    HTML's own names are single words.
    """
    start = 0
    while (tag := _OPENING_TAG.match(text, start)) and ("-" in tag[1] or "_" in tag[1]):
        end = _end_of_element(text, tag)
        if end is None:
            return False
        start = end
    return start > 0 and not text[start:].strip()


def _end_of_element(text: str, tag: re.Match[str]) -> int | None:
    if tag[0].endswith("/>"):
        return tag.end()
    closing = f"</{tag[1]}>"
    found = text.find(closing, tag.end())
    return found + len(closing) if found >= 0 else None
