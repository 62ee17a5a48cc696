"""A recorded session: where it is kept, and its row in a list."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from clikae.model.tank import Tank

if TYPE_CHECKING:
    from clikae.model.open_session import OpenSession

MatchedIn = Literal["text", "command", "file"]
_SHORTEST_ID = 8
CLOCK_SLACK = 120  # seconds by which two honest clocks may differ


def believable(moment: float, now: float) -> float:
    """The moment, or 0 if it is in the future.

    A fast clock recorded that, so it says nothing of what is newest.
    """
    return moment if moment <= now + CLOCK_SLACK else 0


def label_length(session_id: str) -> int:
    """The length of the label with which all of an engine's ids start, such as "ses_"."""
    return session_id.find("_", 0, _SHORTEST_ID) + 1


def short_id(session_id: str, length: int = _SHORTEST_ID) -> str:
    return session_id[: max(length, label_length(session_id) + _SHORTEST_ID)]


class SessionRef(NamedTuple):
    """Where a session or a log is, and what can be known of it without opening it."""

    location: str
    size: int
    changed_ns: int
    title: str | None = None  # for engines that keep these outside the file
    cwd: str | None = None
    is_session: bool = True  # False for a log that is read only for its tokens
    # A database cannot cheaply list its sessions' sizes. `Storage.describe` gives the true one.
    is_size_estimated: bool = False


class Session(NamedTuple):
    """A recorded session, as it is listed."""

    id: str
    tank: Tank
    location: str  # only its engine's adapter knows what this means
    cwd: str | None
    title: str
    recap: str | None
    branch: str | None
    updated_at: float
    size: int
    changed_at: float
    copies: tuple[str, ...] = ()  # every tank that holds it, this one first
    snippet: str | None = None
    expires_at: float | None = None  # when the engine would delete it
    label: str | None = None  # names this copy, if the id alone does not
    diverged: tuple[str, ...] = ()  # the references of the copies that went another way
    model: str | None = None  # the latest
    context_tokens: int | None = None  # how long the conversation is, as the model counts
    pinned: bool = False  # the user has asked `clean` to leave it
    step: int | None = None  # the number of the step that the snippet is from
    matched_in: MatchedIn | None = None

    @property
    def reference(self) -> str:
        """What opens this very copy, wherever an id is taken: `ID`, or `ID@TANK`."""
        return self.short_reference(len(self.id))

    def is_open_as(self, open_session: OpenSession) -> bool:
        """A copy that has diverged is open only if it is so on its own tank."""
        return open_session.session_id == self.id and (
            not self.diverged or open_session.tank.key == self.tank.key
        )

    def short_reference(self, length: int) -> str:
        return short_id(self.id, length) + (f"@{self.label}" if self.label else "")
