"""Two real codex sessions on one tank, in one project.

Only the one that hits the limit may move.
"""

import time

import psutil
import pytest

from clikae.relay.brief_facts import GO_ON
from tests.conftest import LONG
from tests.rig.terminal import eventually

pytestmark = pytest.mark.with_and_without_proc


def engine_in(shell):
    (supervisor,) = psutil.Process(int(shell.tmux("display", "-p", "#{pane_pid}"))).children()
    (engine,) = supervisor.children()
    return engine


@pytest.mark.parametrize("round_number", range(20 if LONG else 1))
def test_only_the_session_that_hit_the_limit_hops(clikae, real, terminal, round_number):
    real.tank("codex", "a")
    real.tank("codex", "b")
    clikae("auto", "safe")
    shells = [terminal(), terminal()]
    # By turns it is the newer session and the older one that is stopped.
    bystander, stopped = shells if round_number % 2 == 0 else reversed(shells)
    for shell in shells:
        word = "walnut" if shell is bystander else "almond"
        shell.run(f"clikae codex a -- 'Remember the {word}'")
        shell.wait_for(f"Reply from a to: Remember the {word}", timeout=60)
    undisturbed = engine_in(bystander)

    real.run_dry("codex", "a")
    stopped.submit("Now the hazel")
    stopped.wait_for("Reply from b", timeout=60)
    time.sleep(4)  # longer than a supervisor rests between two searches

    assert engine_in(bystander) == undisturbed, bystander.screen
    assert real.received("codex", "b", "almond", "hazel", GO_ON)
    assert not real.received("codex", "b", "walnut")
    assert max(body.count(GO_ON) for body in real.mocks["codex"].model_calls("b")) == 1
    assert [line.split()[2:5] for line in (clikae.store / "history").read_text().splitlines()] == [
        ["codex/a", "→", "codex/b"]
    ]
    real.mocks["codex"].rules.clear()
    bystander.submit("Still here")
    eventually(
        lambda: real.received("codex", "a", "walnut", "Still here"), lambda: bystander.screen
    )


def test_a_session_that_said_nothing_does_not_take_anothers_limit_when_it_quits(
    clikae, real, terminal
):
    tank = real.tank("codex", "a")
    real.tank("codex", "b")
    real.run_dry("codex", "a")
    silent = terminal()
    silent.run("clikae codex a")
    eventually(lambda: list(tank.glob("thread-writer-locks/[!.]*.lock")), lambda: silent.screen)
    time.sleep(4)
    assert real.ask("codex", "a", "Remember the almond").code != 0
    silent.submit("/quit")
    eventually(
        lambda: "Carry it" in silent.screen or silent.screen.rstrip().endswith("ready$"),
        lambda: silent.screen,
    )
    assert "Carry it" not in silent.screen
