"""Whoever mails a dry agent is told."""

import re

import pytest

import clikae as api
from tests.agents.test_real_agents import ENGINES, start  # noqa: F401
from tests.harness import write
from tests.rig.terminal import eventually

UNTIL = r"one is dry until .*\d\d:\d\d"


def test_the_user_is_told_once_whether_it_is_dry_before_or_after_the_send(lite, agents):
    agents.start("one")
    write(lite.tank("a") / "dry", "")
    assert lite("mail", "send", "one", "first", "--json").json["notes"] == []
    [notice] = lite("mail", "read", "--wait", "--timeout", "20", "--json").json
    assert notice["from"] == "one"
    assert re.search(UNTIL, notice["text"])

    assert re.search(UNTIL, lite("mail", "send", "one", "second").err)
    lite("agent", "ask", "one", "look at the limit again", check=False).refuses("is dry")
    assert lite("mail", "read", "--json").json == []

    lite("agent", "move", "one", "b")
    assert lite("mail", "send", "one", "third", "--json").json["notes"] == []


def test_an_agent_is_told_in_the_same_two_ways(lite, agents):
    agents.start("one")
    agents.start("two", tank="b")
    write(lite.tank("a") / "dry", "")
    lite("mail", "send", "one", "first", CLIKAE_AGENT="two")
    eventually(lambda: any(re.search(UNTIL, text) for _, text in lite.records("b")))
    assert re.search(UNTIL, lite("mail", "send", "one", "second", CLIKAE_AGENT="two").err)


def test_a_notice_that_finds_its_recipient_dry_causes_no_other(lite, agents):
    for name, tank in (("one", "a"), ("two", "b")):
        agents.start(name, tank=tank)
        write(lite.tank(tank) / "dry", "")
    lite("mail", "send", "one", "first", CLIKAE_AGENT="two")
    eventually(lambda: agents.status("two")["state"] == "dry")
    assert [mail["from"] for mail in lite("mail", "log", "--json").json] == ["two", "one"]


def test_nobody_is_told_of_a_limit_that_the_agent_moves_past(lite, agents):
    agents.start("one", "--auto", "safe")
    write(lite.tank("a") / "dry", "")
    lite("mail", "send", "one", "first")
    eventually(lambda: ("reply", "read the mail") in lite.records("b"))
    assert lite("mail", "read", "--json").json == []


@pytest.mark.parametrize("engine", ENGINES)
def test_a_real_limit_is_told(clikae, real, start, engine):  # noqa: F811
    start(engine).ask("hello", timeout=30)
    real.run_dry(engine, "a")
    api.send_mail("one", "first")
    [notice] = clikae("mail", "read", "--wait", "--timeout", "60", "--json").json
    assert "one is dry" in notice["text"]
    assert engine == "grok" or re.search(UNTIL, notice["text"])  # grok's refusal has no time
