"""One step of a session as HTML, with what the reader shows of it."""

from __future__ import annotations

import html
import json
import re
import time

from clikae.adapters import edits, tool_calls
from clikae.model.conversation import ToolCall
from clikae.model.json_access import Record
from clikae.system import html_page
from clikae.system.html_page import text
from clikae.text.message import Message

SPEAKERS = {"prompt": "You", "reply": "Assistant", "tool": "Tool", "summary": "Summary"}
_MAX_MARKDOWN_LENGTH = 100_000  # a longer text takes too long to parse, and is shown as it is
_OPEN_DIFF_LINES = 40
_SUBJECT_LENGTH = 200


def step_html(step: Record, cwd: str | None, anchor: str, *, is_open: bool = False) -> str:
    """`step` is as in JSON, with its time in `at` if that is known. `is_open` unfolds a call."""
    number = f'{_time(step.get("at"))}<a href="#{anchor}">{step["n"]}</a>'
    if step["tool"]:
        return _call_html(ToolCall(**step["tool"]), cwd, anchor, number, is_open)
    kind = step["kind"]
    words = step["text"] or ""
    if kind == "prompt" or step.get("is_plain") or len(words) > _MAX_MARKDOWN_LENGTH:
        body = html_page.block(words)
    else:
        body = f'<div class="markdown">{html_page.markdown(words)}</div>'
    heading = f"<h2>{number} {SPEAKERS[kind]}</h2>"
    return f'<section class="{kind}" id="{anchor}">{heading}{body}</section>\n'


def shown_text(markdown: str) -> str:
    """The characters that a reader of the page sees, for a reply."""
    if len(markdown) > _MAX_MARKDOWN_LENGTH:
        return markdown
    return html.unescape(re.sub("<[^>]*>", "", html_page.markdown(markdown)))


def incident_html(kind: str, words: str) -> str:
    names = {
        "limit": Message("event_limit"),
        "error": Message("event_error"),
        "compaction": Message("event_compaction"),
    }
    colour = "" if kind == "compaction" else " failed"
    return f'<p class="event{colour}">{text(": ".join(filter(None, (names[kind], words))))}</p>\n'


def _time(at: float | None) -> str:
    if at is None:
        return ""
    moment = time.localtime(at)
    whole = time.strftime("%Y-%m-%dT%H:%M:%S%z", moment)
    return f'<time datetime="{whole}">{time.strftime("%Y-%m-%d %H:%M:%S", moment)}</time>'


def _call_html(call: ToolCall, cwd: str | None, anchor: str, number: str, is_open: bool) -> str:
    diff = edits.diff_of(call)
    caption = f"{'✗ ' * call.failed}{text(call.name)}{' (failed)' * call.failed}"
    caption += f" <code>{text(tool_calls.subject_of(call, cwd)[:_SUBJECT_LENGTH])}</code>"
    if diff:
        added, removed = (sum(line[:1] == sign for line in diff) for sign in "+-")
        caption += f' <span class="added">+{added}</span> <span class="removed">−{removed}</span>'
    output = "(no result)" if call.output is None else tool_calls.output_of(call)
    body = html_page.diff(diff) if diff else html_page.block(_asked(call))
    if output.strip() and (call.failed or not diff):
        body += html_page.block(output)
    is_open = is_open or call.failed or 0 < len(diff) <= _OPEN_DIFF_LINES
    return (
        f'<details class="tool{" broken" * call.failed}" id="{anchor}"{" open" * is_open}>'
        f"<summary>{number} {caption}</summary>{body}</details>\n"
    )


def _asked(call: ToolCall) -> str:
    commands = tool_calls.commands(call)
    if commands:
        return "\n".join(f"$ {command}" for command in commands)
    if isinstance(call.input, str):
        return call.input
    return json.dumps(call.input, ensure_ascii=False, indent=2)
