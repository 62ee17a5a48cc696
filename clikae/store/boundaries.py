"""The one answer to "may this go there?", for work, text and mail.

Solo marks and bindings are the boundaries. A mark that cannot be read counts as solo, and a binding
that is not understood allows nothing, so in doubt the answer is no.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from clikae.model import formatting
from clikae.model.consent import Consent
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.store import bindings
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message
from clikae.text.phrase import joined


class Boundary(NamedTuple):
    """What stands between two tanks."""

    kind: Literal["solo_target", "solo_source", "binding", "bound_elsewhere"]
    reason: str  # a sentence or two, with no full stop at the end
    binding_too: bool = False  # for a solo source: a binding also stands in the way

    @property
    def consent(self) -> Consent:
        """What the user has to agree to, for a conversation to cross it."""
        is_binding = self.binding_too or self.kind in ("binding", "bound_elsewhere")
        return Consent("leave_boundary", self.reason, crosses_binding=is_binding)


def between(
    fleet: Fleet, source: Tank, target: Tank, directories: Sequence[str | None] = ()
) -> Boundary | None:
    """The boundary that work in those directories would cross, on its way to the target."""
    if source.key == target.key:
        return None
    if target.solo:
        return Boundary(
            "solo_target",
            Message("solo_target", target=target.key, engine=target.engine, name=target.name),
        )
    binding = against_choosing(fleet, target, directories)
    if not source.solo:
        return binding
    solo = Message("solo_source", source=source.key)
    if binding:
        return Boundary("solo_source", joined(". ", (solo, binding.reason)), binding_too=True)
    return Boundary("solo_source", solo)


def against_choosing(
    fleet: Fleet, tank: Tank, directories: Sequence[str | None]
) -> Boundary | None:
    """The binding that rules a tank out for work in those directories: theirs, or its own."""
    return binding_against(fleet, tank, directories) or bound_elsewhere(fleet, tank, directories)


def against_reading(
    fleet: Fleet, holder: Tank, reader: Tank, directory: str | None
) -> Boundary | None:
    """The boundary that keeps a model from text that another tank holds, of work in a directory.

    What a bound tank holds counts as its client's, wherever the work was done.
    """
    boundary = between(fleet, holder, reader, [directory])
    if boundary or holder.key == reader.key or reader.key in bindings.keys_at(fleet, directory):
        return boundary
    return against_sharing(fleet, holder, reader)


def bound_elsewhere(fleet: Fleet, tank: Tank, directories: Sequence[str | None]) -> Boundary | None:
    """The tank's own binding, if it is not shared, and none of the work is bound to the tank."""
    folders = bindings.kept_for(fleet, tank)
    if not folders or any(tank.key in bindings.keys_at(fleet, place) for place in directories):
        return None
    return Boundary("bound_elsewhere", _kept_for(tank, folders))


def _kept_for(tank: Tank, folders: Sequence[str]) -> Message:
    return Message(
        "bound_elsewhere", tank=tank.key, folders=", ".join(map(formatting.place, folders))
    )


def binding_against(
    fleet: Fleet, target: Tank, directories: Iterable[str | None]
) -> Boundary | None:
    """The binding that keeps work in those directories off a tank, if there is one."""
    for directory in directories:
        keys = bindings.keys_at(fleet, directory)
        if keys and target.key not in keys:
            reason = Message(
                "outside_binding",
                directory=formatting.place(directory),
                tanks=", ".join(keys),
                target=target.key,
            )
            return Boundary("binding", reason)
    return None


def consents_to_start(fleet: Fleet, tank: Tank, directories: Iterable[str | None]) -> list[Consent]:
    """What the user has to agree to before a job starts on a tank."""
    boundary = binding_against(fleet, tank, directories)
    return [Consent("leave_boundary", boundary.reason)] if boundary else []


def refuse_solo_target(source: Tank, target: Tank) -> None:
    """The user can agree to leave a boundary, but nothing opens the way into a solo tank."""
    if target.solo and target.key != source.key:
        raise CodedError("solo_target", target=target.key, engine=target.engine, name=target.name)


def refuse_solo_sharing(tank: Tank) -> None:
    if tank.solo:
        raise CodedError("solo_shares_nothing", tank=tank.key)


def against_sharing(fleet: Fleet, source: Tank, target: Tank) -> Boundary | None:
    """The binding that stands between two tanks, for memory and the parts of a set-up."""
    of_source = bindings.kept_for(fleet, source)
    of_target = bindings.kept_for(fleet, target)
    if of_source == of_target:
        return None
    reason = _kept_for(target, of_target) if of_target else _kept_for(source, of_source)
    return Boundary("bound_elsewhere", reason)


def unbound_twins(fleet: Fleet, tank: Tank) -> list[Tank]:
    """The tanks through which other work could still reach a bound tank's account."""
    from clikae.store.logins import on_one_account

    if not bindings.kept_for(fleet, tank):
        return []
    return [
        other
        for other in fleet.of(tank.engine)
        if not (other.solo or bindings.kept_for(fleet, other)) and on_one_account(tank, other)
    ]


def within_reach(
    fleet: Fleet, source: Tank, readings: Iterable[Reading], directory: str | None
) -> list[Reading]:
    """The readings of the tanks that work may move to by itself, and the source's own."""
    return [
        reading for reading in readings if not between(fleet, source, reading.tank, [directory])
    ]


def stops_mail(sender: Tank | None, recipient: Tank | None) -> bool:
    """Whether a model's mail must wait for the user's yes.

    None stands for an end that has no tank.
    """
    return any(tank and tank.solo for tank in (sender, recipient))
