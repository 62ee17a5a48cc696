"""The marker that tells a launch, from a few file times, that nothing shared has changed."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from clikae.model.tank import Tank
from clikae.store.store import Store, stored_key
from clikae.system import files, log


def _path_of(store: Store, tank: Tank) -> Path:
    return store.cache / "synced" / f"{stored_key(tank)}.json"


def keep(store: Store, tank: Tank, stamp: str) -> None:
    with log.ignoring(OSError):  # without a cache, each launch syncs
        files.write_text(_path_of(store, tank), stamp, durable=False)


def forget(store: Store, tanks: Iterable[Tank]) -> None:
    """Delete the markers before a change, so that each tank's next launch finishes it if it is cut
    short.
    """
    for tank in tanks:
        with suppress(OSError):
            # There is none, or the store is read-only and the change will fail too.
            _path_of(store, tank).unlink()


def of(paths: Iterable[Path | str]) -> str:
    return json.dumps({os.fspath(path): _version(path) for path in paths})


def _version(path: Path | str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def is_anything_shared(store: Store) -> bool:
    return any(os.path.exists(f"{store.root}/{name}") for name in ("sharing", "fleet-mcp"))


def is_due(store: Store, tank: Tank) -> bool:
    if not is_anything_shared(store):
        return False
    try:
        stamp = store.text_or_empty(str(_path_of(store, tank)))
        return of(json.loads(stamp)) != stamp
    except (ValueError, TypeError, RecursionError):
        return True
