"""A session as one document, written a step at a time."""

from __future__ import annotations

import json
import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from clikae.lab.redaction import Redactor
from clikae.lab.step_html import SPEAKERS, incident_html, shown_text, step_html
from clikae.model import formatting, json_output
from clikae.model.conversation import Incident
from clikae.model.json_access import Record
from clikae.model.plain_text import one_line, printable
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.system import html_page


def export(
    transcript: FullTranscript, form: str, redact: Redactor | None, first: int = 1
) -> Iterator[str]:
    """The pieces of the document. `first` is the number of the step that it starts at."""

    def safe(value: Any) -> Any:
        # A secret that a control character splits is whole again once that is taken out.
        value = value if form == "json" else _printable(value)
        return redact(value) if redact else value

    def step_of(number: int) -> Record:
        step: Record = safe(json_output.step_json(number, transcript.steps[number - 1]))
        if form == "html":
            step["at"] = transcript.steps.time_of(number - 1)
            step["incidents"] = [
                (one.kind, safe(one.whole_words)) for one in _incidents_after(transcript, number)
            ]
            # Markdown's escapes and entities can hide a secret until it is rendered.
            if redact and step["kind"] in ("reply", "summary"):
                step["is_plain"] = redact.finds_any(shown_text(step["text"] or ""))
        return step

    # A title that was cut short may end in half a secret, which has no shape to be known by.
    title = re.sub(r"\S*…", "…", transcript.session.title) if redact else transcript.session.title
    session = transcript.session._replace(title=title)
    head = safe(json_output.conversation_json(session, ()))
    steps = map(step_of, range(first, len(transcript.steps) + 1))
    facts = (
        f"{head['engine']}/{head['tank']}",
        safe(session.model) if form == "html" else None,
        head["cwd"],
        formatting.count(len(transcript.steps), "step"),
        head["id"],
    )
    return FORMATS[form](head, one_line(" · ".join(filter(None, facts))), steps)


def _incidents_after(transcript: FullTranscript, number: int) -> list[Incident]:
    outline = transcript.steps.outline
    start = outline[number - 1].origin
    end = outline[number].origin if number < len(outline) else math.inf
    return [one for one in transcript.facts.incidents if start <= one.origin < end]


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
        yield step_html(step, head["cwd"], f"step-{step['n']}")
        for kind, words in step["incidents"]:
            yield incident_html(kind, words)
    yield html_page.CLOSING


def _caption(step: Record) -> str:
    tool = step["tool"]
    return SPEAKERS[step["kind"]] + (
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
