"""The daemon, its state machine and its failover, with the made-up engine's driver."""

import json
import shutil

import pytest

from clikae.relay.brief_facts import GO_ON
from tests.harness import write
from tests.rig.lite.drive import LIMIT
from tests.rig.terminal import eventually

pytestmark = pytest.mark.skipif(not shutil.which("tmux"), reason="an agent runs in tmux")


@pytest.fixture
def agent(lite):
    """Runs `clikae agent VERB one ...`, for an agent that has been started on lite/a."""

    def run(verb, *words, **options):
        return lite("agent", verb, "one", *words, **options)

    lite.tank("a")
    lite.tank("b")
    lite("agent", "start", "lite", "a", "--name", "one")
    yield run
    run("stop")


def status(lite):
    return lite("agent", "ps", "--json").json[0]


def events(agent, kind):
    return [
        event
        for event in map(json.loads, agent("events").out.splitlines())
        if event["event"] == kind
    ]


def test_it_answers_waits_for_a_decision_and_resumes_after_a_suspension(lite, agent):
    assert agent("ask", "hello").out == "heard: hello\n"
    assert agent("ask", "may I?", "--json").json["outcome"] == "waiting"
    (request,) = agent("pending", "--json").json
    lite("agent", "deny", request["id"])
    assert agent("wait").out == "allowed: False\n"

    session_id = status(lite)["session"]
    agent("suspend")
    assert status(lite)["state"] == "suspended"
    assert agent("ask", "again", "--json").json["session"] == session_id


def test_a_damaged_event_does_not_hide_the_last_reply(lite, agent):
    agent("ask", "hello")
    agent("suspend")
    with open(lite.tank("a").parents[2] / "agents/one/events.jsonl", "a") as log:
        log.write('{"at": null}\n')
    assert agent("wait").out == "heard: hello\n"


def test_a_dry_agent_quotes_the_vendor_and_not_its_last_reply(lite, agent):
    agent("ask", "hello")
    write(lite.tank("a") / "dry", "")
    lite("mail", "send", "one", "note")
    eventually(lambda: status(lite)["state"] == "dry")
    waited = json.loads(agent("wait", "--json", check=False).out)
    assert waited["outcome"] == "dry"
    assert waited["reply"] == LIMIT


def test_mail_that_a_limit_cut_off_is_what_the_next_tank_is_told(clikae, lite, agent):
    agent("ask", "an old request")
    lite("auto", "safe")
    write(lite.tank("a") / "dry", "")
    lite("mail", "send", "one", "the walnut note")
    eventually(lambda: ("reply", "read the mail") in lite.records("b"), lambda: clikae.log)

    kind, text = lite.records("b")[-2]
    assert kind == "mail"
    assert "the walnut note" in text
    assert "cut you off" in text
    assert ("prompt", GO_ON) not in lite.records("b")


def test_a_target_that_refuses_the_session_is_passed_over(clikae, lite, agent):
    write(lite.tank("b") / "refuses", "")
    lite.tank("c")
    lite("auto", "safe")
    agent("ask", "hello")
    write(lite.tank("a") / "dry", "")
    assert agent("ask", "finish it").out == f"heard: {GO_ON}\n"
    assert status(lite)["tank"] == "c"
    assert "lite/b cannot take it" in events(agent, "warning")[0]["text"]
    assert 'did not move: source="lite/a" target="lite/b"' in clikae.log


def test_the_log_says_why_it_did_not_move_and_holds_no_conversation(clikae, lite, agent):
    lite("auto", "safe")
    lite("solo", "lite", "b")
    write(lite.tank("a") / "dry", "")
    agent("ask", "a private matter", check=False).refuses("is dry")
    assert 'passed_over={"lite/b": "solo_target"}' in clikae.log
    assert "private matter" not in clikae.log


@pytest.mark.parametrize(("is_solo", "state"), [(True, "held"), (False, "read")])
def test_waiting_mail_does_not_cross_a_boundary_to_the_next_agent_of_that_name(
    lite, agent, is_solo, state
):
    if is_solo:
        lite("solo", "lite", "a")
    agent("stop")
    lite("mail", "send", "one", "for the client only")
    lite("agent", "start", "lite", "b", "--name", "one")
    agent("ask", "hello")
    eventually(lambda: lite("mail", "log", "--json").json[0]["deliveries"] == {"one": state})
    assert any("client only" in text for _, text in lite.records("b")) is not is_solo


def test_mail_is_held_from_a_new_tank_that_has_taken_the_old_ones_name(lite, agent):
    agent("stop")
    lite("mail", "send", "one", "for the client only")
    lite("remove", "lite", "a", "-f")
    lite("init", "lite", "a")
    assert "is held" in lite("agent", "start", "lite", "a", "--name", "one").err
    assert lite("mail", "log", "--json").json[0]["deliveries"] == {"one": "held"}
