"""A session's steps, with all that happened between them: limits, carries, branches and mail."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, overload

from clikae.fuel import inherited_records
from clikae.model import actions
from clikae.model.conversation import Step, StepKind, ToolCall
from clikae.model.json_access import number_at, text_at
from clikae.model.session import Session, short_id
from clikae.sessions.index import Index
from clikae.sessions.spooled_transcript import FullTranscript, read_full_transcript
from clikae.store import origins
from clikae.store.fleet import Fleet
from clikae.text.message import Message


class Event(NamedTuple):
    """Something that is shown between two steps."""

    kind: Literal["limit", "error", "compaction", "carry", "branch", "mail"]
    text: str


class Timeline(NamedTuple):
    """A session, for reading. Its steps are the ones that `show` numbers."""

    session: Session
    steps: Sequence[Step]
    kinds: Sequence[StepKind]  # of the steps, at no cost
    events: dict[int, list[Event]]  # by how many steps came before them
    time_of: Callable[[int], float | None]  # when the step at a position began
    is_whole: bool  # or else it has no tools' results, events or times

    @property
    def prompts(self) -> list[int]:
        """Their positions among the steps."""
        return [position for position, kind in enumerate(self.kinds) if kind == "prompt"]


def quick(fleet: Fleet, session: Session) -> Timeline:
    """As much as the index holds. That takes next to no time, however large the session is."""
    kinds: list[StepKind] = []
    texts = []
    for kind, text in Index(fleet).steps_of(session).unpacked():
        if kind != "mail":
            kinds.append(kind)
            texts.append(text)
    steps = _IndexedSteps(kinds, texts)
    return Timeline(session, steps, kinds, {}, lambda position: None, is_whole=False)


class _IndexedSteps(Sequence[Step]):
    """Each step is made when it is asked for, since all of a long session's take much memory."""

    def __init__(self, kinds: Sequence[StepKind], texts: Sequence[str]) -> None:
        self._kinds = kinds
        self._texts = texts

    def __len__(self) -> int:
        return len(self._kinds)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | Sequence[Step]:
        if isinstance(index, slice):
            return _IndexedSteps(self._kinds[index], self._texts[index])
        kind, text = self._kinds[index], self._texts[index]
        return Step("tool", "", _call_of(text)) if kind == "tool" else Step(kind, text)


def _call_of(packed: str) -> ToolCall:
    for kind, text in actions.unpacked(packed):
        if kind == actions.COMMAND:
            return ToolCall("Run", {"command": text})
        return ToolCall("File", {"path": text})
    return ToolCall("Tool", None)


def whole(fleet: Fleet, session: Session, on_record: Callable[[], None] | None = None) -> Timeline:
    transcript = read_full_transcript(session, on_record)
    events = defaultdict(list)
    for steps_before, event in (*_recorded(transcript), *_made_by_clikae(fleet, transcript)):
        events[steps_before].append(event)
    steps = transcript.steps
    kinds = [step.kind for step in steps.outline]
    return Timeline(session, steps, kinds, dict(events), steps.time_of, is_whole=True)


def _recorded(transcript: FullTranscript) -> Iterator[tuple[int, Event]]:
    facts = transcript.facts
    events = [(one.origin, Event(one.kind, one.text)) for one in facts.incidents]
    events += [(one.origin, Event("mail", f"{one.sender}: {one.text}")) for one in facts.mail]
    for origin, event in sorted(events):
        if origin not in facts.rewound:
            yield bisect_left(transcript.steps.outline, origin, key=lambda step: step.origin), event


def _made_by_clikae(fleet: Fleet, transcript: FullTranscript) -> Iterator[tuple[int, Event]]:
    session, steps, _ = transcript
    origin = origins.origin_of(fleet.store, session.id)
    source = text_at(origin, "source")
    if source:
        at = min(len(steps), int(number_at(origin, "at") or 0))
        yield at, Event("branch", Message("branch_of_session", source=short_id(source)))
    arrivals = inherited_records.arrivals(fleet.store, fleet.ai_tanks)
    for carry in sorted(carry for session_id, carry, _ in arrivals if session_id == session.id):
        at = bisect_left(range(len(steps)), carry.at, key=lambda n: steps.time_of(n) or 0)
        yield at, Event("carry", f"{carry.source} → {carry.target}")
