"""Starting agy on a prompt. It refuses one that no flag introduces."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.adapters import commandline
from clikae.model.tank import Tank

_SWITCHES = {"-c", "--continue", "--dangerously-skip-permissions", "--disable-slash-commands", "--sandbox"}
_HEADLESS = ("-p", "--print", "--prompt")
_PROMPTS = (*_HEADLESS, "-i", "--prompt-interactive")


def with_prompt(args: Sequence[str], prompt: str, readable: Path | None) -> list[str]:
    words = commandline.split(args, _SWITCHES, {*_PROMPTS, "--add-dir", "--log-file"})
    own = [flag for flag in words.flags if flag[0] in _PROMPTS]
    mode = "-p" if any(flag[0] in _HEADLESS for flag in own) else "-i"
    prompt = commandline.joined(prompt, [*(text for flag in own for text in flag[1:]), *words.positionals])
    return [*words.without(_PROMPTS), *(["--add-dir", str(readable)] if readable else []), mode, prompt]


def can_resume_with(args: Sequence[str]) -> bool:
    return not commandline.split(args, _SWITCHES, _PROMPTS).has({"-c", "--continue", "--conversation"})


def lasting_flags(args: Sequence[str]) -> list[str]:
    return commandline.split(args, _SWITCHES, _PROMPTS).without({*_PROMPTS, "-c", "--continue", "--conversation"})


def record_of(tank: Tank, path: Path) -> tuple[Path, bytes]:
    return path, b""


def continues_by_itself(path: Path) -> bool:
    return False


def rejected_reasoning(path: Path) -> bool:
    return False
