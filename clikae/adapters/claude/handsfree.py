"""Following a claude session, and starting one on a prompt."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.adapters import commandline
from clikae.model.json_access import text_at
from clikae.model.tank import Tank
from clikae.system.jsonl import last_records

_SWITCHES = set(
    """--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome -c
    --continue --dangerously-skip-permissions --disable-slash-commands --fork-session --ide --no-chrome
    --no-session-persistence -p --print --restricted --safe-mode --strict-mcp-config --tmux --verbose""".split()
)
_TEXTS = set(
    """--agents --append-system-prompt --append-system-prompt-file --debug-file --json-schema -n --name --plugin-dir
    -r --resume --settings --system-prompt --system-prompt-file""".split()
)
_LISTS = set(
    """--add-dir --allowed-tools --allowedTools --betas --disallowed-tools --disallowedTools --file --mcp-config
    --tools""".split()
)
_CHOOSE_A_SESSION = set(
    """-c --continue --file --fork-session --from-pr -n --name -r --resume --session-id --teleport --tmux -w
    --worktree""".split()
)
_NOT_FOR_A_RESUME = (_CHOOSE_A_SESSION - {"--file", "-n", "--name"}) | {"--no-session-persistence"}


def with_prompt(args: Sequence[str], prompt: str, readable: Path | None) -> list[str]:
    words = commandline.split(args, _SWITCHES, _TEXTS, _LISTS)
    access = ["--add-dir", str(readable)] if readable else []
    return [*words.without(), *access, "--", commandline.joined(prompt, words.positionals)]


def can_resume_with(args: Sequence[str]) -> bool:
    return not commandline.split(args, _SWITCHES, _TEXTS, _LISTS).has(_NOT_FOR_A_RESUME)


def lasting_flags(args: Sequence[str]) -> list[str]:
    return commandline.split(args, _SWITCHES, _TEXTS, _LISTS).without(_CHOOSE_A_SESSION)


def record_of(tank: Tank, path: Path) -> tuple[Path, bytes]:
    return path, b""


def continues_by_itself(path: Path) -> bool:
    for record in last_records(path):
        if record.get("type") == "assistant":
            return False
        if record.get("type") == "system" and "automatic" in (notice := (text_at(record, "content") or "").lower()):
            return "cancel" not in notice and "stopped" not in notice
    return False


def rejected_reasoning(path: Path) -> bool:
    return False  # claude drops the blocks and tries again by itself
