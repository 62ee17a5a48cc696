"""Supervision, `wake` and `watch`, with stand-ins for the engines."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
import time_machine

from clikae.adapters.registry import ENGINES
from clikae.cli.limit_questions import TerminalQuestions
from clikae.cli.request import this_context
from clikae.failover.at_limit import AtLimit
from clikae.failover.failover import Failover
from clikae.failover.policy import LimitAction, Outlook, next_action
from clikae.model.fuel import Reading
from clikae.model.tank import Tank
from clikae.relay.brief_facts import GO_ON
from clikae.sessions.index import Index
from clikae.store.fleet import Fleet
from tests.harness import HOUR, this_fleet, write
from tests.rig.terminal import eventually

SIGNALS = f"""#!{sys.executable} -I
import os, signal, sys, time
for name in ("SIGINT", "SIGWINCH", "SIGCONT"):
    signal.signal(getattr(signal, name), lambda *_, name=name: os.write(1, f"got {{name}}\\n".encode()))
print("engine is up", flush=True)
for line in sys.stdin:
    os.kill(os.getpid(), getattr(signal, line.strip())) if line.startswith("SIG") else sys.exit(int(line))
"""  # noqa: E501


@pytest.fixture
def shell(clikae, terminal):
    clikae.stand_in("claude", script=SIGNALS)
    clikae.claude("a")
    shell = terminal()
    shell.run("clikae a")
    shell.wait_for("engine is up")
    return shell


def test_keys_and_resizing_reach_the_engine_once_and_its_code_comes_back(shell):
    shell.press("C-c")
    shell.wait_for("got SIGINT")
    shell.tmux("resize-window", "-x", "100")
    shell.wait_for("got SIGWINCH")
    for stops, stop in enumerate((lambda: shell.press("C-z"), lambda: shell.run("SIGSTOP")), 1):
        stop()
        eventually(lambda stops=stops: shell.screen.count("Stopped") == stops)
        shell.run("fg")
        eventually(lambda stops=stops: shell.screen.count("got SIGCONT") >= stops)
    shell.run("42")
    shell.wait_for_shell()
    shell.run("echo code $?")
    assert shell.wait_for("code 42").count("got SIGINT") == 1


def test_a_signal_to_the_supervisor_ends_the_engine_the_same_way(shell):
    (supervisor,) = psutil.Process(int(shell.tmux("display", "-p", "#{pane_pid}"))).children()
    (engine,) = supervisor.children()
    supervisor.send_signal(signal.SIGTERM)
    shell.wait_for("Terminated")
    assert not engine.is_running()


STUBBORN = f"""#!{sys.executable} -I
import json, os, signal, subprocess, sys, termios, time, tty
home = os.environ["CLAUDE_CONFIG_DIR"]
if home.endswith("/b"):
    print("b got", sys.argv[3:], "cooked" if termios.tcgetattr(0)[3] & termios.ICANON else "raw")
    sys.exit()
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.makedirs(home + "/sessions")
json.dump({{"pid": os.getpid(), "sessionId": "ours"}}, open(home + "/sessions/1.json", "w"))
nested = subprocess.Popen(["sleep", "600"])
json.dump({{"pid": nested.pid, "sessionId": "other"}}, open(home + "/sessions/2.json", "w"))
print("\\x1b[?1049h\\x1b[?1000h\\x1b[?25lengine is up", flush=True)
tty.setraw(0)
time.sleep(600)
"""


def test_only_its_own_sessions_limit_ends_an_engine_even_one_that_will_not_go(clikae, terminal):
    clikae.stand_in("claude", script=STUBBORN)
    clikae.claude("b")
    ours, other = (
        clikae.session(clikae.claude("a"), session_id=name, at=time.time())
        for name in ("ours", "other")
    )
    assert "vendor's terms" in clikae("auto", "SAFE").err
    shell = terminal()
    shell.run("clikae a -- --add-dir x y --model opus 'First prompt' --continue")
    shell.wait_for("engine is up")
    ours.at = other.at = time.time()
    ours.limit(window="seven_day_opus")
    other.limit()
    time.sleep(2.5)
    assert shell.modes() == "1 1 0"
    ours.limit()
    shell.wait_for(
        f"b got {['--resume', 'ours', '--add-dir', 'x', 'y', '--model', 'opus', '--', GO_ON]} "
        "cooked"
    )
    assert shell.modes() == "0 0 1"


@pytest.mark.parametrize(
    ("engine", "args", "kept"),
    [
        ("claude", ["fix", "--verbose"], ["--verbose"]),
        ("claude", ["--verbose", "fix", "-r", "id"], ["--verbose"]),
        (
            "claude",
            ["--append-system-prompt", "be brief", "--new-flag", "fix it"],
            ["--append-system-prompt", "be brief", "--new-flag"],
        ),
        ("claude", ["--session-id=1", "--model=opus", "--", "--odd"], ["--model=opus"]),
        (
            "codex",
            ["resume", "id", "-s", "read-only", "-c", "a = 1", "--search", "fix"],
            ["-s", "read-only", "-c", "a = 1", "--search"],
        ),
        (
            "grok",
            ["--always-approve", "fix", "-s", "id", "--allow", "Bash(a b)"],
            ["--always-approve", "--allow", "Bash(a b)"],
        ),
    ],
)
def test_a_hop_keeps_the_flags_but_not_the_prompt_or_the_session(engine, args, kept):
    assert ENGINES[engine].launch.lasting_flags(args) == kept


@pytest.mark.parametrize(
    ("autonomy", "other", "facts", "move"),
    [
        ("ask", "claude", "", LimitAction.LEAVE),
        ("ask", "claude", "wake", LimitAction.LEAVE),
        ("ask", "claude", "wake due", LimitAction.WAKE),
        ("ask", "claude", "wake due itself", LimitAction.LEAVE),
        ("safe", "claude", "itself", LimitAction.MOVE),
        ("safe", "codex", "", LimitAction.ASK),
        ("full", "codex", "", LimitAction.MOVE),
        ("full", "claude", "solo", LimitAction.LEAVE),
        ("full", None, "", LimitAction.ASK),
        ("full", None, "wake itself", LimitAction.LEAVE),
        ("full", None, "no-reset", LimitAction.LEAVE),
    ],
)
def test_the_policy(autonomy, other, facts, move):
    tank = Tank("claude", "a", None, solo_reason="" if "solo" in facts else None)
    own = Reading(tank, state="dry", resets_at=None if "no-reset" in facts else 100)
    reserves = [Reading(Tank(other, "b", None))] if other else []
    assert (
        next_action(
            autonomy,
            Outlook(own, [own, *reserves], reserves, {}),
            wake="wake" in facts,
            wake_due="due" in facts,
            continues_by_itself="itself" in facts,
        )
        is move
    )


def test_waiting_follows_the_wall_clock_through_a_sleep(clikae, monkeypatch):
    clikae.claude("a")
    fleet = this_fleet()
    failover = Failover(fleet, fleet.named("a"), [])
    with time_machine.travel(1_800_000_000, tick=False) as clock:
        naps = []
        monkeypatch.setattr(
            time, "sleep", lambda seconds: naps.append(seconds) or clock.shift(9 * HOUR)
        )
        failover.count_down(failover.tank, time.time() + 5 * HOUR)
    assert naps == [1]


def test_the_settings_are_the_bash_tools_files(clikae, monkeypatch):
    assert clikae("auto").out.split()[0] == "ask"
    assert clikae("wake").out == "off\n"
    clikae("auto", "full")
    clikae("wake", "on")
    assert [(clikae.store / name).read_text() for name in ("autonomy", "wake-on-reset")] == [
        "full\n",
        "on\n",
    ]
    monkeypatch.setenv("CLIKAE_WAKE", "off")
    assert clikae("wake", "status").out == "off\n"
    clikae("auto", "always", check=False).refuses("ask", "safe")


def test_wake_needs_a_dry_tank_a_reset_and_a_session(clikae):
    session = clikae.session(clikae.claude("a"))
    assert clikae("wake", "claude", "a").code == 0
    assert "not dry" in clikae("wake", "claude/a").out
    session.error("You've hit your limit", apiError="usage_limit_reached")
    clikae("wake", "claude", "a", check=False).refuses("has not said when")
    session.limit()
    clikae("wake", "claude", "a", check=False).refuses("no terminal")


def watch_until_done(clikae, then, *words):
    with subprocess.Popen(
        [clikae.bin / "clikae", "watch", *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as watcher:
        before = "".join(
            iter(lambda: "" if "Watching" in (line := watcher.stdout.readline()) else line, "")
        )
        time.sleep(1)
        assert watcher.poll() is None
        then()
        return before + watcher.stdout.read()


def test_watch_carries_unasked_only_with_consent(clikae):
    clikae.stand_in("claude")
    clikae.claude("b")
    clikae.claude("c")
    session = clikae.session(clikae.claude("a"))
    said = watch_until_done(clikae, session.limit, "claude", "--auto")
    assert "no consent" in said
    assert "To go back into it" in said
    assert "dry" in clikae("watch", "claude", "a", "--check").out

    session.turn("Again")
    write(clikae.store / "auto-relay-consent", "")
    said = watch_until_done(
        clikae,
        lambda: session.reply("OUT OF BEANS"),
        "claude",
        "a",
        "--auto",
        "--to",
        "c",
        "--pattern",
        "out[[:space:]]of b.ans",
    )
    assert "vendor's terms" in said
    assert "claude/a → claude/c" in said
    clikae("watch", "claude", "--pattern", "(", check=False).refuses("not a regular expression")


def test_for_agy_watch_only_alerts(clikae):
    log = clikae.tank("antigravity/g") / "antigravity-cli/log/cli-1.log"
    line = time.strftime(
        "E%m%d %H:%M:%S.0 1 a.go:1] agent executor error: Individual quota reached. Resets in 2h.\n"
    )
    assert "agy/g: dry" in watch_until_done(clikae, lambda: write(log, line), "agy")
    clikae("watch", "agy", "--auto", check=False).refuses("only alerts")


def test_a_tank_that_cannot_take_the_hop_is_passed_over(clikae, capfd):
    clikae.stand_in("claude")
    session = clikae.session(clikae.claude("a"))
    session.copied_to(clikae.claude("b"))
    write(
        clikae.tank("claude/b") / "sessions/1.json", {"pid": os.getpid(), "sessionId": session.id}
    )
    session.turn("More").limit()
    clikae.session(clikae.tank("claude/b"), cwd="/x", at=time.time() - 60)
    clikae.claude("c")
    clikae("auto", "safe")
    fleet = Fleet(this_context())
    plan = AtLimit(fleet, Index(fleet).by_id(session.id), TerminalQuestions()).go_on(
        unattended=True
    )
    assert plan.tank.key == "claude/c"
    assert "claude/b cannot take it" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("why", "said"),
    [("solo", "To go back into it"), ("dry target", "To go back into it"), ("moved on", None)],
)
def test_watch_auto_leaves_what_it_should(clikae, why, said):
    clikae.stand_in("claude")
    write(clikae.store / "auto-relay-consent", "")
    session = clikae.session(clikae.claude("a")).limit()
    b = clikae.claude("b", account="a" if why == "dry target" else "b")
    words = ["watch", "claude", "a", "--auto", "--to", "b"]
    if why == "solo":
        clikae("solo", "claude", "a")
    if said:
        assert said in clikae.spawn(*words).err
    else:
        session.copied_to(b).turn("Finished over here.")
        with subprocess.Popen([clikae.bin / "clikae", *words], stdin=subprocess.DEVNULL) as watcher:
            eventually(lambda: "passed over an old limit" in clikae.log)
            assert watcher.poll() is None
            watcher.terminate()
    assert not (clikae.store / "history").exists()


@pytest.mark.parametrize("change", ["solo claude b", "rename claude a z -f"])
def test_a_launch_that_waits_for_fuel_sees_what_changes_meanwhile(clikae, monkeypatch, change):
    clikae.stand_in("claude")
    clikae("auto", "safe")
    with time_machine.travel(time.time(), tick=False) as clock:
        session = clikae.session(clikae.claude("a")).limit(resets_in=2 * HOUR)
        clikae.session(clikae.claude("b")).limit(resets_in=HOUR)
        changes = [change]

        def sleep(seconds):
            if changes:
                clikae(*changes.pop().split())
            clock.shift(HOUR + 60)

        fleet = this_fleet()
        at_limit = AtLimit(fleet, Index(fleet).by_id(session.id), TerminalQuestions())
        monkeypatch.setattr(time, "sleep", sleep)
        plan = at_limit.wait(for_any=change.startswith("solo"))
    assert plan.tank.key == ("claude/a" if change.startswith("solo") else "claude/z")
