"""The folders of replays and trials.

Each holds a copy of a project, and says which session ran in it.
"""

from __future__ import annotations

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clikae.store.store import Store
from clikae.system import files, locks

_SESSION = ".clikae-session"
_LOCK = ".clikae-lock"
_PAUSED = ".clikae-paused"
_FROZEN = "experiment-"


@contextmanager
def holding(folder: Path) -> Iterator[Path]:
    with files.locked(folder / _LOCK):
        yield files.real(folder)  # as the engines will spell it


@contextmanager
def new_folder(store: Store) -> Iterator[Path]:
    store.check_writable()
    files.make_private_folder(store.replays)
    with holding(
        Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-"), dir=store.replays))
    ) as folder:
        yield folder


def name_session(folder: Path, session_id: str) -> None:
    files.write_text(folder / _SESSION, session_id + "\n", durable=False)
    (folder / _SESSION).touch()


def went_on(folder: Path, session_changed_at: float) -> bool:
    """Whether the session changed after its replay, which names it once more as it ends."""
    named_at = files.modified_at(folder / _SESSION)
    # In doubt, it is taken for real work. The two times are floats, which can differ by rounding.
    return named_at is None or session_changed_at > named_at + 1e-6


def session_in(folder: Path) -> str:
    """Empty if none ran there.

    A note that cannot be read is an error, or the folder would seem to be unused.
    """
    return (files.read_text(folder / _SESSION) or "").strip()


def folders(store: Store) -> list[Path]:
    return [
        Path(entry.path)
        for entry in files.entries(store.replays)
        if entry.is_dir(follow_symlinks=False)
    ]


def is_held(folder: Path) -> bool:
    return locks.is_locked(folder / _LOCK)


def frozen_for(store: Store, experiment_id: str) -> Path:
    """The folder of the files that each of an experiment's trials starts from."""
    return store.replays / f"{_FROZEN}{experiment_id}"


def is_frozen(folder: Path) -> bool:
    return folder.name.startswith(_FROZEN)


def mark_paused(folder: Path, paused: bool) -> None:
    (folder / _PAUSED).touch() if paused else (folder / _PAUSED).unlink(missing_ok=True)


def is_paused(folder: Path) -> bool:
    return files.exists(folder / _PAUSED)
