"""Telling what kind of file holds a run, and reading a clikae export."""

from __future__ import annotations

import json
import re
from pathlib import Path

from clikae.lab.importing import traces
from clikae.lab.importing.run import RecordedRun
from clikae.model import formatting
from clikae.model.conversation import Conversation
from clikae.model.json_access import Record, record_at, shallow, text_at
from clikae.system import files
from clikae.text.errors import CodedError
from clikae.text.message import Message

_SPACE = re.compile(r"\s*")


def read_run(path: Path, conversation_id: str | None) -> RecordedRun:
    """`conversation_id` chooses among those of a trace file."""
    documents, error = _documents_in(path)
    is_trace = any("resourceSpans" in document for document in documents)
    # A program that was killed leaves half a line at the end of its trace.
    is_cut_off = is_trace and isinstance(error, json.JSONDecodeError) and _is_in_last_line(error)
    if error and not is_cut_off:
        raise _not_a_run(path, Message("not_json_because", error=error))
    if is_trace:
        run = traces.read_run(formatting.place(path), documents, conversation_id)
        return run._replace(notes=[*run.notes, Message("trace_is_cut_off")]) if error else run
    if len(documents) != 1 or not isinstance(documents[0].get("steps"), list):
        raise _not_a_run(path, Message("neither_spans_nor_steps"))
    if conversation_id:
        raise CodedError("export_has_one_conversation", path=formatting.place(path))
    return read_export(path, documents[0])


def _is_in_last_line(error: json.JSONDecodeError) -> bool:
    return "\n" not in error.doc[error.pos :]


def _not_a_run(path: Path, why: str) -> CodedError:
    return CodedError("not_a_run", path=formatting.place(path), why=why)


def _documents_in(path: Path) -> tuple[list[Record], Exception | None]:
    """A file's JSON objects, up to the first error. An exporter of traces writes several."""
    text = files.read_text(path)
    if text is None:
        raise CodedError("no_such_file", path=formatting.place(path))
    decoder = json.JSONDecoder(parse_constant=lambda _: None)
    documents = []
    text = text.strip()
    position = 0
    while position < len(text):
        try:
            document, position = decoder.raw_decode(text, position)
            documents.append(record_at(shallow(document)))
        except (ValueError, RecursionError) as error:
            return documents, error
        position = _SPACE.match(text, position).end()  # type: ignore[union-attr]  # it always matches
    return documents, None


def read_export(path: Path, export: Record) -> RecordedRun:
    conversation = Conversation()
    for number, step in enumerate(export["steps"], 1):
        kind = text_at(step, "kind")
        tool = record_at(step, "tool")
        words = text_at(step, "text")
        if kind == "tool" and text_at(tool, "name"):
            conversation.call(str(number), tool["name"], tool.get("input"))
            if isinstance(tool.get("output"), str):
                conversation.answer(str(number), tool["output"], failed=tool.get("failed") is True)
        elif kind in ("prompt", "reply", "summary"):
            conversation.say(kind, words or "")  # type: ignore[arg-type]
        else:
            raise _not_a_run(path, Message("step_is_malformed", number=number))
    title, cwd = text_at(export, "title"), text_at(export, "cwd")
    notes = [Message("export_lacks")]
    return RecordedRun(conversation.steps, title, cwd, conversation.left_out, notes)
