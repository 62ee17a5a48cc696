"""A session as one document, written a step at a time."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from html import escape
from typing import Any

from clikae.model import formatting, json_output
from clikae.model.conversation import ToolCall
from clikae.model.json_access import Record
from clikae.model.plain_text import one_line, printable
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.system import html_page

_SPEAKERS = {"prompt": "You", "reply": "Assistant", "tool": "Tool", "summary": "Summary"}


def export(
    transcript: FullTranscript, form: str, redact: Callable[[Any], Any] | None
) -> Iterator[str]:
    def safe(value: Any) -> Any:
        # A secret that a control character splits is whole again once that is taken out.
        value = value if form == "json" else _printable(value)
        return redact(value) if redact else value

    # A title that was cut short may end in half a secret, which has no shape to be known by.
    title = re.sub(r"\S*…", "…", transcript.session.title) if redact else transcript.session.title
    head = safe(json_output.conversation_json(transcript.session._replace(title=title), ()))
    steps = (
        safe(json_output.step_json(number, step)) for number, step in enumerate(transcript.steps, 1)
    )
    facts = (
        f"{head['engine']}/{head['tank']}",
        head["cwd"],
        formatting.count(len(transcript.steps), "step"),
        head["id"],
    )
    return FORMATS[form](head, one_line(" · ".join(filter(None, facts))), steps)


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {printable(key): _printable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_printable, value))
    return printable(value) if isinstance(value, str) else value


def _json(head: Record, facts: str, steps: Iterable[Record]) -> Iterator[str]:
    yield json.dumps(head, indent=2).removesuffix("]\n}")
    for step in steps:
        yield ("\n" if step["n"] == 1 else ",\n") + textwrap.indent(
            json.dumps(step, indent=2), "    "
        )
    yield "\n  ]\n}\n"


def _markdown(head: Record, facts: str, steps: Iterable[Record]) -> Iterator[str]:
    def inline(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>&~$|#]", r"\\\g<0>", one_line(text))

    def fenced(text: str) -> str:
        runs = re.findall("```+", text) if "```" in text else []
        fence = max(runs, default="``") + "`"
        return f"\n{fence}text\n{text.strip(chr(10))}\n{fence}\n"

    yield f"# {inline(head['title'])}\n\n{inline(facts)}\n"
    for step in steps:
        yield f"\n## {step['n']}. {inline(_caption(step))}\n"
        yield from map(fenced, _texts(step))


def _html(head: Record, facts: str, steps: Iterable[Record]) -> Iterator[str]:
    yield html_page.opening(head["title"], facts)
    for step in steps:
        caption = f'<a href="#step-{step["n"]}">{step["n"]}</a> {escape(_caption(step))}'
        body = "".join(f"<pre>{escape(text.strip(chr(10)))}</pre>" for text in _texts(step))
        tool = step["tool"]
        if tool:
            main_argument = escape(
                one_line(ToolCall(tool["name"], tool["input"]).main_argument[:200])
            )
            yield (
                f'<details class="tool" id="step-{step["n"]}"><summary>{caption} '
                f"<code>{main_argument}</code></summary>"
            )
            yield f"{body}</details>\n"
        else:
            yield (
                f'<section class="{step["kind"]}" id="step-{step["n"]}">'
                f"<h2>{caption}</h2>{body}</section>\n"
            )
    yield html_page.CLOSING


def _caption(step: Record) -> str:
    tool = step["tool"]
    return _SPEAKERS[step["kind"]] + (
        f": {tool['name']}" + (" (failed)" if tool["failed"] else "") if tool else ""
    )


def _texts(step: Record) -> list[str]:
    tool = step["tool"]
    if not tool:
        return [step["text"] or ""]
    given = (
        tool["input"]
        if isinstance(tool["input"], str)
        else json.dumps(tool["input"], ensure_ascii=False, indent=2)
    )
    return [given, "(no result)" if tool["output"] is None else tool["output"]]


FORMATS = {"md": _markdown, "json": _json, "html": _html}
