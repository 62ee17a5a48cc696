"""Asking agy for its quota.

`agy -p /usage` spends no quota. An older agy would send those words to the model.
"""

from __future__ import annotations

import re
import time

from clikae.adapters.agy.login import AgyLogin
from clikae.model.fuel import Observation
from clikae.model.json_access import instant_at, number_at, records_at, text_at
from clikae.model.tank import Tank
from clikae.system import files, keychain
from clikae.system.jsonl import parse
from clikae.system.stdio_rpc import NoAnswerError, StartEngine
from clikae.text.message import Message

_SINCE = (1, 1, 11)
_POOLS = {"gemini": "Gemini", "3p": "Claude/GPT"}
_MINUTES = {"5h": 300, "weekly": 10080}


def ask(tank: Tank, start: StartEngine) -> list[Observation]:
    login = AgyLogin()
    if not (files.exists(login.login_file(tank.path)) or keychain.exists(login.live_item())):
        raise NoAnswerError(Message("it_is_signed_out"))  # agy would open its sign-in page
    with start(["--version"]) as agy:
        version = re.search(rb"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", b" ".join(agy.finish()))
    if version is None or tuple(map(int, version.groups())) < _SINCE:
        raise NoAnswerError(Message("needs_newer_agy", since=".".join(map(str, _SINCE))))
    with start(["-p", "/usage", "--output-format", "json"]) as agy:
        answer = parse(b"\n".join(agy.finish()))
        now = time.time()
    return [
        Observation(
            "usage",
            now,
            "refresh",
            _POOLS.get((text_at(bucket, "id") or "").partition("-")[0])
            or text_at(bucket, "id")
            or "other",
            _MINUTES.get(text_at(bucket, "window") or ""),
            round(100 * (1 - left), 2),
            instant_at(bucket, "reset_time"),
        )
        for group in records_at(answer, "command", "data", "groups")
        for bucket in records_at(group, "buckets")
        if (left := number_at(bucket, "remaining_fraction")) is not None
    ]
