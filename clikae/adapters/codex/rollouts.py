"""Finding codex's rollout files, and following the chain that a fork or a revert leaves."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from clikae.adapters.reading import files_under
from clikae.model.json_access import Record, number_at, record_at, text_at
from clikae.model.json_output import iso
from clikae.model.session import SessionRef
from clikae.system import files
from clikae.system.jsonl import (
    MAX_LINE_BYTES,
    Lines,
    dumps,
    open_plain,
    parse,
    records_in,
    records_or_none,
)
from clikae.text.errors import UnreadableError

FOLDERS = ("sessions", "archived_sessions")
_SUFFIXES = (".jsonl", ".jsonl.zst")
_NAME_PREFIX = len("rollout-2000-01-01T00-00-00-")
_MAX_CHAIN = 500


def rollouts(home: Path, folders: tuple[str, ...] = FOLDERS) -> Iterator[SessionRef]:
    for folder in folders:
        yield from files_under(home / folder, _SUFFIXES, depth=3)


def ids_in_name(path: str) -> tuple[str, str]:
    """The thread's id and the file's own, which differ after a revert:
    `…-<thread>_<file>.jsonl`.
    """
    name = path.rpartition("/")[2].removesuffix(".zst").removesuffix(".jsonl")
    thread, _, own = (name[_NAME_PREFIX:] or name).partition("_")
    return thread, own or thread


def home_of(path: Path) -> Path:
    return next((folder.parent for folder in path.parents if folder.name in FOLDERS), path.parent)


def header(path: Path | str) -> Record:
    first = next(islice(records_in(path), 1), {})
    return record_at(first, "payload") if first.get("type") == "session_meta" else first


def is_subagent(header: Record) -> bool:
    return header.get("thread_source") == "subagent" or "subagent" in record_at(header, "source")


def base_of(path: str) -> str | None:
    """The id of the file that this one continues. Headers are large, so few are parsed."""
    try:
        with open_plain(path, 2**15) as file:
            first = file.readline(MAX_LINE_BYTES)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise files.unreadable(path, error) from None
    return (
        text_at(parse(first), "payload", "history_base", "thread_id")
        if b'"history_base"' in first
        else None
    )


def by_own_id(home: Path) -> dict[str, Path]:
    # In this order, a plain file wins over its packed twin, and a live one over an archived one.
    found = sorted(
        rollouts(home),
        key=lambda file: ("/archived_sessions/" not in file.location, rank(file.location)),
    )
    return {ids_in_name(file.location)[1]: Path(file.location) for file in found}


def files_of(home: Path, thread: str) -> list[Path]:
    """A thread's files, the first one first. Only their names are read."""
    if not re.fullmatch(r"[\w-]+", thread):  # it goes into a pattern
        return []
    name = f"rollout-*{thread}*.jsonl*"
    found = [*home.glob(f"sessions/*/*/*/{name}"), *home.glob(f"archived_sessions/{name}")]
    return sorted(found, key=lambda path: rank(str(path)))


def ancestors(path: Path) -> list[tuple[Path, float]]:
    """The files that this one continues, oldest first, each with the ordinal at which it is cut
    off.
    """
    chain: dict[Path, float] = {}
    known: dict[str, Path] | None = None
    cut = float("inf")
    while (base := record_at(header(path), "history_base")) and len(chain) < _MAX_CHAIN:
        known = known or by_own_id(home_of(path))
        found = known.get(text_at(base, "thread_id") or "")
        if found is None or (path := found) in chain:
            break
        chain[path] = cut = min(cut, number_at(base, "end_ordinal_exclusive") or 0)
    return list(reversed(chain.items()))


def inherited_lines(
    path: Path, lines_of: Callable[[Path], Iterable[bytes]] = Lines
) -> Iterator[bytes]:
    for ancestor, cut in ancestors(path):
        for line in lines_of(ancestor):
            # The ordinal comes before the payload, which need not be parsed for it.
            envelope = parse(line.partition(b',"type"')[0] + b"}") or parse(line)
            if (number_at(envelope, "ordinal") or 0) >= cut:
                break
            if b'"session_meta"' not in line[:200]:
                yield line


def current_files(home: Path) -> dict[str, SessionRef]:
    """The file that each thread is written to. A revert starts a new one; plain beats packed."""
    current, failure = readable_current_files(home)
    if failure:
        raise failure
    return current


def readable_current_files(home: Path) -> tuple[dict[str, SessionRef], UnreadableError | None]:
    """Like `current_files`, of the folders that can be read, with the error for one that cannot."""
    found, error = files.readable(rollouts(home, FOLDERS[:1]))
    return current_among(found), error


def current_among(found: Iterable[SessionRef]) -> dict[str, SessionRef]:
    current: dict[str, SessionRef] = {}
    for file in found:
        thread, _ = ids_in_name(file.location)
        if thread not in current or rank(file.location) > rank(current[thread].location):
            current[thread] = file
    return current


def rank(path: str) -> tuple[bool, str, bool]:
    thread, own = ids_in_name(path)
    # A revert beats the original, a later revert beats an earlier one (its id begins with its
    # time), and a plain file beats a compressed one.
    return own != thread, own, not path.endswith(".zst")


def new_id(after: str = "") -> str:
    """A version 7 UUID, as codex makes. It sorts after that one, whatever the clock has done."""
    found = re.match(r"[0-9a-f]{8}-[0-9a-f]{4}(?=-7)", after)
    earlier = int(found[0].replace("-", ""), 16) if found else 0
    digits = f"{max(int(time.time() * 1000), earlier + 1):012x}7{os.urandom(10).hex()}"
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-8{digits[17:20]}-{digits[20:32]}"


def new_path(home: Path, ids: str) -> Path:
    return home / time.strftime(f"sessions/%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S-{ids}.jsonl")


def set_title(home: Path, thread: str, title: str) -> None:
    row = {"id": thread, "thread_name": title, "updated_at": iso(time.time())}
    files.append_line(home / "session_index.jsonl", dumps([row]).rstrip())


def titles(home: Path) -> dict[str | None, str | None]:
    path = os.path.join(home, "session_index.jsonl")
    # If it cannot be read, each session is still listed, under its first prompt.
    return {text_at(row, "id"): text_at(row, "thread_name") for row in records_or_none(path)}
