"""Working out what each file held after each step.

There are two ways to any step: forward from the last time that the whole file was known, making
the recorded edits, and backward from the next time, undoing them. If both give the same, it is
exact. If they differ, something that was not recorded changed the file in between. Forward is then
right until that change, and backward is right from it on.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Literal, NamedTuple

from clikae.lab.files import replacing
from clikae.lab.files.unrecorded import UnrecordedChanges
from clikae.model.file_edit import Contents, FileEdit

# "disk" is a file that something other than an edit last wrote during the session, and "later" one
# that was written after it. A guess is that a file was new.
Source = Literal["record", "disk", "git", "later", "guess"]


class Estimate(NamedTuple):
    """A file's contents, and the whole version that they were worked out from."""

    data: bytes | None
    source: Source
    step: int  # in which that version was seen. 0 is before the session
    is_complete: bool = True  # False if some edit on the way could not be made or undone

    @property
    def is_firm(self) -> bool:
        return self.is_complete and self.source in ("record", "disk")


class Event(NamedTuple):
    """An edit, or a sighting of a file, and the step that it belongs to."""

    step: int
    edit: FileEdit
    source: Source = "record"
    at: float = 0  # when it was over, if that is known


class Version(NamedTuple):
    """What a file held after a step. It is exact if nothing unrecorded can have changed that."""

    data: bytes | None
    is_exact: bool
    source: Source


_Estimates = dict[str, list[tuple[int, Estimate]]]  # by path, each with the position of its event


class FileVersions:
    """The versions of some files. `first` is from before the session, and `last` is today's."""

    def __init__(
        self,
        events: Sequence[Event],
        first: Mapping[str, Estimate],
        last: Mapping[str, Estimate],
        unrecorded: UnrecordedChanges,
    ) -> None:
        self._steps = [event.step for event in events]
        self._unrecorded = unrecorded
        self._forward = _forward(events, first, last)
        self._backward = _backward(events, last)

    def after(self, path: str, step: int) -> Version:
        forward, backward = self._estimates(path, bisect_right(self._steps, step))
        if forward and _agree(forward, backward):
            is_exact = not self._may_have_been_undone(path, step, forward, backward)
            return Version(backward.data, is_exact, forward.source)
        if forward and step < self._step_of_change(path, forward, backward):
            is_exact = forward.is_firm and not self._unrecorded.are_possible(forward.step, step)
            return Version(forward.data, is_exact, forward.source)
        if backward.source == "disk":
            is_exact = step >= backward.step
        else:
            is_new = forward is None and backward.data is None
            is_new = is_new and not self._unrecorded.command_that_writes(path, step, backward.step)
            is_exact = is_new or not self._unrecorded.are_possible(step, backward.step)
        if forward and step < backward.step and self._is_unexplained(forward, backward):
            is_exact = False
        return Version(backward.data, is_exact and backward.is_firm, backward.source)

    def steps_of_unrecorded_changes(self, path: str) -> Iterator[int]:
        """Each step at which `after` changes from one estimate to the other."""
        for position, _ in self._backward[path]:
            forward, backward = self._estimates(path, position)
            if forward and forward.data != backward.data:
                yield self._step_of_change(path, forward, backward)

    def _may_have_been_undone(
        self, path: str, step: int, forward: Estimate, backward: Estimate
    ) -> bool:
        """Whether a command seems to have written the file, and it was written again later."""
        writer = self._unrecorded.command_that_writes
        if not writer(path, forward.step, step) or step >= backward.step:
            return False
        return backward.source in ("disk", "later") or bool(writer(path, step, backward.step))

    def _is_unexplained(self, forward: Estimate, backward: Estimate) -> bool:
        """Whether two firm estimates differ with no suspect between them, as after a hook."""
        has_suspect = self._unrecorded.are_possible(forward.step, backward.step)
        return forward.is_firm and backward.is_firm and not has_suspect

    def _estimates(self, path: str, position: int) -> tuple[Estimate | None, Estimate]:
        """The two estimates of a file, just before the event at that position."""
        earlier = self._forward[path]
        later = self._backward[path]
        count = bisect_left(earlier, position, key=itemgetter(0))
        forward = earlier[count - 1][1] if count else None
        return forward, later[bisect_left(later, position, key=itemgetter(0))][1]

    def _step_of_change(self, path: str, forward: Estimate, backward: Estimate) -> int:
        """The step that most likely made the difference between two estimates."""
        unrecorded = self._unrecorded
        if not backward.is_complete:
            return backward.step
        if not forward.is_complete:
            return forward.step
        if backward.source == "disk":
            return backward.step  # the file's own time says so
        if self._is_unexplained(forward, backward):
            return forward.step
        writer = unrecorded.command_that_writes(path, forward.step, backward.step)
        if writer:
            return writer
        if not backward.is_firm:
            return backward.step
        if forward.source == "git" and backward.data is not None:
            return forward.step  # the change was probably there, uncommitted, from the start
        return unrecorded.likeliest(forward.step, backward.step) or backward.step


def _agree(forward: Estimate, backward: Estimate) -> bool:
    return forward.data == backward.data and forward.is_complete and backward.is_complete


def _forward(
    events: Sequence[Event], first: Mapping[str, Estimate], last: Mapping[str, Estimate]
) -> _Estimates:
    """Each file's estimate after each of its events."""
    found: _Estimates = defaultdict(list, {path: [(-1, one)] for path, one in first.items()})
    for position, event in enumerate(events):
        edit = event.edit
        source = edit.moved_from or edit.path
        estimate = found[source][-1][1] if found[source] else None
        known = edit.after or edit.before
        if known:
            estimate = _seen(known, event, estimate or last[source])
        if estimate and not edit.after:
            estimate = _changed(estimate, replacing.made(edit, estimate.data))
        if estimate:
            found[edit.path].append((position, estimate))
        if edit.moved_from:
            found[edit.moved_from].append((position, Estimate(None, "record", event.step)))
    return found


def _backward(events: Sequence[Event], last: Mapping[str, Estimate]) -> _Estimates:
    """Each file's estimate before each of its events."""
    found = {path: [(len(events), estimate)] for path, estimate in last.items()}
    for position, event in reversed(list(enumerate(events))):
        edit = event.edit
        estimate = found[edit.path][-1][1]
        if edit.before:
            estimate = _seen(edit.before, event, estimate)
        elif edit.may_be_new:
            estimate = Estimate(None, "guess", event.step)
        else:
            if edit.after:
                estimate = _seen(edit.after, event, estimate)
            estimate = _changed(estimate, replacing.undone(edit, estimate.data))
        found[edit.moved_from or edit.path].append((position, estimate))
        if edit.moved_from:
            found[edit.path].append((position, Estimate(None, "guess", event.step)))
    return {path: estimates[::-1] for path, estimates in found.items()}


def _seen(contents: Contents, event: Event, neighbour: Estimate) -> Estimate:
    """A whole version. Where its record has lost the line ends, they are its neighbour's."""
    data = contents.data
    if data and not contents.has_own_line_ends:
        data = replacing.with_line_ends_of(neighbour.data, data)
    return Estimate(data, event.source, event.step)


def _changed(estimate: Estimate, data: bytes | None) -> Estimate:
    """An edit that does not fit is passed over, since the others may still do."""
    return estimate._replace(is_complete=False) if data is None else estimate._replace(data=data)
