"""The rules by which evidence becomes a reading."""

import json
import os

import pytest

from clikae.launch import statusline_recorder
from tests.harness import (
    DAY,
    HOUR,
    NOW,
    SAMPLES,
    Transcript,
    append,
    iso,
    snapshot,
    this_fleet,
    this_store,
    write,
)

pytestmark = pytest.mark.usefixtures("clock")


def test_a_limit_belongs_to_the_account(clikae):
    clikae.session(clikae.claude("a")).limit()
    twin = clikae.claude("twin", account="a")
    clikae.claude("other-org", account="a", organisation="another")
    assert clikae.states() == {
        "claude/a": "dry",
        "claude/other-org": "unknown",
        "claude/twin": "dry",
    }
    assert clikae.fuel()["claude/twin"]["source"] == "transcript of claude/a"
    clikae.session(twin, at=NOW - 60)
    assert clikae.states() == {
        "claude/a": "ready",
        "claude/other-org": "unknown",
        "claude/twin": "ready",
    }


def test_unknown_accounts_never_match(clikae):
    for name in "ab":
        (clikae.claude(name) / ".claude.json").unlink()
    clikae.session(clikae.tank("claude/a")).limit()
    assert clikae.states() == {"claude/a": "dry", "claude/b": "unknown"}


def test_a_weekly_limit_is_still_dry_on_day_six_and_a_monthly_one_on_day_twenty(clikae, clock):
    for name, days in (("week", 7), ("month", 30)):
        os.utime(
            clikae.session(clikae.claude(name)).limit(days * DAY, "seven_day").path, (NOW, NOW)
        )
    clock.shift(6 * DAY)
    assert clikae.states() == {"claude/month": "dry", "claude/week": "dry"}
    clock.shift(14 * DAY)
    assert clikae.states() == {"claude/month": "dry", "claude/week": "unknown"}


def test_a_week_of_silence_is_no_reading(clikae, clock):
    clikae.session(clikae.claude("a"))
    clock.shift(6 * DAY)
    assert clikae.states() == {"claude/a": "ready"}
    clock.shift(DAY)
    assert clikae.states() == {"claude/a": "unknown"}


def test_a_limit_with_no_reset_shows_the_vendors_words_and_lapses_after_a_day(clikae, clock):
    clikae.session(clikae.claude("a")).error(
        "You've hit your limit · back soon", apiError="usage_limit_reached"
    )
    assert 'dry · at 16:30: "You\'ve hit your limit · back soon"' in clikae("fuel").out
    clock.shift(DAY)
    assert clikae.states() == {"claude/a": "unknown"}


def test_a_reset_shows_as_local_time_with_a_countdown(clikae, zone):
    clikae.session(clikae.claude("a")).limit(1.5 * HOUR)
    zone("America/New_York")
    row = clikae("fuel").out.split("\n")[1]
    for fact in (
        "claude/a",
        "a@example.com",
        "max 20x",
        "59m ago · transcript",
        "dry · back 14:00 (1h 30m)",
    ):
        assert fact in row


def test_only_a_reply_from_that_model_ends_its_limit(clikae):
    session = (
        clikae.session(clikae.claude("a"))
        .limit(DAY, "seven_day_opus")
        .reply("Hi", model="claude-sonnet-5")
    )
    assert clikae.fuel()["claude/a"]["models_out"] == ["Opus"]
    session.reply("Hi", model="claude-opus-5")
    assert clikae.states() == {"claude/a": "ready"}


def test_signed_out_needs_evidence_and_outranks_dry(clikae):
    clikae.tank("claude/new")
    clikae.tank("codex/new")
    clikae.tank("grok/new")
    clikae.tank("antigravity/new")
    write(clikae.tank("codex/keyring") / "config.toml", 'cli_auth_credentials_store = "keyring"')
    (clikae.claude("keychain") / ".credentials.json").unlink()
    tank = clikae.claude("refused")
    clikae.claude("twin", account="refused")
    clikae.session(tank).limit().error("Failed to authenticate", error="authentication_failed")
    assert clikae.states() == {
        **dict.fromkeys(("claude/new", "codex/new", "grok/new", "claude/refused"), "signed_out"),
        **dict.fromkeys(("agy/new", "codex/keyring", "claude/keychain"), "unknown"),
        "claude/twin": "dry",
    }
    os.utime(tank / ".credentials.json", (NOW, NOW))
    assert clikae.states()["claude/refused"] == "dry"


@pytest.mark.parametrize(("owner", "used"), [("same", [85, 20, 3]), ("other", [])])
def test_claudes_cached_usage_counts_only_for_its_own_account(clikae, owner, used):
    path = clikae.claude("a") / ".claude.json"
    state = json.loads(path.read_text())
    state["cachedUsageUtilization"] = {
        "fetchedAtMs": (NOW - HOUR) * 1000,
        "accountUuid": state["oauthAccount"]["accountUuid"] if owner == "same" else "other",
        "utilization": {
            "five_hour": {"utilization": 85, "resets_at": iso(NOW + HOUR)},
            "seven_day_opus": {"utilization": None},
            "limits": [
                {"kind": "weekly_all", "percent": 20, "resets_at": iso(NOW + DAY)},
                {
                    "kind": "weekly_scoped",
                    "percent": 3,
                    "scope": {"model": {"display_name": "Fable"}},
                },
            ],
        },
    }
    write(path, state)
    assert [window["used_percent"] for window in clikae.fuel()["claude/a"]["windows"]] == used


def figures(session, used, *, api_ms=0, resets_at=NOW + 3 * HOUR):
    limits = {"five_hour": {"used_percentage": used, "resets_at": resets_at}}
    return {"session_id": session, "cost": {"total_api_duration_ms": api_ms}, "rate_limits": limits}


def test_an_idle_status_line_neither_lowers_nor_freshens_a_reading(clikae, clock, tap):
    def reading():
        found = clikae.fuel()["claude/a"]
        return found["windows"][0]["used_percent"], found["observed_at"][11:16]

    clikae.claude("a")
    assert tap(figures("idle", 20)).out == "claude/a · 5h 20%\n"
    clock.shift(60)
    tap(figures("busy", 60))
    clock.shift(600)
    for stale in (
        figures("idle", 20),
        figures("busy", 60),
        figures("new", 20),
        figures("old", 100, resets_at=NOW - DAY),
    ):
        tap(stale)
    assert reading() == (60, "17:31")
    # An early reset, seen by a session that has just called the model.
    tap(figures("busy", 2, api_ms=900))
    assert reading() == (2, "17:41")


def test_a_figure_from_before_a_limit_is_not_shown_as_that_windows(clikae, clock, tap):
    tank = clikae.claude("a")
    tap(figures("s", 42))
    clock.shift(600)
    Transcript(tank, "/x", at=NOW + 60).limit()
    assert [window["used_percent"] for window in clikae.fuel()["claude/a"]["windows"]] == [None]


def test_reported_figures_go_with_the_login(clikae, tap):
    clikae.claude("a")
    tap(figures("s", 42))
    clikae.claude("a", account="somebody-else")
    assert clikae.states() == {"claude/a": "unknown"}


@pytest.mark.parametrize("damage", ["{torn", '{"format": 99}', "[]"])
def test_a_damaged_readings_file_is_reported_and_never_overwritten(clikae, tap, damage):
    clikae.session(clikae.claude("a"))
    path = write(clikae.store / "readings/claude/a.json", damage)
    assert tap(figures("s", 42)).code == 0
    result = clikae("fuel")
    assert "ready" in result.out
    assert str(path) in result.err
    assert path.read_text() == damage


def test_the_bash_tools_dry_marker_is_read_and_left(clikae, clock):
    clikae.codex("a")
    clikae.claude("a")
    for engine in ("codex", "claude"):
        write(clikae.store / "dry" / engine / "a", f"{NOW:.0f}\ttry again later\n")
    assert clikae.states() == {"claude/a": "unknown", "codex/a": "dry"}
    clock.shift(7 * HOUR)
    assert clikae.states()["codex/a"] == "unknown"
    assert (clikae.store / "dry/codex/a").exists()


def test_bad_lines_and_bad_tanks_do_not_stop_the_rest(clikae):
    session = clikae.session(clikae.claude("torn"))
    append(
        session.path,
        '{"type":"assistant","mess\n42\n["assistant"]\n{"type":"assistant","message":7}\n',
    )
    append(session.path, '{"type":"assistant","x":' + "[" * 100_000 + "\n")
    append(session.limit().path, '{"type":"assistant","timestamp":"20')
    write(clikae.claude("damaged") / ".claude.json", "{nope")
    write(clikae.codex("packed") / "sessions/rollout-x.jsonl.zst", b"not zstd")
    (clikae.store / "profiles/claude/dangling").symlink_to("nowhere")
    before = snapshot(clikae.store)
    fuel = clikae.fuel()
    assert {key: (row["state"], len(row["problems"])) for key, row in fuel.items()} == {
        "claude/damaged": ("unknown", 1),
        "claude/torn": ("dry", 0),
        "codex/packed": ("unknown", 1),
    }
    assert snapshot(clikae.store) == before


def test_an_unreadable_tank_is_no_reading_and_says_why(clikae):
    clikae.claude("fine")
    locked = [clikae.claude("locked"), clikae.codex("locked"), clikae.grok("locked")]
    for tank in locked:
        tank.chmod(0)
    result = clikae.spawn_unprivileged("fuel", "--json")
    board = clikae.spawn_unprivileged()
    for tank in locked:
        tank.chmod(0o700)
    assert [(row["state"], len(row["problems"])) for row in result.json] == [
        ("unknown", 0),
        *[("unknown", 1)] * 3,
    ]
    assert board.code == 0
    assert all(f"{tank}: permission denied" in board.err for tank in locked)


def test_the_cache_follows_appends_rewrites_and_its_own_damage(clikae):
    log = write(
        clikae.grok("a") / "logs/unified.jsonl",
        (SAMPLES / "grok/tank-headless/logs/unified.jsonl").read_bytes(),
    )
    healthy = log.read_text()
    failure = (SAMPLES / "grok/fuel/used-100.unified.jsonl").read_text()
    assert clikae.states() == {"grok/a": "ready"}
    for piece in (failure[:-100], failure[-100:]):
        append(log, piece)
        clikae.states()
    assert clikae.states() == {"grok/a": "dry"}
    log.write_text(healthy)  # grok cuts its log down in place
    assert clikae.states() == {"grok/a": "ready"}
    for cache in (clikae.home / ".cache").rglob("*.json"):
        cache.write_bytes(cache.read_bytes().replace(b"reply", b"limit"))
    assert clikae.states() == {"grok/a": "ready"}


def test_refresh_asks_all_at_once_and_gives_up_on_time(clikae, clock):
    for name in "abc":
        clikae.codex(name)
    clikae.claude("a")
    clikae.tank("grok/new")
    # Each says that it has started, and none goes on until all three have.
    started = clikae.home / "started"
    started.mkdir()
    script = (
        f'#!/bin/sh\ntouch {started}/$$\nwhile [ "$(ls {started} | grep -c .)" -lt 3 ]; do sleep '
        "0.05; done\n"
    )
    clikae.stand_in("codex", script=script + "echo token-fake-secret\n")
    clikae.stand_in("claude", script="#!/bin/sh\nsleep 600\n")
    result = clikae("fuel", "--refresh", "--timeout", "3", "--json")
    assert len(result.json) == 5
    assert result.err.count("it ended without answering") == 3
    assert "claude/a was not refreshed: it gave no answer in 3 s" in result.err
    assert "grok/new was not refreshed: it is signed out" in result.err
    assert "secret" not in result.err


def test_statusline_follows_the_shell(clikae, monkeypatch):
    clikae.session(clikae.claude("a")).limit(1.5 * HOUR)
    b = clikae.claude("b")
    assert clikae("statusline").out == "claude/a dry until 19:00\n"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(b))
    assert clikae("statusline").out == "claude/b no reading\n"
    assert (
        clikae("statusline", "claude", "a").out
        == clikae("statusline", "a").out
        == "claude/a dry until 19:00\n"
    )


def test_a_limit_stays_with_the_account_when_a_tank_changes_login(clikae):
    clikae.codex_sample(clikae.codex("x", "alice"), "limit-exec")
    clikae.codex("y", "bob")
    assert clikae.states() == {"codex/x": "dry", "codex/y": "unknown"}
    for account, state in (("bob", "unknown"), ("alice", "dry")):
        os.utime(clikae.codex("x", account) / "auth.json", (NOW, NOW))
        assert clikae.states() == {"codex/x": state, "codex/y": "unknown"}


def test_a_full_window_is_low_until_a_request_is_refused(clikae):
    session = clikae.session(clikae.claude("a"))
    full = {
        "rate_limits": {"five_hour": {"used_percentage": 100, "resets_at": session.at + 2 * HOUR}}
    }
    statusline_recorder.record(this_store(), this_fleet().named("claude/a"), full, NOW)
    assert clikae.states() == {"claude/a": "low"}
    session.limit()
    assert clikae.states() == {"claude/a": "dry"}


def test_a_new_tank_is_signed_out_whatever_logins_there_are(clikae):
    clikae.claude("mine", path=clikae.home / ".claude")
    assert clikae("init", "claude", "new").code == 0
    assert clikae.states()["claude/new"] == "signed_out"
