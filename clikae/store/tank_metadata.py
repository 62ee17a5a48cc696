"""One-line facts about a tank, such as its git identity.

Each is a file in its `clikae-meta`, or a setting if its folder is not clikae's.
"""

from __future__ import annotations

from clikae.model.plain_text import printable
from clikae.model.tank import Tank
from clikae.store import settings
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import UnreadableError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from clikae.system.changes import Changes

GIT_IDENTITY = "git-identity"
GROUP_LEFT = "soul-left"


def read(fleet: Fleet, tank: Tank, name: str) -> str:
    if not tank.in_store:
        return fleet.settings.note(tank.key, name.replace("-", "_"))
    return fleet.store.text(f"{tank.path}/clikae-meta/{name}").strip().partition("\n")[0].strip()


def git_author(fleet: Fleet, tank: Tank) -> tuple[str, str] | None:
    """The name and the email, parted by a tab, or as a person would type them."""
    try:
        line = printable(read(fleet, tank, GIT_IDENTITY))  # no variable can hold a NUL
    except UnreadableError as error:  # the tank can still be used, and its launch says so
        log.swallowed(error)
        return None
    name, gap, email = line.rpartition("\t" if "\t" in line else " ")
    is_whole = gap == "\t" or (gap and "@" in email)
    return (name.replace("\t", " ").strip(), email.strip(" <>")) if is_whole else None


def put(fleet: Fleet, changes: Changes, tank: Tank, name: str, line: str | None) -> None:
    if tank.in_store:
        changes.put(tank.path / "clikae-meta" / name, line and f"{line}\n")
    elif line or read(fleet, tank, name):
        path = fleet.settings.path
        values = {name.replace("-", "_"): line}
        changes.put(path, settings.with_values(changes.text(path), ("tanks", tank.key), **values))
