from __future__ import annotations

import click

from clikae.adapters.registry import USUAL, engine_named
from clikae.cli import output, prompts
from clikae.cli.parsing import force_option
from clikae.model.formatting import count, place
from clikae.store.fleet import Fleet
from clikae.system.changes import Changes
from clikae.tanks import migrate as migration
from clikae.tanks.create import caveat, how_to_sign_in
from clikae.tanks.migrate import Arrival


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
    fleet, engine = Fleet(), engine_named(engine_name)
    arrivals, left = migration.survey(fleet, engine, keep_login)
    output.warn(*(f"{where} is left as it is: {why}." for where, why in left))
    if not arrivals:
        output.write(f"No hand-made {engine.name} account to migrate. `clikae init --from` adopts any folder.")
        return
    for arrival in arrivals:
        _show(arrival)
    if dry_run:
        output.write("Nothing was changed.")
        return
    planned = Changes()
    migration.plan(fleet, planned, arrivals)  # so that a yes is not followed by a refusal
    output.warn(*planned.notes)
    if not force and not prompts.goes_ahead(f"Make {count(len(arrivals), 'tank')}?"):
        return
    notes = migration.migrate(engine, arrivals, keep_login)
    made = ", ".join(arrival.tank.key for arrival in arrivals)
    output.done(f"Made {made}. Open a new shell: those that are open still have the old aliases.")
    output.warn(*(note for note in notes if note not in planned.notes))
    for text in dict.fromkeys(filter(None, (caveat(arrival.tank) for arrival in arrivals))):
        output.write(text)
    for arrival in arrivals:
        if arrival.how == "new":
            output.write(how_to_sign_in(arrival.tank))


def _show(arrival: Arrival) -> None:
    source, destination = place(arrival.source.path), place(arrival.tank.path)
    folder = {
        "move": f"{source} moves to {destination}, and a link takes its place",
        "adopt": f"{source} stays where it is, because {arrival.why}",
        "new": f"{source} does not exist, so the tank starts empty",
    }[arrival.how]
    login = {"move": "moves with the folder", "adopt": "stays", "new": "none yet"}[arrival.how]
    if arrival.how == "move" and migration.has_keychain_login(arrival.source, arrival.tank):
        login = "its keychain item moves too"
    places = ", ".join(one.where for one in arrival.aliases)
    rows = {"alias": f"{arrival.aliases[0].name} ({places})", "folder": folder, "login": login}
    output.write((arrival.tank.key, output.BOLD))
    output.table((), [((label, output.DIM), text) for label, text in rows.items()], indent="  ")
    output.write()
