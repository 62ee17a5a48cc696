"""The folders of replays and trials. Each holds a copy of a project, and says which session ran in it."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clikae.fleet.store import Store
from clikae.system import files, processes

_SESSION, _LOCK = ".clikae-session", ".clikae-lock"


@contextmanager
def holding(folder: Path) -> Iterator[Path]:
    with files.locked(folder / _LOCK):
        yield files.real(folder)  # as the engines will spell it


@contextmanager
def new_folder(store: Store) -> Iterator[Path]:
    store.check_writable()
    files.make_private_folder(store.replays)
    with holding(Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-"), dir=store.replays))) as folder:
        yield folder


def name_session(folder: Path, session_id: str) -> None:
    files.write_text(folder / _SESSION, session_id + "\n", durable=False)


def session_in(store: Store, folder: Path) -> str:
    return store.text(str(folder / _SESSION)).strip()


def folders(store: Store) -> list[Path]:
    return [Path(entry.path) for entry in files.entries(store.replays) if entry.is_dir(follow_symlinks=False)]


def is_held(folder: Path) -> bool:
    return processes.is_locked(folder / _LOCK)
