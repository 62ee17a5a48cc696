"""`mail send --wait`, to and from agents that are running."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import clikae as api
from tests.agents.test_real_agents import ENGINES, mail_events, runs, start  # noqa: F401
from tests.harness import write
from tests.rig.terminal import eventually


def test_the_wait_ends_when_the_recipient_runs_dry(lite, agents):
    agents.start("one")
    write(lite.tank("a") / "dry", "")
    lite("mail", "send", "one", "x", "--wait", check=False).refuses("one is dry until")
    lite("agent", "ask", "one", "look at the limit again", check=False).refuses("is dry")
    assert lite("mail", "read", "--json").json == []


def test_an_answer_that_comes_after_the_turn_wakes_the_agent(lite, agents):
    agents.start("one")
    with ThreadPoolExecutor() as pool:
        pool.submit(lite, "mail", "send", "user", "which?", "--wait", CLIKAE_AGENT="one")
        lite("mail", "read", "--wait", "--timeout", "20")
        lite("mail", "send", "one", "quince")
    eventually(lambda: any("> quince" in text for _, text in lite.records("a")))


@pytest.mark.parametrize("engine", ENGINES)
def test_an_agent_gets_its_answer_once(clikae, real, start, engine):  # noqa: F811
    agent = start(engine)
    agent.ask(runs(engine, "clikae mail send user which --wait", asking=False), wait=False)
    [question] = clikae("mail", "read", "--wait", "--timeout", "30", "--json").json
    assert question["text"] == "which"
    api.send_mail("one", "quince")
    assert agent.wait(timeout=30).outcome == "completed"
    assert real.received(engine, "a", "quince", "This is peer mail")
    assert mail_events(agent) == []


def test_the_user_gets_the_answer_of_an_agent_that_is_told_of_the_wait(clikae, real, start):  # noqa: F811
    start("codex")
    request = runs("codex", "clikae mail send user medlar", asking=False)
    assert "> medlar" in clikae("mail", "send", "one", request, "--wait", "--timeout", "30").out
    assert real.received("codex", "a", "user is waiting for your answer")


def test_two_real_agents_that_wait_for_each_other_both_end_their_turns(real, start):  # noqa: F811
    agents = {name: start("claude", name) for name in ("one", "two")}
    for name, other in (("one", "two"), ("two", "one")):
        command = f"sleep 3; clikae mail send {other} from-{name} --wait"
        agents[name].ask(runs("claude", command), wait=False)
    assert [agent.wait(timeout=30).outcome for agent in agents.values()] == ["completed"] * 2
    assert real.received("claude", "a", "already waiting for you")
