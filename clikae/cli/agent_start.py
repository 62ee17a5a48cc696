"""`clikae agent start`."""

from __future__ import annotations

import click

from clikae.agents.client import AgentClient
from clikae.cli import agent_move, output, prompts
from clikae.cli.parsing import Number, engine_and_tank, json_option
from clikae.cli.request import open_fleet
from clikae.model.agent import Autonomy, Permissions
from clikae.ops import agent_from_session, agents
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.store.store import CHOICES
from clikae.text.message import Message


@click.command()
@click.argument("words", nargs=-1, metavar="[ENGINE] [TANK] [-- ARGS]")
@click.option("--name", help="Its name, which is also its address [default: ENGINE-1].")
@click.option("--resume", metavar="ID", help="Go on with this session.")
@click.option(
    "--from",
    "from_session",
    metavar="SESSION",
    help="Go on from this session, in its directory: on its own tank, or carried to the one named.",
)
@agent_move.full_option
@click.option(
    "--permissions",
    type=click.Choice(["ask", "deny", "read-only"]),
    default="ask",
    help=(
        "When a tool needs permission: ask waits for you, deny refuses, and read-only also blocks "
        "writes [default: ask]."
    ),
)
@click.option(
    "--suspend-after",
    type=Number(0, 10**7),
    metavar="SECS",
    help="Suspend it once it is idle that long.",
)
@click.option(
    "--auto",
    type=click.Choice(CHOICES["autonomy"], case_sensitive=False),
    help="What it does at a limit, whatever `clikae auto` says.",
)
@click.option(
    "--trust",
    is_flag=True,
    help="Vouch for its folder, so that the engine does not ask. The folder's hooks can then run.",
)
@json_option
@click.pass_obj
def start(
    args: list[str],
    /,
    words: tuple[str, ...],
    name: str | None,
    resume: str | None,
    from_session: str | None,
    full: bool,
    permissions: Permissions,
    suspend_after: float | None,
    auto: Autonomy | None,
    trust: bool,
    as_json: bool,
) -> None:
    """Start an agent in this directory, and return when it is ready.

    ENGINE can be left out only with --from.
    """
    engine, tank = engine_and_tank(words)
    fleet = open_fleet()
    options = agents.AgentOptions(
        tank, name, resume, permissions, args, suspend_after, auto, trust, full
    )
    if from_session is not None:
        record = _start_from(fleet, from_session, words, options)
    else:
        record = agents.propose(fleet, engine, options)
        agents.start(fleet, record, prompts.consents(pause=False))
    row = AgentClient(fleet.store, record.name).status()
    if as_json:
        output.as_json(row)
    else:
        output.done(
            Message("agent_ready", name=row["name"], engine=row["engine"], tank=row["tank"])
        )


def _start_from(
    fleet: Fleet, reference: str, words: tuple[str, ...], options: agents.AgentOptions
) -> AgentRecord:
    proposal = agent_from_session.propose(fleet, reference, words, options)
    if proposal.carry:
        consents = agent_move.consents_to_carry(proposal.carry, is_named=True)
    else:
        consents = prompts.consents(pause=False)
    agent_from_session.start(fleet, proposal, consents)
    return proposal.record
