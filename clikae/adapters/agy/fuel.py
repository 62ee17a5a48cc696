"""Fuel from agy's logs and transcripts. They hold limits, but no percentages."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from clikae.adapters import failures
from clikae.adapters.abilities.fuel import FuelSource
from clikae.adapters.agy.layout import transcripts
from clikae.adapters.agy.logs import run_logs
from clikae.adapters.reading import vendor_words
from clikae.model.fuel import DAY, Observation
from clikae.model.json_access import Record, instant_at, text_at
from clikae.model.session import SessionRef
from clikae.model.tank import Tank
from clikae.system.jsonl import records

if TYPE_CHECKING:
    from clikae.system.stdio_rpc import StartEngine


_LOG_LINE = re.compile(
    rb"(?:ERROR: logging before google\.Init: )?[IWEF](\d\d)(\d\d) (\d\d):(\d\d):(\d\d)[^\]]*\] "
)
_ERROR_OF_A_RUN = re.compile(r"(?:agent executor error|Run: attempt \d+ failed)[:( ]*")
_STATUS = re.compile(r"\b[A-Z_]{5,40} \(code (\d{3})\):? ?")
# A failed tool call is an ERROR_MESSAGE too, and may quote anything. A failed model call starts in
# one of these ways.
_ERROR_OF_THE_MODEL = re.compile(
    r"API error|[A-Z_]{5,40} \(code \d{3}\)|Individual quota|You have exhausted|Your AI "
    r"credits|Authentication expired"
)
# This one is given for a throttle and for a lack of credits alike.
_VAGUE = "Resource has been exhausted"


class AgyFuel(FuelSource):
    """What agy records and reports about its quota."""

    def logs(self, tank: Tank) -> Iterator[SessionRef]:
        yield from run_logs(tank)
        yield from transcripts(tank)

    def observe(
        self, log: SessionRef, lines: Iterable[bytes], memo: Record
    ) -> Iterator[Observation]:
        found = (
            _in_transcript(lines) if log.location.endswith(".jsonl") else _in_log(log, lines, memo)
        )
        return filter(None, found)

    def reconcile(self, tank: Tank, logged: list[Observation]) -> list[Observation]:
        return logged

    def ask(self, tank: Tank, start: StartEngine) -> list[Observation]:
        from clikae.adapters.agy import refresh

        return refresh.ask(tank, start)


def _in_transcript(lines: Iterable[bytes]) -> Iterator[Observation | None]:
    for step in records(lines):
        at = instant_at(step, "created_at")
        if not at:
            continue
        if step.get("type") == "PLANNER_RESPONSE" and (
            step.get("content") or step.get("tool_calls")
        ):
            yield Observation("reply", at, "transcript")
        elif step.get("type") == "ERROR_MESSAGE":
            message = text_at(step, "error") or text_at(step, "content") or ""
            failure = failure_in(message, at, "transcript")
            if failure and (_ERROR_OF_THE_MODEL.match(message) or _is_timed_limit(failure)):
                yield failure


def _in_log(log: SessionRef, lines: Iterable[bytes], memo: Record) -> Iterator[Observation | None]:
    for line in lines:
        start = _LOG_LINE.match(line)
        if not start:
            unfinished = memo.pop("unfinished", None)
            if unfinished:  # the reset can be on a line of its own
                yield failure_in(
                    f"{unfinished[1]} {line[:400].decode('utf-8', 'replace')}", unfinished[0], "log"
                )
            continue
        memo.pop("unfinished", None)
        message = line[start.end() : 2000].decode("utf-8", "replace")
        of_a_run = _ERROR_OF_A_RUN.match(message)
        if not (of_a_run or message.startswith("RESOURCE_EXHAUSTED")):
            continue
        failure = failure_in(
            message[of_a_run.end() if of_a_run else 0 :], _logged_at(start, log), "log"
        )
        if failure and (of_a_run or failure.kind == "limit"):
            # The others come from calls in the background.
            if failure.kind == "limit" and failure.resets_at is None:
                memo["unfinished"] = [failure.at, f"RESOURCE_EXHAUSTED (code 429): {failure.words}"]
            yield failure


def _is_timed_limit(failure: Observation) -> bool:
    return failure.kind == "limit" and failure.resets_at is not None


def _logged_at(start: re.Match[bytes], log: SessionRef) -> float:
    """When a line was logged.

    Its time is local and has no year, so this is the latest that is not after the file's last
    write.
    """
    written = log.changed_ns / 1e9
    month, day, hour, minute, second = map(int, start.groups())
    year = time.localtime(written).tm_year
    moments = (
        time.mktime((year - back, month, day, hour, minute, second, 0, 0, -1)) for back in (0, 1)
    )
    return next((moment for moment in moments if moment <= written + DAY), written)


def failure_in(message: str, at: float, source: str) -> Observation | None:
    """What one of agy's error messages says about the account."""
    from clikae.adapters.resets import reset_time

    coded = _STATUS.search(message)
    words = (
        vendor_words(message[coded.end() if coded else 0 :].partition("), retrying")[0].strip())
        or ""
    )
    status = int(coded[1]) if coded else None
    cause = "unexplained" if words.startswith(_VAGUE) else failures.cause_of(status, words)
    if cause != "limit":
        return failures.observation(cause, at, source, words) if cause else None
    resets_at = reset_time(words, at)
    if resets_at is not None and resets_at <= at:  # "Resets in 0s" is a passing throttle
        return None
    return Observation("limit", at, source, resets_at=resets_at, words=words)
