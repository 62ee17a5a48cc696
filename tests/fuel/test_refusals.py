"""Failures after a good turn, in the shapes of other versions and in wordings that no list
holds.
"""

import json
import os
import zlib

import pytest

from clikae.model.version import VERSION
from tests.harness import DAY, NOW, iso, write

pytestmark = pytest.mark.usefixtures("clock")

WRAPPED = (
    "API Error: 429 "
    '{"type":"error","error":{"type":"rate_limit_error","message":"…"},"request_id":"req_01Ab"}'
)


@pytest.mark.parametrize(
    ("error", "words", "state", "reset"),
    [
        ("rate_limit", "You've hit your org's monthly spend limit", "dry", None),
        (
            "rate_limit",
            "You've hit your team's shared budget · resets Jan 1",
            "dry",
            "2027-01-01T00:00:00Z",
        ),
        ("rate_limit", "Your seat type doesn't include usage", "dry", None),
        ("rate_limit", "Your usage allocation has been disabled by your admin", "dry", None),
        ("rate_limit", "Fable 5 requires usage credits", "low", None),
        (
            "rate_limit",
            "API Error: Server is temporarily limiting requests (not your usage limit)",
            "ready",
            None,
        ),
        (
            "rate_limit",
            "API Error: Request rejected (429) · this may be a temporary capacity issue",
            "ready",
            None,
        ),
        (
            "rate_limit",
            "Opus is experiencing high load, please use /model to switch to Sonnet",
            "ready",
            None,
        ),
        ("rate_limit", "API Error: Usage credits required for 1M context", "ready", None),
        ("billing_error", "Credit balance is too low", "dry", None),
        ("account_on_hold", "Sorry.", "signed_out", None),
        ("verification_required", "Sorry.", "signed_out", None),
        ("a_kind_from_next_year", "Sorry.", "unknown", None),
        (
            "invalid_request",
            "Your ANTHROPIC_API_KEY belongs to a disabled organization",
            "signed_out",
            None,
        ),
        ("invalid_request", "Prompt is too long", "ready", None),
        (
            "unknown",
            "API Error: 400 We've updated our Consumer Terms. Accept them to continue.",
            "signed_out",
            None,
        ),
        ("unknown", "API Error: 403 No.", "signed_out", None),
        ("unknown", "API Error: 402 Pay up.", "dry", None),
        (
            "unknown",
            (
                "API Error: 400 No usage limits left. You will regain access on 2027-01-01 at "
                "08:00 UTC."
            ),
            "dry",
            "2027-01-01T08:00:00Z",
        ),
        ("unknown", "API Error: 400 due to tool use concurrency issues.", "ready", None),
        ("unknown", "API Error: Connection error.", "ready", None),
        ("invalid_request", "API Error: 400 Your subscription has expired", "signed_out", None),
        ("invalid_request", "API Error: 400 Not today.", "unknown", None),
        ("invalid_request", "API Error: 400 messages.3: tool team_create failed", "ready", None),
        ("unknown", "API Error: 404 This organization has been disabled", "signed_out", None),
        ("unknown", "API Error: 403 Your subscription does not include any model", "unknown", None),
        ("unknown", "API Error: 403 Host not in allowlist", "ready", None),
        (
            "rate_limit",
            "API Error: Request rejected (429) · Your team's monthly budget is used up",
            "dry",
            None,
        ),
        ("rate_limit", WRAPPED.replace("…", "Your team has spent its shared budget"), "dry", None),
        ("rate_limit", WRAPPED.replace("…", "Error"), "ready", None),
        (
            "rate_limit",
            WRAPPED.replace("…", "This request would exceed your account's rate limit."),
            "ready",
            None,
        ),
        ("rate_limit", "Your weekly rate limit has been reached.", "dry", None),
        ("rate_limit", "API Error: 429 status code (no body)", "ready", None),
        ("rate_limit", "API Error: 429 Please wait a few seconds and retry", "ready", None),
        ("server_error", "API Error: 500 Your account failed to load", "ready", None),
    ],
)
def test_claude(clikae, error, words, state, reset):
    clikae.session(clikae.claude("a")).error(words, error=error)
    reading = clikae.fuel()["claude/a"]
    assert reading["state"] == state
    assert reading["resets_at"] == reset


@pytest.mark.parametrize(
    ("code", "words", "state"),
    [
        ("project_spend_limit_exceeded", "Sorry.", "dry"),
        ("session_budget_exceeded", "This session has reached its budget.", "ready"),
        ("a_code_from_next_year", "Sorry.", "unknown"),
        (
            "other",
            'unexpected status 402 Payment Required: {"detail":{"code":"deactivated_workspace"}}',
            "signed_out",
        ),
        (
            "other",
            (
                "unexpected status 402 Payment Required: Insufficient Balance, url: "
                "http://localhost/v1"
            ),
            "dry",
        ),
        (
            "other",
            "unexpected status 403 Forbidden: <!DOCTYPE html><title>Just a moment...</title>",
            "ready",
        ),
        ("other", "stream disconnected before completion", "ready"),
        (None, "exceeded retry limit, last status: 401 Unauthorized", "signed_out"),
        (None, "exceeded retry limit, last status: 429 Too Many Requests", "ready"),
    ],
)
def test_codex(clikae, code, words, state):
    events = (
        {"type": "agent_message"},
        {"type": "error", "message": words, "codex_error_info": code},
    )
    records = [
        {"timestamp": iso(NOW - 60 + n), "type": "event_msg", "payload": one}
        for n, one in enumerate(events)
    ]
    write(clikae.codex("a") / "sessions/2026/12/25/rollout-x.jsonl", records, at=NOW)
    assert clikae.states() == {"codex/a": state}


@pytest.mark.parametrize(
    ("words", "state"),
    [
        ("Your AI credits balance is too low to continue.", "dry"),
        ("Authentication expired. Please log back in.", "signed_out"),
        ("API error (attempt 1): PERMISSION_DENIED (code 403): You lack a license.", "signed_out"),
        (
            (
                "API error (attempt 1): RESOURCE_EXHAUSTED (code 429): No capacity available for "
                "this model."
            ),
            "ready",
        ),
        (
            (
                "The command failed: gcloud said PERMISSION_DENIED (code 403): your account is "
                "suspended"
            ),
            "ready",
        ),
    ],
)
def test_agy(clikae, words, state):
    steps = [
        {"type": "PLANNER_RESPONSE", "content": "Done.", "created_at": iso(NOW - 60)},
        {"type": "ERROR_MESSAGE", "source": "SYSTEM", "error": words, "created_at": iso(NOW - 30)},
    ]
    home = clikae.tank("antigravity/a") / "antigravity-cli"
    write(home / "brain/1/.system_generated/logs/transcript.jsonl", steps, at=NOW)
    assert clikae.states() == {"agy/a": state}


def test_a_refusal_of_the_account_holds_for_its_twins_and_shows_the_vendors_words(clikae, clock):
    session = clikae.session(clikae.claude("a")).error(
        "Your plan has ended", error="oauth_org_not_allowed"
    )
    os.utime(session.path, (NOW, NOW))
    clikae.claude("twin", account="a")
    assert clikae.states() == {"claude/a": "signed_out", "claude/twin": "signed_out"}
    assert "Your plan has ended" in clikae("fuel").out
    clock.shift(7 * DAY)
    assert clikae.states() == {"claude/a": "unknown", "claude/twin": "unknown"}


def test_a_cache_from_before_these_rules_is_not_believed(clikae):
    path = clikae.session(clikae.claude("a")).error("Sorry.", error="oauth_org_not_allowed").path
    only_the_reply = [["reply", NOW - 60, "transcript", *[None] * 7]]
    body = json.dumps(
        {str(path): [path.stat().st_size, path.stat().st_mtime_ns, "0 0 0:0", {}, only_the_reply]}
    )
    clikae.states()
    [cache] = clikae.home.rglob("fuel/claude/a.json")
    write(cache, f"{VERSION} {zlib.crc32(body.encode())}\n{body}")
    assert clikae.states() == {"claude/a": "signed_out"}


def test_a_reply_from_a_fast_clock_hides_no_limit(clikae):
    tank = clikae.claude("a")
    clikae.session(tank, at=NOW + 3600)
    clikae.session(tank, at=NOW - 60).limit()
    assert clikae.states() == {"claude/a": "dry"}
