"""`clikae help`."""

from __future__ import annotations

import click

from clikae.adapters.registry import SPELLINGS
from clikae.cli import output
from clikae.cli.launch import LAUNCH_HELP
from clikae.cli.verbs import EVERY_DAY, SECTIONS, VERBS, load, no_such_verb, run_verb
from clikae.text.message import Message

_OPENING = """clikae: see which account has quota, and carry your conversation to it.

Usage: clikae                       open the board
       clikae ENGINE [TANK] [ARGS]  run an engine on a tank
       clikae COMMAND [OPTIONS]

An engine is a CLI such as claude, codex or grok. A tank is one login of it."""
_CLOSING = """
`clikae help COMMAND` explains one, and `clikae help --all` gives a line on each."""


@click.command()
@click.argument("command", required=False)
@click.argument("subcommand", required=False)
@click.option("-a", "--all", "in_full", is_flag=True, help="Give a line on every command.")
def help(command: str | None, subcommand: str | None, in_full: bool) -> None:
    """List the commands, or show one command's help."""
    if subcommand and not (command in VERBS and isinstance(load(VERBS[command]), click.Group)):
        raise click.UsageError(Message("unexpected", word=subcommand))
    if command in VERBS:
        run_verb(command, [subcommand, "--help"] if subcommand else ["--help"])
    elif command in SPELLINGS:
        output.write(LAUNCH_HELP)
    elif command:
        raise no_such_verb(command)
    elif in_full:
        output.write(_OPENING)
        for title in SECTIONS:
            _describe(title)
    else:
        output.write(_OPENING)
        _describe(EVERY_DAY)
        output.write(("\nMore", output.BOLD))
        groups = [
            ((title, output.DIM), " ".join(verb.name for verb in verbs))
            for title, verbs in SECTIONS.items()
            if title != EVERY_DAY
        ]
        output.table((), groups, indent="  ")
        output.write(_CLOSING)


def _describe(title: str) -> None:
    output.write((f"\n{title}", output.BOLD))
    for verb in SECTIONS[title]:
        aliases = f" (also {', '.join(verb.aliases)})" if verb.aliases else ""
        output.write(f"  {verb.name:<12}{verb.summary}", (aliases, output.DIM))
