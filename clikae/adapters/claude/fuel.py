"""Fuel from claude's transcripts and its cached usage."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from clikae.adapters import failures
from clikae.adapters.abilities.fuel import FuelSource, StatusLine
from clikae.adapters.claude.login import read_state
from clikae.adapters.reading import HEAD_BYTES, files_under, vendor_words
from clikae.model.fuel import Observation
from clikae.model.json_access import (
    Record,
    instant_at,
    joined_text,
    number_at,
    record_at,
    records_at,
    text_at,
    value_at,
)
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system.jsonl import last_records, parse

if TYPE_CHECKING:
    from clikae.system.stdio_rpc import StartEngine


FIVE_HOURS = 300
SEVEN_DAYS = 10080

_MODEL_IN_WORDS = r"(?i)\b(opus|sonnet|haiku|fable)\b[\w. -]{0,15}(?:limit|requires)"
_EMAIL = r"[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+"
# Values of a record's `error`.
_OF_THE_ACCOUNT = ("oauth_org_not_allowed", "account_on_hold", "verification_required")
_OF_THE_LOGIN = ("authentication_failed", "cloud_credential_error")
_PASSING = ("server_error", "overloaded", "model_not_found", "max_output_tokens")

_FRESH_SECONDS = 300  # an older usage cache means that a fetch failed


class ClaudeFuel(FuelSource):
    """What claude records and reports about its quota."""

    def logs(self, tank: Tank) -> Iterator[SessionRef]:
        # Deep enough for subagents, whose limits are recorded only in their own files.
        return files_under(tank.path / "projects", ".jsonl", depth=5)

    def observe(
        self, log: SessionRef, lines: Iterable[bytes], memo: Record
    ) -> Iterator[Observation]:
        for line in lines:
            head = line[:HEAD_BYTES]
            if b'"tool_use_id"' in head:
                continue
            if not (
                b'"assistant"' in line
                or b'"credential_org"' in head
                or b'"session_context"' in head
            ):
                continue
            record = parse(line) or {}
            # claude writes each of these attachments again when another account resumes the
            # session.
            attachment = record_at(record, "attachment")
            if attachment.get("type") == "credential_org":
                memo["organisation"] = text_at(attachment, "organizationUuid")
            elif attachment.get("type") == "session_context":
                email = re.search(_EMAIL, text_at(attachment, "context", "userEmail") or "")
                memo["email"] = email[0].lower() if email else None
            elif record.get("type") == "assistant" and (seen := observation(record)):
                # A refused login is the tank's own matter, whoever served the turns before it.
                organisation = None if seen.is_about_the_login else memo.get("organisation")
                yield seen._replace(organisation=organisation, made_by=memo.get("email"))

    def reconcile(self, tank: Tank, logged: list[Observation]) -> list[Observation]:
        return [*logged, *cached_usage(tank)]

    def ask(self, tank: Tank, start: StartEngine) -> list[Observation]:
        """`claude -p /usage` calls no model, and leaves what it fetched in the usage cache."""
        # Safe mode keeps the user's hooks and MCP servers from starting.
        with start(["-p", "/usage", "--safe-mode", "--no-session-persistence"]) as claude:
            claude.finish()
        return [seen for seen in cached_usage(tank) if seen.at > time.time() - _FRESH_SECONDS]

    def continues_by_itself(self, session_location: str) -> bool:
        for record in last_records(session_location):
            if record.get("type") == "assistant":
                return False
            if record.get("type") == "system" and "automatic" in (
                notice := (text_at(record, "content") or "").lower()
            ):
                return "cancel" not in notice and "stopped" not in notice
        return False

    def read_status_line(self, payload: Record, now: float) -> StatusLine:
        figures = []
        for name, minutes in (("five_hour", FIVE_HOURS), ("seven_day", SEVEN_DAYS)):
            window = record_at(payload, "rate_limits", name)
            used = number_at(window, "used_percentage")
            if used is not None:
                resets_at = instant_at(window, "resets_at")
                figures.append(
                    Observation("usage", now, "status line", None, minutes, used, resets_at)
                )
        progress = number_at(payload, "cost", "total_api_duration_ms") or 0
        return StatusLine(figures, text_at(payload, "session_id") or "", progress)


def observation(record: Record) -> Observation | None:
    at = instant_at(record, "timestamp")
    if at is None:
        return None
    if record.get("isApiErrorMessage") is not True and "apiError" not in record:
        model = text_at(record, "message", "model")
        # Imported history names no model: nobody was asked.
        return (
            Observation("reply", at, "transcript", model)
            if model and model != "<synthetic>"
            else None
        )
    words = vendor_words(joined_text(value_at(record, "message", "content"))) or ""
    cause = _cause(record, words)
    if cause == "limit":
        return _limit(record, at, words)
    return failures.observation(cause, at, "transcript", words) if cause else None


def _cause(record: Record, words: str) -> failures.Cause | None:
    """claude's own name for an error decides where it can.

    It files many refusals under "unknown".
    """
    error = text_at(record, "error")
    if record.get("apiErrorIsTransient") or error in _PASSING:
        return None
    if record.get("apiError") == "usage_limit_reached":
        return "limit"
    if error in _OF_THE_ACCOUNT:
        return "account"
    if error in _OF_THE_LOGIN:
        return failures.cause_of(401, words) or "login"
    if error == "billing_error":
        return failures.cause_of(402, words)
    if error == "rate_limit":
        return failures.cause_of(429, words)
    # Older versions have no field for the status.
    in_words = re.match(r"API Error:? \(?(\d{3})\b", words)
    status = int(number_at(record, "apiErrorStatus") or (in_words[1] if in_words else 0)) or None
    cause = failures.cause_of(status, words)
    if error == "invalid_request":
        return cause
    is_a_new_kind = error not in (None, "unknown") and (status or 400) < 500
    return cause or ("unexplained" if is_a_new_kind else None)


def _limit(record: Record, at: float, words: str) -> Observation:
    from clikae.adapters.resets import reset_time

    quota = record_at(record, "quotaLimits") or record_at(
        record, "apiErrorParams", "rate_limit_info"
    )
    resets_at = instant_at(quota, "resetsAt") or reset_time(words, at)
    window = text_at(quota, "rateLimitType") or words.lower()
    minutes = None
    if re.search(r"seven_day|weekly", window):
        minutes = SEVEN_DAYS
    elif re.search(r"five_hour|5-hour|session", window):
        minutes = FIVE_HOURS
    model = text_at(record, "apiErrorParams", "limit_model")
    if not model and (
        named := re.match(r"seven_day_(opus|sonnet)", window) or re.search(_MODEL_IN_WORDS, words)
    ):
        model = named[1].capitalize()
    return Observation("limit", at, "transcript", model, minutes, resets_at=resets_at, words=words)


def cached_usage(tank: Tank) -> list[Observation]:
    """The figures that claude last fetched for /usage, if they are this account's."""
    state = read_state(tank)
    cache = record_at(state, "cachedUsageUtilization")
    at = instant_at(cache, "fetchedAtMs")
    if at is None or cache.get("accountUuid") not in (
        None,
        text_at(state, "oauthAccount", "accountUuid"),
    ):
        return []
    windows: dict[tuple[int, str | None], Record] = {}
    for limit in records_at(cache, "utilization", "limits"):
        kind = text_at(limit, "kind")
        model = text_at(limit, "scope", "model", "display_name")
        if kind in ("session", "weekly_all") or (kind == "weekly_scoped" and model):
            minutes = FIVE_HOURS if kind == "session" else SEVEN_DAYS
            windows[minutes, model] = {
                "utilization": limit.get("percent"),
                "resets_at": limit.get("resets_at"),
            }
    for key, minutes, model in (
        ("five_hour", FIVE_HOURS, None),
        ("seven_day", SEVEN_DAYS, None),
        ("seven_day_opus", SEVEN_DAYS, "Opus"),
        ("seven_day_sonnet", SEVEN_DAYS, "Sonnet"),
    ):
        if number_at(cache, "utilization", key, "utilization") is not None:
            windows[minutes, model] = record_at(cache, "utilization", key)
    return [
        Observation(
            "usage", at, "usage cache", model, minutes, used, instant_at(window, "resets_at")
        )
        for (minutes, model), window in windows.items()
        if (used := number_at(window, "utilization")) is not None
    ]
