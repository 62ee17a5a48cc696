import json
import ssl
import time

import pytest
import trustme

from tests.harness import HOUR, iso, snapshot, write
from tests.rig.anthropic import THIS_HOUR
from tests.rig.terminal import eventually

ID = "11111111-1111-4111-8111-111111111111"
RESET = THIS_HOUR + 2 * HOUR


def percents(reading):
    return {window["label"]: window["used_percent"] for window in reading["windows"]}


def test_a_dry_tank_is_carried_past_its_twin_to_the_reserve(clikae, real, terminal):
    a = real.tank("claude", "a")
    real.tank("claude", "a-twin", account="a")
    real.tank("claude", "b")
    assert "walnut" in real.ask("claude", "a", "SAY The word is walnut.", "--session-id", ID).out
    assert clikae.states() == {"claude/a": "ready", "claude/a-twin": "ready", "claude/b": "unknown"}

    shell = terminal()
    shell.run("clikae")
    shell.wait_for("a-twin", "ready")
    real.run_dry("claude", "a")
    assert real.ask("claude", "a", "What was the word?", "--resume", ID).code == 1
    screen = shell.wait_for("a is dry: r carries this session to b")
    for name in ("a", "a-twin"):
        row = next(line for line in screen.split("\n") if f"● {name} " in line)
        assert "dry" in row
        assert time.strftime("%H:%M", time.gmtime(RESET)) in row
    shell.press("q")
    shell.wait_for_shell()

    before = snapshot(a / "projects")
    shell.run("clear; clikae to")
    shell.wait_for("claude/a", "claude/b", "Go ahead?")
    shell.run("y")
    shell.wait_for("vendor's terms", "Press Enter")
    shell.press("Enter")
    shell.wait_for("The word is walnut.", "❯")
    assert clikae.states()["claude/b"] != "dry"
    shell.submit("SAY Going on here.")
    eventually(
        lambda: real.received("claude", ".b", "walnut", "What was the word?", "Going on here")
    )
    eventually(
        lambda: clikae.states() == {"claude/a": "dry", "claude/a-twin": "dry", "claude/b": "ready"}
    )
    assert not real.mocks["claude"].model_calls("twin")
    assert snapshot(a / "projects") == before


def test_a_carried_limit_is_not_the_new_seats_even_in_one_organisation(clikae, real):
    for name in "ab":
        clikae.claude(name, organisation="bbbbbbbb-0000-4000-8000-000000000001")
    real.ask("claude", "a", "SAY walnut", "--session-id", ID)
    real.run_dry("claude", "a")
    real.ask("claude", "a", "Go on.", "--resume", ID)
    clikae("to", "--no-launch")
    assert clikae.states() == {"claude/a": "dry", "claude/b": "unknown"}

    real.run_dry("claude", "b")
    assert real.ask("claude", "b", "And here?", "--resume", ID).code == 1
    assert clikae.states() == {"claude/a": "dry", "claude/b": "dry"}


def test_there_and_back_with_side_files_after_merely_opening_the_old_copy(clikae, real, terminal):
    a = real.tank("claude", "a")
    b = real.tank("claude", "b")
    task = 'TOOL TaskCreate {"subject": "Crack the walnut", "description": "Gently"}'
    shell = terminal()
    shell.run(
        "CLAUDE_CODE_ENABLE_TASKS=1 CLAUDE_CODE_ENABLE_TODO_TOOLS=1 clikae a -- --session-id "
        f"{ID} '{task}'"
    )
    shell.wait_for("Mock reply.")
    shell.submit("/exit")
    shell.wait_for_shell()

    there = clikae.spawn("to", "b", "--", "-p", "SAY pecan")
    assert there.code == 0
    assert there.out == "pecan\n"
    assert "Crack the walnut" in next((b / "tasks" / ID).glob("*.json")).read_text()
    assert real.received("claude", ".b", "Crack the walnut", "pecan")
    assert str(a) not in json.dumps(
        json.loads(real.mocks["claude"].model_calls(".b")[-1])["system"]
    )

    shell.run(f"clear; clikae a -- --resume {ID}")
    shell.wait_for("Mock reply.")
    shell.submit("/exit")
    shell.wait_for_shell()
    back = clikae.spawn("relay", "claude", "b", "a", "--", "-p", "SAY almond")
    assert "older copy" in back.err
    assert real.received("claude", ".a", "walnut", "pecan", "almond")
    assert len(list(a.glob("projects/*/*.jsonl"))) == 1


def test_a_diverged_copy_resumes_as_a_session_of_its_own(clikae, real):
    real.tank("claude", "a")
    real.tank("claude", "b")
    real.ask("claude", "a", "SAY walnut", "--session-id", ID)
    clikae.spawn("to", "b", "--", "-p", "SAY pecan")
    real.ask("claude", "a", "SAY almond", "--resume", ID)

    carried = clikae.spawn("relay", "claude", "a", "b", "--", "-p", "SAY cashew")
    assert real.received("claude", ".b", "walnut", "almond", "cashew")
    assert not real.received("claude", ".b", "pecan", "cashew")
    kept = carried.err.partition("is now session ")[2][:36]
    assert real.ask("claude", "b", "SAY hazel", "--resume", kept).code == 0
    assert real.received("claude", ".b", "walnut", "pecan", "hazel")


def test_the_attached_status_line_records_figures_and_keeps_the_users_own(clikae, real, terminal):
    tank = real.tank("claude", "a")
    own = {
        "statusLine": {
            "type": "command",
            "command": 'grep -c session_id; echo "mine $FROM_SETTINGS"',
        }
    }
    settings = write(tank / "settings.json", own).read_text()
    write(clikae.project / "extra.json", {"env": {"FROM_SETTINGS": "and-extra"}})
    shell = terminal()
    shell.run("clikae claude -- --settings extra.json 'SAY hello'")
    shell.wait_for("mine and-extra")
    eventually(lambda: percents(clikae.fuel()["claude/a"]) == {"5h": 42, "7d": 17})
    assert clikae("statusline").out == "claude/a 5h 42% · 7d 17%\n"
    assert (
        json.loads((tank / "settings.json").read_text())["statusLine"]
        == json.loads(settings)["statusLine"]
    )

    real.tank("claude", "b")
    assert "still open on claude/a" in clikae("to", "b", "--no-launch").err


def test_an_inherited_key_does_not_pay(clikae, real):
    real.tank("claude", "a")
    result = clikae.spawn(
        "a", "--", "-p", "hello", ANTHROPIC_API_KEY="fake-ok.someone-else", CLAUDECODE="1"
    )
    assert "Ignoring ANTHROPIC_API_KEY" in result.err
    assert {request.who for request in real.mocks["claude"].requests} - {""} == {"fake-ok.a"}


def test_the_default_login_launches_and_reads_in_place(clikae, real):
    clikae.claude("home", path=clikae.home / ".claude")
    assert clikae.spawn("claude", "--", "-p", "SAY hi", CLAUDE_CONFIG_DIR="/nowhere").out == "hi\n"
    reading = clikae.fuel()["claude/default"]
    assert reading["state"] == "ready"
    assert reading["account"] == "home@example.com"
    assert not clikae.store.exists()


@pytest.mark.parametrize(
    ("mode", "state"),
    [
        ("limit7d", "dry"),
        ("limitopus", "low"),
        ("expired", "signed_out"),
        ("busy429", "ready"),
        ("overloaded", "ready"),
    ],
)
def test_each_failure_reads_for_what_it_is(clikae, real, mode, state):
    real.tank("claude", "a")
    real.ask("claude", "a", "hello")
    real.mocks["claude"].rules["fake-ok.a"] = mode
    assert real.ask("claude", "a", "again", "--model", "opus").code == 1
    assert clikae.states() == {"claude/a": state}


def test_refresh_reads_the_usage_that_claude_fetches(clikae, real, monkeypatch):
    tank = real.tank("claude", "a")
    mock = real.mocks["claude"]
    authority = trustme.CA()
    mock.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("api.anthropic.com").configure_cert(mock.tls)
    monkeypatch.setenv(
        "NODE_EXTRA_CA_CERTS", str(write(clikae.root / "ca.pem", authority.cert_pem.bytes()))
    )
    monkeypatch.setenv("HTTPS_PROXY", mock.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")

    reading = clikae.fuel("--refresh")["claude/a"]
    assert percents(reading) == {"5h": 55, "7d": 23}, [request.path for request in mock.requests]
    assert reading["windows"][0]["resets_at"] == iso(RESET).replace(".000", "")
    assert not mock.model_calls()
    assert not list(tank.glob("projects/*/*.jsonl"))
