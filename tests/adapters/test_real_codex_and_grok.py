import time

import psutil
import pytest

from tests.harness import HOUR, iso
from tests.rig.terminal import eventually


def test_codex_runs_dry(clikae, real):
    real.tank("codex", "a")
    assert real.ask("codex", "a", "hello").code == 0
    reading = clikae.fuel()["codex/a"]
    assert reading["state"] == "ready"
    assert reading["account"] == "a@example.com"
    assert reading["plan"] == "plus"
    assert [(window["label"], window["used_percent"]) for window in reading["windows"]] == [
        ("5h", 12),
        ("7d", 34),
    ]

    real.run_dry("codex", "a")
    assert real.ask("codex", "a", "again").code == 1
    reading = clikae.fuel()["codex/a"]
    reset = iso(real.mocks["codex"].started + 3 * HOUR).replace(".000", "")
    assert reading["state"] == "dry"
    assert reading["resets_at"] == reset

    real.mocks["codex"].rules.clear()
    real.ask("codex", "a", "and again")
    assert clikae.states() == {"codex/a": "ready"}


def test_grok_runs_dry(clikae, real):
    real.tank("grok", "a")
    assert real.ask("grok", "a", "hello").code == 0
    assert clikae.states() == {"grok/a": "ready"}
    assert clikae.fuel()["grok/a"]["windows"] == []

    real.run_dry("grok", "a")
    assert real.ask("grok", "a", "again").code == 1
    assert clikae.states() == {"grok/a": "dry"}
    assert clikae.fuel()["grok/a"]["resets_at"] is None
    reading = clikae.fuel("--refresh")["grok/a"]
    assert reading["state"] == "dry"
    assert reading["plan"] == "SuperGrok"
    assert reading["resets_at"] == reading["windows"][0]["resets_at"] is not None


def test_refresh_asks_both_with_no_model_call(clikae, real):
    real.tank("codex", "a")
    clikae.grok("a", token="fake.a.used-80")
    used = {
        key: [window["used_percent"] for window in row["windows"]]
        for key, row in clikae.fuel("--refresh").items()
    }
    assert used == {"codex/a": [12, 34], "grok/a": [80]}
    assert clikae.states() == {"codex/a": "ready", "grok/a": "low"}
    assert not real.mocks["codex"].model_calls() + real.mocks["grok"].model_calls()
    assert not psutil.Process().children(recursive=True)


@pytest.mark.parametrize("args", ["", "-- resume --last"])
def test_the_codex_interface_leaves_no_daemon(clikae, real, terminal, args):
    tank = real.tank("codex", "a")
    shell = terminal()
    shell.run(f"clikae codex a {args}")
    shell.wait_for("OpenAI Codex", "›")
    shell.submit("SAY: pelican")
    # While it still looks for a thread to resume, codex takes keys but drops Enter.
    eventually(
        lambda: time.sleep(1) or "• pelican" in shell.screen or shell.press("Enter"),
        lambda: shell.screen,
    )
    assert not (tank / "app-server-daemon").exists()
    assert not (tank / "packages").exists()


@pytest.mark.parametrize(
    ("engine", "variable"), [("codex", "CODEX_API_KEY"), ("grok", "GROK_AUTH_PATH")]
)
def test_an_inherited_login_does_not_pay(clikae, real, engine, variable):
    real.tank(engine, "a")
    other = real.tank("grok", "other") / "auth.json"
    result = clikae.spawn(
        engine, "a", "--", *real.headless(engine, "walnut"), **{variable: str(other)}
    )
    assert f"Ignoring {variable}" in result.err
    assert real.received(engine, "a", "walnut")
    assert not real.received(engine, "other", "walnut")
