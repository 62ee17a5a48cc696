"""The parts of agy's command line that clikae needs to know."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from clikae.adapters import commandline
from clikae.adapters.abilities.launch import LaunchRules
from clikae.model.session import Session
from clikae.model.tank import Tank

_NO_SESSION = {"-h", "--help", "--version"}
_HEADLESS = {"-p", "--print", "--prompt"}
_SWITCHES = {
    "-c",
    "--continue",
    "--dangerously-skip-permissions",
    "--disable-slash-commands",
    "--sandbox",
}
_PROMPTS = (*_HEADLESS, "-i", "--prompt-interactive")


class AgyLaunch(LaunchRules):
    """agy's command line."""

    def opens_interface(self, args: Sequence[str]) -> bool:
        return _starts_session(args) and _HEADLESS.isdisjoint(
            word.partition("=")[0] for word in args
        )

    def prepare(
        self,
        tank: Tank,
        args: Sequence[str],
        cwd: str | None,
        recorder: str | None,
        memory: Path | None,
    ) -> tuple[list[str], dict[str, str]]:
        # The hooks that the bash clikae put in a tank are stricter with a headless run.
        variables = (
            {"CLIKAE_DISPATCH": "1"}
            if _starts_session(args) and not self.opens_interface(args)
            else {}
        )
        return [
            *(["--add-dir", str(memory.resolve())] if memory and _starts_session(args) else []),
            *args,
        ], variables

    def resume_args(self, session: Session, args: Sequence[str], carried: bool) -> list[str]:
        return ["--conversation", session.id, *args]

    def with_prompt(self, args: Sequence[str], prompt: str, readable: Path | None) -> list[str]:
        words = commandline.split(args, _SWITCHES, {*_PROMPTS, "--add-dir", "--log-file"})
        own = [flag for flag in words.flags if flag[0] in _PROMPTS]
        mode = "-p" if any(flag[0] in _HEADLESS for flag in own) else "-i"
        prompt = commandline.joined(
            prompt, [*(text for flag in own for text in flag[1:]), *words.positionals]
        )
        return [
            *words.without(_PROMPTS),
            *(["--add-dir", str(readable)] if readable else []),
            mode,
            prompt,
        ]

    def can_resume_with(self, args: Sequence[str]) -> bool:
        return not commandline.split(args, _SWITCHES, _PROMPTS).has(
            {"-c", "--continue", "--conversation"}
        )

    def lasting_flags(self, args: Sequence[str]) -> list[str]:
        return commandline.split(args, _SWITCHES, _PROMPTS).without(
            {*_PROMPTS, "-c", "--continue", "--conversation"}
        )


def _starts_session(args: Sequence[str]) -> bool:
    return all(word.startswith("-") for word in args[:1]) and _NO_SESSION.isdisjoint(args)
