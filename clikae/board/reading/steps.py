"""Drawing the steps of a session, and the events between them."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from clikae.adapters import edits, tool_calls
from clikae.board.reading.painter import Painter, labelled
from clikae.model import formatting
from clikae.model.conversation import Step, ToolCall
from clikae.sessions.query import fold
from clikae.sessions.timeline import Event, Timeline
from clikae.text.language import translated
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined

_FOLDED_DIFF_LINES = 14
_FAILURE_LINES = 3
_MAX_UNFOLDED_LINES = 400
_LABEL_WIDTH = len("you  ")
_EVENT_STYLES = {"limit": "bad", "error": "bad", "carry": "accent", "branch": "accent"}


class StepBlocks:
    """A session as blocks for the pager: one for each step, with the events that follow it."""

    def __init__(self, timeline: Timeline, *, is_preview: bool) -> None:
        self.timeline = timeline
        self._is_preview = is_preview  # it has no room for numbers, or for a diff
        self._digits = len(str(len(timeline.steps)))

    def __len__(self) -> int:
        return len(self.timeline.steps)

    def draw(self, position: int, painter: Painter, *, is_unfolded: bool) -> list[Text]:
        timeline = self.timeline
        step = timeline.steps[position]
        number = Text("" if self._is_preview else f"{position + 1:>{self._digits}} ", "faint")
        width = painter.width - number.cell_len
        lines = labelled(number, self._step(step, painter, width, is_unfolded))
        if step.kind == "prompt" and not self._is_preview:
            lines.insert(0, self._rule(timeline.time_of(position), painter))
        elif step.kind != "tool" and position:
            lines.insert(0, Text())
        before = timeline.events.get(0, []) if position == 0 else []
        after = timeline.events.get(position + 1, [])
        return [*_events(before, painter), *lines, *_events(after, painter)]

    def _rule(self, at: float | None, painter: Painter) -> Text:
        when = f" {translated(formatting.clock(at, time.time()))}" if at else ""
        return Text.assemble(("─" * (painter.width - cell_len(when)), "faint"), (when, "muted"))

    def _step(self, step: Step, painter: Painter, width: int, is_unfolded: bool) -> list[Text]:
        inner = width - _LABEL_WIDTH
        if step.tool:
            lines = self._call(step.tool, painter, inner, is_unfolded)
            return labelled(Text(" " * _LABEL_WIDTH), lines)
        if step.kind == "prompt":
            return labelled(Text("you  ", "key"), painter.text(step.text, inner, "prompt"))
        if step.kind == "reply":
            return labelled(Text("ai   ", "heading"), painter.markdown(step.text, inner))
        arrow = "▾" if is_unfolded else "▸"
        heading = Text(f"{arrow} {translated(Message('compaction_step'))}", "accent")
        summary = painter.markdown(step.text, inner) if is_unfolded else []
        return labelled(Text(" " * _LABEL_WIDTH), [heading, *summary])

    def _call(self, call: ToolCall, painter: Painter, width: int, is_unfolded: bool) -> list[Text]:
        diff = edits.diff_of(call)
        inner = width - 2
        body: list[Text] = []
        if is_unfolded:
            body = _unfolded(call, diff, painter, inner)
        elif call.failed:
            ending = tool_calls.output_of(call).rstrip().split("\n")[-_FAILURE_LINES:]
            body = [painter.one_line((line, "bad"), width=inner) for line in ending if line]
        elif diff and not self._is_preview:
            body = _at_most(painter.diff(diff[: _FOLDED_DIFF_LINES + 1], inner), _FOLDED_DIFF_LINES)
        heading = self._call_heading(call, diff, painter, width, is_unfolded or bool(body))
        return [heading, *labelled(Text("  "), body)]

    def _call_heading(
        self, call: ToolCall, diff: Sequence[str], painter: Painter, width: int, is_unfolded: bool
    ) -> Text:
        ending = Text()
        if diff:
            ending.append(f"  +{sum(line[:1] == '+' for line in diff)}", "good")
            ending.append(f" −{sum(line[:1] == '-' for line in diff)}", "bad")
        if call.failed:
            ending.append(f"  {translated(Phrase('failed'))}", "failure")
        elif call.output is None and self.timeline.is_whole:
            ending.append(f"  {translated(Message('no_result_yet'))}", "caution")
        if tool_calls.starts_subagent(call):
            name = (translated(Phrase("Subagent")), "accent")
        else:
            name = (call.name[:30], "failure" if call.failed else "")
        arrow = ("✗ ", "failure") if call.failed else ("▾ " if is_unfolded else "▸ ", "muted")
        subject = (f"  {tool_calls.subject_of(call, self.timeline.session.cwd)}", "muted")
        return painter.one_line(arrow, name, subject, width=width - ending.cell_len) + ending

    def holds(self, position: int, terms: Sequence[str]) -> bool:
        text = fold(text_of(self.timeline.steps[position]))
        return all(term in text for term in terms)


def text_of(step: Step) -> str:
    """All of a step, as plain text."""
    call = step.tool
    if call is None:
        return step.text
    asked = "\n".join(edits.diff_of(call) or tool_calls.commands(call)) or call.arguments
    return "\n".join(
        filter(None, (*tool_calls.changed_files(call), asked, tool_calls.output_of(call)))
    )


def _unfolded(call: ToolCall, diff: Sequence[str], painter: Painter, width: int) -> list[Text]:
    commands = tool_calls.commands(call)
    if diff:
        asked = painter.diff(diff[: _MAX_UNFOLDED_LINES + 1], width)
    elif commands:
        asked = painter.text("\n".join(f"$ {command}" for command in commands), width, "accent")
    elif isinstance(call.input, dict):
        asked = painter.text(json.dumps(call.input, indent=2, ensure_ascii=False), width, "accent")
    else:
        asked = painter.text(call.arguments, width, "accent")
    output = tool_calls.output_of(call)
    answered = painter.text(output, width, "bad" if call.failed else "") if output else []
    return [*_at_most(asked, _MAX_UNFOLDED_LINES), *_at_most(answered, _MAX_UNFOLDED_LINES)]


def _at_most(lines: list[Text], most: int) -> list[Text]:
    return lines if len(lines) <= most else [*lines[:most], Text(Message("more_lines"), "muted")]


def _events(events: Sequence[Event], painter: Painter) -> list[Text]:
    names = {
        "limit": Message("event_limit"),
        "error": Message("event_error"),
        "compaction": Message("event_compaction"),
        "carry": Message("event_carry"),
        "branch": Message("event_branch"),
        "mail": Message("event_mail"),
    }
    lines = []
    for kind, text in events:
        words = translated(joined(": ", (names[kind], text)))
        style = _EVENT_STYLES.get(kind, "muted")
        lines += [
            Text(),
            *labelled(Text("══ ", style), painter.text(words, painter.width - 3, style)),
        ]
    return lines
