"""claude deletes transcripts that have not been written for a while."""

from __future__ import annotations

from clikae.model import phrases
from clikae.model.fields import number_at
from clikae.model.fuel import DAY
from clikae.model.tank import Tank
from clikae.system import files

_SETTING, _DEFAULT_DAYS = "cleanupPeriodDays", 30


def lifetime(tank: Tank) -> float:
    days = number_at(files.read_json_or_empty(tank.path / "settings.json"), _SETTING)
    return (_DEFAULT_DAYS if days is None else days) * DAY


def remedy(tank: Tank) -> str:
    return f'set "{_SETTING}": 36500 in {phrases.place(tank.path / "settings.json")}'
