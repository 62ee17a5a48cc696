"""Following a codex thread, and starting one on a prompt."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.adapters import commandline
from clikae.adapters.codex import arguments
from clikae.model.json_access import text_at
from clikae.model.tank import Tank
from clikae.system.jsonl import last_records

_CHOOSE_A_SESSION = {"--all", "-C", "--cd", "-i", "--image", "--last", "--worktree"}
_NOT_FOR_A_RESUME = {"--cloud", "--ephemeral", "--remote", "--worktree"}


def with_prompt(args: Sequence[str], prompt: str, readable: Path | None) -> list[str]:
    verbs, words = arguments.split(args)
    return [*verbs[:1], *words.without(), *verbs[1:], "--", commandline.joined(prompt, words.positionals)]


def can_resume_with(args: Sequence[str]) -> bool:
    verbs, words = arguments.split(args)
    return not ({"resume", "fork"}.intersection(verbs) or words.has(_NOT_FOR_A_RESUME))


def lasting_flags(args: Sequence[str]) -> list[str]:
    return arguments.split(args)[1].without(_CHOOSE_A_SESSION)


def record_of(tank: Tank, path: Path) -> tuple[Path, bytes]:
    return path, b""


def continues_by_itself(path: Path) -> bool:
    return False


def rejected_reasoning(path: Path) -> bool:
    turn = next((one for one in last_records(path) if text_at(one, "payload", "type") == "task_complete"), None)
    return "invalid_encrypted_content" in (text_at(turn, "payload", "error", "message") or "")
