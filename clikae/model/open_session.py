"""The data of a session that is open right now."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from clikae.model.fuel import Observation
from clikae.model.tank import Tank
from clikae.text.phrase import Phrase

if TYPE_CHECKING:
    from clikae.model.agent import Request

Activity = Literal["idle", "busy", "waiting"]

# The engines' commonest words for a state, which have translations.
_WORDS: dict[str, str] = {
    word: word for word in (Phrase("idle"), Phrase("busy"), Phrase("permission"))
}


class OpenSession(NamedTuple):
    """A session that a running engine has open."""

    tank: Tank
    session_id: str | None
    activity: Activity | None
    pid: int | None = None
    cwd: str | None = None
    waiting_for: str | None = None
    tmux: str | None = None  # the name of the tmux session that it runs in, if that is clikae's
    agent: str | None = None  # its name, if it is one
    agent_state: str | None = None  # as in `agent ps --json`
    words: str | None = None  # that state, as it is shown
    since: float | None = None  # when it came into its present state
    limit: Observation | None = None  # the one that has stopped it
    request: Request | None = None  # the first that an agent waits for a decision on

    @property
    def identity(self) -> tuple[object, ...]:
        """What stays the same while its state changes."""
        return (self.agent,) if self.agent else (self.tank.key, self.pid, self.session_id)

    @property
    def is_running(self) -> bool:
        return self.agent_state not in ("suspended", "exited", "stopped")

    @property
    def state(self) -> str:
        """The state in words."""
        if self.words:
            return self.words
        if self.limit:
            return Phrase("at a limit")
        if self.waiting_for:
            return Phrase("waiting for {what}", what=_WORDS.get(self.waiting_for, self.waiting_for))
        activity = self.activity or "open"
        return _WORDS.get(activity, activity)

    @property
    def state_code(self) -> str:
        """The state as `ps --json` gives it."""
        return "dry" if self.limit or self.agent_state == "dry" else self.activity or "open"
