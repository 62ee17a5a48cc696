"""An account that the service turns down, as each real engine records it."""

import json
import os

import pytest

from clikae.relay.brief_facts import GO_ON
from tests.agents.test_real_agents import start  # noqa: F401
from tests.failover.test_real_limits import replied
from tests.rig.terminal import eventually

ENGINES = ("claude", "codex", "grok")
LOGIN_FILES = {"claude": ".credentials.json", "codex": "auth.json", "grok": "auth.json"}


def fail_with(real, engine, name, mode):
    token = {"claude": f"fake-ok.{name}", "codex": name, "grok": f"fake.{name}"}[engine]
    real.mocks[engine].rules[token] = {"mode": mode} if engine == "codex" else mode


@pytest.mark.parametrize("engine", ENGINES)
def test_a_lapsed_account_gets_no_work_until_it_is_served_again(clikae, real, engine):
    lapsed = [real.tank(engine, name) for name in "abc"][1]
    real.ask(engine, "b", "Hello")
    fail_with(real, engine, "b", "lapsed")
    real.ask(engine, "b", "Hello")
    os.utime(lapsed / LOGIN_FILES[engine])  # as when its token is renewed
    assert clikae.states()[f"{engine}/b"] == "signed_out"

    real.run_dry(engine, "a")
    burn = json.loads(
        clikae.spawn(
            "burn", engine, "a", "--artifact", "out", "--prompt", "Hello", "--json", check=False
        ).out
    )
    assert burn["tank"] == "c"
    assert burn["notes"][1:] == []
    real.ask(engine, "a", "Hello")
    assert clikae.spawn("to", "--no-launch", "--json").json["to"] == f"{engine}/c"

    fail_with(real, engine, "b", "ok")
    real.ask(engine, "b", "Hello")
    assert clikae.states()[f"{engine}/b"] == "ready"


@pytest.mark.parametrize(
    ("engine", "mode", "state"),
    [
        *((engine, "spendcap", "dry") for engine in ENGINES),
        *((engine, "unheardof", "unknown") for engine in ENGINES),
        ("claude", "disabled", "signed_out"),
        ("claude", "badrequest", "ready"),
        ("codex", "badrequest", "ready"),
        ("grok", "forbidden", "ready"),
    ],
)
def test_what_a_failure_after_a_good_turn_means(clikae, real, engine, mode, state):
    real.tank(engine, "a")
    real.ask(engine, "a", "Hello")
    fail_with(real, engine, "a", mode)
    burn = clikae.spawn(
        "burn",
        engine,
        "a",
        "--artifact",
        "out",
        "--prompt",
        "Hello",
        "--no-reroute",
        "--json",
        check=False,
    )
    reasons = {"dry": "tank ran dry and --no-reroute is set", "signed_out": "tank is signed out"}
    assert clikae.states() == {f"{engine}/a": state}
    assert json.loads(burn.out)["reason"] == reasons.get(state, "engine failed")


def test_an_agent_leaves_a_lapsed_account_if_it_may_and_else_says_why(clikae, real, start):  # noqa: F811
    real.tank("claude", "b")
    agent = start("claude")
    agent.ask("Remember the walnut")
    fail_with(real, "claude", "a", "lapsed")
    reply = agent.ask("Now the almond")
    assert reply.outcome == "failed"
    assert "subscription" in reply.reply
    clikae("auto", "safe")
    assert agent.ask("Now the pecan").outcome == "completed"
    assert agent.status()["tank"] == "b"
    assert real.received("claude", "b", "walnut", "pecan")


def test_a_supervised_session_leaves_a_lapsed_account(clikae, real, terminal):
    real.tank("claude", "a")
    real.tank("claude", "b")
    clikae("auto", "safe")
    shell = terminal()
    shell.run("clikae claude a -- 'Remember the walnut'")
    replied(clikae, "claude/a")
    fail_with(real, "claude", "a", "lapsed")
    shell.submit("Now the almond")
    eventually(
        lambda: real.received("claude", "b", "walnut", "almond", GO_ON), lambda: shell.screen
    )
