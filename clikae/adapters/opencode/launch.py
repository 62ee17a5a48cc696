"""The parts of opencode's command line that clikae needs to know."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters import commandline
from clikae.adapters.abilities.launch import FIRST_PROMPT, LaunchRules
from clikae.adapters.commandline import Words
from clikae.adapters.opencode import layout
from clikae.model.intent import LATEST, Intent
from clikae.model.tank import Tank
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.adapters.abilities.interface import Interface
    from clikae.model.session import Session

_OF_THE_PROGRAM = ("completion", "uninstall", "upgrade")
_WORKING = ("acp", "attach", "pr", "run", "serve", "web")
_OF_THE_TANK = set(
    "agent auth console db debug export github import mcp models plug plugin providers session "
    "stats".split()
)
_COMMANDS = {*_OF_THE_PROGRAM, *_WORKING, *_OF_THE_TANK}
_ABOUT = ("-h", "--help", "-v", "--version")
_MODEL = ("-m", "--model")
_RESUME = ("-s", "--session")
_CONTINUE = ("-c", "--continue")
_CHOOSE_A_SESSION = (*_RESUME, *_CONTINUE, "--fork", "--title")
_PROMPTS = ("--prompt", FIRST_PROMPT)
_SWITCHES = set(
    "-c --continue --auto --fork --mdns --mini --no-replay --print-logs --pure --thinking".split()
)
_TEXTS = ("--dir", "--prompt", "--title")


class OpencodeLaunch(LaunchRules):
    """opencode's command line.

    It ignores --prompt beside a session, so such a prompt goes to its server once that is up.
    """

    def opens_interface(self, args: Sequence[str]) -> bool:
        words = _split(args)
        return _COMMANDS.isdisjoint(words.positionals[:1]) and not words.has(_ABOUT)

    def intent_of(self, args: Sequence[str]) -> Intent:
        words = _split(args)
        first, *rest = words.positionals or [""]
        if first in _OF_THE_PROGRAM or words.has(_ABOUT):
            return Intent("program")
        if first in _OF_THE_TANK:
            is_on_a_session = first == "export" or words.positionals[:2] == ["session", "delete"]
            return Intent("tank", rest[-1] if rest and is_on_a_session else None)
        directory = words.value(["--dir"]) if first in _WORKING else first
        session = LATEST if words.has(_CONTINUE) else words.value(_RESUME)
        return Intent("work", session or None, directory or None)

    def prepare(
        self,
        tank: Tank,
        args: Sequence[str],
        cwd: str | None,
        recorder: str | None,
        memory: Path | None,
    ) -> tuple[list[str], dict[str, str]]:
        words = _split(args)
        prompt = words.value([FIRST_PROMPT])
        if prompt is None:
            return list(args), {}
        own = [*words.without([FIRST_PROMPT]), *words.positionals]
        if not words.has(_RESUME):
            return [*own, f"--prompt={prompt}"], {}
        if words.has(["--port"]):
            return own, {}
        from clikae.adapters.opencode.server import PASSWORD
        from clikae.system.loopback import free_port

        return [*own, "--port", str(free_port())], {PASSWORD: os.urandom(16).hex()}

    def variables(
        self,
        tank: Tank,
        args: Sequence[str],
        inherited: Mapping[str, str],
        memory: Path | None,
        *,
        is_sent_by_clikae: bool,
    ) -> dict[str, str]:
        from clikae.adapters.opencode import environment

        is_sent_by_clikae |= _split(args).has([FIRST_PROMPT])
        return environment.for_launch(tank, inherited, memory, is_sent_by_clikae=is_sent_by_clikae)

    def before_launch(
        self, tank: Tank, args: Sequence[str], cwd: str | None, environment: Mapping[str, str]
    ) -> list[str]:
        own = tank.path / layout.CONFIG
        if own.exists() and environment.get("OPENCODE_CONFIG") != str(own):
            return [Message("opencode_config_is_the_users", path=own)]
        return []

    def late_prompt(self, args: Sequence[str]) -> str | None:
        words = _split(args)
        return words.value([FIRST_PROMPT]) if words.has(_RESUME) else None

    def offer_prompt(self, interface: Interface, prompt: str) -> bool:
        from clikae.adapters.opencode.server import Server

        words = _split(interface.argv[1:])
        port = words.value(["--port"]) or ""
        if not port.isdecimal():  # opencode itself refuses it
            return True
        server = Server(interface.tank, int(port), interface.environment)
        if not server.is_up():
            return False
        server.prompt(words.value(_RESUME) or "", prompt, words.value(_MODEL))
        return True

    def resume_args(self, session: Session, args: Sequence[str], carried: bool) -> list[str]:
        words = _split(args)
        if words.positionals[:1] != ["run"]:
            return ["--session", session.id, *args]
        from clikae.adapters.opencode import models

        added = ["--session", session.id]
        # From another directory, `run` does the turn, prints nothing, and never ends.
        if session.cwd and os.path.isdir(session.cwd) and not words.has(["--dir"]):
            added += ["--dir", session.cwd]
        model = None if words.has(_MODEL) else models.replacement(session.tank, session.location)
        if model:
            added += ["--model", model]
        after_command = list(args).index("run") + 1
        return [*args[:after_command], *added, *args[after_command:]]

    def with_prompt(self, args: Sequence[str], prompt: str, readable: Path | None) -> list[str]:
        words = _split(args)
        if words.positionals[:1] == ["run"]:
            prompt = commandline.joined(prompt, words.positionals[1:])
            return ["run", *words.without(), "--", prompt]
        prompt = commandline.joined(prompt, [*filter(None, [words.value(_PROMPTS)])])
        return [*words.positionals, *words.without(_PROMPTS), f"{FIRST_PROMPT}={prompt}"]

    def can_resume_with(self, args: Sequence[str]) -> bool:
        return not _split(args).has(_CHOOSE_A_SESSION)

    def lasting_flags(self, args: Sequence[str]) -> list[str]:
        return _split(args).without((*_CHOOSE_A_SESSION, *_PROMPTS))


def _split(args: Sequence[str]) -> Words:
    return commandline.split(args, _SWITCHES, _TEXTS)
