"""Reading a whole conversation in little memory, by keeping its long texts in a temporary file."""

from __future__ import annotations

import marshal
import os
import sys
import tempfile
import weakref
from array import array
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, overload

from clikae.adapters.registry import ENGINES
from clikae.model.conversation import CommandResult, Conversation, Step, StepKind
from clikae.model.json_access import Record, instant_at
from clikae.model.plain_text import encodable
from clikae.model.session import Session


class _SpooledConversation(Conversation):
    """A conversation whose steps hold each text's offset in a temporary file, not the text."""

    def __init__(self, on_record: Callable[[], None] | None) -> None:
        super().__init__()
        self._on_record = on_record
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  (it lives as long as this does)
        weakref.finalize(self, self._file.close)
        self._times = array("d", [0])  # by the record's number, which counts from 1. 0 is unknown

    def begin_record(self, record: Record) -> None:
        super().begin_record(record)
        if self._on_record:
            self._on_record()
        at = record.get("timestamp") or record.get("created_at") or record.get("time")
        self._times.append(instant_at(at) or 0)

    def note_time(self, at: float | None) -> None:
        self._times[-1] = instant_at(at) or self._times[-1]

    def time_of(self, origin: int) -> float | None:
        return (self._times[origin] or None) if origin < len(self._times) else None

    def _put(self, value: Any) -> str:
        start = self._file.tell()
        data = memoryview(marshal.dumps(value))
        while data:
            data = data[self._file.write(data) :]
        return f"{start} {self._file.tell() - start}"

    def _get(self, place: str) -> Any:
        start, size = map(int, place.split())
        return marshal.loads(os.pread(self._file.fileno(), size, start))

    def say(self, kind: StepKind, text: str) -> None:
        if text.strip():
            super().say(kind, self._put(text))

    def call(self, call_id: str | None, name: str | None, arguments: Any) -> None:
        super().call(call_id, name and sys.intern(name), self._put(arguments))

    def answer(self, call_id: str | None, output: str, *, failed: bool = False) -> None:
        super().answer(call_id, self._put(output), failed=failed)

    def ran(self, run: CommandResult) -> None:
        if self.steps and (call := self.steps[-1].tool):
            call.ran += (run._replace(output=self._put(run.output)),)

    def fetched(self, step: Step) -> Step:
        call = step.tool
        if call is None:
            return step._replace(text=encodable(self._get(step.text)))
        output = call.output and encodable(self._get(call.output))
        ran = tuple(run._replace(output=self._get(run.output)) for run in call.ran)
        return step._replace(
            tool=replace(call, input=self._get(call.input), output=output, ran=ran)
        )


class Steps(Sequence[Step]):
    """A transcript's steps, each read back from the file when it is asked for.

    `outline` has their kinds, origins and ids, at no cost.
    """

    def __init__(self, spool: _SpooledConversation, outline: Sequence[Step]) -> None:
        self._spool = spool
        self.outline = outline

    def __len__(self) -> int:
        return len(self.outline)

    def time_of(self, index: int) -> float | None:
        """When a step began, if its record says."""
        return self._spool.time_of(self.outline[index].origin)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> Steps: ...
    def __getitem__(self, index: int | slice) -> Step | Steps:
        if isinstance(index, slice):
            return Steps(self._spool, self.outline[index])
        return self._spool.fetched(self.outline[index])


class FullTranscript(NamedTuple):
    """A session with all its steps, uncut."""

    session: Session
    steps: Steps
    facts: Conversation  # for all but its steps


def read_full_transcript(
    session: Session, on_record: Callable[[], None] | None = None
) -> FullTranscript:
    """`on_record` is called before each record. It may wait, or raise to end the reading."""
    spool = _SpooledConversation(on_record)
    ENGINES[session.tank.engine].sessions.read(session.location, spool)
    return FullTranscript(session, Steps(spool, spool.steps), spool)
