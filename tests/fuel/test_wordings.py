"""The sentences of older versions, inside real error records."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clikae.adapters.resets import reset_time
from tests.harness import NOW, Transcript, iso, write


def epoch(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("seen", "words", "reset"),
    [
        (
            "2026-08-03T04:56Z",
            "You've hit your weekly limit · resets Aug 3, 7am (Europe/Zurich)",
            "2026-08-03T05:00",
        ),
        (
            "2026-08-03T04:56Z",
            "You've hit your session limit - resets 11:20am (Europe/Zurich)",
            "2026-08-03T09:20",
        ),
        ("2025-10-09T06:00Z", "Claude AI usage limit reached|1760000400", "2025-10-09T09:00"),
        ("2026-08-03T22:00Z", "5-hour limit reached ∙ resets 2am", "2026-08-04T02:00"),
        (
            "2026-08-03T10:00Z",
            "Claude usage limit reached. Your limit will reset at 9am (America/Chicago).",
            "2026-08-03T14:00",
        ),
        (
            "2026-08-03T12:00Z",
            "You've hit your limit · resets 12am (Asia/Seoul)",
            "2026-08-03T15:00",
        ),
        (
            "2026-12-30T12:00Z",
            "You've hit your weekly limit · resets Jan 2 at 5am (Asia/Tokyo)",
            "2027-01-01T20:00",
        ),
        (
            "2026-03-08T05:00Z",
            "You've hit your limit · resets 2:30am (America/New_York)",
            "2026-03-08T07:30",
        ),
        (
            "2026-08-03T12:00Z",
            "You've hit your weekly limit · resets Monday 9am",
            "2026-08-10T09:00",
        ),
        ("2026-08-03T12:00Z", "All out of fuel for now · resets 15:30 (UTC)", "2026-08-03T15:30"),
        ("2026-08-03T12:00Z", "You've hit your limit · resets 3pm (Mars/Olympus)", None),
        ("2026-08-03T12:00Z", "You've hit your limit · resets when the moon is full", None),
    ],
)
def test_claude(clikae, clock, seen, words, reset):
    clock.move_to(epoch(seen) + 60)
    Transcript(clikae.claude("a"), "/x", at=epoch(seen) - 1).error(words, error="rate_limit")
    reading = clikae.fuel()["claude/a"]
    assert reading["state"] == "dry"
    assert reading["resets_at"] == (reset and f"{reset}:00Z")
    assert reading["vendor_words"] == words


@pytest.mark.parametrize(
    ("words", "state"),
    [
        ("Opus weekly limit reached ∙ resets Dec 28, 1pm", "low"),
        ("API Error: Rate limit reached", "unknown"),
        ("API Error: 429 Too many requests, try again in 20s", "unknown"),
        ("Context limit reached · /compact or /clear to continue", "unknown"),
        ("Invalid API key · Please run /login", "signed_out"),
    ],
)
def test_claude_errors_that_are_not_the_accounts_limit(clikae, clock, words, state):
    Transcript(clikae.claude("a"), "/x").error(words, error="rate_limit")
    assert clikae.states() == {"claude/a": state}


def rollout(clikae, *events):
    records = [
        {"timestamp": iso(NOW - 60 + n), "type": "event_msg", "payload": one}
        for n, one in enumerate(events)
    ]
    write(clikae.codex("a") / "sessions/2026/12/25/rollout-x.jsonl", records, at=NOW)
    return clikae.fuel()["codex/a"]


@pytest.mark.parametrize(
    ("ending", "state", "reset"),
    [
        ("try again at Jun 11th, 2027 12:27 AM.", "dry", "2027-06-11T00:27:00Z"),
        ("try again at 8:05 PM.", "dry", "2026-12-25T20:05:00Z"),
        ("try again at 4:05 AM.", "ready", None),
        ("try again in 2 days 3 hours 1 minute.", "dry", "2026-12-27T20:30:00Z"),
        ("try again at 10 de jul. de 2026, 11:52.", "dry", None),
    ],
)
def test_codex(clikae, clock, ending, state, reset):
    reading = rollout(
        clikae, {"type": "error", "message": f"You've hit your usage limit. Upgrade, or {ending}"}
    )
    assert reading["state"] == state
    assert reading["resets_at"] == reset


def test_older_codex_figures_and_ones_that_must_not_hide_them(clikae, clock):
    old = {"primary": {"used_percent": 30, "window_minutes": 299, "resets_in_seconds": 660}}
    flat = {"secondary_used_percent": 50, "secondary_window_minutes": 10079}
    spark = {"limit_id": "codex_bengalfox", "primary": {"used_percent": 0, "window_minutes": 300}}
    reading = rollout(
        clikae, *({"type": "token_count", "rate_limits": one} for one in (old, flat, spark, None))
    )
    assert [
        (w["model"], w["label"], w["used_percent"], w["resets_at"]) for w in reading["windows"]
    ] == [
        (None, "5h", 30, "2026-12-25T17:40:00Z"),
        (None, "7d", 50, None),
        ("codex_bengalfox", "5h", 0, None),
    ]


_PIECES = [
    "resets ",
    "try again ",
    "at ",
    "in ",
    "Feb 30",
    ", 9999 ",
    "99",
    ":75",
    "pm",
    " (../x)",
    " (UTC)",
    "|",
    "9" * 12,
    "h",
]


@given(st.lists(st.sampled_from(_PIECES), max_size=8))
def test_no_sentence_breaks_the_parser(pieces):
    moment = reset_time("".join(pieces), NOW)
    assert moment is None or epoch("2000-01-01T00:00Z") < moment < epoch("2200-01-02T00:00Z")
