"""Sharing MCP servers across engines.

`fleet-mcp/ENGINE.json` has each as the engine that it came from wrote it.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.model.json_access import Record, record_at
from clikae.model.secrets import looks_secret, names_a_secret
from clikae.model.setup import InexpressibleError, Server
from clikae.model.tank import Tank
from clikae.sharing import ledger
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.store.store import Store
from clikae.system import config_edit, log
from clikae.text.errors import ClikaeError, CodedError, UnreadableError, explained, with_guess
from clikae.text.message import Message

_OAUTH_TOKEN = re.compile(r"(?i)(?:access|refresh|id)_?token|mcpOAuth|tokens")
_CARRY_VALUES = ("-H", "-e", "--env")
_RESTRICTIONS = {"enabled", "disabled", "enabled_tools", "disabled_tools", "disabledTools"}


class Shared(NamedTuple):
    """A shared MCP server, as the engine that it came from defines it."""

    name: str
    engine: str
    definition: Record

    @property
    def server(self) -> Server:
        return ENGINES[self.engine].setup.read_server(self.definition)


class Delivery(NamedTuple):
    """Whether a shared server reached one tank, and any remark."""

    tank: Tank
    reached: bool
    remark: str = ""


def store_file(store: Store, engine: str) -> Path:
    return store.root / "fleet-mcp" / f"{ENGINES[engine].folder}.json"


def store_files(store: Store) -> dict[str, Path]:
    return {
        engine.name: store_file(store, engine.name) for engine in ENGINES.values() if engine.is_ai
    }


def shared(store: Store) -> list[Shared]:
    found = ((engine, config_edit.load(path)) for engine, path in store_files(store).items())
    return [
        Shared(name, engine, record_at(table, name)) for engine, table in found for name in table
    ]


def servers_of(tank: Tank) -> Record:
    path, key, allows_comments = ENGINES[tank.engine].setup.server_table(tank)
    return record_at(config_edit.load(path, allows_comments=allows_comments), key)


def find(
    store: Store,
    name: str,
    tanks: Sequence[Tank],
    pinned: Sequence[Tank],
    cwd: str | None,
    problems: list[str],
) -> tuple[Tank, Shared]:
    """The one definition by that name among these tanks.

    This shell's tank goes first, and clikae's copies last.
    """
    found = []
    known = set[str]()
    for tank in tanks:
        try:
            table = (
                ENGINES[tank.engine].setup.local_servers(tank, cwd) if cwd else {}
            ) | servers_of(tank)
        except UnreadableError as error:
            problems.append(str(error))
            continue
        known |= table.keys()
        found += (
            [(tank, Shared(name, tank.engine, _without_tokens(table[name])))]
            if record_at(table, name)
            else []
        )
    if not found:
        unknown = CodedError("unknown_server", name=name[:80])
        raise with_guess(unknown, name, known)
    originals = [
        (tank, server) for tank, server in found if not is_unedited_copy(store, tank, name)
    ] or found
    originals = [(tank, server) for tank, server in originals if tank in pinned] or originals
    if any(server != originals[0][1] for _, server in originals):
        raise CodedError(
            "server_defined_differently",
            name=name,
            tanks=", ".join((tank.key for tank, _ in originals)),
        )
    return originals[0]


def _without_tokens(definition: Record) -> Record:
    return {
        key: _without_tokens(value) if isinstance(value, dict) and "oauth" in key.lower() else value
        for key, value in definition.items()
        if not _OAUTH_TOKEN.fullmatch(key)
    }


def why_secret(shared_server: Shared) -> str | None:
    try:
        server = shared_server.server
    except InexpressibleError:
        return Message("cannot_check_for_secrets")
    if server.env or server.headers:
        return Message("env_values") if server.env else "headers"
    text = " ".join([server.target, *server.args])
    flags = [word for word in server.args if word.startswith("-")]
    if looks_secret(text) or any(flag in _CARRY_VALUES or names_a_secret(flag) for flag in flags):
        return Message("secret_in_arguments")
    others = str({key: shared_server.definition[key] for key in server.own_keys})
    return Message("secret_in_settings") if re.search(r"(?i)secret|token|header", others) else None


def on_other_accounts(source: Tank, tanks: Sequence[Tank]) -> list[Tank]:
    """The tanks that are not on the source's account.

    An account that is not known counts as another.
    """
    own = account_of(source)

    def is_same(tank: Tank) -> bool:
        account = account_of(tank)
        same_email = own.email is not None and own.email.lower() == (account.email or "").lower()
        return same_email and (tank.engine != source.engine or account.identity == own.identity)

    return [tank for tank in tanks if tank != source and not is_same(tank)]


def targets(fleet: Fleet) -> list[Tank]:
    return list(filter(ledger.takes_part, fleet.ai_tanks))


def share(fleet: Fleet, server: Shared, left_out: Collection[Tank]) -> list[Delivery]:
    """Give a server to every tank, now and from now on, but for those `left_out`."""
    with fleet.store.writing():
        for tank in fleet.ai_tanks:
            with log.ignoring(UnreadableError):  # nothing is given without a ledger
                ledger.set_withheld(
                    fleet.store, tank, ledger.server_item(server.name), tank in left_out
                )
        _forget(fleet.store, server.name, but=server.engine)
        config_edit.edit(
            store_file(fleet.store, server.engine),
            lambda table: table.update({server.name: server.definition}),
        )
        tanks = [tank for tank in targets(fleet) if tank not in left_out]
        return [deliver(fleet.store, tank, server) for tank in tanks]


def deliver(store: Store, tank: Tank, server: Shared) -> Delivery:
    """The caller holds the store's lock."""
    adapter = ENGINES[tank.engine].setup
    added = list[bool]()

    def add(document: Any) -> None:
        table = config_edit.table_in(document, path, key)
        if server.name not in table:
            table[server.name] = definition
            added.append(True)
            note(ledger.claim(None, definition))

    def note(entry: str) -> None:
        received["mcp"] = record_at(received, "mcp") | {server.name: entry}
        ledger.save(store, tank, ledger.RECEIVED, received)

    try:
        if tank.engine != server.engine and not re.fullmatch(r"[A-Za-z0-9_-]+", server.name):
            raise InexpressibleError(Message("such_a_name"))
        if tank.engine != server.engine and (
            limits := _RESTRICTIONS.intersection(server.server.own_keys)
        ):
            raise InexpressibleError(Message("a_restriction", name=min(limits)))
        definition = (
            server.definition
            if tank.engine == server.engine
            else adapter.write_server(server.server)
        )
        path, key, allows_comments = adapter.server_table(tank)
        ledger.require_own(store, [path])
        received = ledger.load(store, tank, ledger.RECEIVED)
        config_edit.edit(path, add, allows_comments=allows_comments, lock=adapter.config_lock)
        if not added and record_at(received, "mcp").get(server.name) != ledger.claim(
            None, definition
        ):
            same = _without_tokens(record_at(servers_of(tank), server.name)) == definition
            is_old = is_unedited_copy(store, tank, server.name)
            differs = (
                Message("has_older_server")
                if is_old
                else Message("keeps_own_server", name=server.name)
            )
            return Delivery(tank, same, Message("had_it_already") if same else f"it {differs}")
        note(ledger.digest(definition))
    except InexpressibleError as error:
        return Delivery(tank, False, Message("cannot_express", engine=tank.engine, error=error))
    except (ClikaeError, OSError) as error:
        return Delivery(tank, False, explained(error).cause)
    lost = server.server.own_keys if tank.engine != server.engine else []
    return Delivery(
        tank,
        True,
        Message("shared_without", lost=", ".join(lost), engine=tank.engine) if lost else "",
    )


def is_unedited_copy(store: Store, tank: Tank, name: str) -> bool:
    with log.ignoring(UnreadableError):  # what cannot be checked is never taken back
        given = record_at(ledger.load(store, tank, ledger.RECEIVED), "mcp").get(name)
        return ledger.matches(given, servers_of(tank).get(name))
    return False


def _forget(store: Store, name: str, but: str | None = None) -> None:
    for engine, path in store_files(store).items():
        if engine != but:
            config_edit.edit(path, lambda table: table.pop(name, None))


def unshare(store: Store, name: str) -> None:
    with store.writing():
        _forget(store, name)


def take_back(store: Store, tanks: Sequence[Tank], name: str) -> Iterator[Delivery]:
    for tank in tanks:
        try:
            with store.writing():
                _take_back(store, tank, name)
            yield Delivery(tank, True)
        except (ClikaeError, OSError) as error:
            yield Delivery(tank, False, explained(error).cause)


def _take_back(store: Store, tank: Tank, name: str) -> None:
    path, key, allows_comments = ENGINES[tank.engine].setup.server_table(tank)
    received = ledger.load(store, tank, ledger.RECEIVED)
    given = record_at(received, "mcp").pop(name, None)
    drop = partial(config_edit.drop_if, keys=[key, name], unwanted=partial(ledger.matches, given))
    lock = ENGINES[tank.engine].setup.config_lock
    config_edit.edit(path, drop, allows_comments=allows_comments, lock=lock)
    ledger.save(store, tank, ledger.RECEIVED, received)


def forget_gone(store: Store, tank: Tank, received: Record) -> None:
    """Drop the ledger's entries for deleted copies of servers that are no longer shared.

    While a server is shared, such an entry keeps a deleted copy from coming back.
    """
    entries = record_at(received, "mcp")
    for name in entries.keys() - {server.name for server in shared(store)}:
        if name not in servers_of(tank):
            del entries[name]
