"""Another engine's conversation, in the form that `opencode import` takes."""

from __future__ import annotations

import itertools
import time

from clikae.adapters import opencode
from clikae.adapters.opencode import exports, ids
from clikae.adapters.opencode.models import IMPORTED, as_record
from clikae.model.conversation import ToolCall
from clikae.model.imported import Import
from clikae.model.json_access import Record

_NO_TOKENS = {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}}


def export_of(imported: Import, model: str | None) -> Record:
    """opencode goes on with the `model` that the last prompt names."""
    # Each message has a millisecond of its own, and all of them are in the past.
    start = int(time.time() * 1000) - len(imported.steps) - 2
    messages = _Messages(imported.cwd, start, as_record(model or f"{IMPORTED}/{IMPORTED}"))
    note = {"type": "text", "text": imported.note, "synthetic": True}
    if imported.summary:
        messages.add_prompt(note, {"type": "compaction", "auto": False})
        messages.add_answer({"type": "text", "text": imported.summary}, summary=True)
    else:
        messages.add_prompt(note)
    for number, (kind, text, tool, _) in enumerate(imported.steps):
        if tool:
            messages.add_answer(_call(tool, number, start), finish="tool-calls")
        elif kind == "prompt":
            messages.add_prompt({"type": "text", "text": text})
        else:
            messages.add_answer({"type": "text", "text": text})
    info = {
        "id": ids.new("ses", start, 0),
        "slug": IMPORTED,
        "directory": imported.cwd,
        "title": imported.title,
        "version": opencode.ENGINE.tested,
    }
    return exports.assembled(info, messages.written)


class _Messages:
    """The messages so far. Each answer names the prompt that it belongs to."""

    def __init__(self, cwd: str, start: int, model: Record) -> None:
        self.written: list[Record] = []
        self._cwd = cwd
        self._model = model
        self._clock = itertools.count(start)
        self._prompt_id = ""

    def add_prompt(self, *parts: Record) -> None:
        self._prompt_id = self._add({"role": "user", "model": self._model}, *parts)["id"]

    def add_answer(self, part: Record, **facts: object) -> None:
        answer = {
            "role": "assistant",
            "parentID": self._prompt_id,
            "mode": "build",
            "providerID": IMPORTED,
            "modelID": IMPORTED,
            "path": {"cwd": self._cwd, "root": self._cwd},
            "cost": 0,
            "tokens": _NO_TOKENS,
            "finish": "stop",
        }
        info = self._add(answer | facts, part)
        info["time"]["completed"] = info["time"]["created"]

    def _add(self, info: Record, *parts: Record) -> Record:
        at = next(self._clock)
        info = {"id": ids.new("msg", at, 0), "agent": "build", "time": {"created": at}, **info}
        numbered = [{"id": ids.new("prt", at, n), **part} for n, part in enumerate(parts)]
        self.written.append({"info": info, "parts": numbered})
        return info


def _call(tool: ToolCall, number: int, at: int) -> Record:
    state: Record = {"input": tool.input, "time": {"start": at, "end": at}}
    if tool.failed:
        state |= {"status": "error", "error": tool.output}
    else:
        title = tool.main_argument[:100]
        state |= {"status": "completed", "output": tool.output, "title": title, "metadata": {}}
    return {"type": "tool", "tool": tool.name, "callID": f"call_import_{number}", "state": state}
