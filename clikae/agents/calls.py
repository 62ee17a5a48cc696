"""What a caller can ask of an agent's daemon, and the daemon's answer."""

from typing import Any

import msgspec

from clikae.model.agent import Request, TurnOutcome
from clikae.model.consent import ConsentKind


class _Call(msgspec.Struct, tag_field="do", tag=str.lower):
    """Each is sent under its class's name, in lower case."""


class Facts(_Call):
    """Answer at once."""


class Ready(_Call):
    """Answer when the engine can take a prompt, or is plainly stuck."""


class Ask(_Call):
    """Queue a prompt. The answer has its ticket."""

    text: str
    command: bool = False


class Wait(_Call):
    """Answer when a ticket's turn has ended; with no ticket, when there is nothing more to do.

    A request for a decision ends the wait too, unless its id is `known`.
    """

    ticket: int | None = None
    known: list[str] = []


class Decide(_Call):
    """Allow, deny or answer a request."""

    id: str
    allowed: bool
    answers: tuple[str, ...]
    message: str


class Move(_Call):
    """Go on on another tank. Answer when that is over, or at once if the turn must end first."""

    source: str  # the key of the tank that the consents were for
    target: str
    full: bool  # to another engine: an import, not a brief
    consents: list[ConsentKind]


class Interrupt(_Call):
    """End the turn, and drop the queued prompts."""


class Stopped(_Call):
    """End the agent."""


class Suspended(_Call):
    """End its processes, until the next prompt."""


Call = Facts | Ready | Ask | Wait | Decide | Move | Interrupt | Stopped | Suspended


class Status(msgspec.Struct):
    """The answer to any call."""

    state: str
    is_ready: bool = False
    session: str | None = None
    tank: str | None = None
    trouble: str | None = None
    queued: int = 0
    pending: list[dict[str, Any]] = []
    capped_until: str | None = None
    moving_to: str | None = None  # the tank that it goes to when its turn ends
    ticket: int | None = None  # after `Ask`
    outcome: TurnOutcome | None = None  # after `Wait`
    reply: str | None = None

    @property
    def requests(self) -> list[Request]:
        return [Request(**fields) for fields in self.pending]
