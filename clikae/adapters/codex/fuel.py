"""Fuel from codex's rollouts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from clikae.adapters.codex.rollouts import rollouts
from clikae.adapters.reading import vendor_words
from clikae.model.fields import Record, instant_at, number_at, record_at, text_at
from clikae.model.fuel import Observation
from clikae.model.session import SessionFile
from clikae.model.tank import Tank
from clikae.system.jsonl import parse

_HEAD_BYTES = 200
_WANTED = re.compile(
    rb'"(?:token_count|task_complete|task_started|turn_context|agent_message|error|session_meta|world_state)"'
)
_LIMIT = r"(?i)(?:hit|reached) your [\w -]{0,30}limit|usage limit (?:has been )?reached|out of credits"
_ONE_MODEL = r"limit for (?P<model>.{1,80}?)\. Switch to another model"


def logs(tank: Tank) -> Iterator[SessionFile]:
    return rollouts(tank.path)


def observe(log: SessionFile, lines: Iterable[bytes], memo: Record) -> Iterator[Observation]:
    for line in lines:
        if not _WANTED.search(line, 0, _HEAD_BYTES) or not (record := parse(line)):
            continue
        payload, at = record_at(record, "payload"), instant_at(record, "timestamp")
        kind = payload.get("type") if record.get("type") == "event_msg" else None
        if record.get("type") == "session_meta":
            # An import holds replies that no model on this account gave. Its real turns have a context.
            memo["imported"] = payload.get("originator") == "clikae"
        elif record.get("type") == "turn_context":
            memo.update(model=text_at(payload, "model"), imported=False)
            memo["zone"] = text_at(payload, "timezone") or memo.get("zone")
        elif record.get("type") == "world_state":
            zone = re.search(rb'"timezone":"([\w/+-]+)"', line)
            memo["zone"] = zone[1].decode() if zone else memo.get("zone")
        elif at is None:
            continue
        elif kind == "task_started":
            memo.pop("spent", None)
        elif kind == "token_count" and (limits := record_at(payload, "rate_limits")):
            windows = usage(limits, at, "rollout")
            full = [window for window in windows if (window.used_percent or 0) >= 100 and window.resets_at]
            memo["spent"] = max(([window.resets_at, window.minutes] for window in full), key=_reset, default=None)
            yield from windows
        elif kind == "error" or (kind == "task_complete" and payload.get("error")):
            if failure := _failure(record_at(payload, "error") or payload, at, memo):
                yield failure
        elif (kind == "agent_message" or payload.get("last_agent_message")) and not memo.get("imported"):
            yield Observation("reply", at, "rollout", memo.get("model"))


def _reset(spent: list[float | None]) -> float:
    return spent[0] or 0


def usage(limits: Record, at: float, source: str) -> list[Observation]:
    """The windows of one family of limits. Which slot a window is in says nothing about its length."""
    family = text_at(limits, "limit_id") or "codex"
    model = None if family == "codex" else text_at(limits, "limit_name") or family
    found = []
    for slot in ("primary", "secondary"):
        window = record_at(limits, slot) or {
            "used_percent": limits.get(f"{slot}_used_percent"),
            "window_minutes": limits.get(f"{slot}_window_minutes"),
        }
        minutes, wait = number_at(window, "window_minutes"), number_at(window, "resets_in_seconds")
        resets_at = instant_at(window, "resets_at") or (None if wait is None else instant_at(at + wait))
        if (used := number_at(window, "used_percent")) is not None:
            length = (round(minutes / 60) * 60 or int(minutes)) if minutes else None
            plan = text_at(limits, "plan_type")
            found.append(Observation("usage", at, source, model, length, used, resets_at, plan=plan))
    return found


def _failure(error: Record, at: float, memo: Record) -> Observation | None:
    from clikae.adapters.resets import reset_time

    code, words = error.get("codex_error_info"), vendor_words(text_at(error, "message")) or ""
    if code == "unauthorized" or any(
        number_at(detail, "http_status_code") == 401 for detail in record_at(code).values()
    ):
        return Observation("refused", at, "rollout", words=words)
    if code != "usage_limit_exceeded" and not (code is None and re.search(_LIMIT, words)):
        return None
    resets_at, minutes = memo.get("spent") or (reset_time(words, at, zone=memo.get("zone"), same_day=True), None)
    one_model = re.search(_ONE_MODEL, words)
    model = one_model["model"] if one_model else None
    return Observation("limit", at, "rollout", model, minutes, resets_at=resets_at, words=words)


def reconcile(tank: Tank, logged: list[Observation]) -> list[Observation]:
    return logged
