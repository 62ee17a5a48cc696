"""Fuel from codex's rollouts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from clikae.adapters import failures
from clikae.adapters.abilities.fuel import FuelSource
from clikae.adapters.codex.rollouts import rollouts
from clikae.adapters.reading import vendor_words
from clikae.model.fuel import Observation
from clikae.model.json_access import Record, instant_at, number_at, record_at, text_at
from clikae.model.plain_text import encodable
from clikae.model.session import SessionRef
from clikae.model.tank import Account, Tank
from clikae.system.jsonl import parse

if TYPE_CHECKING:
    from clikae.system.stdio_rpc import StartEngine


_HEAD_BYTES = 200
_WANTED = re.compile(
    rb'"(?:token_count|task_complete|task_started|turn_context|agent_message|error|session_meta|world_state)"'
)
# Values of `codex_error_info`.
_LIMIT_CODE = r"(?:usage|spend)_limit|quota|credits"
_PASSING_CODE = (
    r"context_window|session_budget|rate_limit|overloaded|model_not_found|policy|hook_denied|internal_server"
    r"|invalid_prompt|sandbox|steerable|rollback|connection_failed|disconnected"
)
_STATUS_IN_WORDS = r"(?:unexpected status|last status:) (\d{3})(?: [A-Z][A-Za-z ]*)?[:,]?"
_ADDRESSES = r", (?:url|cf-ray|request id): .*"
_ONE_MODEL = r"limit for (?P<model>.{1,80}?)\. Switch to another model"


class CodexFuel(FuelSource):
    """What codex records and reports about its quota."""

    def logs(self, tank: Tank) -> Iterator[SessionRef]:
        return rollouts(tank.path)

    def observe(
        self, log: SessionRef, lines: Iterable[bytes], memo: Record
    ) -> Iterator[Observation]:
        for seen in _observe(lines, memo):
            # The creator ran the first turn. Any home that can reach the file may have run a later
            # one.
            creator = memo.get("creator") if memo.get("turns", 0) <= 1 else None
            yield seen._replace(made_by=creator or memo.get("skills"))

    def ask(self, tank: Tank, start: StartEngine) -> list[Observation]:
        from clikae.adapters.codex import refresh

        return refresh.ask(tank, start)


def _observe(lines: Iterable[bytes], memo: Record) -> Iterator[Observation]:  # noqa: C901
    for line in lines:
        if not _WANTED.search(line, 0, _HEAD_BYTES) or not (record := parse(line)):
            continue
        payload = record_at(record, "payload")
        at = instant_at(record, "timestamp")
        kind = payload.get("type") if record.get("type") == "event_msg" else None
        if record.get("type") == "session_meta":
            # An import holds replies that no model on this account gave. Its real turns have a
            # context.
            memo["imported"] = payload.get("originator") == "clikae"
            creator = Account(
                None, text_at(payload, "creator_user_id"), text_at(payload, "creator_account_id")
            )
            memo["creator"] = None if payload.get("history_base") else creator.identity
        elif record.get("type") == "turn_context":
            memo.update(model=text_at(payload, "model"), imported=False)
            memo["zone"] = text_at(payload, "timezone") or memo.get("zone")
        elif record.get("type") == "world_state":
            zone = re.search(rb'"timezone":"([\w/+-]+)"', line)
            memo["zone"] = zone[1].decode() if zone else memo.get("zone")
            if "host_skills" in record_at(payload, "state"):
                memo["skills"] = _built_in_skills(payload)
        elif at is None:
            continue
        elif kind == "task_started":
            memo.pop("spent", None)
            memo["turns"] = memo.get("turns", 0) + 1
        elif kind == "token_count" and (limits := record_at(payload, "rate_limits")):
            windows = usage(limits, at, "rollout")
            full = [
                window
                for window in windows
                if (window.used_percent or 0) >= 100 and window.resets_at
            ]
            memo["spent"] = max(
                ([window.resets_at, window.minutes] for window in full), key=_reset, default=None
            )
            yield from windows
        elif kind == "error" or (kind == "task_complete" and payload.get("error")):
            failure = _failure(record_at(payload, "error") or payload, at, memo)
            if failure:
                yield failure
        elif (kind == "agent_message" or payload.get("last_agent_message")) and not memo.get(
            "imported"
        ):
            yield Observation("reply", at, "rollout", memo.get("model"))


def _built_in_skills(world_state: Record) -> str | None:
    """The folder of codex's own skills.

    It is inside the home, and is recorded again when another home resumes.
    """
    found = re.search(
        r"`(/[^`\0]*/skills/\.system)`", text_at(world_state, "state", "host_skills", "body") or ""
    )
    return encodable(found[1]) if found else None


def _reset(spent: list[float | None]) -> float:
    return spent[0] or 0


def usage(limits: Record, at: float, source: str) -> list[Observation]:
    """The windows of one family of limits.

    Which slot a window is in says nothing about its length.
    """
    family = text_at(limits, "limit_id") or "codex"
    model = None if family == "codex" else text_at(limits, "limit_name") or family
    found = []
    for slot in ("primary", "secondary"):
        window = record_at(limits, slot) or {
            "used_percent": limits.get(f"{slot}_used_percent"),
            "window_minutes": limits.get(f"{slot}_window_minutes"),
        }
        minutes = number_at(window, "window_minutes")
        wait = number_at(window, "resets_in_seconds")
        resets_at = instant_at(window, "resets_at") or (
            None if wait is None else instant_at(at + wait)
        )
        used = number_at(window, "used_percent")
        if used is not None:
            length = (round(minutes / 60) * 60 or int(minutes)) if minutes else None
            plan = text_at(limits, "plan_type")
            found.append(
                Observation("usage", at, source, model, length, used, resets_at, plan=plan)
            )
    return found


def is_limit(error: Record) -> bool:
    """Whether the error that ended a turn says that the quota is spent."""
    words = vendor_words(text_at(error, "message")) or ""
    return _cause(error.get("codex_error_info"), words) == "limit"


def _failure(error: Record, at: float, memo: Record) -> Observation | None:
    from clikae.adapters.resets import reset_time

    words = vendor_words(text_at(error, "message")) or ""
    cause = _cause(error.get("codex_error_info"), words)
    if cause != "limit":
        return failures.observation(cause, at, "rollout", words) if cause else None
    resets_at, minutes = memo.get("spent") or (
        reset_time(words, at, zone=memo.get("zone"), same_day=True),
        None,
    )
    one_model = re.search(_ONE_MODEL, words)
    model = one_model["model"] if one_model else None
    return Observation("limit", at, "rollout", model, minutes, resets_at=resets_at, words=words)


def _cause(code: object, words: str) -> failures.Cause | None:
    """`code` is a name, or an object that holds the HTTP status, or (in older versions) missing."""
    name = code if isinstance(code, str) else None
    if name == "unauthorized":
        return failures.cause_of(401, words) or "login"
    if name and re.search(_LIMIT_CODE, name):
        return "limit"
    if name and re.search(_PASSING_CODE, name):
        return None
    statuses = [number_at(detail, "http_status_code") for detail in record_at(code).values()]
    statuses += re.findall(_STATUS_IN_WORDS, words)
    status = next((int(found) for found in statuses if found), None)
    if status == 429:
        # codex has retried it, which it does only for a throttle, and has kept none of its words.
        return None
    if status is None and (words.startswith("{") or name not in (None, "other")):
        status = 400  # for which codex records only the service's answer
    return failures.cause_of(status, re.sub(f"{_STATUS_IN_WORDS}|{_ADDRESSES}", "", words))
