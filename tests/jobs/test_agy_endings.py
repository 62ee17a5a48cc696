"""The ways in which a headless agy is reported to end, played by the stand-in."""

import json

import pytest

from tests.jobs.conftest import Agy
from tests.jobs.test_agy import burn

CREDITS = "Your AI credits balance is too low to continue."
VAGUE = "RESOURCE_EXHAUSTED (code 429): Resource has been exhausted (e.g. check quota)."
EXPIRED = "Authentication expired. Please log back in."


def failing(error, short_error=None):
    report = f"\nAGY_ERROR: {json.dumps({'short_error': short_error})}" if short_error else ""
    return {"fields": {"error": error}, "stderr": f"error: {error}{report}"}


@pytest.mark.parametrize(
    "ending",
    [
        failing(CREDITS, VAGUE),
        failing("You have exhausted your quota on this model."),
        failing(
            "That is all for this month.",
            "RESOURCE_EXHAUSTED (code 429): That is all for this month.",
        ),
    ],
)
def test_a_burn_hops_however_the_limit_is_worded(clikae, agy_on_a_server, ending):
    agy_on_a_server.rules(default=ending)
    report = burn(clikae, "Hello")
    assert report["ok"] is True
    assert report["tank"] == "b"
    assert clikae.states()["agy/default"] == "dry"


@pytest.mark.parametrize(
    ("ending", "reason", "state"),
    [
        (failing(EXPIRED), "tank is signed out", "signed_out"),
        (
            failing("No.", "PERMISSION_DENIED (code 403): Verify your account."),
            "tank is signed out",
            "signed_out",
        ),
        (failing(VAGUE), "engine failed", "unknown"),
        (failing("UNAVAILABLE (code 503): No capacity available."), "engine failed", "ready"),
        (
            {"fields": {"response": "Half an", "finished_reason": "print_timeout"}},
            "timed out",
            "ready",
        ),
        (
            {"fields": {"response": "Half an"}, "stderr": "[agy] print timeout after 5m0s"},
            "timed out",
            "ready",
        ),
        (
            {"fields": {"response": "Half an", "finished_reason": "interrupted"}},
            "engine failed",
            "ready",
        ),
    ],
)
def test_other_endings_after_a_good_run(clikae, agy_on_a_server, ending, reason, state):
    burn(clikae, "SAY Whole.")
    agy_on_a_server.rules(default=ending)
    assert burn(clikae, "Hello")["reason"] == reason
    assert clikae.states()["agy/default"] == state
    assert (clikae.project / "out.md").read_text() == "Whole.\n"


def test_a_denied_tool_is_named(clikae, agy_on_a_server):
    assert burn(clikae, "DENY")["denied_tools"] == ["write_file"]


def test_a_refresh_does_not_start_the_sign_in_of_a_new_tank(clikae):
    Agy(clikae)
    clikae("init", "agy", "b", "-y")
    assert "agy/default was not refreshed: it is signed out" in clikae("fuel", "--refresh").err
    assert not (clikae.root / "agy.calls").exists()


def test_a_refresh_does_not_start_the_sign_in_of_an_expired_tank(clikae, agy_on_a_server):
    agy_on_a_server.rules(default=failing(EXPIRED))
    burn(clikae, "Hello")
    assert "agy/default was not refreshed: it is signed out" in clikae("fuel", "--refresh").err
    assert not any("/usage" in call["argv"] for call in agy_on_a_server.calls)
