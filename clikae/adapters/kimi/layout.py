"""Where kimi keeps a session: `sessions/<group>/<id>/`, with a file of records for each agent.

A session's location is the path of its main agent's file.
"""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path

from clikae.model.json_access import instant_at
from clikae.model.tank import Tank
from clikae.system import files

STATE = "state.json"
WIRE = "wire.jsonl"  # kimi's name for a file of records
MAIN_WIRE = f"agents/main/{WIRE}"
# Set by clikae, since kimi's process does not show its arguments: the session that it was given.
SESSION_VARIABLE = "CLIKAE_KIMI_SESSION"


def group_name(cwd: str) -> str:
    """The name of the folder for a directory's sessions, and of its record of trust."""
    slug = re.sub(r"[^a-z0-9._-]+", "-", os.path.basename(cwd).lower()).strip("-")[:40].strip("-")
    digest = hashlib.sha256(os.fsencode(cwd)).hexdigest()[:12]
    return f"wd_{'workspace' if slug in ('', '.', '..') else slug}_{digest}"


def group_of(tank: Tank, cwd: str) -> Path:
    return tank.path / "sessions" / group_name(cwd)


def folder_of(location: str | Path) -> Path:
    """The session's folder, given the file of any of its agents."""
    return Path(location).parents[2]


def trust_file(tank: Tank, cwd: str) -> Path:
    return tank.path / "workspace-trust" / group_name(cwd)


def latest_in(tank: Tank, cwd: str) -> str | None:
    """The id of the session that --continue opens in that directory."""
    group = group_of(tank, str(files.real(cwd)))
    names = [entry.name for entry in files.entries_or_empty(group)]

    def updated_at(name: str) -> float:
        return instant_at(files.read_json_or_empty(group / name / STATE), "updatedAt") or 0

    return max(names, key=updated_at, default=None)
