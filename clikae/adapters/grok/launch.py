"""The parts of grok's command line that clikae needs to know."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters import commandline
from clikae.adapters.abilities.launch import LaunchRules, any_transcript_changed
from clikae.model.intent import LATEST, Intent
from clikae.model.tank import Tank

if TYPE_CHECKING:
    from clikae.model.session import Session
    from clikae.model.setup import EphemeralLaunch


_COMMANDS = set(
    """agent clone completions cursor-worker disk-usage doctor du export help inspect leader
    login logout mcp memory models plugin sessions setup trace update usage v version worktree
    wrap""".split()
)
# An update puts the program in GROK_HOME, so it must not run on a tank.
_OF_THE_PROGRAM = ("completions", "help", "update", "v", "version", "wrap")
_ON_A_SESSION = ("export", "trace", "usage")
_NO_INTERFACE = {
    "-p",
    "--single",
    "--prompt-file",
    "--prompt-json",
    "-h",
    "--help",
    "-v",
    "--version",
}
_SWITCHES = set(
    """--always-approve -c --continue --debug --disable-web-search --fork-session
    --fullscreen --leader --minimal --no-alt-screen --no-memory --no-plan --no-subagents
    --oauth --restore-code --trust --verbatim""".split()
)
_HEADLESS = ("-p", "--single")
_TEXTS = set(
    """--agents --allow --cwd --debug-file --deny --json-schema -r --resume --rules
    --system-prompt-override -p --single""".split()
)
_CHOOSE_A_SESSION = set(
    """-c --continue --cwd --fork-session -r --restore-code --resume -s --session-id -w --worktree
    --worktree-ref""".split()
)
# grok reads these instructions only when it begins a session.
_NOT_FOR_A_RESUME = _CHOOSE_A_SESSION | {"--rules", "--system-prompt", "--system-prompt-override"}


class GrokLaunch(LaunchRules):
    """grok's command line."""

    can_be_ephemeral = True

    def opens_interface(self, args: Sequence[str]) -> bool:
        return _COMMANDS.isdisjoint(args[:1]) and _NO_INTERFACE.isdisjoint(
            word.partition("=")[0] for word in args
        )

    def intent_of(self, args: Sequence[str]) -> Intent:
        words = commandline.split(args, _SWITCHES, _TEXTS)
        command, *rest = ("--" not in args and words.positionals) or args[:1] or [""]
        if command in _OF_THE_PROGRAM or words.has(("-h", "--help", "-v", "--version")):
            return Intent("program")
        if command in _ON_A_SESSION:
            return Intent("tank", next(iter(rest), None))
        if command in _COMMANDS and command != "agent":
            return Intent("tank")
        named = words.value(("-r", "--resume"))
        is_latest = named == "" or words.has(("-c", "--continue"))
        return Intent("work", LATEST if is_latest else named, words.value(["--cwd"]))

    def prepare(
        self,
        tank: Tank,
        args: Sequence[str],
        cwd: str | None,
        recorder: str | None,
        memory: Path | None,
    ) -> tuple[list[str], dict[str, str]]:
        return [*(may_edit(memory) if memory and _COMMANDS.isdisjoint(args[:1]) else []), *args], {}

    def resume_args(self, session: Session, args: Sequence[str], carried: bool) -> list[str]:
        return ["--resume", session.id, *args]

    def with_prompt(self, args: Sequence[str], prompt: str, readable: Path | None) -> list[str]:
        words = commandline.split(args, _SWITCHES, _TEXTS)
        headless = [flag for flag in words.flags if flag[0].partition("=")[0] in _HEADLESS]
        given = [text for flag in headless for text in (flag[1:] or flag[0].split("=", 1)[1:])]
        prompt = commandline.joined(prompt, [*given, *words.positionals])
        return [
            *words.without(_HEADLESS),
            *([f"--single={prompt}"] if headless else ["--", prompt]),
        ]

    def can_resume_with(self, args: Sequence[str]) -> bool:
        return not commandline.split(args, _SWITCHES, _TEXTS).has(_NOT_FOR_A_RESUME)

    def lasting_flags(self, args: Sequence[str]) -> list[str]:
        return commandline.split(args, _SWITCHES, _TEXTS).without(_CHOOSE_A_SESSION)

    def may_have_recorded_since(self, tank: Tank, moment: float) -> bool:
        return any_transcript_changed(tank.path / "sessions", moment)

    def ephemeral(self, tank: Tank, args: Sequence[str], scratch: Path) -> EphemeralLaunch:
        from clikae.adapters.grok.ephemeral import ephemeral_launch

        return ephemeral_launch(tank, args, scratch)


def may_edit(folder: Path) -> list[str]:
    """The rules that let grok edit in a folder.

    A rule holds only for the spelling that the tool is given.
    """
    spellings = sorted({str(folder), str(folder.resolve())})
    rules = (f"Edit({literal(spelling.rstrip('/'))}/**)" for spelling in spellings)
    return [word for rule in rules for word in ("--allow", rule)]


def literal(path: str) -> str:
    """As a rule's glob.

    grok splits rules at any comma, so that is spelt as "none of the other characters".
    """
    return re.sub(r"([*?[{}\\])", r"[\1]", path).replace(",", "[!.-~ -+-]")
