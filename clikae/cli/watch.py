"""`clikae watch`."""

from __future__ import annotations

import time

import click

from clikae.adapters.registry import ENGINES, engine_named
from clikae.cli import output, prompts
from clikae.cli.launch import start
from clikae.cli.limit_questions import TerminalQuestions
from clikae.cli.request import open_fleet
from clikae.failover.monitor import monitoring
from clikae.fuel.read import read_fuel
from clikae.model import formatting
from clikae.model.fuel import Reading
from clikae.ops import watch as watch_op
from clikae.relay.resume_plan import shell_command
from clikae.store.fleet import Fleet
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.command()
@click.argument("engine")
@click.argument("name", required=False, metavar="[TANK]")
@click.option(
    "--to",
    "to",
    metavar="TARGET",
    help="Carry to this tank, engine or ENGINE/TANK, not to the reserve.",
)
@click.option("--auto", is_flag=True, help="Carry without asking. Consent is asked for once.")
@click.option("--check", is_flag=True, help="Only say whether the tank is dry now.")
@click.option("--pattern", metavar="REGEX", help="Take a new line that matches this for the limit.")
def watch(
    engine: str, name: str | None, to: str | None, auto: bool, check: bool, pattern: str | None
) -> None:
    """Watch this directory's newest session, which clikae did not start, and carry it at a limit.

    The other program is never ended. For agy, this only alerts.
    """
    fleet = open_fleet()
    tank = watch_op.find_tank(fleet, engine_named(engine), name)
    only_alerts = ENGINES[tank.engine].machine_wide
    if check and (to or auto or pattern):
        raise CodedError("check_only_reports")
    if only_alerts and (to or auto or pattern):
        raise CodedError("watch_only_alerts", engine=tank.engine)
    if check:
        _print_state(read_fuel(fleet, [tank])[0])
    elif only_alerts:
        output.err(Message("watching_tank", tank=tank.key))
        with monitoring(fleet.context):
            reading = watch_op.wait_until_dry(fleet, tank)
        output.bell()
        _print_state(reading)
    else:
        _watch_session(fleet, watch_op.propose(fleet, tank, to, pattern), auto)


def _print_state(reading: Reading) -> None:
    output.write(f"{reading.tank.key}: {formatting.verdict(reading, time.time())}")


def _watch_session(fleet: Fleet, proposal: watch_op.Watch, auto: bool) -> None:
    prompts.consents_by_naming(proposal.consents, at_a_binding="ask").require(proposal.consents)
    path = formatting.place(watch_op.consent_path(fleet.store))
    question = Message("ask_auto_watch", path=path)
    if auto and not watch_op.allow_auto(fleet.store, lambda: prompts.confirm(question)):
        output.warn(Message("no_auto_consent"))
        auto = False
    output.err(
        Message("watching_here", tank=proposal.tank.key, path=formatting.place(fleet.context.cwd))
    )
    with monitoring(fleet.context):
        outcome = watch_op.run(fleet, proposal, TerminalQuestions(), auto=auto)
    if isinstance(outcome, Message):
        output.write(outcome)
    elif outcome and fleet.context.has_terminal:
        start(fleet.reloaded(), outcome)
    elif outcome:
        output.warn(*outcome.warnings)
        output.write(Message("no_terminal_start_it", command=shell_command(outcome)))
