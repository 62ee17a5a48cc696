"""What the user's other machines last saw of each account's fuel. It is kept in the cache."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from clikae.fuel.live_readings import from_records, to_record
from clikae.model.fuel import Observation
from clikae.model.json_access import record_at, records_at
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.system import files, log
from clikae.text.errors import UnreadableError

ByAccount = Mapping[str, list[Observation]]  # by the engine and the account's identity
CALLER = "from-"  # before the name of a machine that asked this one, and need not be listed


def _folder_of(store: Store) -> Path:
    return store.cache / "hosts"


def save(store: Store, host: str, seen: ByAccount) -> None:
    records = {account: list(map(to_record, found)) for account, found in seen.items()}
    with log.ignoring(OSError):  # they are asked for again
        files.write_text(_folder_of(store) / f"{host}.json", json.dumps(records), durable=False)


def load(fleet: Fleet, *, without: Iterable[str] = ()) -> ByAccount:
    """The observations of every machine but those. Each says which one made it."""
    found: dict[str, list[Observation]] = defaultdict(list)
    names = [entry.name for entry in files.entries_or_empty(_folder_of(fleet.store))]
    listed: set[str] = set()
    with log.ignoring(UnreadableError):  # a mistake in [remote] must not stop a launch
        listed = {host.name for host in fleet.settings.hosts()} if names else set()
    for host in sorted(name.removesuffix(".json") for name in names if name.endswith(".json")):
        if (host in listed or host.startswith(CALLER)) and host not in without:
            records = record_at(files.read_json_or_empty(_folder_of(fleet.store) / f"{host}.json"))
            name = host if host in listed else host.removeprefix(CALLER)
            for account in records:
                seen = from_records(records_at(records, account))
                found[account] += [one._replace(source=f"{one.source} on {name}") for one in seen]
    return found
