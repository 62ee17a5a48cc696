"""The JSON that clikae offers. Keys may be added, and are never renamed or removed."""

from __future__ import annotations

import time

from clikae.model.fields import Record
from clikae.model.fuel import Reading
from clikae.model.tank import Account, Tank


def iso(moment: float | None) -> str | None:
    return None if moment is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def tank_json(tank: Tank, account: Account) -> Record:
    return {"cli": tank.engine, "profile": tank.name, "account": account.email, "path": str(tank.path)}


def reading_json(reading: Reading) -> Record:
    return {
        "engine": reading.tank.engine,
        "tank": reading.tank.name,
        "account": reading.account.email,
        "plan": reading.account.plan,
        "state": reading.state,
        "resets_at": iso(reading.resets_at),
        "vendor_words": reading.vendor_words,
        "observed_at": iso(reading.observed_at),
        "source": reading.source,
        "windows": [
            {
                "label": window.label,
                "minutes": window.minutes,
                "model": window.model,
                "used_percent": window.used_percent,
                "resets_at": iso(window.resets_at),
            }
            for window in reading.windows
        ],
        "models_out": list(reading.models_out),
        "solo": reading.tank.solo,
        "twins": list(reading.twins),
        "problems": list(reading.problems),
    }
