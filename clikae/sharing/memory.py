"""Joining and leaving a memory group. A tank's own memory is never moved."""

from __future__ import annotations

import os
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.model.formatting import place
from clikae.model.tank import Tank
from clikae.sharing import blocks, groups
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.store.store import MAX_NAME_LENGTH, is_name, stored_key
from clikae.store.tank_folder import require_folder
from clikae.system import files
from clikae.system.changes import Changes
from clikae.system.steps import Move
from clikae.text.errors import CodedError, UnreadableError
from clikae.text.message import Message

INDEX = "MEMORY.md"
STASH = ".clikae-soul-stash"

_PROTOCOL = """# How this memory is kept

Several assistants, on several accounts, read and write this folder.

- `MEMORY.md` is the index: one line for each topic, linking to its file. Keep it short.
- Put one topic in each Markdown file. Change the file that has a topic, and do not start a second.
- Read a file again just before you change it. Another assistant may have been there.
- Write down what will still be true and useful in a later session. Correct what turns out wrong.
- Never write a password, a token or a key here.
"""
_NOTE = """Your long-term memory is shared with other assistants, in `{folder}`.
Before you start, read `{folder}/MEMORY.md`, and the files it lists that bear on the task.
To remember something, write it there, following `{folder}/PROTOCOL.md`."""


def other_accounts(fleet: Fleet, tank: Tank, group: str) -> list[str]:
    """The members that are known to be on another account than this tank."""
    own = account_of(tank)
    tanks = {stored_key(tank): tank for tank in fleet.ai_tanks}
    others = []
    for key, recorded in groups.members(fleet.store, group).items():
        member = tanks.get(key)
        account = account_of(member) if member else None
        email = (account and account.email) or recorded
        # One email in two organisations is two accounts.
        rival = (
            account
            and member
            and member.engine == tank.engine
            and account.identity not in (None, own.identity)
        )
        if member != tank and own.email and email and (email.lower() != own.email.lower() or rival):
            others.append(f"{key} ({email})")
    return others


def check_can_join(fleet: Fleet, tank: Tank, group: str) -> None:
    ENGINES[tank.engine].require_ai()
    require_folder(tank, may_be_empty=True)
    if not is_name(group) or len(group) > MAX_NAME_LENGTH:
        raise CodedError("bad_group_name", group=group[:80])
    if tank.solo:
        raise CodedError("solo_cannot_join", tank=tank.key)


def join(fleet: Fleet, changes: Changes, tank: Tank, group: str) -> None:
    """It leaves any other group."""
    store = fleet.store
    folder = groups.folder_of(fleet.store, group)
    if groups.group_of(store, tank) != group:
        leave(fleet, changes, tank)
    for name, text in ((INDEX, ""), ("PROTOCOL.md", _PROTOCOL)):
        if changes.text(folder / name) is None:
            changes.put(folder / name, text)
    if stored_key(tank) not in groups.members(store, group):
        path = groups.members_file(store, group)
        text = (changes.text(path) or "").rstrip("\n")
        changes.put(
            path,
            (f"{text}\n" if text else "")
            + f"{stored_key(tank)}\t{account_of(tank).email or ''}\t{folder}\n",
        )
    if not store.text(groups.DEFAULT_GROUP).strip():
        changes.put(store.root / groups.DEFAULT_GROUP, f"{group}\n")
    note = ENGINES[tank.engine].setup.memory_note(tank)
    if note:
        _require_its_own(fleet, tank, note, group)
        changes.put(
            note,
            blocks.with_block(
                note, changes.text(note) or "", f"soul:{group}", _NOTE.format(folder=folder)
            ),
        )


def _require_its_own(fleet: Fleet, tank: Tank, note: Path, group: str) -> None:
    for other in fleet.ai_tanks:
        theirs = _instructions_file(other)
        if (
            theirs
            and other.key != tank.key
            and files.real(theirs) == files.real(note)
            and groups.group_of(fleet.store, other) != group
        ):
            raise CodedError("memory_note_is_shared", path=place(note), other=other.key)


def leave(fleet: Fleet, changes: Changes, tank: Tank) -> None:
    for group in groups.names(fleet.store):
        path = groups.members_file(fleet.store, group)
        lines = (changes.text(path) or "").splitlines(keepends=True)
        if lines:
            changes.put(
                path, "".join(line for line in lines if groups.member_on(line) != stored_key(tank))
            )
    if not ENGINES[tank.engine].is_ai:
        return
    notes = {_instructions_file(tank), ENGINES[tank.engine].setup.memory_note(tank)}
    for note in filter(None, notes):
        text = changes.text(note) or ""
        if "clikae soul:" in text:
            changes.put(
                note, blocks.without(note, text, r"soul:\S+") or ("" if note.is_symlink() else None)
            )
    for link in links_of(fleet, tank):
        changes.link(link, None)
        stashes = stashes_of(link)
        if stashes:
            changes.last.append(Move(str(stashes[0]), str(link), stashes[0].lstat().st_ino))
            changes.notes += [Message("more_memory_in", path=place(stash)) for stash in stashes[1:]]


def links_of(fleet: Fleet, tank: Tank) -> list[Path]:
    """The links into a group that the bash clikae made in place of the tank's own memory."""
    folders = ENGINES[tank.engine].setup.memory_folders(tank, None)
    souls = files.real(fleet.store.root / "souls")
    return [
        folder
        for folder in folders
        if folder.is_symlink() and files.real(folder).is_relative_to(souls)
    ]


def stashes_of(folder: Path) -> list[Path]:
    return sorted(
        Path(entry.path)
        for entry in files.entries(folder.parent)
        if entry.name.startswith(folder.name + STASH)
    )


def wiring_fault(fleet: Fleet, tank: Tank, group: str | None) -> str | None:
    """How the disk differs from what the list of members says."""
    note = ENGINES[tank.engine].setup.memory_note(tank)
    try:
        labels = blocks.labels((note and files.read_text(note)) or "")
    except UnreadableError as error:
        return error.cause
    found = {label.removeprefix("soul:") for label in labels if label.startswith("soul:")}
    strays = (found | {files.real(link).parent.name for link in links_of(fleet, tank)}) - {group}
    if strays:
        return Message("points_at_old_group", strays=", ".join(sorted(strays)))
    if group and not os.path.isdir(groups.folder_of(fleet.store, group)):
        return Message("group_folder_gone")
    if group and note and not found:
        return Message("memory_note_gone", name=note.name)
    return Message("solo_in_group") if group and tank.solo else None


def _instructions_file(tank: Tank) -> Path | None:
    instructions = ENGINES[tank.engine].setup.shareables().get("instructions")
    return tank.path / instructions.text if instructions and instructions.text else None
