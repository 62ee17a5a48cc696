"""Reading and writing files without ever losing one."""

from __future__ import annotations

import errno
import fcntl
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from clikae.model.json_access import Record
from clikae.system import log
from clikae.text.errors import UnreadableError
from clikae.text.message import Message

T = TypeVar("T")

MAX_DOCUMENT_BYTES = 64 * 2**20
_ABSENT = (FileNotFoundError, NotADirectoryError)


class ExplainedError(OSError):
    """A failure to read a file, with a cause and advice of its own."""

    def __init__(self, path: Path, why: str, advice: str) -> None:
        super().__init__(errno.EIO, why, str(path))
        self.why = why
        self.advice = advice


def unreadable(path: Path | str, error: OSError) -> UnreadableError:
    """The error to show for a file or folder that the system would not read."""
    if isinstance(error, ExplainedError):
        return UnreadableError(path, error.why, error.advice)
    if isinstance(error, PermissionError):
        return UnreadableError(path, Message("permission_denied"), Message("check_owner"))
    return UnreadableError(path, str(error.strerror).lower())


def _read(path: Path, read: Callable[[], str]) -> str | None:
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise UnreadableError(
                path, Message("over_megabytes", megabytes=MAX_DOCUMENT_BYTES >> 20)
            )
        return read()
    except _ABSENT:
        return None
    except UnicodeDecodeError:
        raise UnreadableError(path, Message("not_utf8"), Message("save_as_utf8")) from None
    except OSError as error:
        raise unreadable(path, error) from None


def read_text(path: Path) -> str | None:
    """The file's text, or None if there is no such file."""
    return _read(path, lambda: path.read_text("utf-8-sig"))


def read_with_line_ends(path: Path) -> str | None:
    """Like `read_text`, with the line ends left as they are."""
    return _read(path, lambda: path.read_bytes().decode("utf-8-sig"))


def read_exactly(path: Path) -> str | None:
    """Like `read_text`, but `write_text` would give the very same bytes back."""
    return _read(path, lambda: path.read_bytes().decode("utf-8", "surrogateescape"))


def read_json(path: Path) -> Record:
    """The JSON object in a file, or an empty one if there is no such file."""
    text = read_text(path)
    try:
        # Racing writers can leave a stale tail after a whole document.
        value = {} if text is None else json.JSONDecoder().raw_decode(text.lstrip())[0]
    except (ValueError, RecursionError):
        raise UnreadableError(path, Message("not_valid_json")) from None
    if not isinstance(value, dict):
        raise UnreadableError(path, Message("not_json_object"))
    return value


def read_json_or_empty(path: Path) -> Record:
    try:
        return read_json(path)
    except UnreadableError as error:
        log.swallowed(error)
        return {}


def modified_at(path: Path) -> float | None:
    try:
        return path.stat().st_mtime
    except OSError:
        return None


def exists(path: Path | str) -> bool:
    """Whether anything has that name, even a broken link. Not being able to tell is an error."""
    try:
        os.lstat(path)
    except _ABSENT:
        return False
    except OSError as error:
        raise unreadable(path, error) from None
    return True


def entries(folder: Path | str) -> list[os.DirEntry[str]]:
    """What a folder holds.

    One that is missing holds nothing. One that cannot be read is an error.
    """
    try:
        with os.scandir(folder) as listing:
            return list(listing)
    except _ABSENT:
        return []
    except OSError as error:
        raise unreadable(folder, error) from None


def entries_or_empty(folder: Path | str) -> list[os.DirEntry[str]]:
    """Like `entries`, for when no harm comes of passing over a folder that cannot be read."""
    try:
        return entries(folder)
    except UnreadableError as error:
        log.swallowed(error)
        return []


def find(
    folder: Path | str, suffix: str | tuple[str, ...], depth: int, others: list[str] | None = None
) -> Iterator[tuple[str, os.stat_result]]:
    """The path and status of each file with that suffix, down to `depth` folders below this one.

    If something cannot be read, the error is raised last. So a caller that catches it has all the
    other files. `others` is given the paths of this folder's entries that are passed over.
    """
    failure = None
    for entry in entries(folder):
        try:
            if entry.name.endswith(suffix) and entry.is_file():
                yield entry.path, entry.stat()
            elif depth and entry.is_dir():
                yield from find(entry.path, suffix, depth - 1)
            elif others is not None:
                others.append(entry.path)
        except UnreadableError as error:
            failure = failure or error
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ELOOP):
                # Gone since the listing, or a loop of links.
                failure = failure or unreadable(entry.path, error)
    if failure:
        raise failure


def readable(found: Iterable[T]) -> tuple[list[T], UnreadableError | None]:
    """All that a search such as `find` yields, with its error if something could not be read."""
    kept = []
    try:
        for item in found:
            kept.append(item)
    except UnreadableError as error:
        return kept, error
    return kept, None


def readable_only(found: Iterable[T]) -> list[T]:
    """Like `readable`, for when no harm comes of passing over what cannot be read."""
    kept, error = readable(found)
    if error:
        log.swallowed(error)
    return kept


def real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def place_to_write(path: Path) -> Path:
    """Through its links.

    One into a folder that is gone may be waiting for a disk, so that folder is never made.
    """
    target = real(path)
    if not target.parent.is_dir():
        for step in (path, *path.parents):
            _refuse_if_dangling(step)
    return target


def _refuse_if_dangling(path: Path) -> None:
    if path.is_symlink() and not path.exists():
        raise FileNotFoundError(errno.ENOENT, Message("dangling_link"), str(path))


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.clikae-draft")


def make_private_folder(folder: Path) -> None:
    if not folder.is_dir():
        _refuse_if_dangling(folder)
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def sync(descriptor: int) -> None:
    """Wait until a file's data would survive a power cut.

    On macOS, `fsync` alone leaves it in the drive's cache.
    """
    full_sync = getattr(fcntl, "F_FULLFSYNC", None)
    if full_sync:
        with suppress(OSError):  # network disks do not offer it
            fcntl.fcntl(descriptor, full_sync)
            return
    os.fsync(descriptor)


@contextmanager
def locked(path: Path, if_slow: Callable[[], None] | None = None) -> Iterator[None]:
    """Wait for, and hold, an exclusive lock. The kernel releases it if the process dies.

    `if_slow` is called, on another thread, once the wait has lasted a second.
    """
    make_private_folder(path.parent)
    with open(path, "ab", opener=private) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _wait_for_lock(file, if_slow)
        yield


def _wait_for_lock(file: BinaryIO, if_slow: Callable[[], None] | None) -> None:
    import threading

    timer = threading.Timer(1, if_slow or (lambda: None))
    timer.daemon = True
    timer.start()
    try:
        fcntl.flock(file, fcntl.LOCK_EX)
    finally:
        timer.cancel()


@contextmanager
def replacing(path: Path, *, durable: bool = True, mode: int = 0o600) -> Iterator[BinaryIO]:
    """Write a file all at once or not at all, through its symlink and keeping its mode.

    The caller holds a lock. That lets the draft have a fixed name, so the next run reuses one left
    by a kill.
    """
    path = place_to_write(path)
    make_private_folder(path.parent)
    draft = draft_of(path)
    try:
        draft.unlink(missing_ok=True)
        with open(draft, "wb", opener=private) as file:
            yield file
            os.fchmod(file.fileno(), path.stat().st_mode & 0o7777 if path.exists() else mode)
            if durable:
                file.flush()
                sync(file.fileno())
        draft.replace(path)
    except BaseException as error:
        if os.path.lexists(draft):
            draft.unlink()
        if isinstance(error, OSError) and error.filename in (None, str(draft)):
            error.filename = str(path)
        raise


def write_text(path: Path, text: str, *, durable: bool = True, mode: int = 0o600) -> None:
    """Like `replacing`, and only if the file would change."""
    data = text.encode("utf-8", "surrogateescape")
    if not path.is_file() or path.read_bytes() != data:
        with replacing(path, durable=durable, mode=mode) as file:
            file.write(data)


def append_line(path: Path, line: str) -> None:
    make_private_folder(path.parent)
    with open(path, "ab+", opener=private) as file:
        torn = file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
        file.write((b"\n" if torn else b"") + line.encode("utf-8", "replace") + b"\n")


def copy(source: Path, destination: Path) -> None:
    """Like `replacing`, with another file's bytes, and only if they differ."""
    import filecmp
    import shutil

    if not (destination.is_file() and filecmp.cmp(source, destination, shallow=False)):
        with source.open("rb") as original, replacing(destination) as file:
            shutil.copyfileobj(original, file)
