"""When a tank will run dry, and how much will lapse, at the present pace."""

import time

import pytest

from clikae.launch import statusline_recorder
from clikae.model.json_output import iso
from tests.harness import DAY, HOUR, this_fleet, write


def work(clikae, clock, minutes, short, week=lambda minute: 20):
    """A claude session whose status line reports each minute. The windows reset in 4 hours and 2
    days.
    """
    fleet = this_fleet()
    start = time.time()
    for minute in range(minutes + 1):
        clock.move_to(start + minute * 60)
        limits = {
            "five_hour": {"used_percentage": int(short(minute)), "resets_at": start + 4 * HOUR},
            "seven_day": {"used_percentage": int(week(minute)), "resets_at": start + 2 * DAY},
        }
        payload = {"session_id": "s", "rate_limits": limits}
        statusline_recorder.record(fleet.store, fleet.named("claude/a"), payload, time.time())
    return start


@pytest.mark.parametrize("minutes_past_the_hour", [0, 7, 31, 50])
def test_it_appears_within_half_an_hour_of_work(clikae, clock, minutes_past_the_hour):
    clikae.claude("a")
    clock.shift((minutes_past_the_hour + 30) * 60)
    start = work(clikae, clock, 30, lambda minute: 10 + minute)
    assert clikae.fuel()["claude/a"]["runs_dry_at"] == iso(start + 90 * 60)
    assert (
        time.strftime("dry by about %H:%M", time.localtime(start + 90 * 60)) in clikae("fuel").out
    )


def test_it_goes_by_the_last_hour(clikae, clock):
    clikae.claude("a")
    start = work(
        clikae, clock, 180, lambda minute: 1 + minute // 30 if minute < 120 else minute - 115
    )
    assert clikae.fuel()["claude/a"]["runs_dry_at"] == iso(start + 215 * 60)


@pytest.mark.parametrize(
    ("minutes", "short", "idle"),
    [
        (0, lambda minute: 90, 0),
        (8, lambda minute: 10 * minute, 0),
        (60, lambda minute: minute / 10, 0),
        (30, lambda minute: minute / 2, 2 * HOUR),
    ],
    ids=["one reading", "too short", "it resets first", "too old"],
)
def test_with_no_basis_it_says_nothing(clikae, clock, minutes, short, idle):
    clikae.claude("a")
    work(clikae, clock, minutes, short)
    clock.shift(idle)
    row = clikae.fuel()["claude/a"]
    assert (row["runs_dry_at"], row["lapses_percent"]) == (None, None)
    assert "pace" not in clikae("fuel").out


@pytest.mark.parametrize(("used", "lapses", "runs_dry"), [(20, 60, False), (40, 0, True)])
def test_it_says_how_much_of_the_week_lapses(clikae, clock, used, lapses, runs_dry):
    now = time.time()
    week = {"window_minutes": 10080, "resets_at": now + 2 * DAY}
    records = [
        {
            "timestamp": at,
            "type": "event_msg",
            "payload": {
                "type": "token_count",
                "rate_limits": {"primary": week | {"used_percent": percent}},
            },
        }
        for at, percent in ((now - 4 * DAY, 0), (now - DAY, 10 - (used > 20)), (now, used))
    ]
    write(clikae.codex("a") / "sessions/x.jsonl", records, at=now)
    row = clikae.fuel()["codex/a"]
    assert (row["lapses_percent"], bool(row["runs_dry_at"])) == (lapses, runs_dry)
    assert ("about 60% of the week will go unused" in clikae("fuel").out) == (not runs_dry)
