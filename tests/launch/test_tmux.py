"""Launching in tmux. clikae's server is the default one of a private TMUX_TMPDIR."""

import json
import os
import subprocess
import sys
import tempfile

import psutil
import pytest

from tests.harness import write
from tests.rig.terminal import eventually

ENGINE = f"""#!{sys.executable} -I
import json, os, sys
facts = {{"argv": sys.argv[1:], "env": dict(os.environ), "cwd": os.getcwd(), "size": os.get_terminal_size()}}
with open(os.environ["HOME"] + "/runs", "a") as file:
    print(json.dumps(facts), file=file)
if "fail" in sys.argv:
    print("no such option")
    sys.exit(3)
print("engine is up")
input()
"""  # noqa: E501


class Server:
    def __init__(self, home):
        self.home = home
        self.socket = f"{os.environ['TMUX_TMPDIR']}/tmux-{os.getuid()}/default"
        os.mkdir(os.path.dirname(self.socket), 0o700)

    def __call__(self, *args):
        return subprocess.run(
            ["tmux", "-S", self.socket, *args], capture_output=True, text=True
        ).stdout

    @property
    def sessions(self):
        return self("list-sessions", "-F", "#{session_name}").split()

    @property
    def runs(self):
        return [json.loads(line) for line in (self.home / "runs").read_text().splitlines()]


@pytest.fixture
def server(clikae, monkeypatch):
    clikae.stand_in("claude", "gh", script=ENGINE)
    clikae.claude("my.work")
    clikae.claude("my")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        monkeypatch.setenv("TMUX_TMPDIR", folder)
        server = Server(clikae.home)
        yield server
        server("kill-server")


def launch_and_detach(shell, command):
    shell.run(f"clear; {command}")
    shell.wait_for("engine is up")
    shell.press("C-b", "d")
    shell.wait_for("detached")
    shell.wait_for_shell()


def test_the_engine_gets_the_callers_arguments_environment_and_size(
    clikae, server, terminal, monkeypatch
):
    monkeypatch.setenv("CLAUDECODE", "from-whoever-started-the-server")
    server("new-session", "-d", "-s", "mine")
    options = [server("show-options", scope) for scope in ("-g", "-s", "-gw")]
    shell = terminal(size=(150, 45))
    launch_and_detach(
        shell, "SECRET=fake-secret clikae my.work --tmux -- '$(touch x)' $'two\\nlines' ';'"
    )
    (run,) = server.runs
    assert run["argv"][-3:] == ["$(touch x)", "two\nlines", ";"]
    assert run["cwd"] == str(clikae.project)
    assert run["size"][0] == 150
    assert run["env"]["SECRET"] == "fake-secret"
    assert "CLAUDECODE" not in run["env"]
    assert "TMUX_PANE" in run["env"]
    assert not any(
        "fake-secret" in " ".join(one.info["cmdline"] or ())
        for one in psutil.process_iter(["cmdline"])
    )
    assert run["env"]["CLIKAE_TANK_NAME"] == "claude-my.work"
    assert not list((clikae.home / ".cache").rglob("plan-*"))
    assert [server("show-options", scope) for scope in ("-g", "-s", "-gw")] == options


def test_a_session_is_named_for_the_request(clikae, server, terminal):
    write(clikae.store / "config.toml", "launch.tmux = true")
    shell = terminal()
    for command in ("clikae my", "clikae my", "clikae my -- --resume x", "cd ..; clikae my"):
        launch_and_detach(shell, command)
    assert len(server.sessions) == 3
    assert len(server.runs) == 3
    assert "CLAUDE_CONFIG_DIR" not in server("show-environment", "-g")


def test_the_setting_leaves_tools_and_headless_runs_alone(clikae, server, terminal):
    write(clikae.store / "config.toml", "launch.tmux = true")
    clikae.tank("gh/x")
    shell = terminal()
    shell.run(
        "for how in x 'my -- -p' 'my --no-tmux' 'run claude my'; do clikae $how -- fail; "
        "done; echo code $?"
    )
    shell.wait_for("code 3")
    assert ["TMUX" in run["env"] for run in server.runs] == [False] * 4
    clikae.spawn("my", "--tmux", check=False).refuses("needs a terminal")


def test_an_engine_that_fails_at_once_runs_once_and_is_heard(server, terminal):
    shell = terminal()
    shell.run("clikae my --tmux -- fail; echo code $?")
    shell.wait_for("no such option", "code 3")
    assert len(server.runs) == 1


def test_inside_tmux_it_switches_rather_than_nests(server, terminal):
    shell = terminal()
    shell.run("tmux new-session -s mine bash --norc --noprofile")
    shell.wait_for("[mine]")
    shell.run("clikae my --tmux")
    shell.wait_for("engine is up", "[clikae-cl")
    assert server("list-clients", "-F", "#{session_name}").count("clikae-claude-my-") == 1


def test_the_board_attaches_to_and_closes_exactly_the_one_chosen(server, terminal):
    for name in (
        "clikae-claude-my",
        "clikae-claude-my-123",
        "ck-claude-my_work",
        "clikae-claude-mystery",
    ):
        server("new-session", "-d", "-s", name, f"echo inside {name}.; sleep 600")
    shell = terminal()
    shell.run("clikae")
    assert shell.wait_for("Live").count("◇") == 3
    shell.press("4", "Enter")
    shell.wait_for("inside clikae-claude-my.", "[clikae-cl")
    shell.press("C-b", "d")
    shell.wait_for("Live")
    shell.press("K")
    shell.wait_for("Close clikae-claude-my?")
    shell.press("Down", "Enter")
    eventually(
        lambda: (
            server.sessions
            == ["ck-claude-my_work", "clikae-claude-my-123", "clikae-claude-mystery"]
        )
    )


def test_a_pane_that_remains_after_its_engine_is_not_live(clikae, server, terminal):
    server("new-session", "-d", "-s", "mine", ";", "set", "-g", "remain-on-exit", "on")
    shell = terminal()
    launch_and_detach(shell, "clikae my --tmux")
    server("send-keys", "-t", f"={server.sessions[0]}:", "Enter")
    eventually(lambda: "Live" not in clikae().out)
    launch_and_detach(shell, "clikae my --tmux")
    assert len(server.runs) == 2
