"""Deciding whether a session that cannot be read may be the one that a command is after."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from clikae.adapters.registry import ENGINES
from clikae.model.session import Session, SessionRef
from clikae.model.tank import Tank
from clikae.sessions.filters import spellings
from clikae.store.context import Context
from clikae.system import files, log, paths
from clikae.text.errors import UnreadableError

_DEPTH = 3  # codex files a thread by year, month and day, and agy's transcript lies as deep


class Unreadable(NamedTuple):
    """A session or a folder of sessions that could not be read."""

    tank: Tank
    error: UnreadableError
    file: SessionRef | None = None  # None if it is a folder, so that what it holds is not known


def check_none_is_newer(
    context: Context, problems: Iterable[Unreadable], cwd: str, newest: Session | None
) -> None:
    """Raise the error of anything unreadable that may be a newer session of that directory."""
    for problem in problems:
        if problem.file and not problem.file.is_session:
            continue
        adapter = ENGINES[problem.tank.engine].sessions
        names = {
            name
            for spelling in spellings(context, cwd)
            for name in (spelling, paths.composed(spelling))
        }
        for folder in sorted({adapter.folder_for(problem.tank, name) for name in names}):
            if problem.file is None:
                _check_can_list(folder, Path(problem.error.path))
            elif paths.is_inside(problem.file.location, folder) and _is_newer(problem.file, newest):
                raise problem.error


def check_no_copy_is_among(problems: Iterable[Unreadable], session: Session) -> None:
    """Raise the error of an unreadable copy of this session, since it may have gone further."""
    engine = session.tank.engine
    for problem in problems:
        if problem.tank.engine != engine:
            continue
        if problem.file is None and session.id in problem.error.path:
            raise problem.error
        if problem.file and ENGINES[engine].sessions.id_of(problem.file.location) == session.id:
            raise problem.error


def _is_newer(file: SessionRef, session: Session | None) -> bool:
    return session is None or file.changed_ns / 1e9 >= min(session.updated_at, session.changed_at)


def _check_can_list(folder: Path, unreadable: Path) -> None:
    """Only a tank's first unreadable folder is known, and this may be a second."""
    if unreadable in folder.parents and _has_no_subfolder(unreadable):
        return
    try:
        for _ in files.find(folder, "", _DEPTH):
            pass
    except UnreadableError:
        if unreadable in folder.parents:  # name the folder that is at fault, not one below it
            files.entries(unreadable)
        raise


def _has_no_subfolder(folder: Path) -> bool:
    """Whether a folder has no subfolders, even if it cannot be listed.

    Its count of links shows that: one for its name, one for ".", and one for each ".." below.
    """
    try:
        return os.stat(folder).st_nlink == 2
    except OSError as error:
        log.swallowed(error)
        return False
