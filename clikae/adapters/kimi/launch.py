"""The parts of kimi's command line that clikae needs to know."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters import commandline
from clikae.adapters.abilities.launch import FIRST_PROMPT, LaunchRules
from clikae.adapters.commandline import Words
from clikae.model.intent import LATEST, Intent
from clikae.model.tank import Tank
from clikae.text.message import Message

if TYPE_CHECKING:
    from clikae.adapters.abilities.interface import Interface
    from clikae.model.session import Session

_COMMANDS = set(
    """acp doctor export fork help install-desktop login migrate provider rc remote server session
    update upgrade vis web""".split()
)
_OF_THE_PROGRAM = ("help", "install-desktop", "update", "upgrade")
_ON_A_SESSION = ("export", "fork", "vis")
_SERVERS = ("acp", "rc", "remote", "web")
_ABOUT = ("-h", "--help", "-V", "--version")
_HEADLESS = ("-p", "--prompt")
_MODEL = ("-m", "--model")
_RESUME = ("-S", "--session", "-r", "--resume")
_CONTINUE = ("-c", "-C", "--continue")
_SWITCHES = (*_CONTINUE, "--auto", "--plan", "-y", "--yolo")
_TEXTS = (*_HEADLESS, *_MODEL, "--add-dir", "--agent-file", "--skills-dir")
# A session keeps the agent that it began with, and kimi refuses these beside a session.
_NOT_FOR_A_RESUME = (*_RESUME, *_CONTINUE, "--agent", "--agent-file")


class KimiLaunch(LaunchRules):
    """kimi's command line. Its interface takes no first prompt, so that is pasted later."""

    def opens_interface(self, args: Sequence[str]) -> bool:
        return _COMMANDS.isdisjoint(args[:1]) and not _split(args).has((*_HEADLESS, *_ABOUT))

    def intent_of(self, args: Sequence[str]) -> Intent:
        words = _split(args)
        command, *rest = words.positionals or [""]
        if command in _OF_THE_PROGRAM or words.has(_ABOUT):
            return Intent("program")
        if command in _ON_A_SESSION:
            return Intent("tank", next(iter(rest), None))
        if command in _COMMANDS and command not in _SERVERS:
            return Intent("tank")
        named = words.value(_RESUME)
        return Intent("work", LATEST if named == "" or words.has(_CONTINUE) else named)

    def prepare(
        self,
        tank: Tank,
        args: Sequence[str],
        cwd: str | None,
        recorder: str | None,
        memory: Path | None,
    ) -> tuple[list[str], dict[str, str]]:
        if not _COMMANDS.isdisjoint(args[:1]):
            return list(args), {}
        from clikae.adapters.kimi.layout import SESSION_VARIABLE, latest_in

        own = [word for word in args if not word.startswith(f"{FIRST_PROMPT}=")]
        if memory:
            own = ["--add-dir", str(memory), *own]
        words = _split(args)
        session = latest_in(tank, cwd) if cwd and words.has(_CONTINUE) else words.value(_RESUME)
        return own, {SESSION_VARIABLE: session} if session else {}

    def before_launch(
        self, tank: Tank, args: Sequence[str], cwd: str | None, environment: Mapping[str, str]
    ) -> list[str]:
        if not self.opens_interface(args):
            return []
        if cwd:
            from clikae.adapters.kimi import permissions

            permissions.make_headless_sessions_ask(tank, cwd)
        prompt = self.late_prompt(args)
        return [Message("kimi_takes_no_prompt", prompt=prompt)] if prompt else []

    def late_prompt(self, args: Sequence[str]) -> str | None:
        return _split(args).value([FIRST_PROMPT]) or None

    def offer_prompt(self, interface: Interface, prompt: str) -> bool:
        from clikae.adapters.kimi import screen

        return screen.offer_prompt(interface, prompt)

    def resume_args(self, session: Session, args: Sequence[str], carried: bool) -> list[str]:
        words = _split(args)
        model: list[str] = []
        if words.has(_HEADLESS) and not words.has(_MODEL):
            from clikae.adapters.kimi.headless import model_arguments

            model = model_arguments(session.tank, session.location)
        return ["--session", session.id, *model, *words.without(_NOT_FOR_A_RESUME)]

    def with_prompt(self, args: Sequence[str], prompt: str, readable: Path | None) -> list[str]:
        words = _split(args)
        flag = "--prompt" if words.has(_HEADLESS) else FIRST_PROMPT
        given = words.value((*_HEADLESS, FIRST_PROMPT))
        prompt = commandline.joined(prompt, [*filter(None, [given]), *words.positionals])
        folder = ["--add-dir", str(readable)] if readable else []
        return [*words.without((*_HEADLESS, FIRST_PROMPT)), *folder, f"{flag}={prompt}"]

    def can_resume_with(self, args: Sequence[str]) -> bool:
        return not _split(args).has(_NOT_FOR_A_RESUME)

    def lasting_flags(self, args: Sequence[str]) -> list[str]:
        return _split(args).without((*_NOT_FOR_A_RESUME, FIRST_PROMPT))


def _split(args: Sequence[str]) -> Words:
    return commandline.split(args, _SWITCHES, _TEXTS)
