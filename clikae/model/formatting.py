"""The words for times, sizes and readings, the same on every screen."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from clikae.model import dates
from clikae.model.fuel import DAY, HOUR, MINUTE, FuelState, Reading, Window
from clikae.model.plain_text import one_line, shorten
from clikae.text.message import Message
from clikae.text.phrase import Phrase, joined

if TYPE_CHECKING:
    from clikae.model.agent import Request
    from clikae.model.job import FileChange
    from clikae.model.session import Session

MACHINE_WIDE = Phrase("one login for all shells")
_AWAITED = {
    "permission": "permission",
    "question": "an answer",
    "plan": "approval",
    "input": "a form",
    "dialog": "a dialog",
}
STATE_WORDS: dict[FuelState, str] = {
    "ready": Phrase("ready"),
    "low": Phrase("low"),
    "dry": Phrase("dry"),
    "signed_out": Phrase("signed out"),
    "unknown": Phrase("no reading"),
}


def count(number: int, noun: str) -> str:
    """A number with its noun, such as "2 tanks". The catalogue has the plural."""
    from clikae.text.catalogue.plurals import PLURALS

    return Phrase(f"{{count}} {noun if number == 1 else PLURALS[noun]}", count=number)


def age(seconds: float) -> str:
    for unit, length in (("y", 365 * DAY), ("d", DAY), ("h", HOUR), ("m", MINUTE)):
        if seconds >= length:
            return f"{seconds // length:.0f}{unit}"
    return Phrase("now")


def duration(seconds: float) -> str:
    return age(seconds) if seconds >= MINUTE else f"{max(0, int(seconds))}s"


def ago(moment: float, now: float) -> str:
    if now - moment < MINUTE:
        return Phrase("just now")
    return Phrase("{age} ago", age=age(now - moment))


def countdown(seconds: float) -> str:
    days, minutes = divmod(max(1, int(-(-seconds // MINUTE))), 24 * 60)
    hours, minutes = divmod(minutes, 60)
    parts = [(days, "d"), (hours, "h")] if days else [(hours, "h"), (minutes, "m")]
    return " ".join(f"{amount}{unit}" for amount, unit in parts if amount)


def stopwatch(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), MINUTE))


def reset_words(limit: str | None) -> str | None:
    """The part of a vendor's sentence that says when a limit ends."""
    found = re.search(r"(?i)\b(?:resets?|try again (?:at|in))\b.*", limit or "")
    return found[0] if found else None


def clock(moment: float, now: float) -> str:
    """Local time, with as much of the date as it takes to be clear."""
    then = time.localtime(moment)
    hour = time.strftime("%H:%M", then)
    if then[:3] == time.localtime(now)[:3]:
        return hour
    day = dates.weekday(then) if 0 < moment - now < 6 * DAY else dates.month_and_day(then)
    return joined(" ", (day, hour))


def when(moment: float, now: float) -> str:
    return joined(" ", (clock(moment, now), f"({countdown(moment - now)})"))


def size(byte_count: int) -> str:
    for unit, length in (("GB", 10**9), ("MB", 10**6)):
        if byte_count >= length:
            return f"{byte_count / length:.1f} {unit}"
    return f"{-(-byte_count // 1000)} KB"


def tokens(number: int) -> str:
    """A number of tokens, in short, as in 840, 8.4k, 84k or 8.4M."""
    for unit, length in (("T", 10**12), ("B", 10**9), ("M", 10**6), ("k", 1000)):
        if number >= length * 0.9995:
            return f"{number / length:.{0 if number >= 9.95 * length else 1}f}{unit}"
    return str(number)


def dollars(cost: float) -> str:
    return "<$0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"


def model_name(model: str) -> str:
    """A model's name without what a row of sessions can do without: its maker, and its date."""
    return shorten(re.sub(r"^claude-|-\d{8}$", "", model), 20)


def session_facts(session: Session, cost: float | None) -> list[str]:
    """The model, the size of the context and the cost, where they are known."""
    facts = [session.model] if session.model else []
    if session.context_tokens:
        facts.append(Phrase("{tokens} context", tokens=tokens(session.context_tokens)))
    if cost is not None:
        facts.append(Phrase("{cost} (estimate)", cost=dollars(cost)))
    return facts


def hit(session: Session) -> str:
    """What goes before a search's snippet, as in "step 7, ran: "."""
    if session.step is None:
        return ""
    what = {"command": Phrase("ran"), "file": Phrase("file")}.get(session.matched_in or "")
    return joined("", (joined(", ", (Phrase("step {step}", step=session.step), what)), ": "))


def place(path: os.PathLike[str] | str | None) -> str:
    if path is None:
        return Phrase("unknown directory")
    home = os.path.expanduser("~").rstrip("/")
    text = os.fspath(path)
    return one_line("~" + text[len(home) :] if (text + "/").startswith(home + "/") else text)


def window_name(window: Window) -> str:
    return one_line(f"{window.model} {window.label}") if window.model else window.label


def percent(window: Window) -> str:
    # Rounded down, so that a window never reads 100% early.
    return "?" if window.used_percent is None else f"{int(window.used_percent + 1e-6)}%"


def usage(reading: Reading) -> str:
    known = (window for window in reading.windows if window.used_percent is not None)
    return " · ".join(f"{window_name(window)} {percent(window)}" for window in known)


def verdict(reading: Reading, now: float) -> str:
    """The state in words, and when it ends."""
    words = _state_in_words(reading)
    if reading.resets_at:
        return Phrase("{state} · back {time}", state=words, time=when(reading.resets_at, now))
    if reading.vendor_words and reading.observed_at and reading.state != "low":
        seen = clock(reading.observed_at, now)
        said = Phrase('at {time}: "{words}"', time=seen, words=reading.vendor_words)
        return joined(" · ", (words, said))
    return words


def tank_state(reading: Reading, now: float) -> Message:
    """A sentence that names the tank and gives its verdict."""
    return Message("tank_state", tank=reading.tank.key, verdict=verdict(reading, now))


def verdict_wordings(reading: Reading, now: float) -> list[str]:
    """The verdict on a tank with a known reset, then shorter ones for a narrow column."""
    assert reading.resets_at
    words = _state_in_words(reading)
    return [
        verdict(reading, now),
        joined(" · ", (words, when(reading.resets_at, now))),
        Phrase("{state} · back {time}", state=words, time=clock(reading.resets_at, now)),
    ]


def _state_in_words(reading: Reading) -> str:
    words = STATE_WORDS[reading.state]
    if reading.models_out:
        models = one_line(", ".join(reading.models_out))
        return joined(" · ", (words, Phrase("{models} out", models=models)))
    return words


def provenance(reading: Reading, now: float) -> str:
    if not reading.observed_at:
        return ""
    return joined(" · ", (ago(reading.observed_at, now), reading.source))


def next_reset(reading: Reading, now: float) -> str:
    """When the fullest window starts again."""
    timed = [
        window for window in reading.windows if window.resets_at and window.used_percent is not None
    ]
    fullest = max(timed, key=lambda window: window.used_percent or 0, default=None)
    return (
        f"{window_name(fullest)} resets {when(fullest.resets_at, now)}"
        if fullest and fullest.resets_at
        else ""
    )


def agent_state(row: dict[str, Any]) -> str:
    words = f"waiting for {_AWAITED[row['waiting_for']]}" if row["waiting_for"] else row["state"]
    return words + (" · wakes capped" if row["capped_until"] else "")


def request(asked: Request, limit: int = 100) -> str:
    """What is asked, in one line."""
    details = asked.input if isinstance(asked.input, dict) else {}
    main_argument = details.get("command") or json.dumps(asked.input, ensure_ascii=False)
    return shorten(one_line(f"{asked.tool or asked.kind}: {main_argument}"), limit)


def file_changes(changes: Sequence[FileChange] | None) -> str:
    """A job's changes in a few words: the files, and the lines added and removed."""
    if not changes:
        return "" if changes is None else Message("no_changes")
    files = count(len(changes), "file")
    if all(change.added is None for change in changes):
        return files
    added = sum(change.added or 0 for change in changes)
    removed = sum(change.removed or 0 for change in changes)
    return joined(" ", (files, f"+{added} −{removed}"))
