"""`agent move`."""

import pytest

import clikae as api
from clikae.relay.brief_facts import GO_ON
from tests.agents.test_real_agents import ENGINES, start  # noqa: F401
from tests.agents.test_trust import new_repository
from tests.harness import write
from tests.rig.terminal import eventually


def test_it_goes_to_the_reserve_or_the_named_tank_with_its_conversation(lite, agents):
    agents.start("one")
    lite("agent", "ask", "one", "walnut")
    session = agents.status("one")["session"]
    moved = lite("agent", "move", "one")
    assert "one is now on lite/b" in moved.out
    assert "terms" in moved.err
    assert ("prompt", "walnut") in lite.records("b")
    row = lite("agent", "move", "one", "a", "--json").json
    assert (row["tank"], row["state"], row["session"]) == ("a", "idle", session)
    lite("agent", "move", "one", "lite/a", check=False).refuses("already on lite/a")


def test_a_dry_agent_goes_on_with_its_work(lite, agents):
    agents.start("one")
    write(lite.tank("a") / "dry", "")
    lite("agent", "ask", "one", "walnut", check=False).refuses("is dry")
    lite("agent", "move", "one")
    assert lite("agent", "wait", "one").out == f"heard: {GO_ON}\n"


def test_a_turn_ends_first(lite, agents):
    agents.start("one")
    lite("agent", "ask", "one", "may I?")
    row = lite("agent", "move", "one", "b", "--json").json
    assert (row["tank"], row["moving_to"]) == ("a", "lite/b")
    lite("agent", "allow", lite("agent", "pending", "--json").json[0]["id"])
    eventually(lambda: agents.status("one")["tank"] == "b")
    assert ("reply", "allowed: True") in lite.records("b")


def test_a_suspended_agent_stays_so_and_resumes_there_but_a_stopped_one_is_refused(lite, agents):
    agents.start("one")
    lite("agent", "ask", "one", "walnut")
    lite("agent", "suspend", "one")
    assert lite("agent", "move", "one", "--json").json["state"] == "suspended"
    lite("agent", "ask", "one", "almond")
    assert [text for kind, text in lite.records("b") if kind == "prompt"] == ["walnut", "almond"]
    lite("agent", "stop", "one")
    lite("agent", "move", "one", "a", check=False).refuses("was stopped")


def test_boundaries_hold_and_a_model_cannot_agree_to_leave_one(lite, agents):
    agents.start("one")
    lite("solo", "lite", "b")
    lite("agent", "move", "one", "b", check=False).refuses("solo")
    lite.tank("c")
    lite("solo", "lite", "a")
    lite("agent", "move", "one", check=False).refuses("solo")
    lite("agent", "move", "one", "c", check=False, CLIKAE_AGENT_RUN="x").refuses("your own yes")
    assert lite("agent", "move", "one", "c", "--json").json["tank"] == "c"


def test_another_vendor_must_be_named_and_must_be_able_to_run_an_agent(clikae, lite, agents):
    agents.start("one")
    lite("solo", "lite", "b")
    clikae.claude("c")
    clikae.stand_in("claude")
    lite("agent", "move", "one", check=False).refuses("name claude/c")
    lite("agent", "move", "one", "agy", check=False).refuses("agy")
    assert agents.status("one")["engine"] == "lite"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_real_agent_moves_before_and_after_its_first_turn(clikae, real, start, engine):  # noqa: F811
    real.tank(engine, "b")
    agent = start(engine, cwd=new_repository(clikae), trust=True)
    with pytest.raises(api.ClikaeError, match="terms"):
        agent.move()
    assert agent.move(allow=["terms"])["state"] == "idle"
    agent.ask("walnut", timeout=30)
    eventually(lambda: agent.status()["state"] == "idle")  # or else the move would wait its turn
    assert agent.move("a")["tank"] == "a"
    assert agent.ask("almond", timeout=30).outcome == "completed"
    assert real.received(engine, "b", "walnut")
    assert real.received(engine, "a", "walnut", "almond")


@pytest.mark.parametrize("is_suspended", [False, True])
def test_the_users_trust_goes_with_it_to_another_engine(clikae, real, start, is_suspended):  # noqa: F811
    real.tank("claude", "b")
    agent = start("codex", cwd=new_repository(clikae), trust=True)
    agent.ask("walnut", timeout=30)
    if is_suspended:
        agent.suspend()
    assert clikae("agent", "move", "one", "claude", "b", "--json").json["engine"] == "claude"
    assert agent.ask("almond", timeout=30).outcome == "completed"
    assert real.received("claude", "b", "walnut", "almond")
