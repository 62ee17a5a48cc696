"""Taking a tank out of the fleet, and putting it back."""

from __future__ import annotations

from clikae.fleet.store import stored_key
from clikae.fleet.tanks import SOLO_FILE, Fleet
from clikae.model.tank import Tank
from clikae.model.text import one_line
from clikae.system import files


def set_solo(fleet: Fleet, tank: Tank, reason: str | None) -> None:
    """Make a tank solo for that reason, which may be empty. None makes it part of the fleet."""
    reason = None if reason is None else one_line(reason) or tank.solo_reason or ""
    if not tank.in_store:  # the folder is not clikae's to write in
        fleet.settings.update(("tanks", tank.key), solo=reason is not None, solo_reason=reason or None)
        return
    with fleet.store.writing():
        tank.path.stat()  # writing the mark must not bring back a tank that has just been removed
        if reason is None:
            (tank.path / SOLO_FILE).unlink(missing_ok=True)
        else:
            files.write_text(tank.path / SOLO_FILE, reason + "\n")


def memory_group(fleet: Fleet, tank: Tank) -> str | None:
    """The shared memory that the bash clikae joined this tank to."""
    for group in files.entries(fleet.store.root / "souls"):
        members = fleet.store.text(f"souls/{group.name}/members").split("\n")
        if any(member.partition("\t")[0].strip() == stored_key(tank) for member in members):
            return group.name
    return None
