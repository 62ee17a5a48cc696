"""What a queued job's engine said and did, and what its check printed, as plain text."""

from __future__ import annotations

from pathlib import Path

from clikae.model.plain_text import printable
from clikae.store import job_queue
from clikae.store.store import Store
from clikae.system import files, log

MAX_BYTES = 20 * 10**6


def folder_of(store: Store, job_id: int) -> Path:
    return job_queue.folder_of(store) / "output" / str(job_id)


def _path_of(store: Store, job_id: int) -> Path:
    return folder_of(store, job_id) / "output.log"


def add(store: Store, job_id: int, text: str) -> None:
    path = _path_of(store, job_id)
    if not text.strip():
        return
    with log.ignoring(OSError):  # a full disk must not end the job
        files.make_private_folder(path.parent)
        with open(path, "ab", opener=files.private) as file:
            room = max(0, MAX_BYTES - file.tell())
            file.write(f"{printable(text).rstrip()}\n".encode()[:room])


def read(store: Store, job_id: int, start: int = 0) -> tuple[str, int]:
    """The text from a position on, and the position of its end. A negative one is from the end."""
    try:
        with open(_path_of(store, job_id), "rb") as file:
            size = file.seek(0, 2)
            file.seek(max(0, size + start) if start < 0 else start)
            return file.read().decode(errors="replace"), file.tell()
    except FileNotFoundError:
        return "", 0
