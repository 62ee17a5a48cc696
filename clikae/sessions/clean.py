"""Which sessions could go, and sending the chosen ones to the trash."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from clikae.adapters import copies
from clikae.adapters.abilities import HOUSEKEEPING, RETENTION, SESSIONS
from clikae.adapters.copies import Relation
from clikae.fleet import evidence
from clikae.fleet.tanks import Fleet
from clikae.model import phrases
from clikae.model.fuel import DAY
from clikae.model.session import SessionFile
from clikae.model.tank import Tank
from clikae.sessions import live, replays
from clikae.sessions.index import Filter, Index
from clikae.system import files, processes, trash, trees

Section = Literal["redundant", "lab", "old", "big"]
SECTIONS: tuple[Section, ...] = ("redundant", "lab", "old", "big")
_HEADINGS = {"redundant": "Redundant", "lab": "Replays and trials", "big": "Big but recent, or diverged"}
DEFAULT_DAYS, BIG_BYTES = 30, 20 * 10**6


class Criteria(NamedTuple):
    older_than_days: float | None = None
    min_bytes: float | None = None

    @property
    def days(self) -> float:
        """A size alone drops the test of age."""
        if self.older_than_days is None:
            return DEFAULT_DAYS if self.min_bytes is None else 0
        return self.older_than_days

    def admit(self, one: Candidate, now: float) -> bool:
        """The lab's are offered at any age and size, unless the user names one."""
        is_old = not self.older_than_days or now - one.changed_at >= self.older_than_days * DAY
        return one.section != "lab" or (is_old and one.size >= (self.min_bytes or 0))

    def heading(self, section: Section) -> str:
        if section != "old":
            return _HEADINGS[section]
        tests = (
            self.days and f"untouched for {self.days:g} days",
            self.min_bytes and f"{self.min_bytes / 1e6:g} MB or more",
        )
        return ("Old: " if self.days else "Matching: ") + (" and ".join(test for test in tests if test) or "all")


class Candidate(NamedTuple):
    section: Section
    tank: Tank | None  # None for a copy of a project that no session goes with
    id: str
    title: str
    reason: str
    paths: list[str]  # the one that makes it a session comes first
    size: int
    changed_at: float
    cwd: str | None = None
    file: SessionFile | None = None  # its main file, unless only side files are left
    may_be_wanted: bool = False  # `reason` says why

    @property
    def holder(self) -> str:
        return self.tank.key if self.tank else "-"

    @property
    def ticked(self) -> bool:
        return self.section != "big" and not self.may_be_wanted


def total(found: Sequence[Candidate]) -> str:
    return f"{phrases.count(len(found), 'item')}, {phrases.size(sum(one.size for one in found))}"


class _Copy(NamedTuple):
    tank: Tank
    file: SessionFile
    id: str
    paths: list[str]
    contents: dict[str, int]  # the size of each side file, by its name

    @property
    def size(self) -> int:
        return self.file.size + sum(self.contents.values())


def candidates(fleet: Fleet, index: Index, criteria: Criteria) -> list[Candidate]:
    """By section, and in each the biggest first. Only the files on offer are read, for their titles."""
    groups: dict[tuple[str, str], list[_Copy]] = {}
    for copy in _copies(fleet.ai_tanks):
        groups.setdefault((copy.tank.engine, copy.id), []).append(copy)
    in_use, now = _in_use(fleet), time.time()
    labs = {folder: replays.session_in(fleet.store, folder) for folder in replays.folders(fleet.store)}
    folder_of = {session_id: folder for folder, session_id in labs.items()}
    lived_in = _lived_in(index, labs)
    offers: list[tuple[_Copy, Section, str]] = []
    for (_, session_id), group in groups.items():
        folder = folder_of.get(session_id)
        if in_use(session_id) or (folder and replays.is_held(folder)):
            continue
        if folder and len(group) == 1:  # one that was carried on has become real work
            paths = [*group[0].paths, str(folder)]
            copy = group[0]._replace(paths=paths, contents=_contents(paths, group[0].file.path))
            went_on = replays.went_on(folder, Path(copy.file.path))
            offers.append((copy, "lab", "it went on after the replay" if went_on else lived_in.get(folder, "")))
        else:
            offers += (offer for offer in _judge(group, criteria, now) if offer[0].paths)
    titles, found = index.titles([(copy.tank, copy.file) for copy, _, _ in offers]), []
    for (tank, file, session_id, paths, contents), section, reason in offers:
        if file.path in titles:
            (title, cwd), size = titles[file.path], file.size + sum(contents.values())
            one = Candidate(section, tank, session_id, title, reason, paths, size, file.changed_ns / 1e9, cwd, file)
            found.append(one._replace(may_be_wanted=section == "lab" and bool(reason)))
    leftovers = {
        folder.resolve(): (tank, folder)  # through a link, one folder can be in two tanks
        for tank in reversed(fleet.ai_tanks)
        for folder in HOUSEKEEPING.require(tank.engine).leftovers(tank)
    }
    for tank, folder in leftovers.values():
        if not in_use(folder.name):
            found.append(_folder("redundant", tank, folder, "Side files", "their session is gone"))
    ids = {session_id for _, session_id in groups}
    for folder, session_id in labs.items():
        if session_id not in ids and not replays.is_held(folder):
            found.append(_bare_copy(folder, lived_in.get(folder)))
    admitted = (one for one in found if criteria.admit(one, now))
    return sorted(admitted, key=lambda one: (SECTIONS.index(one.section), -one.size))


def _lived_in(index: Index, labs: dict[Path, str]) -> dict[Path, str]:
    """The lab's folders in which a session other than their own has its directory, each with words to say so."""
    named = {folder.name: folder for folder in labs}
    return {
        named[part]: f"session {session.id[:8]} works in its copy"
        for session in (index.sessions(Filter(lab=True)) if labs else ())
        for part in Path(session.cwd or "").parts
        if part in named and session.id != labs[named[part]]
    }


def _bare_copy(folder: Path, doubt: str | None) -> Candidate:
    title, reason = "Copy of a project", "no session goes with it"
    if replays.is_frozen(folder):
        title, reason = "Frozen files of an experiment", "it is over"
        doubt = "it is paused, and goes on from these" if replays.is_paused(folder) else doubt
    return _folder("lab", None, folder, title, doubt or reason)._replace(may_be_wanted=bool(doubt))


def _folder(section: Section, tank: Tank | None, folder: Path, title: str, reason: str) -> Candidate:
    size, changed_at = sum(_contents([str(folder)]).values()), files.modified_at(folder) or time.time()
    return Candidate(section, tank, folder.name, title, reason, [str(folder)], size, changed_at)


def _copies(tanks: Iterable[Tank]) -> Iterator[_Copy]:
    seen = set()
    for tank in tanks:
        adapter = SESSIONS.require(tank.engine)
        found = list(adapter.session_files(tank))
        belongings = HOUSEKEEPING.require(tank.engine).belongings(tank, [file.path for file in found])
        real_folders = {folder: os.path.realpath(folder) for folder in {os.path.dirname(file.path) for file in found}}
        for file, paths in zip(found, belongings, strict=True):
            folder, name = os.path.split(file.path)
            # Tanks may share sessions through links, and then the "other copy" is the only one.
            if (real := (real_folders[str(folder)], name)) not in seen and not os.path.islink(file.path):
                seen.add(real)
                yield _Copy(tank, file, adapter.id_of(file.path), paths, _contents(paths, but=file.path))


def _contents(paths: Iterable[str], but: str = "") -> dict[str, int]:
    """The size of each file at or under these paths, by a name that is the same in any tank."""
    sizes: dict[str, int] = {}
    for path in paths:
        if path != but and os.path.isdir(path):
            inside = trees.listing(Path(path)).items()
            sizes |= {f"/{name}": size for name, (size, _) in inside if f"{path}/{name}" != but}
        elif path != but and os.path.exists(path):
            sizes[os.path.basename(path)] = os.path.getsize(path)
    return sizes


def _judge(group: list[_Copy], criteria: Criteria, now: float) -> Iterator[tuple[_Copy, Section, str]]:
    kept, *others = sorted(group, key=lambda copy: (-copy.file.size, not copy.tank.is_default, -copy.file.changed_ns))
    relations = {copy.file.path: _relation(kept, copy) for copy in others}
    # The largest can be so through bookkeeping alone, and a packed one is smaller than it reads.
    if ahead := next((copy for copy in others if relations[copy.file.path] is Relation.AHEAD), None):
        kept, others = ahead, [copy for copy in group if copy is not ahead]
        relations = {copy.file.path: _relation(kept, copy) for copy in others}
    for copy in others:
        # Two copies in one tank have the same side files, which must stay.
        own = [path for path in copy.paths if path not in kept.paths]
        if relations[copy.file.path] not in (Relation.SAME, Relation.BEHIND):
            doubt = f"differs from the copy in {kept.tank.key}"
        elif any(size > kept.contents.get(name, -1) for name, size in copy.contents.items()):
            doubt = f"has side files that {kept.tank.key} lacks"
        else:
            doubt = f"{kept.tank.key} will delete its copy sooner" * (_lifetime(kept.tank) < _lifetime(copy.tank))
        copy = copy._replace(paths=own, contents=_contents(own, but=copy.file.path))
        yield copy, "big" if doubt else "redundant", doubt or f"all of it is in {kept.tank.key}"
    idle = now - max(copy.file.changed_ns for copy in group) / 1e9
    if idle >= criteria.days * DAY and kept.size >= (criteria.min_bytes or 0):
        yield kept, "old", ""
    elif kept.size >= BIG_BYTES:
        yield kept, "big", ""


def _lifetime(tank: Tank) -> float:
    return adapter.lifetime(tank) if (adapter := RETENTION.of(tank.engine)) else float("inf")


def _relation(kept: _Copy, other: _Copy) -> Relation:
    try:
        return copies.compare(
            Path(kept.file.path), Path(other.file.path), SESSIONS.require(kept.tank.engine).is_bookkeeping
        )
    except OSError:
        return Relation.DIVERGED


def _in_use(fleet: Fleet) -> Callable[[str], bool]:
    """One test for every kind of candidate."""
    open_ids, commands = ({one.session_id for one in live.open_sessions(fleet.ai_tanks)}, processes.command_lines())
    return lambda session_id: session_id in open_ids or session_id in commands


class Swept(NamedTuple):
    moved: list[Candidate]
    size: int
    skipped: list[Candidate]  # opened or changed since they were listed
    failure: OSError | None


def sweep(fleet: Fleet, criteria: Criteria, chosen: Sequence[Candidate]) -> Swept:
    """Move these to the trash, and stop at the first that will not go."""
    trash.check_usable()
    # A checklist can stay open for hours, while a session is resumed or forked, or its other copy goes.
    index = Index(fleet)
    offered = {(one.section, one.ticked, one.size, *one.paths) for one in candidates(fleet, index, criteria)}
    skipped = [one for one in chosen if (one.section, one.ticked, one.size, *one.paths) not in offered]
    moved, size, failure = [], 0, None
    try:
        for candidate in (one for one in chosen if one not in skipped):
            if candidate.file and candidate.tank:
                evidence.preserve(fleet.store, candidate.tank, Path(candidate.file.path))
            for path in filter(os.path.lexists, candidate.paths):
                weight = sum(_contents([path]).values())
                trash.discard(path)
                size += weight
            moved.append(candidate)
    except OSError as error:
        failure = error
    index.forget(one.file.path for one in moved if one.file)
    return Swept(moved, size, skipped, failure)
