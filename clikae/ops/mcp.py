"""Sharing an MCP server with every tank, and taking it back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clikae.adapters.registry import ENGINES, engine_named
from clikae.model.consent import Consent, Consents
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.ops import bound_sharing
from clikae.ops.bound_sharing import Answers, BoundTarget, Decider
from clikae.sharing import mcp, own_server, sync, sync_marker
from clikae.sharing.mcp import Delivery, Shared
from clikae.store import boundaries
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError, CodedError, UnreadableError, with_guess
from clikae.text.message import Message


class ServerOffer(NamedTuple):
    """A server that is to be shared, the tank that defines it, and the consents that it needs."""

    source: Tank
    server: Shared
    consents: list[Consent]


class PrivateServer(NamedTuple):
    """A shared server that a new tank is given only if the user agrees."""

    server: Shared
    secret: str  # what it has that may be one

    @property
    def hint(self) -> Message:
        return Message("lacks_server", server=self.server.name, secret=self.secret)

    @property
    def consent(self) -> Consent:
        return Consent(
            "other_account",
            Message("server_has_secret", server=self.server.name, secret=self.secret),
        )


def ai_tanks_of(fleet: Fleet, engine_word: str | None) -> list[Tank]:
    if not engine_word:
        return fleet.ai_tanks
    engine = engine_named(engine_word)
    engine.require_ai()
    return fleet.of(engine.name)


def propose(fleet: Fleet, name: str, engine: str | None, tank_name: str | None) -> ServerOffer:
    """The server is looked for in the named tank, or else in all that are not solo."""
    tanks = [tank for tank in ai_tanks_of(fleet, engine) if not tank.solo]
    if engine and tank_name:
        tanks = [fleet.get(engine, tank_name)]
        boundaries.refuse_solo_sharing(tanks[0])
    problems: list[str] = []
    try:
        source, server = mcp.find(
            fleet.store, name, tanks, fleet.pinned_in_shell(), fleet.context.cwd, problems
        )
    except ClikaeError:
        for problem in problems:  # it may be in a file that cannot be read
            fleet.context.reporter.warn(problem)
        raise
    if own_server.is_in(source, name):
        raise CodedError("own_server_is_not_shared")
    return ServerOffer(source, server, _consents(fleet, source, server))


def _consents(fleet: Fleet, source: Tank, server: Shared) -> list[Consent]:
    needed = bound_sharing.consents_to_give(fleet, source, mcp.targets(fleet))
    others = mcp.on_other_accounts(source, mcp.targets(fleet))
    secret = mcp.why_secret(server)
    if not (others and secret):
        return needed
    reason = Message(
        "secret_to_other_accounts",
        server=server.name,
        secret=secret,
        tanks=", ".join(tank.key for tank in others),
    )
    return [*needed, Consent("other_account", reason)]


def _bound_targets(fleet: Fleet, offer: ServerOffer) -> list[BoundTarget]:
    def has_it(tank: Tank) -> bool:
        return mcp.is_unedited_copy(fleet.store, tank, offer.server.name)

    return bound_sharing.bound_targets(fleet, offer.source, fleet.ai_tanks, has_it)


def apply(
    fleet: Fleet, offer: ServerOffer, consents: Consents, decide: Decider | None = None
) -> list[Delivery]:
    consents.require(offer.consents)
    answers = Answers(_bound_targets(fleet, offer), decide)
    with fleet.locked() as current:
        source = current.require_same(offer.source)
        boundaries.refuse_solo_sharing(source)
        consents.require_still(_consents(current, source, offer.server))
        left_out = answers.left_out(_bound_targets(current, offer))
        deliveries = mcp.share(current, offer.server, left_out)
        taken_back = mcp.take_back(current.store, left_out, offer.server.name)
        deliveries += [delivery for delivery in taken_back if not delivery.reached]
    sync.sync_all(current, mcp.targets(current))
    return deliveries


def private_servers(fleet: Fleet, tank: Tank) -> list[PrivateServer]:
    """The shared servers that a new tank was not given, since it may be a client's account."""
    if tank.solo or not ENGINES[tank.engine].is_ai:
        return []
    try:
        secrets = [(server, mcp.why_secret(server)) for server in mcp.shared(fleet.store)]
    except UnreadableError as error:  # making the tank has reported it
        log.swallowed(error)
        return []
    return [PrivateServer(server, secret) for server, secret in secrets if secret]


def give(fleet: Fleet, tank: Tank, private: PrivateServer, consents: Consents) -> Delivery:
    consents.require([private.consent])
    with fleet.locked() as current:
        tank = current.require_same(tank)
        boundaries.refuse_solo_sharing(tank)
        return mcp.deliver(current.store, tank, private.server)


def unshare(fleet: Fleet, name: str, engine: str | None) -> list[Tank]:
    """Stop sharing a server. Returns the tanks whose copies nobody has edited."""
    tanks = ai_tanks_of(fleet, engine)
    known = [server.name for server in mcp.shared(fleet.store)]
    copies = [tank for tank in tanks if mcp.is_unedited_copy(fleet.store, tank, name)]
    if name not in known and not copies:
        raise with_guess(CodedError("server_not_shared", name=name[:80]), name, known)
    mcp.unshare(fleet.store, name)
    sync.sync_all(fleet, mcp.targets(fleet))
    return copies


def take_back(fleet: Fleet, name: str, tanks: Sequence[Tank]) -> list[Delivery]:
    with fleet.locked() as current:
        sync_marker.forget(current.store, tanks)  # so that the next launch finishes it after a kill
        deliveries = list(
            mcp.take_back(current.store, [current.require_same(tank) for tank in tanks], name)
        )
    sync.sync_all(current, mcp.targets(current))
    return deliveries


def list_json(fleet: Fleet, engine: str | None) -> list[Record]:
    """Each shared server, with the tanks that have it and those that lack it."""
    wanted = ai_tanks_of(fleet, engine)
    names = {tank.key: _server_names(fleet, tank) for tank in mcp.targets(fleet) if tank in wanted}
    return [
        {
            "name": server.name,
            "from": server.engine,
            "tanks": [key for key in names if server.name in names[key]],
            "missing": [key for key in names if server.name not in names[key]],
        }
        for server in mcp.shared(fleet.store)
    ]


def _server_names(fleet: Fleet, tank: Tank) -> set[str]:
    try:
        return set(mcp.servers_of(tank))
    except UnreadableError:
        fleet.context.reporter.warn(
            Message(
                "servers_unreadable",
                tank=tank.key,
                path=ENGINES[tank.engine].setup.server_table(tank).path,
            )
        )
        return set()
