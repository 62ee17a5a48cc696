"""`clikae version`, `lang`, `adapters` and `info`."""

from __future__ import annotations

import os
import sys

import click

from clikae.adapters.registry import ENGINES
from clikae.cli import output
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet, this_store
from clikae.launch.environment import INSTALL_ROOT
from clikae.model.version import VERSION
from clikae.ops import preferences
from clikae.system import shellrc
from clikae.system.programs import find_program
from clikae.text import language
from clikae.text.message import Message


@click.command()
def version() -> None:
    """Print the version."""
    output.write(f"clikae {VERSION}")


@click.command()
@click.argument("code", required=False)
def lang(code: str | None) -> None:
    """Show or set the language of the board, of setup, and of everyday questions and notices.

    CODE is en-US, ja-JP, zh-TW, zh-Hans, ko-KR, es-ES, de-DE, fr-FR or pt-BR. CLIKAE_LANG comes
    before this setting, and the locale after it. The translations are machine-made.
    """
    store = this_store()
    warnings = [] if code is None else preferences.set_language(store, code)
    chosen = store.language
    language.use(chosen)
    output.warn(*warnings)
    if code is None:
        output.write(f"{chosen}  {language.NAMES[chosen]}")
    elif not warnings:
        output.done(Message("language_set", name=language.NAMES[chosen]))
    if chosen != language.ENGLISH and sys.stderr.isatty():
        output.err((Message("machine_made"), output.DIM))


@click.command()
def adapters() -> None:
    """List the engines, and how each is pointed at a tank."""
    rows = [
        (
            name,
            "AI" if engine.is_ai else "tool",
            engine.strategy,
            engine.selector or "-",
            "yes" if find_program(name) else "no",
        )
        for name, engine in ENGINES.items()
    ]
    output.table(("ENGINE", "KIND", "STRATEGY", "VARIABLE", "INSTALLED"), rows)


@click.command()
@json_option
def info(as_json: bool) -> None:
    """Show where clikae keeps things, and how many tanks there are."""
    fleet = open_fleet()
    engines = sorted(engine.folder for engine in ENGINES.values())
    facts = (
        ("version", "Version", VERSION),
        ("installRoot", "Installed in", INSTALL_ROOT),
        ("profileStore", "Store", str(fleet.store.root)),
        ("cache", "Cache", str(fleet.store.cache)),
        ("shellRc", "Shell start-up file", str(shellrc.rc_file())),
        ("platform", "Platform", os.uname().sysname),
        ("adapters", "Engines", engines),
        ("profiles", "Tanks", len(fleet.tanks)),
    )
    if as_json:
        output.as_json({key: value for key, _, value in facts})
    else:
        output.table(
            (),
            [
                ((label, output.DIM), ", ".join(ENGINES) if value is engines else str(value))
                for _, label, value in facts
            ],
        )
