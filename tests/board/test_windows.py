"""The board inside the user's tmux, with an engine that stands in for claude."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.harness import write
from tests.rig.terminal import eventually

# It says that it has a session open, as claude does, if it is given one's id.
ENGINE = f"""#!{sys.executable} -I
import json, os, sys
if "fail" in os.environ:
    sys.exit("no such model")
if "OPEN" in os.environ:
    status = {{"pid": os.getpid(), "sessionId": os.environ["OPEN"], "status": "waiting",
              "waitingFor": "permission prompt"}}
    os.makedirs(folder := os.environ["CLAUDE_CONFIG_DIR"] + "/sessions", exist_ok=True)
    json.dump(status, open(f"{{folder}}/{{os.getpid()}}.json", "w"))
with open(os.environ["HOME"] + "/runs", "a") as file:
    print(json.dumps({{"argv": sys.argv[1:], "env": dict(os.environ)}}), file=file)
print("engine is up [b]bold[/b] \\x1b]8;;http://x\\x07link\\x1b]8;;\\x07")
input()
"""


@pytest.fixture
def session(clikae):
    clikae.stand_in("claude", script=ENGINE)
    clikae.claude("b")
    return clikae.session(clikae.claude("a"), "Fix the redirect")


def runs(clikae):
    return [json.loads(line) for line in (clikae.home / "runs").read_text().splitlines()]


def by_hand(clikae, session):
    """A command that opens the session without clikae."""
    return f"OPEN={session.id} CLAUDE_CONFIG_DIR={clikae.tank('claude/a')} claude"


def test_a_launch_gets_a_window_and_the_boards_environment(clikae, session, users_tmux):
    tmux = users_tmux()
    shell = tmux.shell
    shell.wait_for("next")
    shell.press("q")
    shell.wait_for("ACCOUNT")
    shell.run("ONLY_HERE=1 ANTHROPIC_API_KEY=sk-made-up clikae")
    shell.wait_for("Tanks", "q quit")
    shell.press("j", "Enter", "Enter")
    shell.wait_for("engine is up")
    assert tmux.windows == ["board", "project claude"]
    (run,) = runs(clikae)
    assert run["env"]["ONLY_HERE"] == "1"
    assert "ANTHROPIC_API_KEY" not in run["env"]
    shell.press("Enter")
    shell.wait_for("Tanks")
    assert tmux.windows == ["board"]
    assert not list(clikae.home.glob(".cache/clikae/launch/*"))


def test_a_title_is_only_a_windows_name(clikae, session, users_tmux):
    session.note("custom-title", customTitle="#(touch ~/run) #{pane_pid};")
    tmux = users_tmux()
    tmux.select("touch")
    tmux.shell.press("Enter")
    tmux.shell.wait_for("engine is up")
    assert tmux.windows[1].startswith("(touch ~/run) {pane_pid}")
    assert not (clikae.home / "run").exists()


def test_a_window_stays_to_show_why_its_engine_failed(session, users_tmux, monkeypatch):
    monkeypatch.setenv("fail", "1")
    tmux = users_tmux()
    tmux.shell.press("Enter")
    tmux.shell.wait_for("no such model", "Press Enter to close this window")
    tmux.shell.press("Enter")
    eventually(lambda: tmux.windows == ["board"])


@pytest.mark.with_and_without_proc
def test_enter_goes_to_a_pane_that_clikae_did_not_start_and_k_closes_it(
    clikae, session, users_tmux
):
    session.paid(content=[{"type": "tool_use", "name": "Bash", "input": {"command": "rm -r out"}}])
    tmux = users_tmux()
    shell = tmux.shell
    tmux("new-session", "-d", "-s", "other")
    tmux("split-window", "-d", "-t", "other:")
    tmux("send-keys", "-t", "other:.1", by_hand(clikae, session), "Enter")
    shell.wait_for("waiting for permission: rm -r out", "1 waiting")
    assert tmux.title == "(1 waiting) clikae"
    tmux.select("Fix the redirect")
    shell.wait_for("engine is up [b]bold[/b] link")  # its screen, in the preview
    shell.press("Enter")
    shell.wait_for("[other]")
    assert tmux("display", "-p", "-t", "other:", "#{pane_index}") == "1\n"
    tmux.back_to_board()
    shell.press("K")
    shell.wait_for("Close Fix the redirect?", "middle of a turn")
    shell.press("Down", "Enter")
    eventually(lambda: tmux.title == "clikae", lambda: shell.screen)
    assert tmux("list-panes", "-t", "other:").count("\n") == 2  # the user's shell stays


def test_a_pane_on_another_server_is_shown_in_a_window(clikae, session, users_tmux):
    tmux = users_tmux()
    other = ["tmux", "-L", "other", "-f", os.devnull]
    subprocess.run([*other, "new-session", "-d", "-s", "far", by_hand(clikae, session)], check=True)
    try:
        tmux.select("Fix the redirect", "waiting")
        tmux.shell.press("Enter")
        tmux.shell.wait_for("[far]", "engine is up")
    finally:
        subprocess.run([*other, "kill-server"])


def test_outside_tmux_it_names_the_terminal_however_new_it_is(clikae, session, users_tmux):
    tmux = users_tmux()
    with ExitStack() as cleanup:
        for _ in range(2):  # the second terminal is opened after the board has named the first
            master, slave = os.openpty()
            cleanup.callback(os.close, master)
            cleanup.callback(os.close, slave)
            device = os.ttyname(slave)
            script = f"exec <{device}; TERM_PROGRAM=iTerm.app exec env {by_hand(clikae, session)}"
            engine = subprocess.Popen(["sh", "-c", script], stdout=slave, start_new_session=True)
            try:
                tmux.select("Fix the redirect", "waiting")
                tmux.shell.press("Enter")
                tmux.shell.wait_for("It is not in tmux", device, "iTerm.app")
            finally:
                engine.kill()
                engine.wait()
            eventually(lambda: "waiting" not in tmux.shell.screen)


@pytest.mark.parametrize("pane_has", ["only the engine", "a shell", "a script"])
def test_a_session_that_clikae_did_not_start_moves_in_its_pane(
    clikae, session, users_tmux, pane_has
):
    write(clikae.store / "carry-notice-shown", "")
    tmux = users_tmux()
    shell = tmux.shell
    command = by_hand(clikae, session)
    if pane_has == "a shell":
        tmux("new-window", "-d", "-n", "by hand")
        tmux("send-keys", "-t", "mine:1", command, "Enter")
    else:
        after = "; cat >typed" if pane_has == "a script" else ""
        tmux("new-window", "-d", "-n", "by hand", command + after)
    pane = tmux("display", "-p", "-t", "mine:1", "#{pane_id}").strip()
    tmux.select("Fix the redirect", "waiting")
    shell.press("r")
    shell.wait_for("resume: the whole conversation")
    shell.press("Enter")
    shell.wait_for("clikae did not start it")
    shell.press("Enter")
    eventually(lambda: len(runs(clikae)) == 2, lambda: shell.screen)
    moved = runs(clikae)[1]["env"]
    assert moved["CLAUDE_CONFIG_DIR"].endswith("/b")
    if pane_has == "a script":  # nothing may be typed into it
        assert tmux.windows == ["board", "by hand", "Fix the redirect"]
        assert (clikae.project / "typed").read_text() == ""
    else:
        assert (moved["TMUX_PANE"], tmux.windows) == (pane, ["board", "by hand"])
    eventually(lambda: tmux("show-options", "-p", "-t", pane) == "")


def test_closing_a_session_that_another_one_runs_leaves_that_one(clikae, session, users_tmux):
    """As when a model runs `claude -p` on another tank."""
    inner = clikae.session(clikae.tank("claude/b"), "The inner one")
    nested = f"OPEN={inner.id} CLAUDE_CONFIG_DIR={clikae.tank('claude/b')}"
    (clikae.bin / "claude").rename(clikae.bin / "engine")
    clikae.stand_in("claude", script=f"#!/bin/sh\n{nested} engine\necho outer goes on\nread -r _\n")
    tmux = users_tmux()
    shell = tmux.shell
    shell.press("1", "Enter")
    shell.wait_for("engine is up")
    tmux.back_to_board()
    tmux.select("The inner one", "waiting")
    shell.press("K")
    shell.wait_for("Close The inner one?")
    shell.press("Down", "Enter")
    eventually(lambda: "outer goes on" in tmux("capture-pane", "-p", "-t", "mine:1"))
