"""Asking codex's app-server for the account's limits, which calls no model."""

from __future__ import annotations

import time

from clikae.adapters.codex.fuel import usage
from clikae.model.fuel import Observation
from clikae.model.json_access import Record, record_at, value_at
from clikae.model.tank import Tank
from clikae.model.version import VERSION
from clikae.system.stdio_rpc import Exchange, StartEngine

_AS_IN_ROLLOUTS = {
    "limitId": "limit_id",
    "limitName": "limit_name",
    "planType": "plan_type",
    "usedPercent": "used_percent",
    "windowDurationMins": "window_minutes",
    "resetsAt": "resets_at",
}


def greet(codex: Exchange) -> None:
    codex.request(
        "initialize",
        {
            "clientInfo": {"name": "clikae", "version": VERSION},
            "capabilities": {"experimentalApi": True},
        },
    )
    codex.notify("initialized")


def ask(tank: Tank, start: StartEngine) -> list[Observation]:
    with start(["app-server"]) as codex:
        greet(codex)
        answer = codex.request("account/rateLimits/read")
    families = record_at(answer, "rateLimitsByLimitId").values() or [value_at(answer, "rateLimits")]
    now = time.time()
    return [
        window
        for family in families
        for window in usage(_renamed(record_at(family)), now, "refresh")
    ]


def _renamed(record: Record) -> Record:
    return {
        _AS_IN_ROLLOUTS.get(key, key): _renamed(value) if isinstance(value, dict) else value
        for key, value in record.items()
    }
