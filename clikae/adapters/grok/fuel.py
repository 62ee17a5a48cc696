"""Fuel from grok's log.

Its lines hold part of the token, so only chosen fields leave this module.
"""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from clikae.adapters import failures
from clikae.adapters.abilities.fuel import FuelSource, SessionLog
from clikae.adapters.grok import login
from clikae.adapters.reading import files_under, vendor_words
from clikae.model.fuel import DAY, Observation
from clikae.model.json_access import Record, instant_at, number_at, record_at, text_at
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system.jsonl import parse

if TYPE_CHECKING:
    from clikae.system.stdio_rpc import StartEngine


_WANTED = re.compile(rb"billing: fetched|inference_(?:done|failed)|terminal_failure")
_STATUS_IN_WORDS = r"^API error \(status [^)]*\):? ?"
_FREE_TIER = "free-usage-exhausted"


class GrokFuel(FuelSource):
    """What grok records and reports about its quota."""

    def logs(self, tank: Tank) -> Iterator[SessionRef]:
        return files_under(tank.path / "logs", "unified.jsonl", depth=0)

    def observe(
        self, log: SessionRef, lines: Iterable[bytes], memo: Record
    ) -> Iterator[Observation]:
        for line in lines:
            record = parse(line) if _WANTED.search(line) else None
            at = instant_at(record, "ts") if record else None
            if not (record and at):
                continue
            context = record_at(record, "ctx")
            match record.get("msg"):
                case "billing: fetched credits config":
                    yield usage(context, at, "log")
                case "shell.turn.inference_done":
                    yield Observation("reply", at, "log")
                case "shell.turn.inference_failed" | "turn.terminal_failure":
                    failure = _failure(context, at)
                    if failure:
                        yield failure

    def reconcile(self, tank: Tank, logged: list[Observation]) -> list[Observation]:
        periods = [seen for seen in logged if seen.kind == "usage"]
        # A billing line names no account, so one from before this login may be somebody else's.
        signed_in_at = instant_at(login.entry(tank), "create_time") or 0
        return [
            _with_reset(seen, periods) if seen.kind == "limit" else seen
            for seen in logged
            if seen.kind != "usage" or seen.at >= signed_in_at
        ]

    def ask(self, tank: Tank, start: StartEngine) -> list[Observation]:
        """grok's agent reads the account's billing with no model call and no session."""
        with start(["agent", "stdio"]) as grok:
            grok.request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
            return [usage(grok.request("_x.ai/billing", {}), time.time(), "refresh")]

    def log_of(self, tank: Tank, session_location: str) -> SessionLog:
        session_id = Path(session_location).parent.name
        return SessionLog(str(tank.path / "logs/unified.jsonl"), session_id.encode())


def _failure(context: Record, at: float) -> Observation | None:
    status = int(number_at(context, "status_code") or 0) or None
    if status == 401 or (
        status is None and "auth" in (context.get("kind"), context.get("error_type"))
    ):
        # Its own words can quote the token.
        return Observation("refused", at, "log", words="Unauthorized (401)")
    if status is None:
        return None
    words = vendor_words(text_at(context, "message")) or ""
    cause = (
        "limit" if status == 402 else failures.cause_of(status, re.sub(_STATUS_IN_WORDS, "", words))
    )
    return failures.observation(cause, at, "log", words) if cause else None


def usage(billing: Record, at: float, source: str) -> Observation:
    config = record_at(billing, "config")
    start = instant_at(config, "currentPeriod", "start") or instant_at(config, "billingPeriodStart")
    end = instant_at(config, "currentPeriod", "end") or instant_at(config, "billingPeriodEnd")
    used = number_at(config, "creditUsagePercent")
    spent = number_at(config, "used", "val")
    allowance = number_at(config, "monthlyLimit", "val")
    if used is None and spent is not None and allowance:
        used = 100 * spent / allowance
    minutes = round((end - start) / 3600) * 60 if start and end and end > start else None
    plan = text_at(billing, "subscriptionTier") or text_at(billing, "subscription_tier")
    return Observation("usage", at, source, None, minutes, used, end, plan=plan)


def _with_reset(limit: Observation, periods: list[Observation]) -> Observation:
    """A limit, with its reset filled in.

    The error names no reset. It is the end of the billing period, but for the free tier's rolling
    day.
    """
    for period in reversed(periods):
        length = period.minutes * 60 if period.minutes else 31 * DAY
        if (
            period.resets_at
            and 0 < period.resets_at - limit.at <= length
            and _FREE_TIER not in (limit.words or "")
        ):
            return limit._replace(resets_at=period.resets_at, minutes=period.minutes)
    return limit
