"""The rules for sending a conversation to another tank: by a carry, a branch or a replay."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.model.consent import Consent, Consents
from clikae.model.tank import Tank
from clikae.relay import tos_notice
from clikae.store import boundaries
from clikae.store.fleet import Fleet
from clikae.store.logins import is_signed_in
from clikae.store.tank_folder import require_folder
from clikae.text.errors import CodedError
from clikae.text.message import Message


class Crossing(NamedTuple):
    """A conversation's way from one tank to another."""

    source: Tank
    target: Tank
    directories: Sequence[str | None] = ()  # where the work is, which may be bound to tanks

    def check(self) -> None:
        """Refuse a target that no consent could open."""
        boundaries.refuse_solo_target(self.source, self.target)
        if not ENGINES[self.target.engine].is_ai:
            raise CodedError("holds_no_conversations", engine=self.target.engine)
        if self.target.key != self.source.key:
            require_folder(self.target)
        engine = ENGINES[self.target.engine]
        if engine.answers_when_signed_out and not is_signed_in(self.target):
            how = engine.how_to_sign_in(self.target)
            raise CodedError("would_go_to_public_model", tank=self.target.key, next_step=how)

    def consents(self, fleet: Fleet) -> list[Consent]:
        """What the user has to agree to first."""
        source, target, directories = self
        needed = []
        if target.engine != source.engine:
            reason = Message("to_other_vendor", target=target.key)
            needed.append(Consent("other_vendor", reason))
        boundary = boundaries.between(fleet, source, target, directories)
        if boundary:
            needed.append(boundary.consent)
        if tos_notice.is_due(fleet.store, source, target):
            needed.append(tos_notice.consent())
        return needed

    @contextmanager
    def permitted(self, fleet: Fleet, consents: Consents) -> Iterator[Fleet]:
        """Hold the store's lock, and check everything again against the fleet as it is then.

        A question or a wait can last for hours, while a tank is renamed, bound or made solo.
        """
        with fleet.locked() as current:
            source = current.require_same(self.source)
            target = current.require_same(self.target)
            crossing = Crossing(source, target, self.directories)
            crossing.check()
            needed = crossing.consents(current)
            consents.require_still(needed)
            if any(consent.kind == "terms" for consent in needed):
                tos_notice.mark_shown(current.store)
            yield current
