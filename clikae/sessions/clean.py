"""Finding the sessions that `clean` offers to move to the trash."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from clikae.adapters.copies import Relation
from clikae.adapters.registry import ENGINES
from clikae.model import formatting
from clikae.model.fuel import DAY, WEEK
from clikae.model.open_session import OpenSession
from clikae.model.session import SessionRef, believable, short_id
from clikae.model.tank import Tank
from clikae.sessions import live, marks, replays
from clikae.sessions.carry_times import CarryTimes
from clikae.sessions.index import Filter, Index
from clikae.sessions.inventory import Inventory, Stored, contents_of
from clikae.sessions.marks import Mark
from clikae.sessions.protected import Protected
from clikae.store.fleet import Fleet
from clikae.system import files, log, processes, projects
from clikae.system.paths import identity
from clikae.text.errors import UnreadableError
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined

Section = Literal["redundant", "lab", "old", "big"]
SECTIONS: tuple[Section, ...] = ("redundant", "lab", "old", "big")
_HEADINGS = {
    "redundant": "Redundant",
    "lab": "Replays and trials",
    "big": "Big but recent, or diverged",
}
DEFAULT_DAYS = 30
BIG_BYTES = 20 * 10**6


class Criteria(NamedTuple):
    """How old or how big a session must be for `clean` to offer it, and where."""

    older_than_days: float | None = None
    min_bytes: float | None = None
    tanks: Sequence[str] = ()  # keys
    project: str | None = None  # any directory of it
    sessions: Sequence[str] = ()  # ids

    @property
    def days(self) -> float:
        """A size alone drops the test of age, and so does naming the sessions."""
        if self.older_than_days is None:
            return DEFAULT_DAYS if self.min_bytes is None and not self.sessions else 0
        return self.older_than_days

    def admit(self, candidate: Candidate, now: float) -> bool:
        """Whether a candidate is one of those asked for, and old or big enough.

        The lab's are offered at any age and size, unless the user names one.
        """
        holders = candidate.holders or ([candidate.tank] if candidate.tank else [])
        if self.tanks and not any(tank.key in self.tanks for tank in holders):
            return False
        if self.sessions and candidate.id not in self.sessions:
            return False
        if self.project and not (
            candidate.cwd and projects.is_of_project(candidate.cwd, self.project)
        ):
            return False
        is_old = (
            not self.older_than_days or now - candidate.changed_at >= self.older_than_days * DAY
        )
        return candidate.section != "lab" or (is_old and candidate.size >= (self.min_bytes or 0))

    def heading(self, section: Section) -> str:
        if section != "old":
            return _HEADINGS[section]
        if self.sessions and not (self.days or self.min_bytes):
            return Message("the_sessions_named")
        tests = (
            self.days and Message("untouched_for", days=self.days),
            self.min_bytes and Message("at_least_megabytes", megabytes=self.min_bytes / 1000000.0),
        )
        kind = Phrase("Old") if self.days else Phrase("Matching")
        named: list[str] = [test for test in tests if test]
        first, *others = named or [Phrase("all")]
        both = Phrase("{one} and {other}", one=first, other=others[0]) if others else first
        return joined(": ", (kind, both))


class Candidate(NamedTuple):
    """Something that `clean` offers to move to the trash."""

    section: Section
    tank: Tank | None  # None for a copy of a project that no session goes with
    id: str
    title: str
    reason: str
    paths: list[str]  # the one that makes it a session comes first
    size: int
    changed_at: float
    cwd: str | None = None
    file: SessionRef | None = None  # its main file, unless only side files are left
    may_be_wanted: bool = False  # `reason` says why
    holders: tuple[Tank, ...] = ()  # every tank that reaches the main file

    @property
    def holder(self) -> str:
        return self.tank.key if self.tank else "-"

    @property
    def ticked(self) -> bool:
        return self.section != "big" and not self.may_be_wanted


def total(found: Sequence[Candidate]) -> str:
    size = formatting.size(sum(candidate.size for candidate in found))
    return joined(", ", (formatting.count(len(found), "item"), size))


class _Offer(NamedTuple):
    copy: Stored
    section: Section
    reason: str
    may_be_wanted: bool = False


def candidates(fleet: Fleet, index: Index, criteria: Criteria) -> list[Candidate]:
    """By section, and in each the biggest first.

    Only the files on offer are read, for their titles.
    """
    inventory = Inventory(fleet.ai_tanks)
    for tank, error in inventory.unreadable.items():
        index.warn(Message("nothing_offered_in_tank", tank=tank.key, error=error))
    open_now = live.open_sessions(
        [tank for tank in fleet.ai_tanks if tank not in inventory.unreadable]
    )
    in_use = _in_use(open_now)
    now = time.time()
    protected = Protected(fleet)
    marked = marks.load(fleet.store)
    carries = CarryTimes(fleet.store)
    labs = {folder: replays.session_in(folder) for folder in replays.folders(fleet.store)}
    folder_of = {session_id: folder for folder, session_id in labs.items()}
    lived_in = _lived_in(index, labs)
    offers: list[_Offer] = []
    for (engine, session_id), group in inventory.sessions.items():
        folder = folder_of.get(session_id)
        is_pinned = marked.get((engine, session_id), Mark()).pinned
        if is_pinned or in_use(session_id) or (folder and replays.is_held(folder)):
            continue
        if folder and len(group) == 1:  # one that was carried on has become real work
            offers.append(
                _lab_offer(
                    group[0], folder, protected.why(session_id, ()) or lived_in.get(folder, "")
                )
            )
        else:
            judged = _judge(group, criteria, carries, now)
            offers += (
                _unticked_if_protected(offer, group, protected)
                for offer in judged
                if offer.copy.paths
            )
    titles = index.titles([(offer.copy.tank, offer.copy.file) for offer in offers])
    # An engine that does not say which session it has open may have any of its directory's.
    uncertain = {(one.tank.key, one.cwd) for one in open_now if one.session_id is None}
    found = []
    for copy, section, reason, may_be_wanted in offers:
        if copy.file.location in titles:
            title, cwd = titles[copy.file.location]
            if (copy.tank.key, cwd) in uncertain:
                continue
            facts = (copy.paths, copy.size, copy.changed_at, cwd, copy.file)
            found.append(
                Candidate(
                    section, copy.tank, copy.id, title, reason, *facts, may_be_wanted, copy.holders
                )
            )
    for tank, folder in inventory.leftovers:
        if not in_use(folder.name):
            found.append(
                _folder("redundant", tank, folder, "Side files", Message("session_is_gone"))
            )
    ids = {session_id for _, session_id in inventory.sessions}
    unseen = Message("session_may_be_unreadable") if inventory.unreadable else None
    for folder, session_id in labs.items():
        if session_id not in ids and not replays.is_held(folder):
            found.append(_bare_copy(folder, lived_in.get(folder, unseen)))
    admitted = (candidate for candidate in found if criteria.admit(candidate, now))
    return sorted(
        admitted, key=lambda candidate: (SECTIONS.index(candidate.section), -candidate.size)
    )


def _lab_offer(copy: Stored, folder: Path, doubt: str) -> _Offer:
    """A replay's session goes together with its copy of the project."""
    if replays.went_on(folder, copy.changed_at):
        doubt = Message("went_on_after_replay")
    return _Offer(copy.with_paths([*copy.paths, str(folder)]), "lab", doubt, bool(doubt))


def _unticked_if_protected(offer: _Offer, group: Sequence[Stored], protected: Protected) -> _Offer:
    if offer.section == "big":  # never ticked, and its reason is the better one to show
        return offer
    # A redundant copy may go if the same tank has another. The one that is kept is the last in its
    # tank.
    others = (
        [member for member in group if member.file != offer.copy.file]
        if offer.section == "redundant"
        else []
    )
    left_without = [
        tank for tank in offer.copy.holders if not any(tank in other.holders for other in others)
    ]
    why = protected.why(offer.copy.id, left_without)
    return offer._replace(reason=why, may_be_wanted=True) if why else offer


def _lived_in(index: Index, labs: dict[Path, str]) -> dict[Path, str]:
    """The lab's folders in which a session other than their own has its directory, each with words
    to say so.
    """
    named = {folder.name: folder for folder in labs}
    return {
        named[part]: Message("session_works_in_copy", session_id=short_id(session.id))
        for session in (index.sessions(Filter(lab=True)) if labs else ())
        for part in Path(session.cwd or "").parts
        if part in named and session.id != labs[named[part]]
    }


def _bare_copy(folder: Path, doubt: str | None) -> Candidate:
    title = "Copy of a project"
    reason = Message("copy_has_no_session")
    if replays.is_frozen(folder):
        title = "Frozen files of an experiment"
        reason = Message("experiment_over")
        doubt = Message("experiment_paused") if replays.is_paused(folder) else doubt
    return _folder("lab", None, folder, title, doubt or reason)._replace(may_be_wanted=bool(doubt))


def _folder(
    section: Section, tank: Tank | None, folder: Path, title: str, reason: str
) -> Candidate:
    size = sum(contents_of([str(folder)]).values())
    changed_at = files.modified_at(folder) or time.time()
    return Candidate(section, tank, folder.name, title, reason, [str(folder)], size, changed_at)


def _judge(
    group: list[Stored], criteria: Criteria, carries: CarryTimes, now: float
) -> Iterator[_Offer]:
    kept, relations = _best(group, carries, now)
    for copy in (member for member in group if member is not kept):
        doubt = _doubt(copy, kept, relations[copy.file.location], now)
        # Two copies in one tank, or in tanks with a linked folder, can have the same side files.
        # Those must stay.
        staying = set(map(identity, kept.paths))
        own = copy.with_paths(
            [
                path
                for path in copy.paths
                if path == copy.file.location or identity(path) not in staying
            ]
        )
        yield (
            _Offer(own, "big", doubt)
            if doubt
            else _Offer(own, "redundant", Message("all_in_other_copy", tank=kept.tank.key))
        )
    idle = now - max(copy.changed_at for copy in group)
    if idle >= criteria.days * DAY and kept.size >= (criteria.min_bytes or 0):
        yield _Offer(kept, "old", "")
    elif kept.size >= BIG_BYTES:
        yield _Offer(kept, "big", "")


def _best(
    group: list[Stored], carries: CarryTimes, now: float
) -> tuple[Stored, dict[str, Relation]]:
    """The copy to keep, and what each other one is to it, by path.

    It is the one that got furthest. Of several that hold the same it is the one in which the work
    was done, and not one that a carry made and nobody went on with.
    """

    def relations_to(kept: Stored) -> dict[str, Relation]:
        return {copy.file.location: _relation(kept, copy) for copy in group if copy is not kept}

    def arrival(copy: Stored) -> tuple[float, bool, float]:
        """The earliest is the original.

        A copy that something else made has only its file's time to show.
        """
        carried_at = min(carries.arrived_at(tank, copy.id) for tank in copy.holders)
        return carried_at, not copy.tank.is_default, believable(copy.changed_at, now)

    kept = max(group, key=lambda copy: copy.file.size)
    relations = relations_to(kept)
    # Size does not show which copy is fullest: metadata inflates files, and zstd shrinks them.
    ahead = next(
        (copy for copy in group if relations.get(copy.file.location) is Relation.AHEAD), None
    )
    if ahead:
        kept = ahead
        relations = relations_to(ahead)
    equals = [copy for copy in group if relations.get(copy.file.location) is Relation.SAME]
    if equals:
        original = min([kept, *equals], key=arrival)
        return (kept, relations) if original is kept else (original, relations_to(original))
    return kept, relations


def _doubt(copy: Stored, kept: Stored, relation: Relation, now: float) -> str | None:
    """Why the kept copy cannot stand in for this one, if it cannot."""
    if relation not in (Relation.SAME, Relation.BEHIND):
        return Message("differs_from_copy", tank=kept.tank.key)
    if any(size > kept.contents.get(name, -1) for name, size in copy.contents.items()):
        return Message("has_extra_side_files", tank=kept.tank.key)
    if _names_side_files(kept, copy):
        return Message("copy_needs_tool_results", tank=kept.tank.key)
    # A carry renews its copy's time, so the original can be days from deletion while the copy has
    # weeks.
    kept_until, lasts_until = (
        version.changed_at + _lifetime(version.tank) for version in (kept, copy)
    )
    goes_soon = kept_until < now + WEEK and kept_until + DAY < lasts_until
    if goes_soon or _lifetime(kept.tank) < _lifetime(copy.tank):
        return Message("other_copy_expires_sooner", tank=kept.tank.key)
    return None


def _names_side_files(kept: Stored, copy: Stored) -> bool:
    """Whether the kept copy gives the model the full path of a file in the other one's side
    folder.
    """
    if not (copy.contents and ENGINES[copy.tank.engine].stored_results):
        return False
    folders = [
        os.fsencode(f"{path}/")
        for path in copy.paths
        if path != copy.file.location and path not in kept.paths
    ]
    try:
        return any(
            folder in line
            for line in ENGINES[kept.tank.engine].sessions.storage.read_since(kept.file.location)
            for folder in folders
        )
    except OSError as error:  # so it is not ticked
        log.swallowed(error)
        return True


def _lifetime(tank: Tank) -> float:
    lifetime = ENGINES[tank.engine].sessions.lifetime(tank)
    return float("inf") if lifetime is None else lifetime


def _relation(kept: Stored, other: Stored) -> Relation:
    try:
        return ENGINES[kept.tank.engine].sessions.compare(kept.file.location, other.file.location)
    except (OSError, UnreadableError) as error:  # so it is not ticked
        log.swallowed(error)
        return Relation.DIVERGED


def _in_use(open_now: Sequence[OpenSession]) -> Callable[[str], bool]:
    """One test for every kind of candidate."""
    open_ids = {session.session_id for session in open_now}
    commands = processes.command_lines()
    return lambda session_id: session_id in open_ids or session_id in commands
