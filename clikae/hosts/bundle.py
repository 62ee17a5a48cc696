"""A session as one file, to send: a tar archive of a tank that holds that session alone.

The engine's own writer fills that tank and later copies out of it, so only what belongs to a
session ever leaves one tank or enters another.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import tarfile
import tempfile
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from clikae.adapters import copies
from clikae.adapters.registry import ENGINES
from clikae.adapters.storage import JsonLinesFiles
from clikae.hosts.link import MAX_FILE_BYTES
from clikae.model.branch_point import PathRewrite
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.store.store import Store
from clikae.system import files, trees
from clikae.text.errors import CodedError
from clikae.text.message import Message

_MAX_FILES = 20_000
_END = ".clikae-end"  # the last member, without which the archive was cut short
_STALE_SECONDS = 86400
# Reasoning is signed, and the vendor refuses it if a letter has changed.
_SIGNED = re.compile(rb'"signature": ?"')


def can_travel_whole(engine: str) -> bool:
    """Whether an engine's sessions are text files, in which a project's path can be changed."""
    is_in_files = isinstance(ENGINES[engine].sessions.storage, JsonLinesFiles)
    return is_in_files and not ENGINES[engine].machine_wide


@contextmanager
def scratch_tank(store: Store, engine: str, name: str) -> Iterator[Tank]:
    """An empty tank with no login. What a killed carry left is cleared away by a later one."""
    parent = store.cache / "carries"
    files.make_private_folder(parent)
    for entry in files.entries(parent):
        if (files.modified_at(Path(entry.path)) or time.time()) < time.time() - _STALE_SECONDS:
            trees.erase(Path(entry.path))
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        yield Tank(engine, name, files.real(folder))


def pack(store: Store, session: Session, file: IO[bytes]) -> None:
    with scratch_tank(store, session.tank.engine, "outgoing") as tank:
        ENGINES[tank.engine].writer.copy(session, tank, True)
        paths = [entry.path for entry in trees.walk(tank.path) if entry.is_file()]
        if (
            len(paths) > _MAX_FILES
            or sum(Path(one).stat().st_size for one in paths) > MAX_FILE_BYTES
        ):
            raise CodedError("bad_bundle", why=Message("bundle_too_big"))
        with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as archive:
            for path in paths:
                archive.add(path, str(Path(path).relative_to(tank.path)), recursive=False)
            archive.addfile(tarfile.TarInfo(_END))
    file.seek(0)


def unpack(file: IO[bytes], tank: Tank) -> None:
    """Fill a scratch tank. Anything but plain files inside it is refused."""
    size = 0
    try:
        with tarfile.open(fileobj=file, mode="r:gz") as archive:
            for count, member in enumerate(archive):
                size += member.size
                if count > _MAX_FILES or size > MAX_FILE_BYTES:
                    raise CodedError("bad_bundle", why=Message("bundle_too_big"))
                if member.name == _END:
                    _check_to_the_end(archive)
                    return
                _extract(archive, member, tank.path)
    except (tarfile.TarError, EOFError, zlib.error, ValueError):
        pass
    raise CodedError("bad_bundle", why=Message("bundle_cut_short"))


def _check_to_the_end(archive: tarfile.TarFile) -> None:
    """gzip checks its sum only at its end, and a tar's padding comes before that."""
    assert archive.fileobj
    archive.fileobj.read(2 * tarfile.RECORDSIZE)


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    path = Path(member.name)
    contents = archive.extractfile(member) if member.isreg() else None
    if contents is None or path.is_absolute() or ".." in path.parts or not path.parts:
        raise CodedError("bad_bundle", why=Message("bundle_leads_outside", name=member.name[:80]))
    files.make_private_folder((folder / path).parent)
    with open(folder / path, "xb", opener=files.private) as target:
        shutil.copyfileobj(contents, target)


def move_project(
    tank: Tank, location: str, cwd: str, move: PathRewrite, own_copy: str | None
) -> None:
    """Move a scratch tank's session to `cwd`, with its project's new path in every record.

    All else stays byte for byte, so a session that comes back continues `own_copy`.
    """
    # Most engines file a session under a name that is made from its directory.
    wanted = ENGINES[tank.engine].sessions.folder_for(tank, cwd)
    present = next((one for one in Path(location).parents if one.parent == wanted.parent), wanted)
    if present != wanted:
        present.rename(wanted)
    moves = {
        _as_in_json(move, ensure_ascii=False),
        _as_in_json(move, ensure_ascii=not move.old.isascii()),  # engines differ in this
        PathRewrite(f'"{present.name}"', f'"{wanted.name}"'),  # the records may name that folder
    }
    entries = [one for one in trees.walk(tank.path) if one.name.endswith((".json", ".jsonl"))]
    for rewrite in sorted(one for one in moves if one.old != one.new):
        known = _lines_that_name(own_copy, rewrite)
        for entry in filter(os.DirEntry.is_file, entries):
            _rewrite(Path(entry.path), rewrite, known)


def _as_in_json(move: PathRewrite, *, ensure_ascii: bool) -> PathRewrite:
    return PathRewrite(*(json.dumps(path, ensure_ascii=ensure_ascii)[1:-1] for path in move))


def _lines_that_name(own_copy: str | None, move: PathRewrite) -> dict[bytes, bytes]:
    """This machine's lines that name the other one's project, by what they became when sent.

    They had both machines' paths, and then only one, so the rewrite alone cannot restore them.
    """
    outward = PathRewrite(move.new, move.old)
    lines = copies.pieces(Path(own_copy)) if own_copy else ()
    return {_moved(line, outward): line for line in lines if move.old.encode() in line}


def _moved(line: bytes, move: PathRewrite) -> bytes:
    if move.old.encode() not in line or _SIGNED.search(line):
        return line
    text: str = move.applied(line.decode(errors="surrogateescape"))
    return text.encode(errors="surrogateescape")


def _rewrite(path: Path, move: PathRewrite, known: Mapping[bytes, bytes]) -> None:
    with path.open("rb") as lines, files.replacing(path, durable=False) as file:
        file.writelines(known.get(line) or _moved(line, move) for line in lines)
