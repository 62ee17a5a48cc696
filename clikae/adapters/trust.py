"""Which folders a user has told an engine to trust."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from clikae.model.errors import UnreadableError
from clikae.model.fields import record_at
from clikae.system import files


def covering(cwd: str) -> Iterator[str]:
    """The folders whose trust extends to this one: itself and its parents, within a git repository."""
    for folder in (Path(cwd), *Path(cwd).parents):
        yield str(folder)
        if (folder / ".git").exists():
            return


def copy_entry(source: Path, target: Path, table: str, cwd: str) -> None:
    """Copy a folder's entry between two TOML files, unless the target has an opinion of its own."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        theirs, ours = (tomlkit.parse(files.read_text(path) or "") for path in (source, target))
        known, entries = record_at(ours.unwrap(), table), record_at(theirs.unwrap(), table)
        folder = next((folder for folder in covering(cwd) if folder in entries or folder in known), None)
        if folder and folder not in known:
            ours.setdefault(table, tomlkit.table(is_super_table=True))[folder] = entries[folder]
            files.write_text(target, tomlkit.dumps(ours))
    except (UnreadableError, TOMLKitError, TypeError):  # the engine will ask
        return
