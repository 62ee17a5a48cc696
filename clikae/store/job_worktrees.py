"""Where jobs' worktrees are, and which project each was made from.

A session outlives its worktree, and must stay under its project's binding. git forgets a worktree
that is removed, so the link is kept here, and is never cleared.
"""

from __future__ import annotations

import json
import os
from pathlib import Path

from clikae.store.store import Store
from clikae.system import files, projects

FORMAT = 1


def folder_of(store: Store) -> Path:
    return files.real(store.root / "jobs") / "worktrees"


def is_taken(store: Store, name: str) -> bool:
    """Whether a worktree has that name, or ever had."""
    return os.path.lexists(folder_of(store) / name) or os.path.lexists(_link_of(store, name))


def record(store: Store, worktree: str, made_from: projects.Checkout) -> None:
    checkouts = list(dict.fromkeys([str(made_from.main), str(made_from.top)]))
    link = _link_of(store, Path(worktree).name)
    files.make_private_folder(link.parent)
    files.write_text(link, json.dumps({"format": FORMAT, "checkouts": checkouts}))


def folders_covering(store: Store, directory: str) -> list[Path] | None:
    """Like `projects.folders_covering`, also for a job's worktree that has gone.

    None if the directory is in such a worktree, and its project is not known.
    """
    own = projects.folders_covering(directory)
    here = files.real(directory)
    parent = folder_of(store)
    if parent not in here.parents:
        return own
    name, *below = here.relative_to(parent).parts
    link = files.read_json_or_empty(_link_of(store, name))
    checkouts = link.get("checkouts") if link.get("format") == FORMAT else None
    if not isinstance(checkouts, list):
        return own if os.path.exists(parent / name / ".git") else None
    originals = [Path(str(top), *below) for top in checkouts]
    return [folder for one in originals for folder in projects.folders_covering(one)] + own


def _link_of(store: Store, name: str) -> Path:
    return store.root / "jobs" / "projects" / f"{name}.json"
