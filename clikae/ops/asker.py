"""The model that asks through the MCP server: its tank, and what it may see from there."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from clikae.adapters.engine import Engine
from clikae.adapters.registry import ENGINES, ai_engines
from clikae.model.tank import Tank
from clikae.sessions.enclosing import EnclosingEngine
from clikae.store import boundaries
from clikae.store.fleet import Fleet
from clikae.system.projects import Checkout, checkout_of
from clikae.text.errors import CodedError
from clikae.text.message import Message


class Asker(NamedTuple):
    """A model's tank, and the fleet in its directory."""

    fleet: Fleet
    tank: Tank
    checkout: Checkout | None = None  # as the server found it, before the model could make one

    def now(self) -> Asker:
        """A server lives as long as its session, while marks and bindings change."""
        fleet = self.fleet.reloaded()
        return Asker(fleet, fleet.require_same(self.tank), self.checkout)

    @property
    def cwd(self) -> str:
        return str(self.fleet.context.require_cwd())

    def reaches(self, other: Tank) -> bool:
        """Whether its work may go to that tank."""
        return not boundaries.between(self.fleet, self.tank, other, [self.cwd])

    def may_read(self, holder: Tank, directory: str | None) -> bool:
        """Whether it may see text that another tank holds, of work in that directory."""
        is_vendor_allowed = holder.engine == self.tank.engine or self.may_use_other_vendors
        boundary = boundaries.against_reading(self.fleet, holder, self.tank, directory)
        return is_vendor_allowed and boundary is None

    @property
    def may_use_other_vendors(self) -> bool:
        return self.fleet.settings.own_server().other_vendors


def identify(fleet: Fleet, word: str, parent: EnclosingEngine | None) -> Asker:
    """The asker that a server was started for. It is refused if its engine runs on another tank.

    An engine may borrow another's list of servers, and would then see all that the other may.
    """
    tank = fleet.named(word)
    own_engine = ENGINES[tank.engine]
    own_engine.require_ai()
    cwd = fleet.context.cwd
    asker = Asker(fleet, tank, checkout_of(cwd) if cwd else None)
    environment = fleet.context.environment
    engine = parent.engine if parent else _engine_marked_in(environment)
    if engine is None and not fleet.pointer(own_engine):  # no engine's, such as a script's client
        return asker
    actual = _tank_in_use(fleet, engine or own_engine)
    if actual is None or actual.key != tank.key:
        other = (
            actual.key
            if actual
            else Message("some_other_login", engine=(engine or own_engine).name)
        )
        raise CodedError("server_of_another_tank", tank=tank.key, other=other)
    return asker


def _engine_marked_in(environment: Mapping[str, str]) -> Engine | None:
    return next((one for one in ai_engines() if environment.get(one.session_variable or "")), None)


def _tank_in_use(fleet: Fleet, engine: Engine) -> Tank | None:
    if fleet.pointer(engine):
        return fleet.pinned(engine)
    return next((tank for tank in fleet.of(engine.name) if tank.is_default), None)
