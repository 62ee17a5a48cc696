"""Exchanging what two machines have seen of their accounts' fuel."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.fuel import elsewhere
from clikae.fuel.elsewhere import ByAccount
from clikae.fuel.live_readings import from_records, to_record
from clikae.fuel.read import Evidence, behind_locked_keychain
from clikae.fuel.rules import judge
from clikae.model.fuel import Observation, Reading, condensed
from clikae.model.host_messages import FuelEvidence, TankEvidence
from clikae.model.plain_text import one_line, shorten
from clikae.model.session import CLOCK_SLACK
from clikae.model.tank import Account, Login, Tank
from clikae.store.fleet import Fleet


def to_send(evidence: Evidence) -> TankEvidence:
    """It names the account, and holds nothing of its login."""
    login, observations, reading = evidence
    email, user, organisation, plan = login.account
    return TankEvidence(
        reading.tank.engine,
        reading.tank.name,
        (email, user, organisation, plan),
        [to_record(seen._replace(made_by=None)) for seen in condensed(observations)],
        not login.missing,
        login.written_at,
        login.by_token,
        reading.tank.solo,
        problems=[shorten(problem, 1000) for problem in reading.problems],
    )


def _observations_of(tank: TankEvidence, sent_at: float) -> list[Observation]:
    """By this machine's clock. A reset is the vendor's own time, and stays."""
    now = time.time()
    skew = now - sent_at if abs(now - sent_at) > CLOCK_SLACK else 0
    found = (
        seen._replace(
            at=seen.at + skew,
            source=shorten(one_line(seen.source), 60),
            words=seen.words and shorten(seen.words, 400),
        )
        for seen in from_records(tank.observations)
    )
    return [seen for seen in found if 0 < seen.at <= now + CLOCK_SLACK]


def by_account(evidence: FuelEvidence) -> ByAccount:
    found: dict[str, list[Observation]] = defaultdict(list)
    for tank in evidence.tanks:
        if account := Account(*tank.account).key_on(tank.engine):
            seen = _observations_of(tank, evidence.now)
            found[account] += [one for one in seen if not one.is_about_the_login]
    return {account: condensed(seen) for account, seen in found.items()}


def readings_of(
    fleet: Fleet, host: str, evidence: FuelEvidence, own: FuelEvidence
) -> Sequence[tuple[TankEvidence, Reading]]:
    """A host's tanks, each judged by all that any machine has seen of its account."""
    sources = (by_account(evidence), by_account(own), elsewhere.load(fleet, without=[host]))
    found = []
    for sent in evidence.tanks:
        if sent.engine not in ENGINES:  # a later version's
            continue
        tank = Tank(sent.engine, sent.name, Path(), solo_reason="" if sent.is_solo else None)
        account = Account(*sent.account)
        key = account.key_on(tank.engine) or ""
        login = Login(account, not sent.has_login, sent.login_written_at, sent.by_token)
        shared = [seen for source in sources for seen in source.get(key, [])]
        reading = judge(tank, login, _observations_of(sent, evidence.now), shared, time.time())
        reading = reading._replace(problems=tuple(sent.problems))
        found.append(
            (sent, behind_locked_keychain(reading) if sent.is_keychain_locked else reading)
        )
    return found
