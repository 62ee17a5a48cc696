"""codex's sandbox: the folders that it may write in, and the calls that it stopped."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from clikae.model.json_access import instant_at, joined_text, record_at
from clikae.system.jsonl import Lines, parse

ROOTS_SETTING = "sandbox_workspace_write.writable_roots"

_REJECTED = {
    "apply_patch": r"(?m)^patch rejected",
    "shell": r"(?m)^approval policy is \w+; reject|^exec command rejected|^`.*` rejected",
}
_FAILED = r'"exit_code": ?[1-9]|(?:exited with code|Exit code:) [1-9]'
_BLOCKED = r"(?i)read-only file system|operation not permitted"  # on Linux, and on macOS


def writable_roots(folders: Iterable[Path | str]) -> list[str]:
    """The folders with their links resolved.

    On macOS, one link in one root makes codex refuse every command.
    """
    expanded = map(os.path.expanduser, folders)
    # A relative one, from the user's own settings, is left for codex to place.
    return [os.path.realpath(folder) if os.path.isabs(folder) else folder for folder in expanded]


def denied_tools(rollout: Path, since: float) -> Iterator[str]:
    """The tool of each call that was stopped.

    codex tells only the model of these, so they are read from its output.
    """
    for line in Lines(rollout):
        if (
            b'_call_output"' not in line[:200]
            or (instant_at(record := parse(line), "timestamp") or 0) < since
        ):
            continue
        output = joined_text(record_at(record, "payload").get("output"))
        yield from (tool for tool, sign in _REJECTED.items() if re.search(sign, output))
        if re.search(_FAILED, output) and re.search(_BLOCKED, output):
            yield "shell"
