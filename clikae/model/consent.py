"""The things that clikae does only if the user has agreed to them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, get_args

from clikae.text.errors import CodedError

ConsentKind = Literal["other_vendor", "other_account", "terms", "leave_boundary", "takeover"]
KINDS: tuple[ConsentKind, ...] = get_args(ConsentKind)


class Consent(NamedTuple):
    """An agreement that a proposed change needs."""

    kind: ConsentKind
    reason: str  # what would happen, as a sentence with no full stop
    crosses_binding: bool = False  # then a terminal asks, even if the user named the tank


class ConsentError(CodedError):
    """A change was not made, because the user has not agreed to it."""

    def __init__(self, missing: Sequence[Consent]) -> None:
        self.missing = missing
        kinds = ", ".join(dict.fromkeys(f'"{consent.kind}"' for consent in missing))
        reasons = ". ".join(consent.reason for consent in missing)
        super().__init__("consent_needed", reasons=reasons, kinds=kinds)


class Consents:
    """What the user has agreed to. `ask` puts a further question, if a front end can."""

    def __init__(
        self, given: Iterable[ConsentKind] = (), ask: Callable[[Consent], bool] | None = None
    ) -> None:
        self._given = set(given)
        self._ask = ask

    def require(self, needed: Iterable[Consent]) -> None:
        """Ask for each that has not been given, and raise ConsentError unless all are."""
        missing = self._missing(needed)
        if missing and self._ask is None:
            raise ConsentError(missing)
        for consent in missing:
            if not (self._ask and self._ask(consent)):
                raise ConsentError([consent])
            self._given.add(consent.kind)

    def require_still(self, needed: Iterable[Consent]) -> None:
        """Check again, without asking. It is for under the lock, where nothing may wait for an
        answer.
        """
        missing = self._missing(needed)
        if missing:
            raise CodedError("changed_meanwhile", reason=missing[0].reason)

    def _missing(self, needed: Iterable[Consent]) -> list[Consent]:
        return [consent for consent in needed if consent.kind not in self._given]

    def without(self, kind: ConsentKind) -> Consents:
        return Consents(self._given - {kind}, self._ask)
