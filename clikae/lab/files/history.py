"""Gathering all that is known of a project's files during a session: its records, git and the disk.

A file that has not been written since the session began is the same at every step. `versions.py`
works out the others.
"""

from __future__ import annotations

import os
import stat
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from clikae.adapters import edits, tool_calls
from clikae.adapters.registry import ENGINES
from clikae.lab.files.clock import StepClock
from clikae.lab.files.commits import MAX_FILE_BYTES, Blob, Commits
from clikae.lab.files.replacing import with_line_ends_of
from clikae.lab.files.unrecorded import UnrecordedChanges
from clikae.lab.files.versions import Estimate, Event, FileVersions, Source, Version
from clikae.model.file_edit import NO_FILE, Contents, FileEdit
from clikae.sessions.spooled_transcript import FullTranscript
from clikae.system import files, git, log, trees


class FileHistory:
    """The files of one project, at each step of one session. Paths are relative to `root`."""

    def __init__(
        self, transcript: FullTranscript, root: Path, *, reads_the_disk: bool = True
    ) -> None:
        self.reads_the_disk = reads_the_disk
        self._root = files.real(root)
        self._cwd = transcript.session.cwd or str(root)
        self._last_step = len(transcript.steps)
        self._clock = StepClock(transcript)
        self._inside = cache(self._path_inside)
        self.outside: set[str] = set()  # what the session edited that is not in the project
        is_checkout = reads_the_disk and git.top_folder(self._root) == self._root
        self._commits = (
            Commits(self._root, self._clock.began_at, transcript.facts.commit)
            if is_checkout
            else None
        )
        self._events, self._unrecorded = self._read_session(transcript)
        self._last_edits = {path: one for one in self._edits() for path in _paths_of(one.edit)}
        self.edited = set(self._last_edits)
        self.too_big: dict[str, int] = {}  # to rebuild. Each has the step of its last write
        self._written_in = self._steps_of_last_writes()
        self._committed = self._versions_in_git()
        self.paths = sorted(self._written_in)  # all that may not be as they are today
        self._events += self._creations_by_commands()
        self._versions = self._work_out_versions()

    def after(self, path: str, step: int) -> Version:
        """What one of `paths` held after a step."""
        return self._versions.after(path, step)

    def today(self, path: str) -> bytes | None:
        """None if there is no such file. One that is too big to rebuild counts as none."""
        file = self._root / path
        with log.ignoring(OSError):
            if file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
                return file.read_bytes()
        return None

    def commit_after(self, step: int) -> str | None:
        """The commit that the checkout was at."""
        return self._commits.at(self._clock.end_of(step)) if self._commits else None

    def was_executable(self, path: str) -> bool:
        return any(blob and blob.is_executable for _, blob in self._committed.get(path, ()))

    def changing_steps(self) -> list[int]:
        """The steps after which some file is different."""
        steps = {event.step for event in self._edits()}
        for path in self.paths:
            steps.update(self._versions.steps_of_unrecorded_changes(path))
        return sorted(step for step in steps if 0 < step <= self._last_step)

    def changed_in_session(self) -> set[str]:
        """The files that the session edited, or that something else last wrote while it ran."""
        written = {path for path, step in self._written_in.items() if step <= self._last_step}
        return written | self.edited

    def changed_by(self, step: int) -> list[str]:
        def differs(path: str) -> bool:
            return self.after(path, step - 1).data != self.after(path, step).data

        return list(filter(differs, self.paths))

    def changes_after(self, step: int) -> bool:
        """Whether the session went on to change files, as far as can be told."""
        if any(event.step > step for event in self._edits()):
            return True
        was_written = any(step < later <= self._last_step for later in self._written_in.values())
        return was_written and bool(self._unrecorded.commands_between(step, self._last_step))

    def other_suspects(self, step: int) -> list[int]:
        """The earlier commands that may have made the change that is put down to this step."""
        changed = self.changed_by(step)
        suspects: list[int] = []
        for earlier in reversed(self._unrecorded.commands_between(0, step - 1)):
            if all(self.after(path, earlier).is_exact for path in changed):
                break
            suspects.insert(0, earlier)
        return suspects

    @property
    def untimed_steps(self) -> int:
        """How many steps at the start were imported, if there is a command among them."""
        untimed = self._clock.untimed
        return untimed if self._unrecorded.commands_between(0, untimed) else 0

    def _edits(self) -> Iterator[Event]:
        return (event for event in self._events if event.edit.is_change)

    # The session's own records.

    def _read_session(self, transcript: FullTranscript) -> tuple[list[Event], UnrecordedChanges]:
        session, steps, _ = transcript
        numbers = {step.tool.id: n for n, step in enumerate(steps.outline, 1) if step.tool}
        numbers.pop(None, None)
        found = []
        recorded = set()
        for edit, call_id, at in ENGINES[session.tank.engine].sessions.file_records(
            session.location
        ):
            if call_id in numbers:
                recorded.add(call_id)
                found.append((numbers[call_id], at or 0, edit))
            elif at:  # a subagent's, a backup, or one from a turn that was rewound
                found.append((min(self._clock.step_at(at), self._last_step), at, edit))
        commands = {}
        for number, outlined in enumerate(steps.outline, 1):
            if outlined.kind == "prompt" and number > 1:
                commands[number] = ""
            elif outlined.tool and (call := steps[number - 1].tool):
                if call.id not in recorded:
                    found += [(number, 0, edit) for edit in edits.edits_of(call)]
                if ran := tool_calls.commands(call) or tool_calls.unknown_effects(call):
                    commands[number] = "\n".join(ran)
        found.sort(key=lambda one: one[:2])
        events = [
            Event(step, inside, at=at) for step, at, edit in found if (inside := self._placed(edit))
        ]
        return events, UnrecordedChanges(commands)

    def _placed(self, edit: FileEdit) -> FileEdit | None:
        """The edit with paths from the project's root. None if it is not in the project."""
        path = self._inside(edit.path)
        source = self._inside(edit.moved_from) if edit.moved_from else None
        if path is None:
            if edit.is_change:
                self.outside.add(edit.path)
            return FileEdit(source, after=NO_FILE) if source else None
        if edit.moved_from and source is None:
            return FileEdit(path, may_be_new=True)
        return edit._replace(path=path, moved_from=source if source != path else None)

    def _path_inside(self, recorded: str) -> str | None:
        with suppress(ValueError):  # it is outside, or holds a NUL
            path = files.real(Path(self._cwd, os.path.expanduser(recorded))).relative_to(self._root)
            if path.parts and ".git" not in map(str.lower, path.parts):
                return str(path)
        return None

    # The disk and git.

    def _steps_of_last_writes(self) -> dict[str, int]:
        """For each file that was edited, written or deleted since the start, its last such step."""
        listed = git.files_in(self._root) if self._commits else None
        if listed is None:
            walked = trees.walk(self._root, skipped=[]) if self.reads_the_disk else ()
            listed = [os.path.relpath(entry.path, self._root) for entry in walked]
        committed = {path for _, tree in self._trees() for path in tree}
        found = {}
        for path in {*listed, *committed, *self.edited}:
            try:
                status = os.lstat(os.path.join(self._root, path))
            except OSError:  # it went when its folder was last changed, at the latest
                times = map(files.modified_at, (self._root / path).parents)
                found[path] = self._step_of_write(path, next(filter(None, times), 0))
            else:
                if stat.S_ISREG(status.st_mode):
                    kept = found if status.st_size <= MAX_FILE_BYTES else self.too_big
                    written_in = self._step_of_write(path, status.st_mtime)
                    kept[path] = max(written_in, self._step_of_undated_write(path, status))
        return {path: step for path, step in found.items() if step}

    def _step_of_write(self, path: str, written_at: float) -> int:
        edit = self._last_edits.get(path)
        if edit and written_at <= edit.at:  # calls that run side by side overlap in time
            return edit.step
        return max(self._clock.step_at(written_at), edit.step if edit else 0)

    def _step_of_undated_write(self, path: str, status: os.stat_result) -> int:
        """The step of a command that seems to write the file, where the file's time cannot tell."""
        step = self._unrecorded.last_writer_of(path)
        if step <= self._clock.untimed:
            return step
        # `mv` and `cp -p` keep a file's old time, and change only that of its status.
        is_old = self._clock.step_at(status.st_mtime) == 0
        return step if is_old and self._clock.step_at(status.st_ctime) >= step else 0

    def _creations_by_commands(self) -> list[Event]:
        """A guess for each file that nothing had met before a command such as `cat > FILE`."""
        first_met = {event.edit.path: event.step for event in reversed(self._events)}
        for path, versions in self._committed.items():
            if versions and versions[0][0] == 0:
                first_met[path] = 0  # git says what it was
        return [
            Event(step, FileEdit(path, may_be_new=True), "guess")
            for path in self.paths
            if (step := self._unrecorded.creator_of(path)) and step < first_met.get(path, step + 1)
        ]

    def _trees(self) -> list[tuple[int, dict[str, Blob]]]:
        """The files of the commit that the session began at, and of each that it moved to."""
        commits = self._commits
        if commits is None:
            return []
        by_step = {0: commits.first} if commits.first else {}
        for at, commit in commits.moves:
            # The time is right only to a second, in which several steps may have gone by.
            earliest, latest = self._clock.step_at(at - 1), self._clock.step_at(at)
            commands = self._unrecorded.commands_between(earliest - 1, latest, with_word="git")
            if (step := max(commands, default=latest)) <= self._last_step:
                by_step[step] = commit
        return [(step, commits.files_of(commit)) for step, commit in by_step.items()]

    def _versions_in_git(self) -> dict[str, list[tuple[int, Blob | None]]]:
        """Each file's committed versions. A file that was only touched is forgotten."""
        found: dict[str, list[tuple[int, Blob | None]]] = defaultdict(list)
        if self._commits is None:
            return found
        tracked = self._commits.tracked_today()
        for step, tree in self._trees():
            for path in self._written_in:
                versions = found[path]
                # As in a checkout of an old commit, a file that git does not track stays.
                is_known = path in tree or (versions or path in tracked)
                if is_known and not (versions and versions[-1][1] == tree.get(path)):
                    versions.append((step, tree.get(path)))
        unchanged = [
            path
            for path, versions in found.items()
            if len(versions) == 1 and path not in self.edited and (self._root / path).is_file()
            if not self._unrecorded.last_writer_of(path)  # it may have been changed, and put back
        ]
        for path, today in self._commits.ids_today(unchanged).items():
            blob = found[path][0][1]
            if blob and blob.id == today:
                del found[path], self._written_in[path]
        return found

    def _work_out_versions(self) -> FileVersions:
        last = {path: self._todays_estimate(path) for path in self.paths}
        events = [event for event in self._events if set(_paths_of(event.edit)) <= last.keys()]
        events.sort(key=lambda event: event.step)
        first_edits = {one.edit.path: one.edit for one in reversed(events) if one.source != "guess"}
        first = {}
        for path, step, data in self._contents_in_git(last):
            if step == 0:
                first[path] = Estimate(data, "git", 0)
            else:
                events.append(Event(step, FileEdit.seen(path, Contents(data)), "git"))
        if self._commits and self._commits.first:
            for path, edit in first_edits.items():
                if edit.may_be_new or edit.moved_from:
                    first.setdefault(path, Estimate(None, "git", 0))
                elif path in first and first[path].data is None and edit.before != NO_FILE:
                    del first[path]  # it was there, and had not been committed yet
        events.sort(key=lambda event: event.step)
        return FileVersions(events, first, last, self._unrecorded)

    def _contents_in_git(
        self, today: Mapping[str, Estimate]
    ) -> Iterator[tuple[str, int, bytes | None]]:
        """Each committed version that can be read, with its path and its step."""
        if self._commits is None:
            return
        blobs = [blob for versions in self._committed.values() for _, blob in versions if blob]
        contents = self._commits.contents(blobs)
        may_convert = self._commits.may_convert_line_ends()
        for path, versions in self._committed.items():
            for step, blob in versions:
                if blob is None:
                    yield path, step, None
                elif blob.id in contents:
                    model = today[path].data if may_convert else None
                    yield path, step, with_line_ends_of(model, contents[blob.id])

    def _todays_estimate(self, path: str) -> Estimate:
        data = self.today(path)
        step = self._written_in[path]
        edit = self._last_edits.get(path)
        source: Source = "disk"
        if step > self._last_step:
            source = "later"
        elif data is None or (edit and edit.step == step):  # a deletion's time is only a bound
            source = "record"
        return Estimate(data, source, step, is_complete=self._root.is_dir())


def _paths_of(edit: FileEdit) -> list[str]:
    return [edit.path, edit.moved_from] if edit.moved_from else [edit.path]
