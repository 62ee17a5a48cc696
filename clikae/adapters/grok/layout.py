"""Where grok keeps a session: `sessions/<group>/<id>/`, with these files in it."""

from __future__ import annotations

from urllib.parse import quote

UPDATES = "updates.jsonl"


HISTORY = "chat_history.jsonl"


SUMMARY = "summary.json"


IMPORTED_MODEL = "imported"  # in the summary of an import. grok falls back on its default
_MAX_GROUP_BYTES = 255


def group_name(cwd: str) -> str | None:
    """The name of the folder for a directory's sessions. None if the path is too long to be one."""
    name = quote(cwd, safe="", errors="replace")
    return name if len(name) <= _MAX_GROUP_BYTES else None
