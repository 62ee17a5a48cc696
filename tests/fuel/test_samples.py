"""Files that the engines wrote, each with its right reading."""

import json
import time

import pytest

from clikae.fuel import collect, inherited_records
from tests.harness import DAY, HOUR, NOW, SAMPLES, append, this_fleet, write

pytestmark = pytest.mark.usefixtures("clock")

FIRST, SECOND = (f"bbbbbbbb-0000-4000-8000-00000000000{n}" for n in (1, 2))
TODAY = "2026-12-25T"
DEC_28 = "2026-12-28T17:00:00Z"
DEC_29 = "2026-12-29T00:00:00Z"


def summary(reading):
    used = {
        " ".join(filter(None, [w["model"], w["label"]])): w["used_percent"]
        for w in reading["windows"]
    }
    return reading["state"], reading["resets_at"], used


@pytest.mark.parametrize(
    ("name", "organisation", "expected"),
    [
        ("normal", FIRST, ("ready", None, {})),
        ("limit-5h", FIRST, ("dry", TODAY + "19:00:00Z", {"5h": None})),
        ("limit-5h-interactive", FIRST, ("ready", None, {})),
        ("limit-then-recovered", FIRST, ("ready", None, {})),
        ("limit-weekly", FIRST, ("dry", DEC_28, {"7d": None})),
        ("limit-opus", FIRST, ("low", DEC_28, {"Opus 7d": None})),
        ("limit-sonnet", FIRST, ("low", DEC_28, {"Sonnet 7d": None})),
        ("limit-fable", FIRST, ("low", DEC_28, {"Fable 7d": None})),
        ("subagent-limit", FIRST, ("low", DEC_28, {"Sonnet 7d": None})),
        ("carried-not-yet-resumed", SECOND, ("unknown", None, {})),
        ("carried-and-resumed", FIRST, ("dry", TODAY + "19:00:00Z", {"5h": None})),
        ("carried-and-resumed", SECOND, ("ready", None, {})),
        ("quoted-limit", FIRST, ("ready", None, {})),
        ("transient-429", FIRST, ("unknown", None, {})),
        ("overloaded-529", FIRST, ("unknown", None, {})),
        ("context-too-long", FIRST, ("unknown", None, {})),
        ("expired-401", FIRST, ("signed_out", None, {})),
        ("logged-out", FIRST, ("signed_out", None, {})),
        ("compacted-tail", FIRST, ("ready", None, {})),
        ("synthesised", FIRST, ("unknown", None, {})),
    ],
)
def test_claude(clikae, name, organisation, expected):
    clikae.claude_sample(clikae.claude("a", organisation=organisation), name)
    assert summary(clikae.fuel()["claude/a"]) == expected


def test_claude_is_dry_until_the_reset_and_no_longer(clikae, clock):
    clikae.claude_sample(clikae.claude("a", organisation=FIRST), "limit-5h-interactive")
    clock.move_to(1798218381 - 1)
    assert clikae.states() == {"claude/a": "dry"}
    clock.move_to(1798218381)
    assert clikae.states() == {"claude/a": "ready"}


@pytest.mark.parametrize(
    ("name", "at", "state", "used"),
    [
        ("first-call", NOW, "unknown", {}),
        ("normal", NOW, "ready", {"5h": 42, "7d": 17}),
        ("limit-5h", 1798218300, "low", {"5h": 100, "7d": 17}),
        ("after-reset", NOW, "ready", {"7d": 17}),
    ],
)
def test_claudes_status_line(clikae, clock, tap, name, at, state, used):
    clikae.claude("a")
    clock.move_to(at)
    tap(json.loads((SAMPLES / f"claude/statusline/{name}.json").read_text()))
    assert summary(clikae.fuel()["claude/a"]) == (state, None, used)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("normal-tui", ("ready", None, {"5h": 12, "7d": 34})),
        ("limit-tui", ("dry", TODAY + "20:09:56Z", {"5h": 100, "7d": 34})),
        ("limit-exec", ("dry", TODAY + "20:05:39Z", {"5h": 100, "7d": 34})),
        ("limit-exec-taipei", ("dry", TODAY + "20:05:39Z", {"5h": 100, "7d": 34})),
        ("limit-no-windows", ("dry", "2026-12-30T17:04:00Z", {})),
        ("limit-one-model", ("low", TODAY + "20:04:49Z", {"gpt-6.3-astra 5h": 100})),
        ("limit-credits", ("dry", None, {})),
        ("limit-then-recovered", ("ready", None, {"5h": 1, "7d": 35})),
        ("high-percent", ("low", None, {"5h": 96.5, "7d": 81})),
        ("other-limit-id", ("ready", None, {"Other-Model 5h": 3})),
        ("weekly-in-primary", ("ready", None, {"7d": 12})),
        ("quoted-limit", ("ready", None, {"5h": 12, "7d": 34})),
        ("error-500", ("unknown", None, {})),
        ("error-429-transient", ("unknown", None, {})),
        ("error-context-window", ("ready", None, {"5h": 12, "7d": 34})),
        ("error-signed-out", ("signed_out", None, {})),
        ("subagent", ("ready", None, {"5h": 12, "7d": 34})),
        ("imported-from-claude", ("ready", None, {"5h": 12, "7d": 34})),
        ("synthesised-legacy", ("unknown", None, {})),
    ],
)
def test_codex(clikae, name, expected):
    clikae.codex_sample(clikae.codex("a"), name)
    assert summary(clikae.fuel()["codex/a"]) == expected


def test_a_carried_codex_rollout_counts_from_its_carry_point(clikae):
    path = clikae.codex_sample(clikae.codex("b"), "limit-then-carried")
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    first = [record for record in records if record["ordinal"] <= 26]
    write(path, first, at=NOW)
    assert clikae.states() == {"codex/b": "dry"}

    fleet = this_fleet()
    tank = fleet.get("codex", "b")
    point = inherited_records.CarryPoints(
        {seen.at for seen in collect.observe_log(tank, str(path))}, []
    )
    inherited_records.record(fleet.store, tank._replace(name="a"), tank, None, "thread", point)
    assert summary(clikae.fuel()["codex/b"]) == ("unknown", None, {})
    append(path, records[len(first) :])
    assert summary(clikae.fuel()["codex/b"]) == ("ready", None, {"5h": 12, "7d": 34})


def test_codexs_sentence_is_in_the_zone_it_ran_in(clikae, zone):
    clikae.codex_sample(clikae.codex("a"), "limit-no-windows")
    zone("Asia/Tokyo")
    assert clikae.fuel()["codex/a"]["resets_at"] == "2026-12-30T17:04:00Z"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tank-tui/logs/unified", ("dry", DEC_29, {"7d": 37.5})),
        ("tank-headless/logs/unified", ("ready", None, {})),
        ("fuel/used-100.unified", ("dry", DEC_29, {"7d": 100})),
        ("fuel/used-0.unified", ("ready", None, {"7d": None})),
        ("fuel/used-80-acp.unified", ("low", None, {"7d": 80})),
        *(
            (f"failures/{name}-dry.unified", ("dry", None, {}))
            for name in ("pool", "credits", "spend", "free")
        ),
        *(
            (f"failures/{name}.unified", ("unknown", None, {}))
            for name in ("throttled", "forbidden", "server-error")
        ),
        ("failures/unauthorized.unified", ("signed_out", None, {})),
    ],
)
def test_grok(clikae, name, expected):
    write(
        clikae.grok("a") / "logs/unified.jsonl",
        (SAMPLES / f"grok/{name}.jsonl").read_bytes(),
        at=NOW,
    )
    reading = clikae.fuel()["grok/a"]
    assert summary(reading) == expected
    assert "fake.alice" not in json.dumps(reading)


def test_groks_free_tier_does_not_wait_for_the_billing_period(clikae):
    log = b"".join(
        (SAMPLES / "grok" / name).read_bytes()
        for name in ("fuel/used-80-acp.unified.jsonl", "failures/free-dry.unified.jsonl")
    )
    write(clikae.grok("a") / "logs/unified.jsonl", log, at=NOW)
    assert summary(clikae.fuel()["grok/a"])[:2] == ("dry", None)


@pytest.mark.parametrize(
    ("name", "written", "expected"),
    [
        ("logs/dry.log", "2026-11-20T09:11:00Z", ("dry", "2026-11-20T12:35:00Z", {})),
        ("logs/dry-retries-only.log", "2026-09-29T03:00:00Z", ("dry", "2026-09-29T05:06:19Z", {})),
        ("logs/dry-old-wording.log", "2026-06-08T01:01:00Z", ("dry", "2026-06-13T06:08:26Z", {})),
        ("logs/not-dry.log", "2026-11-20T09:01:00Z", ("unknown", None, {})),
        ("transcript.jsonl", "2026-11-20T09:11:00Z", ("dry", "2026-11-20T12:35:00Z", {})),
    ],
)
def test_agy(clikae, clock, name, written, expected):
    clock.move_to(written)
    home = clikae.tank("antigravity/a") / "antigravity-cli"
    place = (
        "log/cli-1.log"
        if name.endswith(".log")
        else "brain/1/.system_generated/logs/transcript.jsonl"
    )
    write(home / place, (SAMPLES / "agy" / name).read_bytes(), at=time.time())
    write(home / "log/cli-2.log", b"\0I1120 a later run that was clean\n", at=time.time() + 1)
    reading = clikae.fuel()["agy/a"]
    assert summary(reading) == expected
    assert reading["account"] == (
        "dev@example.com" if name in ("logs/dry.log", "logs/not-dry.log") else None
    )


def test_agys_reset_on_a_second_line_and_across_new_year(clikae, clock):
    clock.move_to(NOW + 7 * DAY)
    log = (
        "E1231 23:00:00.0 1 a.go:1] agent executor error: Individual quota reached.\nResets in "
        "143h57m55s.\n"
    )
    write(clikae.tank("antigravity/a") / "antigravity-cli/log", log, at=NOW + 7 * DAY - HOUR)
    assert summary(clikae.fuel()["agy/a"]) == ("dry", "2027-01-06T22:57:55Z", {})


def test_agys_account_is_in_its_newest_log_even_after_a_nul(clikae):
    logs = clikae.tank("antigravity/a") / "antigravity-cli/log"
    write(logs / "cli-a.log", b"\0\xff email=new@example.com\n", at=NOW)
    write(logs / "cli-z.log", "email=old@example.com\n", at=NOW - 60)
    assert clikae.fuel()["agy/a"]["account"] == "new@example.com"
