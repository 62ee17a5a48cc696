from __future__ import annotations

import click

from clikae.adapters.registry import USUAL, engine_named
from clikae.cli import output, prompts
from clikae.cli.parsing import force_option
from clikae.cli.request import open_fleet
from clikae.model.formatting import count, place
from clikae.system.changes import Changes
from clikae.tanks import migrate as migration
from clikae.tanks.create import caveat, how_to_sign_in
from clikae.tanks.migrate import PlannedTank


@click.command()
@click.argument("engine_name", metavar="[ENGINE]", default=USUAL)
@click.option("-n", "--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@force_option
@click.option("-k", "--keep-login", is_flag=True, help="Move a login in the keychain too. Otherwise its folder stays.")
def migrate(engine_name: str, dry_run: bool, force: bool, keep_login: bool) -> None:
    """Turn hand-written aliases and their folders into tanks.

    Each folder moves into the store and leaves a link behind, or stays where it is if a link would not do. Its alias
    keeps its name and its flags. ENGINE is claude unless named.
    """
    fleet, engine = open_fleet(), engine_named(engine_name)
    planned_tanks, left = migration.survey(fleet, engine, keep_login)
    output.warn(*(f"{where} is left as it is: {why}." for where, why in left))
    if not planned_tanks:
        output.write(f"No hand-made {engine.name} account to migrate. `clikae init --from` adopts any folder.")
        return
    for planned_tank in planned_tanks:
        _show(planned_tank)
    if dry_run:
        output.write("Nothing was changed.")
        return
    planned = Changes()
    migration.plan(fleet, planned, planned_tanks)  # so that a yes is not followed by a refusal
    output.warn(*planned.notes)
    if not force and not prompts.goes_ahead(f"Make {count(len(planned_tanks), 'tank')}?"):
        return
    notes = migration.migrate(fleet, engine, planned_tanks, keep_login)
    made = ", ".join(planned_tank.tank.key for planned_tank in planned_tanks)
    output.done(f"Made {made}. Open a new shell: those that are open still have the old aliases.")
    output.warn(*(note for note in notes if note not in planned.notes))
    for text in dict.fromkeys(filter(None, (caveat(planned_tank.tank) for planned_tank in planned_tanks))):
        output.write(text)
    for planned_tank in planned_tanks:
        if planned_tank.how == "new":
            output.write(how_to_sign_in(fleet, planned_tank.tank))


def _show(planned_tank: PlannedTank) -> None:
    source, destination = place(planned_tank.source.path), place(planned_tank.tank.path)
    folder = {
        "move": f"{source} moves to {destination}, and a link takes its place",
        "adopt": f"{source} stays where it is, because {planned_tank.why}",
        "new": f"{source} does not exist, so the tank starts empty",
    }[planned_tank.how]
    login = {"move": "moves with the folder", "adopt": "stays", "new": "none yet"}[planned_tank.how]
    if planned_tank.how == "move" and migration.has_keychain_login(planned_tank.source, planned_tank.tank):
        login = "its keychain item moves too"
    places = ", ".join(one.where for one in planned_tank.aliases)
    rows = {"alias": f"{planned_tank.aliases[0].name} ({places})", "folder": folder, "login": login}
    output.write((planned_tank.tank.key, output.BOLD))
    output.table((), [((label, output.DIM), text) for label, text in rows.items()], indent="  ")
    output.write()
