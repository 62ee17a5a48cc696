"""The comparison of two sessions as a page."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from clikae.lab import summaries
from clikae.lab.diff import path_restorer
from clikae.lab.step_html import step_html
from clikae.model.json_access import Record
from clikae.model.json_output import step_json
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.store.store import Store
from clikae.system import html_page
from clikae.system.html_page import text
from clikae.text.message import Message


def page(store: Store, found: Record, a: FullTranscript, b: FullTranscript) -> Iterator[str]:
    as_in_project = path_restorer(store, a, b)

    def side(transcript: FullTranscript, name: str, pair: Record) -> str:
        number = pair[name]
        if number is None:
            return "<div></div>"
        step = as_in_project(step_json(number, transcript.steps[number - 1]))
        cwd = as_in_project(transcript.session.cwd)
        return f"<div>{step_html(step, cwd, f'{name}-{number}', is_open=not pair['same'])}</div>"

    title = Message("comparison_title", title=found["a"]["title"])
    yield html_page.opening(title, summaries.divergence(found), is_wide=True)
    facts = zip(*(summaries.facts_of(found[name]) for name in "ab"), strict=True)
    rows = ([text(label), text(left), text(right)] for (label, left), (_, right) in facts)
    yield html_page.table(("", "A", "B"), rows)
    yield f"<h2>{text(Message('files_heading'))}</h2>"
    if not found["files"]:
        yield f'<p class="muted">{text(summaries.no_file_differences(found))}</p>'
    for file in found["files"] or ():
        yield f"<details open><summary>{text(summaries.file_heading(file))}</summary>"
        yield f"{html_page.diff(file['diff']) if file['diff'] else ''}</details>\n"
    yield f"<h2>{text(Message('steps_heading'))}</h2>"
    for are_same, group in groupby(found["steps"], itemgetter("same")):
        pairs = list(group)
        shown = summaries.worth_showing(pairs)
        if len(shown) < len(pairs):
            yield f'<p class="event">{text(summaries.same_steps(pairs[: -len(shown)]))}</p>'
        for pair in shown:
            sides = side(a, "a", pair) + side(b, "b", pair)
            yield f'<div class="pair {"alike" if are_same else "differs"}">{sides}</div>\n'
    yield html_page.CLOSING
