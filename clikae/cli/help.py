"""`clikae help`."""

from __future__ import annotations

import click

from clikae.adapters.registry import SPELLINGS
from clikae.cli import output
from clikae.cli.launch import LAUNCH_HELP
from clikae.cli.verbs import SECTIONS, VERBS, run_verb
from clikae.text.errors import CodedError, with_guess

_OPENING = """clikae: see which account has quota, and carry your conversation to it.

Usage: clikae                          open the board
       clikae ENGINE [TANK] [-- ARGS]  run an engine on a tank
       clikae TANK [-- ARGS]           the same, if only one engine has that tank
       clikae COMMAND [OPTIONS]

An engine is a CLI such as claude, codex or grok. A tank is one login of it."""


@click.command()
@click.argument("command", required=False)
def help(command: str | None) -> None:
    """List the commands, or show one command's help."""
    if command in VERBS:
        run_verb(command, ["--help"])
    elif command in SPELLINGS:
        output.write(LAUNCH_HELP)
    elif command:
        error = CodedError("unknown_command", command=command[:80])
        raise with_guess(error, command, VERBS)
    else:
        output.write(_OPENING)
        for title, verbs in SECTIONS.items():
            output.write((f"\n{title}", output.BOLD))
            for verb in verbs:
                aliases = f" (also {', '.join(verb.aliases)})" if verb.aliases else ""
                output.write(f"  {verb.name:<12}{verb.summary}", (aliases, output.DIM))
