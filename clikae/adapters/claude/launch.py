"""A launch adds settings: the shared memory, and a status line, which is all that claude tells percentages to."""

from __future__ import annotations

import json
import zlib
from collections.abc import Sequence
from pathlib import Path

from clikae.adapters.claude import arguments
from clikae.model.json_access import Record, record_at, text_at
from clikae.model.tank import Tank
from clikae.system import files, platforms
from clikae.text.errors import UnreadableError

# Without an interval, the figures of claude's start-up probe are not passed on until the first prompt.
_REFRESH_SECONDS = 10


def opens_interface(args: Sequence[str]) -> bool:
    return arguments.opens_interface(args)


def prepare(
    tank: Tank, args: Sequence[str], cwd: str | None, tap: str | None, memory: Path | None
) -> tuple[list[str], dict[str, str]]:
    tap = tap if opens_interface(args) else None
    if not (tap or memory) or not arguments.starts_session(args):
        return list(args), {}
    given, position = arguments.last_value(args, "--settings")
    try:
        settings = _given_settings(given, cwd)
        ours: Record = {}
        if memory:  # claude asks before it writes through a link
            ours["autoMemoryDirectory"] = settings.get("autoMemoryDirectory", str(files.real(memory)))
        own = _users_status_line(tank, args, cwd, settings) if tap else {}
        if tap:
            ours["statusLine"] = {**(own or {"refreshInterval": _REFRESH_SECONDS}), "type": "command", "command": tap}
        merged = json.dumps(settings | ours)
        if given and not _is_inline(given):
            merged = private_file(merged, f"{cwd} {given} {ours}")
    except (UnreadableError, ValueError, OSError, RecursionError):  # claude will say what is wrong with its settings
        return list(args), {}
    # Only the last --settings counts, so ours follows the user's and includes it.
    with_ours = [*args[:position], "--settings", merged, *args[position:]]
    return with_ours, {"CLIKAE_OWN_STATUS_LINE": text_at(own, "command") or ""} if tap else {}


def _is_inline(value: str) -> bool:
    return value.lstrip().startswith("{")


def _given_settings(value: str | None, cwd: str | None) -> Record:
    if value is None:
        return {}
    if _is_inline(value):
        return dict(json.loads(value))
    path = Path(cwd or "", value)
    if not path.is_file():
        raise UnreadableError(path, "it is not a file")
    return files.read_json(path)


def _users_status_line(tank: Tank, args: Sequence[str], cwd: str | None, given: Record) -> Record:
    """The status line that claude would run without ours."""
    sources, _ = arguments.last_value(args, "--setting-sources")
    layers = {"user": tank.path / "settings.json"}
    if cwd:
        layers["project"] = Path(cwd, ".claude/settings.json")
        layers["local"] = Path(cwd, ".claude/settings.local.json")
    line: Record = {}
    for source, path in layers.items():
        if sources is None or source in sources:
            line |= record_at(files.read_json_or_empty(path), "statusLine")  # claude, too, passes over a bad file
    return line | record_at(given, "statusLine")


def private_file(settings: str, origin: str) -> str:
    """A settings file can hold secrets, so its contents stay out of the argument list."""
    folder = platforms.cache_folder() / "launch"
    path = folder / f"settings-{zlib.crc32(ascii(origin).encode()):08x}.json"
    with files.locked(folder / "lock"):
        files.write_text(path, settings, durable=False)
    return str(path)
