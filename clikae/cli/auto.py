from __future__ import annotations

import click

from clikae.cli import output
from clikae.cli.request import open_store
from clikae.failover.policy import AUTONOMY
from clikae.relay import tos_notice


@click.command()
@click.argument("level", required=False, type=click.Choice(list(AUTONOMY), case_sensitive=False))
def auto(level: str | None) -> None:
    """Show or set what happens when an engine that clikae launched hits a limit.

    \b
    ask   nothing is ended; a carry is offered when the engine exits
    safe  the work moves to the reserve by itself, but asks before another vendor
    full  the work moves to the reserve by itself, to another vendor too
    """
    store = open_store()
    if level is None:
        output.write(store.autonomy, (f"  {AUTONOMY[store.autonomy]}", output.DIM))
        return
    store.save("autonomy", level + "\n")
    if level != "ask":
        output.warn(tos_notice.NOTICE)
        tos_notice.mark_shown(store)
    output.done(f"Autonomy is {level}. {AUTONOMY[level]}")
