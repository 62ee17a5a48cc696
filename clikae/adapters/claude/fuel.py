"""Fuel from claude's transcripts and its cached usage."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from clikae.adapters.claude.login import read_state
from clikae.adapters.reading import HEAD_BYTES, files_under, vendor_words
from clikae.model.fields import Record, instant_at, joined_text, number_at, record_at, records_at, text_at, value_at
from clikae.model.fuel import Observation
from clikae.model.session import SessionFile
from clikae.model.tank import Tank
from clikae.system.jsonl import parse

FIVE_HOURS, SEVEN_DAYS = 300, 10080

_LIMIT = (
    r"(?i)(?:hit|reached) your [\w -]{0,30}limit|out of (?:extra )?usage|limit will reset"
    r"|(?:usage|hour|session|daily|weekly|monthly|opus|sonnet) limit (?:reached|exceeded)"
    r"|credit balance is too low"
)
_NOT_QUOTA = r"(?i)not your usage limit|(?:context|token|rate) limit"
_MODEL_IN_WORDS = r"(?i)\b(opus|sonnet|haiku|fable)\b[\w. -]{0,15}limit"
_SIGNED_OUT = r"(?i)please run /login|invalid api key|oauth token (?:has )?(?:expired|revoked)"


def logs(tank: Tank) -> Iterator[SessionFile]:
    # Deep enough for subagents, whose limits are recorded only in their own files.
    return files_under(tank.path / "projects", ".jsonl", depth=5)


def observe(log: SessionFile, lines: Iterable[bytes], memo: Record) -> Iterator[Observation]:
    for line in lines:
        if b'"tool_use_id"' in line[:HEAD_BYTES] or not (b'"assistant"' in line or b'"credential_org"' in line):
            continue
        record = parse(line)
        if text_at(record, "attachment", "type") == "credential_org":
            memo["organisation"] = text_at(record, "attachment", "organizationUuid")
        elif record and record.get("type") == "assistant" and (seen := observation(record)):
            # A refused login is the tank's own matter, whoever served the turns before it.
            yield seen if seen.kind == "refused" else seen._replace(organisation=memo.get("organisation"))


def observation(record: Record) -> Observation | None:
    if (at := instant_at(record, "timestamp")) is None:
        return None
    if record.get("isApiErrorMessage") is not True and "apiError" not in record:
        model = text_at(record, "message", "model")
        # Imported history names no model: nobody was asked.
        return Observation("reply", at, "transcript", model) if model and model != "<synthetic>" else None
    words = vendor_words(joined_text(value_at(record, "message", "content"))) or ""
    if record.get("error") == "authentication_failed" or record.get("apiErrorStatus") == 401:
        return Observation("refused", at, "transcript", words=words)
    if limit := _limit(record, at, words):
        return limit
    return Observation("refused", at, "transcript", words=words) if re.search(_SIGNED_OUT, words) else None


def _limit(record: Record, at: float, words: str) -> Observation | None:
    from clikae.adapters.resets import reset_time

    quota = record_at(record, "quotaLimits") or record_at(record, "apiErrorParams", "rate_limit_info")
    resets_at = instant_at(quota, "resetsAt") or reset_time(words, at)
    if record.get("apiErrorIsTransient"):
        return None
    if record.get("apiError") != "usage_limit_reached":
        names_reset = record.get("error") == "rate_limit" and resets_at and not words.startswith("API Error")
        if re.search(_NOT_QUOTA, words) or not (re.search(_LIMIT, words) or names_reset):
            return None
    window = text_at(quota, "rateLimitType") or words.lower()
    minutes = None
    if re.search(r"seven_day|weekly", window):
        minutes = SEVEN_DAYS
    elif re.search(r"five_hour|5-hour|session", window):
        minutes = FIVE_HOURS
    model = text_at(record, "apiErrorParams", "limit_model")
    if not model and (named := re.match(r"seven_day_(opus|sonnet)", window) or re.search(_MODEL_IN_WORDS, words)):
        model = named[1].capitalize()
    return Observation("limit", at, "transcript", model, minutes, resets_at=resets_at, words=words)


def reconcile(tank: Tank, logged: list[Observation]) -> list[Observation]:
    return [*logged, *cached_usage(tank)]


def cached_usage(tank: Tank) -> list[Observation]:
    """The figures that claude last fetched for /usage, if they are this account's."""
    state = read_state(tank)
    cache = record_at(state, "cachedUsageUtilization")
    at = instant_at(cache, "fetchedAtMs")
    if at is None or cache.get("accountUuid") not in (None, text_at(state, "oauthAccount", "accountUuid")):
        return []
    windows: dict[tuple[int, str | None], Record] = {}
    for limit in records_at(cache, "utilization", "limits"):
        kind, model = text_at(limit, "kind"), text_at(limit, "scope", "model", "display_name")
        if kind in ("session", "weekly_all") or (kind == "weekly_scoped" and model):
            minutes = FIVE_HOURS if kind == "session" else SEVEN_DAYS
            windows[minutes, model] = {"utilization": limit.get("percent"), "resets_at": limit.get("resets_at")}
    for key, minutes, model in (
        ("five_hour", FIVE_HOURS, None),
        ("seven_day", SEVEN_DAYS, None),
        ("seven_day_opus", SEVEN_DAYS, "Opus"),
        ("seven_day_sonnet", SEVEN_DAYS, "Sonnet"),
    ):
        if number_at(cache, "utilization", key, "utilization") is not None:
            windows[minutes, model] = record_at(cache, "utilization", key)
    return [
        Observation("usage", at, "usage cache", model, minutes, used, instant_at(window, "resets_at"))
        for (minutes, model), window in windows.items()
        if (used := number_at(window, "utilization")) is not None
    ]
