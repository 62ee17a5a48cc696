"""`clikae setup`: a short conversation that is safe to have again."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import click

from clikae.adapters.registry import plain_engines
from clikae.cli import output, prompts
from clikae.cli.migrate import offer_migration
from clikae.cli.parsing import shell_option
from clikae.cli.request import open_fleet
from clikae.cli.setup_accounts import add_accounts
from clikae.fuel.read import read_fuel
from clikae.model import formatting
from clikae.model.plain_text import one_line
from clikae.ops import migrate as migrate_op
from clikae.ops import setup as setup_op
from clikae.ops.setup import Offer
from clikae.store.fleet import Fleet
from clikae.system import shellrc
from clikae.tanks import shell_integration
from clikae.text.errors import ClikaeError, CodedError, as_notice, explained
from clikae.text.message import Message


@click.command()
@click.option("--undo", is_flag=True, help="Take the shell integration out again.")
@click.option("-n", "--dry-run", is_flag=True, help="Show what it would offer, and change nothing.")
@click.option(
    "-y",
    "--yes",
    is_flag=True,
    help="Accept the recommended offers. No account is added, and no alias is moved.",
)
@shell_option
def setup(undo: bool, dry_run: bool, yes: bool, shell: str | None) -> None:
    """Find your logins, add accounts, and make plain `claude` go through clikae.

    Each step shows what it would change, and asks. It is safe to run again: what is already in
    place is not offered.
    """
    if undo and shell:
        raise CodedError("undo_with_shell")
    if dry_run and yes:
        raise CodedError("dry_run_with_yes")
    fleet = open_fleet()
    if undo:
        _undo(fleet, dry_run=dry_run, yes=yes)
        return
    asks = prompts.can_ask() and not (dry_run or yes)
    shell = shell or shellrc.shell_in_use()
    _show_logins(fleet)
    errors: list[ClikaeError] = []
    _offer_aliases(fleet, errors, asks=asks)
    if asks:
        add_accounts(fleet)
    notes = setup_op.shell_notes(fleet.reloaded(), shell)
    output.warn(*notes)
    was_set_up = shell_integration.is_set_up(fleet.store)
    has_offered = False
    for step in setup_op.steps(shell):
        with _going_on(errors):
            for offer in step(fleet.reloaded()):
                has_offered = True
                _make_offer(offer, asks=asks, yes=yes)
    output.write()
    if errors:
        raise CodedError("setup_incomplete", steps=formatting.count(len(errors), "step"))
    if not has_offered:
        output.write(Message("setup_nothing_due"))
    elif not (asks or yes):
        output.write(Message("setup_not_asked"))
    elif shell_integration.is_set_up(fleet.store) and not was_set_up:
        output.write(
            Message("setup_open_terminal_but") if notes else Message("setup_open_terminal")
        )
    else:
        output.write(Message("setup_done"))


def _show_logins(fleet: Fleet) -> None:
    readings = read_fuel(fleet)
    if not readings:
        output.write(Message("no_logins_found"))
        return
    output.write((Message("your_logins"), output.BOLD))
    rows = [
        (
            reading.tank.key,
            formatting.STATE_WORDS["signed_out"]
            if reading.state == "signed_out"
            else reading.account.email or "-",
            (formatting.place(reading.tank.path), output.DIM),
        )
        for reading in readings
    ]
    output.table((), rows, indent="  ")


def _offer_aliases(fleet: Fleet, errors: list[ClikaeError], *, asks: bool) -> None:
    for engine in (engine for engine in plain_engines() if engine.own_variable):
        with _going_on(errors):
            fleet = fleet.reloaded()
            proposal = migrate_op.propose(fleet, engine, keep_login=False)
            output.warn(*proposal.skipped)
            if proposal.tanks:
                output.write("\n", (Message("your_aliases", engine=engine.name), output.BOLD))
                offer_migration(fleet, proposal, dry_run=not asks, force=False)


def _make_offer(offer: Offer, *, asks: bool, yes: bool) -> None:
    output.write("\n", (offer.question, output.BOLD))
    for change in offer.changes:
        output.write("  ", one_line(change))
    if asks:
        is_accepted = prompts.confirm(Message("ask_plainly"), default=offer.is_recommended)
    else:
        is_accepted = yes and offer.is_recommended
    if is_accepted:
        output.warn(*offer.apply())
        output.done(Message("offer_applied"))
    elif yes:
        output.write("  ", Message("offer_passed_over"))


@contextmanager
def _going_on(errors: list[ClikaeError]) -> Iterator[None]:
    """One step that fails does not keep the user from the others."""
    try:
        yield
    except (ClikaeError, OSError) as error:
        errors.append(explained(error))
        output.warn(as_notice(errors[-1]))


def _undo(fleet: Fleet, *, dry_run: bool, yes: bool) -> None:
    paths = ", ".join(map(formatting.place, setup_op.files_to_undo(fleet)))
    if paths:
        output.write(Message("undo_from", paths=paths))
        asks = prompts.can_ask() and not yes
        if dry_run or (asks and not prompts.confirm(Message("ask_undo"), default=True)):
            output.write(Message("nothing_changed"))
            return
        output.warn(*setup_op.undo(fleet))
        output.done(Message("integration_removed"))
    else:
        output.write(Message("no_integration_to_undo"))
    output.warn(*setup_op.own_lines())
