"""`clikae auto`."""

from __future__ import annotations

import click

from clikae.cli import output, prompts
from clikae.cli.request import open_store
from clikae.ops import preferences
from clikae.store.store import CHOICES
from clikae.text.message import Message


@click.command()
@click.argument(
    "level", required=False, type=click.Choice(CHOICES["autonomy"], case_sensitive=False)
)
def auto(level: str | None) -> None:
    """Show or set what happens when an engine that clikae launched hits a limit.

    \b
    ask   nothing is ended; a carry is offered when the engine exits
    safe  the work moves to the reserve by itself, but asks before another vendor
    full  the work moves to the reserve by itself, to another vendor too
    """
    store = open_store()
    if level is None:
        output.write(
            store.autonomy, (f"  {preferences.describe_autonomy(store.autonomy)}", output.DIM)
        )
        return
    preferences.set_autonomy(store, level, prompts.consents(pause=False))
    output.done(Message("autonomy_set", level=level, meaning=preferences.describe_autonomy(level)))
