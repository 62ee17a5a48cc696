"""A conversation, from a trace that follows OpenTelemetry's conventions for generative AI.

Each call of the model has its own span, with all the messages that it was sent. So most of a span
repeats the ones before it.
"""

from __future__ import annotations

import json
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clikae.lab.importing.run import RecordedRun
from clikae.lab.importing.spans import Span, from_json, spans_in
from clikae.model.conversation import Conversation
from clikae.model.json_access import Record, records_at, text_at
from clikae.model.plain_text import one_line, shorten
from clikae.text.errors import CodedError
from clikae.text.message import Message

_MODEL_CALLS = ("chat", "generate_content", "text_completion")
_AGENT_RUNS = ("invoke_agent", "invoke_workflow")
_MAX_NAMED = 5


class _Part(NamedTuple):
    """One part of a message."""

    role: str
    kind: str
    fields: Record

    @property
    def text(self) -> str:
        return text_at(self.fields, "content") or ""

    @property
    def identity(self) -> str:
        """What is the same each time that a trace repeats it."""
        facts = (self.fields.get(key) for key in ("id", "name", "content"))
        return json.dumps([self.role, self.kind, *facts])


def read_run(file: str, documents: Sequence[Record], wanted: str | None) -> RecordedRun:
    conversations = _conversations(spans_in(documents))
    if not conversations:
        raise CodedError("trace_has_no_model_calls", path=file)
    names = [name for name in conversations if name.startswith(wanted or "")]
    names = [wanted] if wanted and wanted in conversations else names
    if wanted and len(names) != 1:
        known = ", ".join(list(conversations)[-_MAX_NAMED:])
        raise CodedError("no_such_conversation", path=file, wanted=wanted[:80], known=known)
    spans = conversations[names[-1]]
    conversation = _Reader(spans).read()
    if not any(step.text for step in conversation.steps):
        names_used = (name for span in spans for name in span.attributes)
        if any(name.startswith("gen_ai.prompt") and "name" not in name for name in names_used):
            raise CodedError("trace_is_too_old", path=file)
        raise CodedError("trace_has_no_content", path=file)
    notes = [Message("trace_lacks")]
    last_call = next((one for one in reversed(spans) if one.operation in _MODEL_CALLS), None)
    if last_call and last_call.error:
        notes.append(Message("last_request_failed", error=shorten(one_line(last_call.error), 200)))
    if len(names) > 1:
        others = ", ".join(names[:-1][-_MAX_NAMED:])
        notes.append(Message("other_conversations", count=len(names), others=others))
    return RecordedRun(conversation.steps, None, None, conversation.left_out, notes)


def _conversations(spans: Sequence[Span]) -> dict[str, list[Span]]:
    """The spans of each conversation, by its id or else its trace's. The newest comes last."""
    names: dict[str, str] = {}
    for span in spans:
        if name := span.attributes.get("gen_ai.conversation.id"):
            names.setdefault(span.trace, str(name))
    found = defaultdict(list)
    for span in spans:
        found[names.get(span.trace, span.trace)].append(span)
    with_a_model = [item for item in found.items() if any(map(_is_about_a_model, item[1]))]
    return dict(sorted(with_a_model, key=lambda item: item[1][-1].start))


def _is_about_a_model(span: Span) -> bool:
    is_known = span.operation in (*_MODEL_CALLS, *_AGENT_RUNS)
    return is_known or "gen_ai.request.model" in span.attributes


def _parts(span: Span, attribute: str) -> Iterator[_Part]:
    for message in records_at(span.structured(attribute)):
        for part in records_at(message, "parts"):
            yield _Part(text_at(message, "role") or "", text_at(part, "type") or "", part)


class _Reader:
    """Reads one conversation's spans."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._spans = spans
        self._conversation = Conversation()
        self._seen = Counter[str]()
        self._instructions: set[str] = set()
        # A trace's calls may share an id or have none, so each gets a key of its own.
        self._keys: dict[str | None, list[str]] = defaultdict(list)
        self._unanswered: dict[str | None, deque[str]] = defaultdict(deque)

    def read(self) -> Conversation:
        left_out = self._conversation.left_out
        inner = self._inside_tools()
        calls = [span for span in self._spans if span.operation in _MODEL_CALLS]
        own_calls = [span for span in calls if span.id not in inner]
        left_out["subagent's request"] = len(calls) - len(own_calls)
        # A library may record the messages only for the run as a whole.
        if not any("gen_ai.input.messages" in span.attributes for span in own_calls):
            own_calls = [span for span in self._spans if span.operation in _AGENT_RUNS]
        # A framework and the client that it calls may both record one request.
        with_messages = {
            span.id for span in own_calls if "gen_ai.input.messages" in span.attributes
        }
        for span in own_calls:
            is_repeat = span.parent and span.parent in with_messages
            if not (is_repeat and span.operation in _MODEL_CALLS):
                self._read_call(span)
        self._add_tool_results()
        left_out["system prompt"] = len(self._instructions)
        return self._conversation

    def _inside_tools(self) -> set[str]:
        """The ids of the tools' spans, and of all that are below one."""
        children = defaultdict(list)
        for span in self._spans:
            children[span.parent].append(span.id)
        waiting = [span.id for span in self._spans if span.operation == "execute_tool" and span.id]
        found = set()
        while waiting:
            found.add(waiting[-1])
            waiting += children.pop(waiting.pop(), [])
        return found

    def _read_call(self, span: Span) -> None:
        if "gen_ai.system_instructions" in span.attributes:
            self._instructions.add(str(span.attributes["gen_ai.system_instructions"]))
        sent = list(_parts(span, "gen_ai.input.messages"))
        times = Counter[str]()
        is_only_results = all(part.kind == "tool_call_response" for part in sent)
        for part in sent:
            times[part.identity] += 1
            is_unseen = times[part.identity] > self._seen[part.identity]
            if is_unseen or is_only_results or (part is sent[-1] and self._is_asked_again(sent)):
                self._add(part)
        for part in _parts(span, "gen_ai.output.messages"):
            self._add(part._replace(role="assistant"))
        if span.error is not None:
            self._conversation.left_out["failed request"] += 1

    def _is_asked_again(self, sent: Sequence[_Part]) -> bool:
        """Whether a prompt that was seen before is new, where the history is short or absent."""
        steps = self._conversation.steps
        said = [part for part in sent if part.role not in ("system", "developer")]
        begins_a_turn = len(said) < 2 or said[-2].role == "assistant"
        is_answered = bool(steps) and steps[-1].kind == "reply"
        return sent[-1].role == "user" and begins_a_turn and is_answered

    def _add(self, part: _Part) -> None:
        conversation = self._conversation
        self._seen[part.identity] += 1
        call_id = text_at(part.fields, "id")
        if part.role in ("system", "developer"):
            self._instructions.add(part.text)
        elif part.kind == "text":
            conversation.say("reply" if part.role == "assistant" else "prompt", part.text)
        elif part.kind == "tool_call":
            arguments = from_json(part.fields.get("arguments"))
            key = str(len(conversation.steps))
            conversation.call(key, text_at(part.fields, "name"), arguments)
            self._keys[call_id].append(key)
            self._unanswered[call_id].append(key)
        elif part.kind == "tool_call_response":
            result = part.fields.get("response", part.fields.get("result"))
            if self._unanswered[call_id]:
                conversation.answer(self._unanswered[call_id].popleft(), _as_text(result))
        elif part.kind.startswith("server_tool_call"):
            conversation.left_out["server-side tool call"] += part.kind == "server_tool_call"
        elif part.kind in ("reasoning", "thinking"):
            conversation.left_out["reasoning block"] += 1
        else:
            conversation.left_out["attachment"] += 1

    def _add_tool_results(self) -> None:
        """A tool's own span says whether it failed, and has a result that no model was sent."""
        calls = {step.tool.id: step.tool for step in self._conversation.steps if step.tool}
        for span in self._spans:
            call_id = text_at(span.attributes, "gen_ai.tool.call.id")
            if span.operation == "execute_tool" and call_id and self._keys[call_id]:
                key = self._keys[call_id].pop(0)
                result = span.attributes.get("gen_ai.tool.call.result", span.error)
                if calls[key].output is None and result is not None:
                    self._conversation.answer(key, _as_text(result))
                calls[key].failed = span.error is not None


def _as_text(result: object) -> str:
    if result is None or isinstance(result, str):
        return result or ""
    return json.dumps(result, ensure_ascii=False)
