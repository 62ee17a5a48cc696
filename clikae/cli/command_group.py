"""The verbs as one click group. It imports a verb's module only when that verb is asked for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

import click

from clikae.cli import verbs


class LazyCommands(click.Group):
    """The root of the tree of commands. The verbs that do without click are not in it."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [word for word, verb in verbs.VERBS.items() if word == verb.name and not verb.fast]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        verb = verbs.VERBS.get(cmd_name)
        return None if verb is None or verb.fast else cast(click.Command, verbs.load(verb))


def find_command(words: Sequence[str]) -> tuple[click.Command, list[str]]:
    """The deepest command that the words begin with, and the words that are left."""
    command: click.Command = LazyCommands()
    rest = list(words)
    while rest and isinstance(command, click.Group):
        inner = command.get_command(click.Context(command), rest[0])
        if inner is None:
            break
        command = inner
        rest.pop(0)
    return command, rest
