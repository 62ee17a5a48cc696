"""`clikae wake`."""

from __future__ import annotations

import click

from clikae.cli import output
from clikae.cli.launch import start
from clikae.cli.limit_questions import TerminalQuestions
from clikae.cli.request import open_fleet
from clikae.failover import policy
from clikae.failover.monitor import monitoring
from clikae.ops import preferences
from clikae.ops.wake import wake_once
from clikae.text.errors import CodedError
from clikae.text.message import Message


@click.command()
@click.argument("words", nargs=-1, metavar="[on | off | status | ENGINE TANK]")
@click.option("--watch", "--sit", "waiter", is_flag=True, hidden=True)
def wake(words: tuple[str, ...], waiter: bool) -> None:
    """Resume a session when the limit that stopped it resets.

    With `on`, every launch that is left at a limit waits for the reset, then ends the engine and
    resumes the session. With a tank, that is done once, for the session that its limit stopped.
    """
    if waiter:
        raise CodedError("no_waiter")
    fleet = open_fleet()
    if words in (("on",), ("off",)):
        preferences.set_wake(fleet.store, words[0])
        output.done(Message("wake_set", word=words[0]))
    elif words in ((), ("status",)):
        output.write("on" if policy.wake_is_on(fleet.store) else "off")
    elif len(words) == 2:
        with monitoring(fleet.context):
            outcome = wake_once(fleet, fleet.get(*words), TerminalQuestions())
        if isinstance(outcome, Message):
            show = output.done if outcome.code == "supervisor_will_wake" else output.write
            show(outcome)
        elif outcome:
            start(fleet.reloaded(), outcome)
    else:
        raise CodedError("bad_wake_word", word=words[-1])
