"""`agent start --auto`."""

import json

import pytest

import clikae as api
from clikae.relay.brief_facts import GO_ON
from tests.harness import write


def test_its_own_level_moves_it_even_after_a_suspension(lite, agents):
    assert "terms" in agents.start("one", "--auto", "safe").err
    assert "terms" not in agents.start("two", "--auto", "safe").err
    lite("agent", "ask", "one", "hello")
    lite("agent", "suspend", "one")
    assert agents.status("one")["auto"] == "safe"
    write(lite.tank("a") / "dry", "")
    assert lite("agent", "ask", "one", "finish it").out == f"heard: {GO_ON}\n"
    assert agents.status("one")["tank"] == "b"
    assert lite("auto").out.startswith("ask")


def test_its_own_level_keeps_it_where_the_stores_would_move_it(lite, agents):
    lite("auto", "full")
    agents.start("one", "--auto", "ask")
    write(lite.tank("a") / "dry", "")
    lite("agent", "ask", "one", "hello", check=False).refuses("is dry")
    assert agents.status("one")["tank"] == "a"


@pytest.mark.parametrize("inside", ["CLAUDE_CODE_SESSION_ID", "CLIKAE_AGENT_RUN"])
def test_a_model_cannot_go_above_the_stores_level(lite, agents, inside):
    lite("auto", "safe")
    agents.start("one", "--auto", "full", check=False, **{inside: "x"}).refuses("your own yes")
    assert lite("agent", "ps", "--json").json == []
    agents.start("one", "--auto", "safe", **{inside: "x"})
    assert agents.status("one")["auto"] == "safe"


def test_a_program_must_allow_the_terms_and_name_a_level(clikae):
    clikae.claude("a")
    clikae.stand_in("claude")
    for level, code in (("safe", "consent_needed"), ("most", "bad_auto_level")):
        with pytest.raises(api.ClikaeError) as caught:
            api.Agent.start("claude", "a", auto=level)
        assert caught.value.code == code


def test_a_record_from_before_there_were_levels_follows_the_store(clikae):
    record = {"format": 1, "name": "old", "tank": "claude/a", "cwd": "/", "ended": "suspended"}
    write(clikae.store / "agents/old/agent.json", json.dumps(record))
    assert clikae("agent", "ps", "--json").json[0]["auto"] is None
