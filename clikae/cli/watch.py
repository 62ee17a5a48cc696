from __future__ import annotations

import os
import re
import time

import click

from clikae.adapters.registry import ENGINES, engine_named
from clikae.cli import output, prompts
from clikae.cli.launch import start
from clikae.cli.limit import AtLimit
from clikae.cli.parsing import limit_pattern
from clikae.cli.request import open_fleet, this_context
from clikae.failover.limit_watcher import LimitWatcher
from clikae.fuel.read import read_fuel
from clikae.launch.start import SUPERVISOR, program_of
from clikae.model import formatting
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay import carry, route, tos_notice
from clikae.sessions import live
from clikae.sessions.index import Filter, Index
from clikae.store.fleet import Fleet
from clikae.system import processes
from clikae.text.errors import ClikaeError

CONSENT = "auto-relay-consent"
_POLL_SECONDS = 0.5


@click.command()
@click.argument("engine")
@click.argument("name", required=False, metavar="[TANK]")
@click.option("--to", "to", metavar="TARGET", help="Carry to this tank, engine or ENGINE/TANK, not to the reserve.")
@click.option("--auto", is_flag=True, help="Carry without asking. Consent is asked for once.")
@click.option("--check", is_flag=True, help="Only say whether the tank is dry now.")
@click.option("--pattern", metavar="REGEX", help="Take a new line that matches this for the limit.")
def watch(engine: str, name: str | None, to: str | None, auto: bool, check: bool, pattern: str | None) -> None:
    """Watch this directory's newest session, which clikae did not start, and carry it at a limit.

    The other program is never ended. For agy, this only alerts.
    """
    fleet = open_fleet()
    tank = _tank(fleet, engine_named(engine).name, name)
    alerts_only = engine_named(tank.engine).machine_wide
    if (check or alerts_only) and (to or auto or pattern):
        cause = "--check only reports" if check else f"For {tank.engine}, watch only alerts"
        raise ClikaeError(cause, "Leave out --to, --auto and --pattern.")
    if check or alerts_only:
        _report(fleet, tank, wait=not check)
        return
    target = route.find_target(fleet, read_fuel(fleet), tank, [to]) if to else None
    if target:
        carry.check_target(tank, target)
        program_of(fleet, target.engine)
    regex = limit_pattern(pattern or os.environ.get("CLIKAE_LIMIT_PATTERN"))
    auto = auto and _consents(fleet)
    output.err(f"Watching {tank.key} in {formatting.place(this_context().cwd)}. Ctrl-C stops.")
    session, watcher = _await_limit(fleet, tank, regex)
    output.bell()
    output.warn(f'"{session.title}" hit a limit.')
    if _is_free(session, watcher):
        auto = auto and (fleet.store.root / CONSENT).exists()  # it may have been taken back meanwhile
        at_limit = AtLimit(fleet, watcher.session(fleet) or session)
        if (
            plan := at_limit.move("full" if auto else "ask", unattended=auto, to=target)
        ) and this_context().has_terminal:
            start(fleet, plan)


def _tank(fleet: Fleet, engine: str, name: str | None) -> Tank:
    ENGINES[engine].require_ai()
    if name:
        return fleet.get(engine, name)
    if tank := fleet.pinned(engine_named(engine)):
        return tank
    newest = Index(fleet).sessions(Filter(cwd=this_context().cwd, engine=engine), 1)
    if tank := newest[0].tank if newest else fleet.only(engine):
        return tank
    raise ClikaeError(f"Which {engine} tank to watch is not clear", f"Name it: `clikae watch {engine} TANK`.")


def _report(fleet: Fleet, tank: Tank, *, wait: bool) -> None:
    if wait:
        output.err(f"Watching {tank.key}. Ctrl-C stops.")
    while (reading := read_fuel(fleet, [tank])[0]).state != "dry" and wait:
        time.sleep(2)
    if wait:
        output.bell()
    output.write(f"{tank.key}: {formatting.verdict(reading, time.time())}")


def _consents(fleet: Fleet) -> bool:
    output.warn(tos_notice.NOTICE)
    tos_notice.mark_shown(fleet.store)
    if (path := fleet.store.root / CONSENT).exists():
        return True
    if prompts.confirm(
        f"Let watch carry any tank's work without asking? Deleting {formatting.place(path)} takes this back."
    ):
        fleet.store.save(CONSENT, "")
        return True
    output.warn("There is no consent to --auto, so this carry will be asked about.")
    return False


def _await_limit(fleet: Fleet, tank: Tank, pattern: re.Pattern[str] | None) -> tuple[Session, LimitWatcher]:
    def newest_here() -> str | None:
        found = Index(fleet).sessions(Filter(cwd=this_context().cwd, tanks=[tank.key]), 1)
        return found[0].location if found else None

    watcher, dismissed = LimitWatcher(tank, newest_here, since=0, pattern=pattern), None
    while True:
        # The record may hold a limit that has reset, that came with a carry, or that a carry has dealt with.
        if (limit := watcher.poll()) not in (None, dismissed):
            is_dry = pattern or read_fuel(fleet, [tank])[0].state == "dry"
            if is_dry and (session := watcher.session(fleet)) and not _has_moved_on(fleet, session):
                return session, watcher
            dismissed = limit
        time.sleep(_POLL_SECONDS)


def _has_moved_on(fleet: Fleet, session: Session) -> bool:
    return Index(fleet).by_id(session.id).tank != session.tank


def _is_free(session: Session, watcher: LimitWatcher) -> bool:
    """Wait until no other program would go on with the session. False if it already has."""

    def rival() -> str | None:
        found = live.find_open([session.tank], session.id) if watcher.continues_by_itself() else None
        return found and live.whereabouts(found)

    if (found := live.find_open([session.tank], session.id)) and processes.variable_of(found.pid, SUPERVISOR):
        output.write("clikae started this session, so `clikae auto` looks after it.")
        return False
    time.sleep(_POLL_SECONDS)  # the engine notes that it will go on just after it notes the limit
    if where := rival():
        output.warn(f"It is still open on {where}, and would go on by itself. Close it, or press Enter.")
    while rival() and watcher.poll() and not prompts.enter_within(_POLL_SECONDS):
        pass
    if watcher.poll() is None:
        output.write("The session has gone on by itself, so nothing was carried.")
    return watcher.limit is not None
