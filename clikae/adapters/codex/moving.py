"""codex's database names each thread's file by its full path, and a thread whose file is not there will not resume."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from fnmatch import fnmatch
from pathlib import Path

from clikae.system import files
from clikae.text.errors import ClikaeError

_REPOINT = """
UPDATE threads SET rollout_path = :new || substr(rollout_path, length(:old) + 1)
WHERE substr(rollout_path, 1, length(:old)) = :old
"""


def follow(folder: Path, old: str, new: str) -> None:
    for path in (Path(entry.path) for entry in files.entries(folder) if fnmatch(entry.name, "state_*.sqlite")):
        try:
            with closing(sqlite3.connect(path, timeout=10)) as database, database:
                if any(column[1] == "rollout_path" for column in database.execute("PRAGMA table_info(threads)")):
                    database.execute(_REPOINT, {"old": f"{old}/", "new": f"{new}/"})
        except sqlite3.Error as error:
            raise ClikaeError(f"Cannot update codex's {path.name}: {error}", "Close codex, and try again.") from None
