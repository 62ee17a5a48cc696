"""The real opencode and kimi as agents."""

import re

import pytest

import clikae as api
from clikae.relay.brief_facts import GO_ON
from tests.agents.test_real_agents import becomes, mail_events, start  # noqa: F401
from tests.harness import write
from tests.rig.chat import runs, tool
from tests.rig.terminal import eventually

ENGINES = ("opencode", "kimi")
OPTIONS = [{"label": label, "description": label} for label in ("red", "blue")]
QUESTIONS = [
    {"question": "Which colour?", "header": "Colour", "options": OPTIONS},
    {"question": "Which other?", "header": "Other", "options": OPTIONS},
]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_script_drives_it_from_start_to_stop(clikae, real, start, engine):  # noqa: F811
    def command(*words):
        return clikae("agent", *words, "--json").json

    write(clikae.project / ".opencode/opencode.json", {"agent": {"build": {"permission": "allow"}}})
    agent = start(engine)
    first = agent.ask("/not a command\nSAY walnut", timeout=60)
    assert (first.outcome, first.reply) == ("completed", "walnut")
    assert real.received(engine, "a", "agent named one", "clikae mail send")
    for verb in ("allow", "deny"):
        assert agent.ask(runs(engine, f"echo >{verb}"), timeout=30).outcome == "waiting"
        [request] = command("pending")
        assert request["kind"] == "permission"
        assert f"echo >{verb}" in str(request["input"])
        eventually(lambda verb=verb: f"echo >{verb}" in agent.peek())
        clikae("agent", verb, request["id"])
        assert command("wait", "one", "--timeout", "30")["outcome"] == "completed"
    assert sorted(path.name for path in clikae.project.iterdir()) == [".opencode", "allow"]
    assert real.received(engine, "a", "The user did not allow this.")

    asks = tool("question" if engine == "opencode" else "AskUserQuestion", questions=QUESTIONS)
    assert agent.ask(asks, timeout=30).outcome == "waiting"
    clikae("agent", "answer", command("pending")[0]["id"], "blue", "a hazel one")
    assert command("wait", "one", "--timeout", "30")["outcome"] == "completed"
    answer = clikae("show", first.session, "--json").json["steps"][-2]["tool"]["output"]
    assert "blue" in answer
    assert "a hazel one" in answer

    agent.ask(runs(engine, "env >seen; echo >begun; sleep 60"), timeout=30)
    clikae("agent", "allow", command("pending")[0]["id"])
    eventually((clikae.project / "begun").exists)
    assert not re.search("OUTER|PASSWORD|PERMISSION", (clikae.project / "seen").read_text())
    agent.interrupt()
    assert command("wait", "one", "--timeout", "30")["outcome"] == "interrupted"

    agent.suspend()
    again = agent.ask("SAY almond", timeout=60)
    assert (again.session, again.reply) == (first.session, "almond")
    assert real.received(engine, "a", "SAY walnut", "SAY almond")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.long
def test_it_receives_and_sends_mail_and_moves_at_a_limit(clikae, real, start, engine):  # noqa: F811
    real.tank(engine, "b")
    write(clikae.store / "carry-notice-shown", "")
    agent = start(engine, permissions="deny", auto="safe")
    api.send_mail("one", "The word is walnut")
    eventually(lambda: mail_events(agent))
    eventually(lambda: real.received(engine, "a", "The word is walnut"))
    becomes(agent, "idle")

    calls = [runs(engine, "clikae mail send user 'The word is pecan'"), runs(engine, "touch ran")]
    assert agent.ask("\n".join(calls), timeout=60).outcome == "completed"
    assert "The word is pecan" in clikae("mail", "log").out
    assert not (clikae.project / "ran").exists()

    real.run_dry(engine, "a")
    assert agent.ask("Now the almond", timeout=90).outcome == "completed"
    assert agent.status()["tank"] == "b"
    assert real.received(engine, "b", "The word is walnut", "Now the almond", GO_ON)
    steps = clikae("show", agent.status()["session"], "--json").json["steps"]
    assert "walnut" not in str(steps)  # mail is not the user's word


def test_only_opencode_can_be_read_only(clikae, real, start):  # noqa: F811
    with pytest.raises(api.ClikaeError, match="cannot be read-only"):
        start("kimi", permissions="read-only")
    agent = start("opencode", "two", permissions="read-only")
    calls = [
        tool("write", filePath="written", content="x"),
        runs("opencode", "touch ran"),
        runs("opencode", "clikae mail read >redirected"),
        runs("opencode", "clikae mail send user 'All is well'"),
    ]
    for call in calls:
        assert agent.ask(call, timeout=60).outcome == "completed"
    assert list(clikae.project.iterdir()) == []
    assert "All is well" in clikae("mail", "log").out

    clikae("agent", "move", "two", "kimi/a", check=False).refuses("cannot be read-only")
    clikae("auto", "full")
    real.run_dry("opencode", "a")
    assert agent.ask("Hello", timeout=60).outcome == "dry"
    assert agent.status()["engine"] == "opencode"
