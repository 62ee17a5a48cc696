"""`clikae branch`, and the options that `clikae replay` shares with it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import click

from clikae.cli import output, prompts
from clikae.cli.parsing import json_option
from clikae.cli.request import open_fleet
from clikae.ops import branch as branch_op
from clikae.ops.branch import Edits
from clikae.sessions.progress import open_index
from clikae.text.errors import CodedError
from clikae.text.message import Message


def branch_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        click.option(
            "--tank", metavar="ENGINE/TANK", help="Where it goes [default: the session's own tank]."
        ),
        click.option("--drop", multiple=True, metavar="K", help="Leave step K out."),
        click.option(
            "--reply", multiple=True, metavar="K=TEXT", help="Change the reply at step K."
        ),
        click.option(
            "--result", multiple=True, metavar="K=TEXT", help="Change the tool's result at step K."
        ),
        click.option(
            "--prompt", multiple=True, metavar="K=TEXT", help="Change the prompt at step K."
        ),
        click.option(
            "--at",
            required=True,
            type=int,
            metavar="N",
            help="The last step, as `clikae show` numbers it.",
        ),
        click.argument("session_id", metavar="ID"),
    ):
        command = option(command)
    return command


def edits_from(
    prompt: Sequence[str], result: Sequence[str], reply: Sequence[str], drop: Sequence[str]
) -> Edits:
    return Edits(
        _numbered("prompt", prompt), _numbered("result", result), _numbered("reply", reply), drop
    )


def _numbered(flag: str, words: Sequence[str]) -> list[tuple[str, str]]:
    """Each `K=TEXT` as its two parts."""
    pairs = []
    for word in words:
        step, equals, text = word.partition("=")
        if not equals:
            raise CodedError("patch_names_no_step", flag=flag, word=word[:40])
        pairs.append((step, text))
    return pairs


@click.command()
@branch_options
def branch(
    session_id: str,
    at: int,
    prompt: Sequence[str],
    result: Sequence[str],
    reply: Sequence[str],
    drop: Sequence[str],
    tank: str | None,
    as_json: bool,
) -> None:
    """Make a new session of steps 1 to N of another, with any patches. The source is not changed.

    Each patch can be repeated. On another engine's tank, the steps are imported.
    """
    fleet = open_fleet()
    edits = edits_from(prompt, result, reply, drop)
    proposal = branch_op.propose(fleet, open_index(fleet).by_id(session_id), at, edits, tank)
    made = branch_op.apply(fleet, proposal, prompts.consents_by_naming(proposal.consents))
    if as_json:
        output.as_json(branch_op.as_json(made))
    else:
        output.done(
            Message("branched", at=at, tank=made.session.tank.key, session_id=made.session.id)
        )
