"""Fuel from agy's logs and transcripts. They hold limits, but no percentages."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator

from clikae.adapters.agy.logs import run_logs
from clikae.adapters.agy.sessions import transcripts
from clikae.adapters.reading import vendor_words
from clikae.model.fields import Record, instant_at, text_at
from clikae.model.fuel import DAY, Observation
from clikae.model.session import SessionFile
from clikae.model.tank import Tank
from clikae.system.jsonl import records

_LOG_LINE = re.compile(rb"(?:ERROR: logging before google\.Init: )?[IWEF](\d\d)(\d\d) (\d\d):(\d\d):(\d\d)[^\]]*\] ")
_ERROR_OF_A_RUN = re.compile(r"agent executor error|Run: attempt \d+ failed|RESOURCE_EXHAUSTED")
_DRY = re.compile(r"(?:Individual quota reached|You have exhausted your capacity).*", re.S)


def logs(tank: Tank) -> Iterator[SessionFile]:
    yield from run_logs(tank)
    yield from transcripts(tank)


def observe(log: SessionFile, lines: Iterable[bytes], memo: Record) -> Iterator[Observation]:
    found = _in_transcript(lines) if log.path.endswith(".jsonl") else _in_log(log, lines, memo)
    return filter(None, found)


def _in_transcript(lines: Iterable[bytes]) -> Iterator[Observation | None]:
    for step in records(lines):
        if not (at := instant_at(step, "created_at")):
            continue
        if step.get("type") == "PLANNER_RESPONSE" and (step.get("content") or step.get("tool_calls")):
            yield Observation("reply", at, "transcript")
        elif step.get("type") == "ERROR_MESSAGE":
            yield limit_in(text_at(step, "error") or text_at(step, "content") or "", at, "transcript")


def _in_log(log: SessionFile, lines: Iterable[bytes], memo: Record) -> Iterator[Observation | None]:
    for line in lines:
        if not (start := _LOG_LINE.match(line)):
            if unfinished := memo.pop("unfinished", None):  # the reset can be on a line of its own
                yield limit_in(f"{unfinished[1]} {line[:400].decode('utf-8', 'replace')}", unfinished[0], "log")
            continue
        memo.pop("unfinished", None)
        message = line[start.end() : 2000].decode("utf-8", "replace")
        if _ERROR_OF_A_RUN.match(message) and (limit := limit_in(message, _logged_at(start, log), "log")):
            if limit.resets_at is None:
                memo["unfinished"] = [limit.at, limit.words]
            yield limit


def _logged_at(start: re.Match[bytes], log: SessionFile) -> float:
    """A line's time is local, and has no year: take the latest that is not after the file's last write."""
    written = log.changed_ns / 1e9
    month, day, hour, minute, second = map(int, start.groups())
    year = time.localtime(written).tm_year
    moments = (time.mktime((year - back, month, day, hour, minute, second, 0, 0, -1)) for back in (0, 1))
    return next((moment for moment in moments if moment <= written + DAY), written)


def limit_in(message: str, at: float, source: str) -> Observation | None:
    from clikae.adapters.resets import reset_time

    if not (found := _DRY.search(message)):
        return None
    words = vendor_words(found[0].partition("), retrying")[0].strip()) or ""
    resets_at = reset_time(words, at)
    if resets_at is not None and resets_at <= at:  # "Resets in 0s" is a passing throttle
        return None
    return Observation("limit", at, source, resets_at=resets_at, words=words)


def reconcile(tank: Tank, logged: list[Observation]) -> list[Observation]:
    return logged
