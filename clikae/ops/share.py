"""Sharing instructions, skills or settings among the tanks of one engine."""

from __future__ import annotations

from collections.abc import Mapping

from clikae.adapters.registry import ENGINES
from clikae.model.consent import Consent, Consents
from clikae.model.json_access import Record, record_at
from clikae.model.setup import ITEMS
from clikae.model.tank import Tank
from clikae.ops import bound_sharing, which_tank
from clikae.ops.bound_sharing import Answers, BoundTarget, Decider
from clikae.sharing import groups, items, ledger, mcp, sync, sync_marker
from clikae.sharing.sync import Synced
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import CodedError, UnreadableError


def find_source(fleet: Fleet, engine: str, name: str | None, item: str) -> Tank:
    source = fleet.get(engine, name) if name else which_tank.find(fleet, engine, "share")
    if source is None:
        raise CodedError("no_default_to_share", engine=engine, item=item)
    return source


def consents_needed(fleet: Fleet, source: Tank, item: str) -> list[Consent]:
    """It also refuses what cannot be shared, so that no question is asked in vain."""
    sync.check_shareable(source, item)
    return bound_sharing.consents_to_give(fleet, source, fleet.of(source.engine))


def bound_targets(fleet: Fleet, source: Tank, item: str) -> list[BoundTarget]:
    def has_it(tank: Tank) -> bool:
        with log.ignoring(UnreadableError):  # its sync reports that
            is_from_source = sync.sources(fleet, source.engine).get(item, source) == source
            return is_from_source and item in _items_given_to(fleet, tank)
        return False

    return bound_sharing.bound_targets(fleet, source, fleet.of(source.engine), has_it)


def share(
    fleet: Fleet, source: Tank, item: str, consents: Consents, decide: Decider | None = None
) -> list[Synced]:
    consents.require(consents_needed(fleet, source, item))
    answers = Answers(bound_targets(fleet, source, item), decide)
    with fleet.locked() as current:
        source = current.require_same(source)
        consents.require_still(consents_needed(current, source, item))
        left_out = answers.left_out(bound_targets(current, source, item))
        return sync.share(current, source, item, left_out)


def unshare(fleet: Fleet, engine: str, item: str) -> list[Synced]:
    with fleet.locked() as current:
        return sync.unshare(current, engine, item)


def status_json(fleet: Fleet, tank: Tank) -> Record:
    """What one tank shares, and what it has been given."""
    try:
        own_servers = mcp.servers_of(tank)
    except UnreadableError as error:
        fleet.context.reporter.warn(str(error))
        own_servers = {}
    sources = sync.sources(fleet, tank.engine)
    received = ledger.load(fleet.store, tank, ledger.RECEIVED)
    return {
        "engine": tank.engine,
        "tank": tank.name,
        "solo": tank.solo,
        "memory": groups.group_of(fleet.store, tank),
        "mcp": [server.name for server in mcp.shared(fleet.store) if server.name in own_servers],
        **{item: _state_of(tank, item, sources, received) for item in ITEMS},
    }


def _state_of(tank: Tank, item: str, sources: Mapping[str, Tank], received: Record) -> str | None:
    if sources.get(item) == tank:
        return "source"
    shareable = ENGINES[tank.engine].setup.shareables().get(item)
    given = record_at(received, item)
    has_arrived = (
        shareable
        and item in sources
        and given.get("shared")
        and items.is_there(shareable, tank, given)
    )
    return "shared" if has_arrived or sync.has_link_from_init(tank, item) else None


def given_to(fleet: Fleet, tank: Tank) -> list[str]:
    """The names of the items and MCP servers that a tank gets from others."""
    servers = [server.name for server in mcp.shared(fleet.store)]
    copies = [name for name in servers if mcp.is_unedited_copy(fleet.store, tank, name)]
    return [*_items_given_to(fleet, tank), *copies]


def _items_given_to(fleet: Fleet, tank: Tank) -> list[str]:
    withheld = ledger.withheld_from(ledger.load(fleet.store, tank, ledger.RECEIVED))
    sources = sync.sources(fleet, tank.engine)
    shared = [item for item in sources if sources[item] != tank and item not in withheld]
    return [item for item in ITEMS if item in shared or sync.has_link_from_init(tank, item)]


def withhold_all(fleet: Fleet, tank: Tank) -> list[str]:
    """Take back what a tank was given, and give it none of that again. Returns any warnings."""
    with fleet.locked() as current:
        tank = current.require_same(tank)
        store = current.store
        sync_marker.forget(store, [tank])
        for item in _items_given_to(current, tank):
            ledger.set_withheld(store, tank, item, True)
        warnings = []
        for server in mcp.shared(store):
            ledger.set_withheld(store, tank, ledger.server_item(server.name), True)
            taken_back = mcp.take_back(store, [tank], server.name)
            warnings += [delivery.remark for delivery in taken_back if not delivery.reached]
        return warnings + sync.sync(current, tank).messages
