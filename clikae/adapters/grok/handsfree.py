"""Following a grok session, and starting one on a prompt."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.adapters import commandline
from clikae.model.json_access import text_at
from clikae.model.tank import Tank
from clikae.system.jsonl import last_records

_SWITCHES = set(
    """--always-approve -c --continue --debug --disable-web-search --fork-session --fullscreen --leader --minimal
    --no-alt-screen --no-memory --no-plan --no-subagents --oauth --restore-code --trust --verbatim""".split()
)
_HEADLESS = ("-p", "--single")
_TEXTS = set(
    """--agents --allow --cwd --debug-file --deny --json-schema -r --resume --rules --system-prompt-override -p
    --single""".split()
)
_CHOOSE_A_SESSION = set(
    """-c --continue --cwd --fork-session -r --restore-code --resume -s --session-id -w --worktree
    --worktree-ref""".split()
)
# grok reads these instructions only when it begins a session.
_NOT_FOR_A_RESUME = _CHOOSE_A_SESSION | {"--rules", "--system-prompt", "--system-prompt-override"}


def with_prompt(args: Sequence[str], prompt: str, readable: Path | None) -> list[str]:
    words = commandline.split(args, _SWITCHES, _TEXTS)
    headless = [flag for flag in words.flags if flag[0].partition("=")[0] in _HEADLESS]
    given = [text for flag in headless for text in (flag[1:] or flag[0].split("=", 1)[1:])]
    prompt = commandline.joined(prompt, [*given, *words.positionals])
    return [*words.without(_HEADLESS), *([f"--single={prompt}"] if headless else ["--", prompt])]


def can_resume_with(args: Sequence[str]) -> bool:
    return not commandline.split(args, _SWITCHES, _TEXTS).has(_NOT_FOR_A_RESUME)


def lasting_flags(args: Sequence[str]) -> list[str]:
    return commandline.split(args, _SWITCHES, _TEXTS).without(_CHOOSE_A_SESSION)


def record_of(tank: Tank, path: Path) -> tuple[Path, bytes]:
    return tank.path / "logs/unified.jsonl", path.parent.name.encode()


def continues_by_itself(path: Path) -> bool:
    return False


def rejected_reasoning(path: Path) -> bool:
    updates = (record.get("params") for record in last_records(path))
    turn = next((one for one in updates if text_at(one, "update", "sessionUpdate") == "turn_completed"), None)
    return "encrypted_content" in (text_at(turn, "update", "agent_result") or "")
