"""`clikae migrate`."""

from __future__ import annotations

import click

from clikae.adapters.registry import USUAL, engine_named
from clikae.cli import output, prompts
from clikae.cli.parsing import force_option
from clikae.cli.request import open_fleet
from clikae.model.formatting import count, place
from clikae.ops import migrate as migrate_op
from clikae.ops.migrate import Migration
from clikae.store.fleet import Fleet
from clikae.tanks import migrate as migration
from clikae.tanks.create import caveat, how_to_sign_in
from clikae.tanks.migrate import PlannedTank
from clikae.text.message import Message


@click.command()
@click.argument("engine_name", metavar="[ENGINE]", default=USUAL)
@click.option("-n", "--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@force_option
@click.option(
    "-k",
    "--keep-login",
    is_flag=True,
    help="Move a login in the keychain too. Otherwise its folder stays.",
)
def migrate(engine_name: str, dry_run: bool, force: bool, keep_login: bool) -> None:
    """Turn hand-written aliases and their folders into tanks.

    Each folder moves into the store and leaves a link behind, or stays where it is if a link would
    not do. Its alias keeps its name and its flags. ENGINE is claude unless named.
    """
    fleet = open_fleet()
    engine = engine_named(engine_name)
    proposal = migrate_op.propose(fleet, engine, keep_login=keep_login)
    output.warn(*proposal.skipped)
    if proposal.tanks:
        offer_migration(fleet, proposal, dry_run=dry_run, force=force)
    else:
        output.write(Message("nothing_to_migrate", engine=engine.name))


def offer_migration(fleet: Fleet, proposal: Migration, *, dry_run: bool, force: bool) -> None:
    """Show the plan, ask, and carry it out."""
    for planned in proposal.tanks:
        _show(planned)
    if dry_run:
        output.write(Message("nothing_changed"))
        return
    warnings = migrate_op.check(fleet, proposal)
    output.warn(*warnings)
    if not force and not prompts.goes_ahead(
        Message("ask_migrate", tanks=count(len(proposal.tanks), "tank"))
    ):
        return
    notes = migrate_op.apply(fleet, proposal)
    made = [planned.tank for planned in proposal.tanks]
    output.done(Message("migrated", tanks=", ".join(tank.key for tank in made)))
    output.warn(*(note for note in notes if note not in warnings))
    for text in dict.fromkeys(filter(None, map(caveat, made))):
        output.write(text)
    for planned in proposal.tanks:
        if planned.how == "new":
            output.write(how_to_sign_in(fleet, planned.tank))


def _show(planned_tank: PlannedTank) -> None:
    source = place(planned_tank.source.path)
    destination = place(planned_tank.tank.path)
    folder = {
        "move": Message("folder_moves", source=source, destination=destination),
        "adopt": Message("folder_stays", source=source, why=planned_tank.why),
        "new": Message("folder_missing", source=source),
    }[planned_tank.how]
    login = {"move": Message("login_moves"), "adopt": "stays", "new": Message("no_login_yet")}[
        planned_tank.how
    ]
    if planned_tank.how == "move" and migration.has_keychain_login(
        planned_tank.source, planned_tank.tank
    ):
        login = Message("keychain_item_moves")
    places = ", ".join(alias.where for alias in planned_tank.aliases)
    rows = {"alias": f"{planned_tank.aliases[0].name} ({places})", "folder": folder, "login": login}
    output.write((planned_tank.tank.key, output.BOLD))
    output.table((), [((label, output.DIM), text) for label, text in rows.items()], indent="  ")
    output.write()
