"""claude deletes transcripts that have not been written for a while."""

from __future__ import annotations

from clikae.model import formatting
from clikae.model.fuel import DAY
from clikae.model.json_access import number_at
from clikae.model.setup import Retention
from clikae.model.tank import Tank
from clikae.system import files

SETTING = Retention("cleanupPeriodDays", default_days=30)


def lifetime(tank: Tank) -> float:
    # If the file cannot be read, the default is assumed, so that a warning comes too early and not too late.
    days = number_at(files.read_json_or_empty(tank.path / "settings.json"), SETTING.key)
    return (SETTING.default_days if days is None else days) * DAY


def remedy(tank: Tank) -> str:
    return f'set "{SETTING.key}": 36500 in {formatting.place(tank.path / "settings.json")}'
