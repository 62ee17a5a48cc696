from __future__ import annotations

import time

import click

from clikae.adapters.registry import ENGINES
from clikae.cli import output
from clikae.cli.launch import start
from clikae.cli.limit import AtLimit, count_down
from clikae.cli.progress import open_index
from clikae.cli.request import open_fleet, this_context
from clikae.failover import policy
from clikae.failover.limit_watcher import LimitWatcher
from clikae.fuel.read import read_fuel
from clikae.launch.start import SUPERVISOR
from clikae.model import formatting
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.sessions import live
from clikae.sessions.index import Filter
from clikae.store.fleet import Fleet
from clikae.system import processes
from clikae.text.errors import ClikaeError

_SESSIONS_CHECKED = 10


@click.command()
@click.argument("words", nargs=-1, metavar="[on | off | status | ENGINE TANK]")
@click.option("--watch", "--sit", "waiter", is_flag=True, hidden=True)
def wake(words: tuple[str, ...], waiter: bool) -> None:
    """Go on by itself when a limit resets.

    With `on`, every launch that is left at a limit waits for the reset, then ends the engine and resumes
    the session. With a tank, that is done once, for the session that its limit stopped.
    """
    if waiter:
        raise ClikaeError("There is no waiter in a tmux window now", "Use `clikae wake on` or `wake ENGINE TANK`.")
    fleet = open_fleet()
    if words in (("on",), ("off",)):
        fleet.store.save("wake-on-reset", words[0] + "\n")
        output.done(f"Wake is {words[0]}.")
    elif words in ((), ("status",)):
        output.write("on" if policy.wake_is_on(fleet.store) else "off")
    elif len(words) == 2:
        _wake_once(fleet, fleet.get(*words))
    else:
        raise ClikaeError(f"Unexpected '{words[-1]}'", "Give on, off or status, or an engine and a tank.")


def _wake_once(fleet: Fleet, tank: Tank) -> None:
    ENGINES[tank.engine].require_ai()
    (reading,), now = read_fuel(fleet, [tank]), time.time()
    if reading.state != "dry":
        output.write(f"{tank.key} is not dry, so there is nothing to wait for.")
        return
    if reading.resets_at is None:
        raise ClikaeError(f"{tank.key} has not said when it comes back", "Try `clikae fuel --refresh`, or `clikae to`.")
    session, watcher = _stopped_session(fleet, tank)
    found, when = live.find_open([tank], session.id), formatting.when(reading.resets_at, now)
    if found and watcher.continues_by_itself():
        output.write(f'{tank.engine} will go on with "{session.title}" by itself, at {when}.')
    elif found and processes.variable_of(found.pid, SUPERVISOR):
        policy.request_wake(fleet.store, tank, now)
        output.done(f'"{session.title}" will go on in its own terminal, at {when}.')
    elif not this_context().has_terminal:
        raise ClikaeError("There is no terminal to resume the session in", "Run this in one.")
    else:
        while time.time() < reading.resets_at:
            count_down(f"Waiting for {tank.key}", reading.resets_at)
        if found := live.find_open([tank], session.id):
            output.bell()
            output.warn(f"The session is open on {live.whereabouts(found)}. Close it, to go on here.")
        while live.find_open([tank], session.id):
            time.sleep(1)
        if watcher.poll() is None:
            output.write("The session has gone on meanwhile.")
        elif plan := AtLimit(fleet, session).wait(for_any=False):
            start(fleet, plan)


def _stopped_session(fleet: Fleet, tank: Tank) -> tuple[Session, LimitWatcher]:
    for session in open_index(fleet).sessions(Filter(tanks=[tank.key]), _SESSIONS_CHECKED):
        if (watcher := LimitWatcher.of(session)).poll():
            return session, watcher
    raise ClikaeError(f"No session on {tank.key} was stopped by its limit", "See `clikae sessions --all`.")
