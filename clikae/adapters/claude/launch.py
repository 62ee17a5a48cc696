"""Building claude's command line.

A launch adds settings for the shared memory, and for a status line, which is the only place where
claude gives percentages.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters import commandline
from clikae.adapters.abilities.launch import LaunchRules, any_transcript_changed
from clikae.adapters.claude import arguments
from clikae.adapters.claude.arguments import opens_interface
from clikae.model.intent import LATEST, Intent
from clikae.model.json_access import Record, record_at, text_at
from clikae.model.tank import Tank
from clikae.system import files, log, platforms
from clikae.text.errors import UnreadableError
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.model.session import Session
    from clikae.model.setup import EphemeralLaunch


# Without an interval, the figures of claude's start-up probe are not passed on until the first
# prompt.
_REFRESH_SECONDS = 10
_SWITCHES = set(
    """--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader
    --bare --brief --chrome -c --continue --dangerously-skip-permissions
    --disable-slash-commands --fork-session --ide --no-chrome --no-session-persistence
    -p --print --restricted --safe-mode --strict-mcp-config --tmux --verbose""".split()
)
_TEXTS = set(
    """--agents --append-system-prompt --append-system-prompt-file --debug-file
    --json-schema -n --name --plugin-dir -r --resume --settings --system-prompt
    --system-prompt-file""".split()
)
_LISTS = set(
    """--add-dir --allowed-tools --allowedTools --betas --disallowed-tools
    --disallowedTools --file --mcp-config --tools""".split()
)
_CHOOSE_A_SESSION = set(
    """-c --continue --file --fork-session --from-pr -n --name -r --resume --session-id
    --teleport --tmux -w --worktree""".split()
)
_OF_THE_PROGRAM = ("install", "update", "upgrade")
_NOT_FOR_A_RESUME = (_CHOOSE_A_SESSION - {"--file", "-n", "--name"}) | {"--no-session-persistence"}


class ClaudeLaunch(LaunchRules):
    """claude's command line."""

    can_be_ephemeral = True

    def opens_interface(self, args: Sequence[str]) -> bool:
        return arguments.opens_interface(args)

    def intent_of(self, args: Sequence[str]) -> Intent:
        words = commandline.split(args, _SWITCHES, _TEXTS, _LISTS)
        command = arguments.command_in(args, words.positionals)
        if command in _OF_THE_PROGRAM or words.has(("-h", "--help", "-v", "--version")):
            return Intent("program")
        if command not in (None, "ultrareview"):
            return Intent("tank")
        named = words.value(("-r", "--resume"))
        is_latest = named == "" or words.has(("-c", "--continue", "-cp", "-pc"))
        return Intent(session=LATEST if is_latest else named)

    def prepare(
        self,
        tank: Tank,
        args: Sequence[str],
        cwd: str | None,
        recorder: str | None,
        memory: Path | None,
    ) -> tuple[list[str], dict[str, str]]:
        recorder = recorder if opens_interface(args) else None
        if not (recorder or memory) or not arguments.starts_session(args):
            return list(args), {}
        given, position = arguments.last_value(args, "--settings")
        try:
            settings = _given_settings(given, cwd)
            ours: Record = {}
            if memory:  # claude asks before it writes through a link
                ours["autoMemoryDirectory"] = settings.get(
                    "autoMemoryDirectory", str(files.real(memory))
                )
            own = _users_status_line(tank, args, cwd, settings) if recorder else {}
            if recorder:
                ours["statusLine"] = {
                    **(own or {"refreshInterval": _REFRESH_SECONDS}),
                    "type": "command",
                    "command": recorder,
                }
            merged = json.dumps(settings | ours)
            if given and not _is_inline(given):
                merged = private_file(merged, f"{cwd} {given} {ours}")
        except (UnreadableError, ValueError, OSError, RecursionError) as error:
            # claude will say what is wrong with its settings
            log.swallowed(error)
            return list(args), {}
        # Only the last --settings counts, so ours follows the user's and includes it.
        with_ours = [*args[:position], "--settings", merged, *args[position:]]
        return with_ours, {
            "CLIKAE_OWN_STATUS_LINE": text_at(own, "command") or ""
        } if recorder else {}

    def resume_args(self, session: Session, args: Sequence[str], carried: bool) -> list[str]:
        added = []
        if carried:
            # Older versions refuse these flags. The matching records show that this one has them.
            recorded = _recorded(session, {b'"prompt_snapshot"', b'"session-owner"'})
            chosen, _ = arguments.last_value(args, "--system-prompt-snapshot")
            if b'"prompt_snapshot"' in recorded and not chosen:
                # The recorded prompt names the old tank's memory.
                added += ["--system-prompt-snapshot", "off"]
            if b'"session-owner"' in recorded and arguments.is_headless(args):
                # On a terminal, claude asks.
                added += ["--allow-account-switch"]
        return ["--resume", session.id, *added, *args]

    def with_prompt(self, args: Sequence[str], prompt: str, readable: Path | None) -> list[str]:
        words = commandline.split(args, _SWITCHES, _TEXTS, _LISTS)
        access = ["--add-dir", str(readable)] if readable else []
        return [*words.without(), *access, "--", commandline.joined(prompt, words.positionals)]

    def can_resume_with(self, args: Sequence[str]) -> bool:
        return not commandline.split(args, _SWITCHES, _TEXTS, _LISTS).has(_NOT_FOR_A_RESUME)

    def lasting_flags(self, args: Sequence[str]) -> list[str]:
        return commandline.split(args, _SWITCHES, _TEXTS, _LISTS).without(_CHOOSE_A_SESSION)

    def may_have_recorded_since(self, tank: Tank, moment: float) -> bool:
        return any_transcript_changed(tank.path / "projects", moment)

    def ephemeral(self, tank: Tank, args: Sequence[str], scratch: Path) -> EphemeralLaunch:
        from clikae.adapters.claude.ephemeral import ephemeral_launch

        return ephemeral_launch(tank, args, scratch)


def _is_inline(value: str) -> bool:
    return value.lstrip().startswith("{")


def _given_settings(value: str | None, cwd: str | None) -> Record:
    if value is None:
        return {}
    if _is_inline(value):
        return dict(json.loads(value))
    path = Path(cwd or "", value)
    if not path.is_file():
        raise UnreadableError(path, Message("not_a_file"))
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
            # claude, too, passes over a bad file.
            line |= record_at(files.read_json_or_empty(path), "statusLine")
    return line | record_at(given, "statusLine")


def private_file(settings: str, origin: str) -> str:
    """Write settings to a file that only the user can read.

    A settings file can hold secrets, so its contents stay out of the argument list.
    """
    folder = platforms.cache_folder() / "launch"
    path = folder / f"settings-{zlib.crc32(ascii(origin).encode()):08x}.json"
    with files.locked(folder / "lock"):
        files.write_text(path, settings, durable=False)
    return str(path)


def _recorded(session: Session, marks: set[bytes]) -> set[bytes]:
    from clikae.adapters.reading import HEAD_BYTES
    from clikae.system.jsonl import Lines

    found: set[bytes] = set()
    for line in Lines(Path(session.location)):
        found.update(mark for mark in marks if mark in line[:HEAD_BYTES])
        if found == marks:
            break
    return found
