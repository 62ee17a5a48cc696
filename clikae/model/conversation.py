"""What was said and done in a session, in a form that is the same for every engine."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from clikae.model.json_access import Record, text_at
from clikae.model.plain_text import encodable

StepKind = Literal["prompt", "reply", "tool", "summary"]

MessageKind = StepKind | Literal["mail"]  # mail from another agent is not a step
SPEAKERS = {"prompt": "you", "reply": "ai", "tool": "tool", "summary": "sum", "mail": "mail"}
_MAX_INCIDENT_LENGTH = 500
_TELLING_ARGUMENTS = (
    "command",
    "cmd",
    "pattern",
    "file_path",
    "filePath",
    "target_file",
    "path",
    "query",
    "url",
)


class CommandResult(NamedTuple):
    """A shell command, its output and its exit code."""

    command: str
    output: str
    code: int


@dataclass(slots=True)
class ToolCall:
    """One call of a tool, and its result."""

    name: str
    input: Any
    output: str | None = None  # None if the call never returned
    failed: bool = False
    id: str | None = None
    # The commands that a script ran, where the engine records them apart.
    ran: tuple[CommandResult, ...] = ()

    @property
    def arguments(self) -> str:
        if self.input is None or isinstance(self.input, str):
            return encodable(self.input or "")
        return encodable(json.dumps(self.input, ensure_ascii=False))

    @property
    def main_argument(self) -> str:
        """The argument that says most about the call."""
        return (
            encodable(
                next(filter(None, (text_at(self.input, key) for key in _TELLING_ARGUMENTS)), "")
            )
            or self.arguments
        )


class Step(NamedTuple):
    """One numbered step of a conversation: a prompt, a reply, a tool call or a summary."""

    kind: StepKind
    text: str
    tool: ToolCall | None = None
    origin: int = 0  # the number of the record in which it begins


class ReceivedMail(NamedTuple):
    """A message that an agent was handed. It has no number, so that the steps keep theirs."""

    sender: str
    text: str
    origin: int  # the number of its record


class Incident(NamedTuple):
    """Something that befell a session between two of its steps."""

    kind: Literal["limit", "error", "compaction"]
    text: str  # the engine's own words, if it has any
    origin: int  # the number of its record

    @property
    def whole_words(self) -> str:
        """The text, without a last word that was cut short and could be half a secret."""
        is_cut = len(self.text) >= _MAX_INCIDENT_LENGTH
        return f"{self.text.rpartition(' ')[0]} …" if is_cut else self.text


class Conversation:
    """The live branch of a session. Adapters fill it; everything else reads `steps`."""

    def __init__(self, output_limit: int | None = None, detailed_bytes: int | None = None) -> None:
        """Start an empty conversation.

        Before the last `detailed_bytes` of a file, only tool calls that change files or tasks are
        read.
        """
        self.detailed_bytes = detailed_bytes
        self.steps: list[Step] = []
        self.mail: list[ReceivedMail] = []
        self.incidents: list[Incident] = []
        self.left_out: Counter[str] = Counter()
        self.record = 0  # the number of the one being read
        # Records off the live branch, where the file itself does not mark them.
        self.rewound: set[int] = set()
        self.repeated: set[int] = set()  # records that are copies of earlier ones
        # Records before the last summary that the engine kept word for word.
        self.unsummarised = range(0)
        self.commit: str | None = None  # what the project was at, where the engine says
        self._spent: dict[object, tuple[int, int]] = {}
        self._output_limit = output_limit
        self._calls: dict[str | None, ToolCall] = {}

    def begin_record(self, record: Record) -> None:
        self.record += 1

    def note_time(self, at: float | None) -> None:
        """The time of the record being read, if it is not in a field of the usual names."""

    def cut_off(self, words: str, *, by_a_limit: bool) -> None:
        """Note the engine's own message that a turn has failed. It is not a step."""
        self.left_out["banner"] += 1
        kind: Literal["limit", "error"] = "limit" if by_a_limit else "error"
        self.incidents.append(Incident(kind, encodable(words[:_MAX_INCIDENT_LENGTH]), self.record))

    def compacted(self) -> None:
        """Note a compaction whose summary cannot be read."""
        self.incidents.append(Incident("compaction", "", self.record))

    def say(self, kind: StepKind, text: str) -> None:
        if text.strip():
            self.steps.append(Step(kind, encodable(text), None, self.record))

    def receive(self, message: str) -> None:
        """Add mail, in the form that `mail_in` gives."""
        sender, _, text = encodable(message).partition(": ")
        self.mail.append(ReceivedMail(sender, text, self.record))

    def mail_by_step(self) -> dict[int, list[ReceivedMail]]:
        """The mail, by the number of the step that it came after. 0 is before the first."""
        found: dict[int, list[ReceivedMail]] = {}
        for mail in self.mail:
            if mail.origin not in self.rewound:
                number = sum(step.origin < mail.origin for step in self.steps)
                found.setdefault(number, []).append(mail)
        return found

    def call(self, call_id: str | None, name: str | None, arguments: Any) -> None:
        self._calls[call_id] = ToolCall(encodable(name or "tool"), arguments, id=call_id)
        self.steps.append(Step("tool", "", self._calls[call_id], self.record))

    def ran(self, run: CommandResult) -> None:
        """A command of the latest call. Only a replay has a use for it."""

    def spend(self, request: object, sent: float | None, received: float | None) -> None:
        if sent or received:
            self._spent[request] = (int(sent or 0), int(received or 0))

    @property
    def tokens(self) -> dict[str, int] | None:
        return (
            dict(
                zip(
                    ("input", "output"),
                    map(sum, zip(*self._spent.values(), strict=True)),
                    strict=False,
                )
            )
            or None
        )

    def fail(self, call_id: str | None) -> None:
        call = self._calls.get(call_id)
        if call:
            call.failed = True

    def answer(self, call_id: str | None, output: str, *, failed: bool = False) -> None:
        call = self._calls.get(call_id)
        if call:
            if self._output_limit and len(output) > self._output_limit and call.output is None:
                self.left_out["long tool output's middle"] += 1
            call.output = encodable(clipped(output, self._output_limit or len(output)))
            call.failed = failed


def clipped(text: str, limit: int) -> str:
    """Both ends of a long text: commands say what they are first, and how they ended last."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return (
        f"{text[:half]}\n[… {len(text) - 2 * half} characters left out …]\n"
        f"{text[len(text) - half :]}"
    )
