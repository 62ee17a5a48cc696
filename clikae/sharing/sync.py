"""Bringing tanks up to date with all that is shared."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.model.formatting import place
from clikae.model.json_access import Record, record_at
from clikae.model.setup import Shareable
from clikae.model.tank import Tank
from clikae.sharing import items, ledger, mcp, own_server, sync_marker
from clikae.store import boundaries
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.store.tank_folder import require_folder
from clikae.system import config_edit, files, log
from clikae.text.errors import ClikaeError, CodedError, UnreadableError, explained
from clikae.text.message import Message


class Synced(NamedTuple):
    """What a sync did to one tank."""

    tank: Tank
    remarks: dict[str, list[str]]  # for each item, what the tank keeps of its own
    problems: list[str]  # what was skipped, and why
    notices: list[str]  # what the user must hear of, though nothing went wrong

    @property
    def messages(self) -> list[str]:
        return [*self.problems, *self.notices]


def sources(fleet: Fleet, engine: str) -> dict[str, Tank]:
    offers = {
        tank: ledger.load(fleet.store, tank, ledger.OFFERS)
        for tank in fleet.of(engine)
        if not tank.solo
    }
    known = ENGINES[engine].setup.shareables() if ENGINES[engine].is_ai else {}
    return {item: tank for tank, offered in offers.items() for item in known if offered.get(item)}


def shareable(engine: str, item: str) -> Shareable:
    known = ENGINES[engine].setup.shareables()
    if item not in known:
        raise CodedError("unknown_item", item=item, engine=engine, known=", ".join(known))
    return known[item]


def check_shareable(source: Tank, item: str) -> None:
    require_folder(source)
    paths = items.inputs(shareable(source.engine, item), source)
    boundaries.refuse_solo_sharing(source)
    if not any(path.exists() for path in paths):
        raise CodedError("nothing_to_share", source=source.key, item=item, path=place(paths[0]))
    for document in shareable(source.engine, item).documents:
        config_edit.load(source.path / document.file)


def share(fleet: Fleet, source: Tank, item: str, left_out: Collection[Tank]) -> list[Synced]:
    """Give an item to the engine's other tanks, now and from now on, but for those `left_out`."""
    check_shareable(source, item)
    sync_marker.forget(fleet.store, fleet.of(source.engine))
    for tank in fleet.of(source.engine):
        with log.ignoring(UnreadableError):  # that tank's sync reports it, and gives it nothing
            ledger.set_withheld(fleet.store, tank, item, tank in left_out)
    _offer(fleet, source.engine, item, source)
    return [
        synced
        for synced in sync_all(fleet, fleet.of(source.engine))
        if synced.tank not in (source, *left_out) and ledger.takes_part(synced.tank)
    ]


def unshare(fleet: Fleet, engine: str, item: str) -> list[Synced]:
    """Also removes the links to the default login that `init` makes, and has it make no more."""
    shareable(engine, item)
    _offer(fleet, engine, item, None)
    for tank in fleet.of(engine):
        _remove_links_from_init(tank, [item])
    return sync_all(fleet, fleet.of(engine))


def _remove_links_from_init(tank: Tank, unwanted: Iterable[str]) -> None:
    for item in unwanted:
        if has_link_from_init(tank, item):
            (tank.path / item).unlink()


def has_link_from_init(tank: Tank, item: str) -> bool:
    engine = ENGINES[tank.engine]
    link = tank.path / item
    is_link = tank.in_store and item in engine.linked_from_default and link.is_symlink()
    return is_link and link.readlink() == link.home() / (engine.default_home or "") / item


def was_shared_or_unshared(fleet: Fleet, engine: str, item: str) -> bool:
    """Whether the user has taken charge of this item, so that `init` leaves it alone."""
    return any(item in ledger.load(fleet.store, tank, ledger.OFFERS) for tank in fleet.of(engine))


def _offer(fleet: Fleet, engine: str, item: str, source: Tank | None) -> None:
    with fleet.store.writing():
        sync_marker.forget(fleet.store, fleet.of(engine))
        for tank in fleet.of(engine):
            offers = ledger.load(fleet.store, tank, ledger.OFFERS)
            if tank == source or item in offers or tank.is_default:
                ledger.save(fleet.store, tank, ledger.OFFERS, offers | {item: tank == source})


def sync_if_sharing(fleet: Fleet, tanks: Sequence[Tank]) -> list[Synced]:
    return sync_all(fleet, tanks) if sync_marker.is_anything_shared(fleet.store) else []


def sync_all(fleet: Fleet, tanks: Sequence[Tank]) -> list[Synced]:
    return [
        sync(fleet, tank) for tank in tanks if ENGINES[tank.engine].is_ai and tank.path.is_dir()
    ]


def sync(fleet: Fleet, tank: Tank) -> Synced:
    """Bring one tank up to date.

    A server that may hold a secret is left out: it takes a yes.
    """
    store = fleet.store
    result = Synced(tank, {}, [], [])
    if any(other.key in fleet.unreadable_marks for other in fleet.of(tank.engine)):
        # It cannot be told who takes part, so nothing is given and nothing is taken back.
        result.problems.append(Message("skipped_for_solo_mark", tank=tank.key))
        return result
    try:
        with store.writing():
            received = ledger.load(store, tank, ledger.RECEIVED)
            withheld = ledger.withheld_from(received)
            offered = {
                item: source
                for item, source in sources(fleet, tank.engine).items()
                if source.key != tank.key and item not in withheld
            }
            offered = offered if ledger.takes_part(tank) else {}
            _remove_links_from_init(tank, withheld)
            known = ENGINES[tank.engine].setup.shareables()
            watched = [
                *mcp.store_files(store).values(),
                *(ledger.path_of(store, source, ledger.OFFERS) for source in offered.values()),
            ]
            state = sync_marker.of(
                [
                    *watched,
                    *(
                        path
                        for item, source in offered.items()
                        for path in items.inputs(known[item], source)
                    ),
                ]
            )
            for item in sorted(known.keys() & {*offered, *received}):
                _sync_item(store, result, item, offered.get(item), received)
            mcp.forget_gone(store, tank, received)
            ledger.save(store, tank, ledger.RECEIVED, received)
            for server in mcp.shared(store) if ledger.takes_part(tank) else ():
                is_settled = ledger.is_settled(record_at(received, "mcp").get(server.name))
                is_withheld = ledger.server_item(server.name) in withheld
                if not (is_settled or is_withheld or mcp.why_secret(server)):
                    mcp.servers_of(tank)  # so that a file that cannot be parsed is reported
                    mcp.deliver(store, tank, server)
            own_server.keep_up(fleet, tank)
            if not result.problems:
                sync_marker.keep(store, tank, state)
    except (ClikaeError, OSError) as error:
        result.problems.append(Message("sync_skipped", tank=tank.key, error=explained(error)))
    return result


def _sync_item(
    store: Store, result: Synced, item: str, source: Tank | None, received: Record
) -> None:
    what = shareable(result.tank.engine, item)
    save = partial(ledger.save, store, result.tank, ledger.RECEIVED, received)
    received[item] = given = record_at(received, item) | {"shared": source is not None}
    try:
        if source:
            require_folder(source)  # or it would seem to offer nothing, and all would be taken back
            ledger.require_own(store, items.files_of(what, result.tank), source)
            if has_link_from_init(result.tank, item) and files.real(
                source.path / item
            ) != files.real(result.tank.path / item):
                # It is clikae's, and this source takes the default login's place.
                (result.tank.path / item).unlink()
        receipt = ledger.LedgerEntry(
            given, save, result.remarks.setdefault(item, []), result.notices
        )
        items.bring(what, source, result.tank, receipt)
        if source is None and not given.get("staying"):
            del received[item]
    except (ClikaeError, OSError) as error:
        result.problems.append(
            Message("item_skipped", item=item, tank=result.tank.key, error=explained(error))
        )
