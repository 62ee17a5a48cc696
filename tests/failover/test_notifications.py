"""`ps`, and the notifications."""

import json
import sys
import time

import pytest
import time_machine

import clikae as api
from clikae.failover.monitor import Monitor
from clikae.system import notifiers
from tests.harness import DAY, HOUR, iso, this_fleet, write
from tests.rig.terminal import eventually

RECORDER = f"""#!{sys.executable} -I
import json, os, sys
open(os.environ["HOME"] + "/shown", "a").write(json.dumps(sys.argv[1:]) + "\\n")
"""


@pytest.fixture
def look(clikae, monkeypatch):
    """Lets time pass, has two processes' monitors look, and returns what was sent."""
    write(clikae.store / "config.toml", '[notify]\ncommand = ["notifier"]')
    sent = []
    monkeypatch.setattr(
        notifiers, "run_in_background", lambda command, env, stdin: sent.append(json.loads(stdin))
    )
    monitors = [Monitor(this_fleet().context) for _ in range(2)]
    with time_machine.travel(time.time()) as clock:

        def after(seconds):
            sent.clear()
            for monitor in monitors:
                clock.shift(seconds / 2)
                monitor.look_if_due()
            return [(one["event"], one["tank"], one["session"]) for one in sent]

        yield after


def test_each_event_is_sent_once(clikae, look):
    session = clikae.session(clikae.claude("a"), session_id="one", at=time.time())
    clikae.open_session(session, "waiting", statusUpdatedAt=time.time())
    assert look(10) == [("waiting", "claude/a", "one")]
    assert look(10) == []
    clikae.open_session(session, "waiting", statusUpdatedAt=time.time())
    assert look(10) == [("waiting", "claude/a", "one")]

    session.limit(resets_in=HOUR)  # its dialog is not a second event
    clikae.open_session(session, "waiting", statusUpdatedAt=time.time())
    assert look(10) == [("dry", "claude/a", "one")]
    assert look(HOUR / 2) == []
    clikae.open_session(session).unlink()
    assert look(HOUR) == [("back", "claude/a", None)]
    assert look(HOUR) == []


def test_a_reset_long_ago_is_no_news(clikae, look):
    clikae.session(clikae.claude("a")).limit()
    assert look(10) == []
    assert look(2 * DAY) == []


def test_they_can_be_turned_off(clikae, look):
    clikae.open_session(clikae.session(clikae.claude("a")), "waiting")
    write(clikae.store / "config.toml", '[notify]\ncommand = ["notifier"]\nenabled = false')
    assert look(10) == []


@pytest.mark.parametrize("desktop", ["linux", "mac"])
def test_the_desktops_notifier_gets_the_text_as_text(clikae, monkeypatch, request, desktop):
    clikae.stand_in("notify-send", "osascript", script=RECORDER)
    if desktop == "mac":
        request.getfixturevalue("mac")
    else:
        monkeypatch.setattr("clikae.system.platforms.is_macos", lambda: False)
        monkeypatch.setenv("DISPLAY", ":9")
    session = clikae.session(clikae.claude("a"), cwd=clikae.home / '<b>"x"')
    clikae.open_session(session, "waiting", waitingFor="permission prompt")
    Monitor(this_fleet().context).look_if_due()
    shown = clikae.home / "shown"
    *_, title, text = json.loads(eventually(lambda: shown.exists() and shown.read_text()))
    folder = '<b>"x"' if desktop == "mac" else '&lt;b&gt;"x"'
    assert title == "claude is waiting for you"
    assert text == f"claude/a in ~/{folder} is waiting for permission."


def test_with_no_desktop_the_board_notifies_through_its_terminal(clikae, terminal):
    clikae.open_session(clikae.session(clikae.claude("a")), "waiting")
    shell = terminal()
    seen = write(clikae.root / "seen", "")
    shell.tmux("pipe-pane", f"cat >> {seen}")
    shell.run("clikae")
    eventually(lambda: b"\x1b]9;clikae: claude is waiting for you." in seen.read_bytes())


def test_ps_says_what_each_session_is_doing_and_for_how_long(clikae):
    assert clikae("ps", "--json").json == []
    since = int(time.time()) - 250
    idle = clikae.session(clikae.claude("a"), "Idle one")
    waiting = clikae.session(clikae.claude("b"), "Waiting one")
    stopped = clikae.session(clikae.claude("c"), "Stopped one").limit()
    for session, status in ((idle, "idle"), (waiting, "waiting"), (stopped, "idle")):
        pid = int(clikae.open_session(session, status, statusUpdatedAt=since * 1000).stem)
    rows = clikae("ps", "--json").json
    assert rows == api.list_live_sessions()
    assert [row["state"] for row in rows] == ["waiting", "dry", "idle"]
    assert rows[0] == {
        "session": waiting.id,
        "title": "Waiting one",
        "engine": "claude",
        "tank": "b",
        "cwd": str(clikae.project),
        "pid": pid,
        "state": "waiting",
        "since": iso(since).replace(".000", ""),
        "agent": None,
    }
    _, first, second, _ = clikae("ps").out.splitlines()
    assert first.split()[1:4] == ["claude/b", "waiting", "4m"]
    assert "at a limit until" in second
    assert "at a limit" in clikae().out


def test_a_limit_that_came_with_a_carry_has_not_stopped_the_copy(clikae):
    session = clikae.session(clikae.claude("a")).limit()
    target = clikae.claude("b")
    clikae("to", "b", "--no-launch")
    clikae.open_session(session.continued_in(target))
    assert [row["state"] for row in clikae("ps", "--json").json] == ["idle"]


def test_a_mistake_in_their_settings_stops_nothing_else(clikae):
    clikae.claude("a")
    write(clikae.store / "config.toml", '[notify]\ncommand = "notify-send hello"')
    assert "no notifications are sent" in clikae("fuel").err
