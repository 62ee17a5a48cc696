"""Building codex's command line.

Its interface is kept from starting a daemon, which would outlive it and keep the first launch's
login.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters import commandline
from clikae.adapters.abilities.launch import LaunchRules, any_transcript_changed
from clikae.adapters.codex import arguments
from clikae.model.intent import LATEST, Intent
from clikae.model.json_access import value_at
from clikae.model.tank import Tank
from clikae.system import log
from clikae.text.errors import UnreadableError

if TYPE_CHECKING:
    from clikae.model.session import Session
    from clikae.model.setup import EphemeralLaunch
    from clikae.system.stdio_rpc import StartEngine


_OTHER_COMMANDS = set(
    """a agents app app-server apply archive cloud completion debug delete doctor e exec
    exec-server execpolicy features help login logout mcp mcp-server migrate-nfs-db
    migrate-rollouts plugin queue remote-control review sandbox unarchive update""".split()
)
_NO_INTERFACE = {"-h", "--help", "-V", "--version"}
_OF_THE_PROGRAM = ("completion", "help", "update")
_ON_A_SESSION = ("archive", "delete", "queue", "unarchive")
_NO_DAEMON_ANYWAY = {"--no-daemon", "--remote", "--cloud"}
_CHOOSE_A_SESSION = {"--all", "-C", "--cd", "-i", "--image", "--last", "--worktree"}
_NOT_FOR_A_RESUME = {"--cloud", "--ephemeral", "--remote", "--worktree"}


class CodexLaunch(LaunchRules):
    """codex's command line."""

    can_be_ephemeral = True
    needs_call_before_resume = True

    def opens_interface(self, args: Sequence[str]) -> bool:
        verbs, words = arguments.split(args[: args.index("--")] if "--" in args else args)
        return _NO_INTERFACE.isdisjoint(words.without()) and _OTHER_COMMANDS.isdisjoint(
            (verbs or words.positionals)[:1]
        )

    def intent_of(self, args: Sequence[str]) -> Intent:
        verbs, words = arguments.split(args)
        command, *rest = verbs or words.positionals or [""]
        directory = words.value(("-C", "--cd"))
        if command in _OF_THE_PROGRAM or words.has(_NO_INTERFACE):
            return Intent("program")
        if command in _ON_A_SESSION:
            return Intent("tank", words.value(["--thread"]) or next(iter(rest), None))
        if command in _OTHER_COMMANDS and command not in (*arguments.HEADLESS, "review"):
            return Intent("tank")
        resuming = verbs[1:] if command in arguments.HEADLESS else verbs
        if not resuming:
            return Intent(directory=directory)
        session = resuming[1] if len(resuming) > 1 else LATEST
        return Intent("work", session, directory, in_any_directory=words.has(["--all"]))

    def prepare(
        self,
        tank: Tank,
        args: Sequence[str],
        cwd: str | None,
        recorder: str | None,
        memory: Path | None,
    ) -> tuple[list[str], dict[str, str]]:
        starts_daemon = self.opens_interface(args) and _NO_DAEMON_ANYWAY.isdisjoint(
            word.partition("=")[0] for word in args
        )
        if (
            memory
            and "--remote" not in args
            and (self.opens_interface(args) or arguments.split(args)[0][:1] in (["exec"], ["e"]))
        ):
            args = _with_writable(tank, args, memory)
        return (["--no-daemon"] if starts_daemon else []) + list(args), {}

    def resume_args(self, session: Session, args: Sequence[str], carried: bool) -> list[str]:
        verbs, words = arguments.split(args)
        prompt = ["--", *words.positionals] if words.positionals else []
        if verbs and verbs[0] in arguments.HEADLESS:
            # `exec resume` refuses some of exec's own flags.
            return [verbs[0], *words.without(), "resume", session.id, *prompt]
        return ["resume", session.id, *words.without(), *prompt]

    def with_prompt(self, args: Sequence[str], prompt: str, readable: Path | None) -> list[str]:
        verbs, words = arguments.split(args)
        return [
            *verbs[:1],
            *words.without(),
            *verbs[1:],
            "--",
            commandline.joined(prompt, words.positionals),
        ]

    def can_resume_with(self, args: Sequence[str]) -> bool:
        verbs, words = arguments.split(args)
        return not ({"resume", "fork"}.intersection(verbs) or words.has(_NOT_FOR_A_RESUME))

    def lasting_flags(self, args: Sequence[str]) -> list[str]:
        return arguments.split(args)[1].without(_CHOOSE_A_SESSION)

    def may_have_recorded_since(self, tank: Tank, moment: float) -> bool:
        return any_transcript_changed(tank.path / "sessions", moment)

    def ephemeral(self, tank: Tank, args: Sequence[str], scratch: Path) -> EphemeralLaunch:
        from clikae.adapters.codex.ephemeral import ephemeral_launch

        return ephemeral_launch(tank, args, scratch)

    def before_resume(self, session: Session, prompt: str | None, start: StartEngine) -> None:
        from clikae.adapters.codex.before_resume import announce

        announce(session, prompt, start)


def _with_writable(tank: Tank, args: Sequence[str], folder: Path) -> list[str]:
    """The arguments, with one more folder that codex may write in.

    The setting replaces the user's own, so it repeats theirs. `--add-dir` is an error under a
    read-only sandbox.
    """
    import tomllib

    from clikae.adapters.codex.login import config
    from clikae.adapters.codex.sandbox import ROOTS_SETTING, writable_roots

    at = next(
        (n for n in reversed(range(len(args))) if args[n].startswith(f"{ROOTS_SETTING}=")), None
    )
    try:
        roots = (
            value_at(
                config(tank) if at is None else tomllib.loads(args[at]), *ROOTS_SETTING.split(".")
            )
            or []
        )
        setting = (
            f"{ROOTS_SETTING}={json.dumps(writable_roots([*roots, folder]), ensure_ascii=False)}"
        )
    except (ValueError, TypeError, UnreadableError) as error:  # codex will say what is wrong
        log.swallowed(error)
        return list(args)
    return ["-c", setting, *args] if at is None else [*args[:at], setting, *args[at + 1 :]]
