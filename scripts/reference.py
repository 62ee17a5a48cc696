"""Rewrite the parts of the docs that come from the code: docs/commands.md, and the keys in
docs/board.md.
"""

import inspect
from pathlib import Path

import click

from clikae.board.actions import GROUPS
from clikae.cli.launch import LAUNCH_HELP
from clikae.cli.verbs import SECTIONS, load

DOCS = Path(__file__).parents[1] / "docs"
OPENING = """# Commands

What each command's `--help` says. `scripts/reference.py` writes this page.
"""


def commands_of(name, command):
    """Each command at or under this one, with its words."""
    yield name, command
    if not isinstance(command, click.Group):
        return
    context = click.Context(command)
    for word in dict.fromkeys([*command.commands, *command.list_commands(context)]):
        inner = command.get_command(context, word)
        if not inner.hidden:
            yield f"{name} {word}", inner


def help_of(words, command):
    if not isinstance(command, click.Command):
        return inspect.getdoc(command)
    context = click.Context(
        command, info_name=f"clikae {words}", terminal_width=110, help_option_names=[]
    )
    return command.get_help(context).partition("\n\nCommands:")[0]


def commands_page():
    parts = [OPENING, f"## Launching\n\n```text\n{LAUNCH_HELP}\n```\n"]
    for title, verbs in SECTIONS.items():
        parts.append(f"## {title}\n")
        for verb in verbs:
            also = (
                f"Also {', '.join(f'`{alias}`' for alias in verb.aliases)}.\n\n"
                if verb.aliases
                else ""
            )
            helps = "\n\n".join(help_of(*one) for one in commands_of(verb.name, load(verb)))
            parts.append(f"### {verb.name}\n\n{also}```text\n{helps}\n```\n")
    return "\n".join(parts)


_ABOUT_KEYS = "A key that is listed twice does whichever fits the selected row.\n"


def board_page():
    parts = [(DOCS / "board.md").read_text().partition("## Keys")[0] + "## Keys\n", _ABOUT_KEYS]
    for group in GROUPS:
        rows = [
            f"| {' '.join(f'`{key}`' for key in action.key_names)} | {action.summary} |\n"
            for action in group.actions
        ]
        parts.append(f"| {group.title} | |\n|---|---|\n" + "".join(rows))
    return "\n".join(parts)


PAGES = {DOCS / "commands.md": commands_page, DOCS / "board.md": board_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page())
