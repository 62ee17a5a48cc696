"""`clikae to` for open sessions, with a stand-in for claude."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from clikae.relay.brief_facts import GO_ON
from tests.harness import write
from tests.rig.terminal import eventually

ENGINE = f"""#!{sys.executable} -I
import json, os, sys
home = os.environ["CLAUDE_CONFIG_DIR"]
session = sys.argv[sys.argv.index("--resume") + 1]
os.makedirs(home + "/sessions", exist_ok=True)
status = {{"pid": os.getpid(), "sessionId": session, "cwd": os.getcwd()}}
json.dump(status, open(f"{{home}}/sessions/{{os.getpid()}}.json", "w"))
print(session, "on", os.path.basename(home), "as", os.environ.get("GIT_AUTHOR_NAME"), flush=True)
print("told:", sys.argv[-1], flush=True)
sys.stdin.read()
"""


@pytest.fixture
def tanks(clikae):
    clikae.stand_in("claude", "codex", script=ENGINE)
    write(clikae.store / "carry-notice-shown", "")
    return {name: clikae.claude(name) for name in "ab"}


def supervised(clikae, terminal, session, *flags):
    """A terminal in which clikae runs the session on `a`."""
    shell = terminal()
    shell.run(f"clikae claude a {' '.join(flags)} --resume {session.id}")
    shell.wait_for(f"{session.id} on a")
    statuses = clikae.store / "state/supervisors"
    eventually(lambda: any(session.id in path.read_text() for path in statuses.glob("*/*.json")))
    return shell


def hit_limit(session):
    session.at = time.time()
    session.limit()


@pytest.mark.parametrize("flags", [["--no-launch"], ["--json"], ["--", "-p", "x"]])
def test_with_some_flags_the_sessions_terminal_is_left_alone(clikae, tanks, terminal, flags):
    shell = supervised(clikae, terminal, clikae.session(tanks["a"], session_id="one"))
    assert "still open" in clikae.spawn("to", "b", *flags).err
    assert "one on b" not in shell.screen
    assert [row["tank"] for row in clikae("ps", "--json").json] == ["a"]


def test_a_move_leaves_the_old_tanks_git_identity_behind(clikae, tanks, terminal, monkeypatch):
    clikae("git-id", "claude", "a", "--name", "Client", "--email", "client@example.com")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Myself")
    shell = supervised(clikae, terminal, clikae.session(tanks["a"], session_id="one"), "--tmux")
    shell.wait_for("one on a as Client")
    clikae("to", "b")
    shell.wait_for("one on b as Myself")
    assert GO_ON not in shell.screen

    shell.press("C-b", "d")
    shell.wait_for_shell()
    shell.run("clear; clikae claude a --tmux --resume one")
    shell.wait_for("has since moved to claude/b", "Attach to it?")
    shell.run("")
    shell.wait_for("one on b")
    shell = terminal()
    shell.run("clikae claude a --tmux --resume one")
    shell.wait_for("Attach to it?")
    shell.run("n")
    assert "one on b" not in shell.wait_for("one on a")
    for row in clikae("ps", "--json").json:
        psutil.Process(row["pid"]).terminate()


def test_a_supervisor_that_waits_at_a_limit_can_be_moved(clikae, tanks, terminal):
    clikae("solo", "claude", "b")
    clikae("auto", "safe")
    session = clikae.session(tanks["a"], session_id="one")
    shell = supervised(clikae, terminal, session)
    hit_limit(session)
    shell.wait_for("Wait, and go on then?")
    assert [row["state"] for row in clikae("ps", "--json").json] == ["dry"]
    clikae.codex("x")
    with pytest.MonkeyPatch.context() as inside:  # a request that is declined ends no wait
        inside.setenv("CLAUDE_CODE_SESSION_ID", "one")
        sender = subprocess.Popen([clikae.bin / "clikae", "to", "codex", "x"])
    shell.wait_for("A command inside the session")
    clikae("solo", "codex", "x")
    shell.run("n")
    assert sender.wait() == 1
    eventually(lambda: shell.screen.count("Wait, and go on then?") == 2, lambda: shell.screen)
    clikae("solo", "claude", "b", "--off")
    assert "in its own terminal" in clikae("to").out
    shell.wait_for("one on b", GO_ON[:30])
    assert [row["state"] for row in clikae("ps", "--json").json] == ["idle"]


def test_a_supervisor_that_does_not_answer_never_moves_later(clikae, tanks, terminal, monkeypatch):
    monkeypatch.setattr("clikae.ops.live_move._ANSWER_SECONDS", 0.3)
    shell = supervised(clikae, terminal, clikae.session(tanks["a"], session_id="one"))
    shell.press("C-z")
    shell.wait_for("Stopped")
    clikae("to", "b", check=False).refuses("does not answer")
    assert not list(clikae.store.glob("state/supervisors/*/*.request"))


def test_with_no_supervisor_it_offers_to_close_the_old_engine(clikae, tanks, terminal):
    clikae.session(tanks["a"], session_id="one")
    theirs = terminal()
    theirs.run("clikae run claude a --resume one")
    theirs.wait_for("one on a")
    shell = terminal()
    shell.run("clikae to b")
    shell.wait_for("still open")
    shell.run("y")
    shell.wait_for("Close it on claude/a")
    shell.run("y")
    shell.wait_for("one on b")
    theirs.wait_for_shell()


def test_inside_an_engine_with_no_supervisor_nothing_crosses(clikae, tanks, monkeypatch):
    session = clikae.session(tanks["a"], at=1_790_000_000)
    clikae.session(tanks["a"], "A newer one")
    clikae.open_session(session)
    clikae.codex("x")
    clikae.claude("client")
    clikae("bind", "claude", "client", clikae.root / "tmp")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", session.id)
    clikae("to", "codex", check=False).refuses("your own yes")
    clikae("to", "client", "--yes", check=False).refuses("your own yes")
    write(tanks["b"] / "settings.json", {"apiKeyHelper": "print-key"})
    clikae("to", "b", check=False).refuses("by the token", "your own yes")
    (tanks["b"] / "settings.json").unlink()
    assert f"--resume {session.id}" in clikae("to").out


def test_all_moves_every_session_that_a_limit_stopped(clikae, tanks, terminal):
    client = clikae.home / "client"
    client.mkdir()
    clikae("bind", "--shared", "claude", "a", client)
    one, two, fine, closed = (
        clikae.session(tanks["a"], name, session_id=name)
        for name in ("one", "two", "fine", "closed")
    )
    bound = clikae.session(tanks["a"], "bound", session_id="bound", cwd=client)
    shells = [supervised(clikae, terminal, session) for session in (one, two, fine)]
    for session in (one, two, closed, bound):
        hit_limit(session)

    done = clikae("to", "--all", "b", check=False)
    shells[0].wait_for("one on b", GO_ON[:30])
    shells[1].wait_for("two on b", GO_ON[:30])
    assert sorted(path.stem for path in tanks["b"].rglob("*.jsonl")) == ["closed", "one", "two"]
    assert "clikae claude/b -- --resume closed" in done.out
    assert '"bound" stays on claude/a' in done.err
    assert (done.code, "1 of 4 sessions" in done.err) == (1, True)
    clikae("to", "--all", "--json", check=False).refuses("--all takes only")


@pytest.mark.parametrize("notifier", [["sleep", "30"], ["no-such-program"], ["sh", "-c", "exit 3"]])
def test_a_failing_notifier_does_not_stop_a_move(clikae, tanks, terminal, notifier):
    write(clikae.store / "config.toml", f"[notify]\ncommand = {json.dumps(notifier)}")
    clikae("auto", "safe")
    session = clikae.session(tanks["a"], session_id="one")
    shell = supervised(clikae, terminal, session)
    hit_limit(session)
    shell.wait_for("one on b")
    if notifier[0] == "sleep":  # the move was made while both were still running
        [row] = clikae("ps", "--json").json
        sleepers = [
            p for p in psutil.Process(row["pid"]).parent().children() if p.name() == "sleep"
        ]
        assert len(sleepers) == 2
        for sleeper in sleepers:
            sleeper.terminate()


def test_a_plain_commands_work_does_not_move_to_a_billed_tank(clikae, tanks, terminal):
    write(tanks["b"] / "settings.json", {"apiKeyHelper": "print-key"})
    clikae("auto", "safe")
    session = clikae.session(tanks["a"], session_id="one")
    shell = terminal()
    shell.run('eval "$(clikae shell-init bash)"; claude --resume one')
    shell.wait_for("one on a")
    hit_limit(session)
    shell.wait_for("Wait, and go on then?")
    assert '"claude/b": "billed"' in clikae.log
    assert os.listdir(tanks["b"]).count("projects") == 0
