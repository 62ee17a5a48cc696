"""`clikae agent move`."""

from __future__ import annotations

import click

from clikae.agents.client import AgentClient
from clikae.cli import output, prompts
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.model.consent import ConsentError, Consents
from clikae.ops import agent_move
from clikae.relay.carry import Carry
from clikae.text.errors import CodedError, with_next_step
from clikae.text.message import Message

full_option = click.option(
    "--full", is_flag=True, help="To another engine: import the conversation, not a brief."
)


@click.command()
@click.argument("name")
@click.argument("words", nargs=-1, metavar="[ENGINE] [TANK]")
@full_option
@json_option
def move(name: str, words: tuple[str, ...], full: bool, as_json: bool) -> None:
    """Move it to another tank, or to the reserve. It keeps its name, its mail and its conversation.

    In the middle of a turn, it moves when that has ended.
    """
    if len(words) > 2:
        raise CodedError("unexpected_word", word=words[2])
    fleet = open_fleet()
    proposal = agent_move.propose(fleet, name, words, full=full)
    consents = consents_to_carry(proposal, is_named=bool(words))
    outcome = agent_move.apply(fleet, name, proposal, consents)
    if as_json:
        output.as_json(AgentClient(fleet.store, name).status())
    elif outcome == "moved":
        output.done(Message("agent_moved", name=name, tank=proposal.target.key))
    else:
        output.done(Message("agent_will_move", name=name, tank=proposal.target.key))


def consents_to_carry(proposal: Carry, *, is_named: bool) -> Consents:
    """Show what the user should know. Naming the target is the consent to go there."""
    output.warn(*proposal.warnings)
    if is_named:
        return prompts.consents_by_naming(proposal.consents, at_a_binding="ask")
    if not prompts.can_ask():
        try:
            Consents(["terms"]).require(proposal.consents)  # the notice is shown later
        except ConsentError as error:
            advice = Message("name_the_agents_tank", tank=proposal.target.key)
            raise with_next_step(error, advice) from None
    return prompts.consents()
