"""Figures that need the real engines. Run it sealed: `scripts/test benchmarks/live.py -qs`."""

import os
import shutil
import socket
import sys
import tempfile
import threading
import time
from statistics import median

import psutil
import pytest

import clikae as api
from benchmarks.measure import medians, to_exit
from clikae.agents import hook
from clikae.relay.brief_facts import GO_ON
from tests.agents.test_real_agents import SAY, start  # noqa: F401
from tests.board.conftest import users_tmux  # noqa: F401
from tests.board.test_real_day import launch
from tests.conftest import clikae, interpreters, proc, short_folder, terminal  # noqa: F401
from tests.failover.test_real_limits import replied
from tests.failover.test_real_opencode_and_kimi_limits import READY
from tests.harness import write
from tests.lab.test_real_lab import record
from tests.rig.real_engines import real  # noqa: F401
from tests.rig.terminal import eventually
from tests.sessions.test_real_sessions import NEEDS_PERMISSION

# ruff: noqa: F811  (pytest fixtures)

IDLE_SECONDS = 30


def measure_idling(supervisor, engine):
    time.sleep(3)
    supervisor.cpu_percent()
    time.sleep(IDLE_SECONDS)
    print(
        f"\n| An idle supervisor of {engine} | {supervisor.cpu_percent():.2f}% of a core | "
        "under 1 |"
    )


@pytest.mark.parametrize("engine", ["claude", "codex", "grok"])
def test_idling_and_hopping(clikae, real, terminal, engine):
    real.tank(engine, "a")
    real.tank(engine, "b")
    clikae("auto", "safe")
    shell = terminal()
    shell.run(f"clikae {engine} a -- 'Remember the walnut'")
    replied(clikae, f"{engine}/a")
    (supervisor,) = psutil.Process(int(shell.tmux("display", "-p", "#{pane_pid}"))).children()
    measure_idling(supervisor, engine)

    real.run_dry(engine, "a")
    shell.submit("Now the almond")
    eventually(lambda: real.received(engine, "b", GO_ON))
    limited, resumed = (
        next(one.at for one in real.mocks[engine].requests if text in one.text)
        for text in ("almond", GO_ON)
    )
    print(
        f"| From {engine}'s refused request to the next tank's | {resumed - limited:.1f} s | "
        "at most 5 |"
    )


@pytest.mark.parametrize("engine", ["opencode", "kimi"])
def test_noticing_a_limit(clikae, real, terminal, engine):
    """Each takes seconds to start, so this is timed up to the move, and not to the next request."""
    real.tank(engine, "a")
    real.tank(engine, "b")
    clikae("auto", "safe")
    shell = terminal()
    shell.run(f"clikae {engine} a")
    shell.wait_for(READY[engine], timeout=60)
    (supervisor,) = psutil.Process(int(shell.tmux("display", "-p", "#{pane_pid}"))).children()
    (interface,) = supervisor.children()
    measure_idling(supervisor, engine)

    real.run_dry(engine, "a")
    shell.submit("Now the almond")  # as a first prompt, its session has to be found too
    eventually(lambda: not interface.is_running())
    noticed = time.time()
    refused = next(one.at for one in real.mocks[engine].requests if "almond" in one.text)
    print(f"| From {engine}'s refused request to its end | {noticed - refused:.1f} s | at most 5 |")

    real.tank(engine, "c")
    real.run_dry(engine, "c")
    flags = ["--no-reroute", "--prompt", "Now the hazel", "--", "--auto"]
    assert clikae.spawn("burn", engine, "c", *flags, check=False).code
    ended = time.time()
    refused = next(one.at for one in real.mocks[engine].requests if "hazel" in one.text)
    print(f"| The same, in a burn | {ended - refused:.1f} s | at most 5 |")


def test_a_permission_prompt_reaching_the_board(clikae, real, terminal):
    real.tank("claude", "a")
    flags, prompt, dialog, _ = NEEDS_PERMISSION["claude"]
    board = terminal()
    shell = terminal()
    board.run("clikae")
    shell.run(f"clikae claude a -- {flags}")
    board.wait_for("idle")
    shell.submit(prompt)
    shell.wait_for(dialog)
    started = time.monotonic()
    board.wait_for("waiting for permission")
    print(
        f"\n| From claude's permission prompt to the board | {time.monotonic() - started:.1f} "
        "s | at most 2 |"
    )


def test_an_idle_board_with_six_live_sessions(clikae, real, start, users_tmux):
    tanks = (("a", "claude"), ("b", "claude"), ("c", "codex"), ("g", "grok"))
    for name, engine in tanks:
        real.tank(engine, name)
    start("claude", "one", "a").ask("Hello")
    start("codex", "two", "c").ask("Hello")
    tmux = users_tmux()
    for name, engine in tanks:
        launch(tmux, name, engine, "Hello")
        tmux.back_to_board()
    time.sleep(10)
    shell = psutil.Process(int(tmux("display", "-p", "-t", "mine:board", "#{pane_pid}")))
    (board,) = shell.children()
    before = sum(board.cpu_times()[:4])
    time.sleep(60)
    percent = 100 * (sum(board.cpu_times()[:4]) - before) / 60
    print(f"\n| An idle board with six live sessions | {percent:.1f}% of a core | at most 2 |")


def turn_typed_by_hand(shell, engine, n):
    """From Enter to the reply on screen, in a session that is no agent."""
    time.sleep(1)
    shell.type(SAY[engine].format(f"{n}-dnah"))
    time.sleep(1)
    shell.press("Enter")
    started = time.time()
    while f"hand-{n}" not in shell.screen:
        assert time.time() < started + 30
    return time.time() - started


@pytest.mark.parametrize("engine", ["claude", "codex", "grok"])
def test_an_agent(clikae, real, terminal, engine):
    def reached(word):
        return eventually(
            lambda: next((one.at for one in real.mocks[engine].requests if word in one.text), None)
        )

    real.tank(engine, "a")
    real.tank(engine, "b")
    mail = []
    asks = []
    turns = []
    shell = terminal()
    shell.run(f"clikae {engine} b -- hello")
    replied(clikae, f"{engine}/b")
    with api.Agent.start(engine, "a", name="one") as agent:
        agent.ask("hello")
        for n in range(7):
            turns.append(turn_typed_by_hand(shell, engine, n))
            time.sleep(1)
            started = time.time()
            clikae.spawn("mail", "send", "one", f"note-{n}.")
            mail.append(reached(f"note-{n}.") - started)
            agent.wait()
            time.sleep(1)
            started = time.time()
            clikae.spawn("agent", "ask", "one", f"prompt-{n}.")
            asks.append(time.time() - started)
    ask = median(asks)
    turn = median(turns)
    print(
        f"\n| From `mail send` to an idle {engine} agent's model | {median(mail):.2f} s | at "
        "most 1.5 |"
    )
    print(
        f"| What `agent ask` adds to a {engine} turn | {ask - turn:.2f} s ({ask:.2f} - "
        f"{turn:.2f}) | at most 0.5 |"
    )


def test_an_experiment_on_four_tanks(clikae, real):
    session = record(real, "claude", "Hello.", "SLEEP 5")
    times = []
    for name in "bcd":
        real.tank("claude", name)
    for tanks in (["a"], [*"abcd"]):
        plan = (
            f'session = "{session}"\nat = 3\ncheck = ":"\nrepeats = 8\ntanks = {tanks}\n[[arm]]\n'
            'name = "one"'
        )
        started = time.time()
        report = clikae.spawn(
            "experiment", write(clikae.root / "plan.toml", plan), "-y", "--fresh", "--json"
        ).json
        times.append(time.time() - started)
        assert report["arms"][0]["passed"] == 8
    ratio = f"{times[1] / times[0]:.2f} of the time on one ({times[1]:.1f} s / {times[0]:.1f} s)"
    print(f"\n| 8 trials of a 5 s turn on 4 claude tanks | {ratio} | under 0.4 |")


def test_a_hook(clikae):
    path = tempfile.mkdtemp(dir="/var/tmp") + "/line"
    server = socket.create_server(path, family=socket.AF_UNIX)

    def answer():
        while True:
            with server.accept()[0] as line:
                line.recv(100)
                line.sendall(b"0")

    threading.Thread(target=answer, daemon=True).start()
    command = (sys.executable, "-I", "-S", hook.__file__, path)
    times = medians(
        41, bare=lambda: to_exit(sys.executable, "-c", "pass"), hook=lambda: to_exit(*command)
    )
    shutil.rmtree(os.path.dirname(path))
    print(f"\n| A claude hook | {times['hook'] / times['bare']:.2f} bare starts | at most 4 |")
