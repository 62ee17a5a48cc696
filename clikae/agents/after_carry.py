"""Bringing an agent's record up to date, once its session has been carried."""

from __future__ import annotations

from clikae.adapters.registry import ENGINES
from clikae.agents import starting
from clikae.relay.carry import CompletedCarry
from clikae.store.agent_records import AgentRecord
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError


def put_on_target(fleet: Fleet, record: AgentRecord, result: CompletedCarry) -> None:
    """Point the record at the carry's target, and at the session there. The caller saves it."""
    source = result.carry.source
    target = result.carry.target
    if target.engine != record.engine:
        record.args = []
    record.tank = target.key
    record.tank_id = str(target.folder_id)
    record.session = result.session.id if result.session else None
    record.is_carried = result.carry.mechanism == "resume"
    if result.carry.session is None and target.engine == source.engine:
        # A session brings its folder's trust with it, and there was none.
        ENGINES[target.engine].writer.pass_on_trust(source, target, record.cwd)
    with log.ignoring(ClikaeError, OSError):  # without the entry, the engine asks the user
        starting.trust_directory(fleet, record)


def unsent_brief(result: CompletedCarry) -> str | None:
    """The brief, if no session holds it. It has to be sent as a prompt."""
    return result.brief if result.session is None else None
