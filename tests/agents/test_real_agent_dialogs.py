"""Slash commands that open a panel or a dialog, on the real claude."""

import json

from tests.agents.test_real_agents import start  # noqa: F401


def test_a_command_never_leaves_the_agent_at_a_dialog(clikae, real, start):  # noqa: F811
    agent = start("claude")
    agent.ask("Hello")
    for command, shown in (
        ("/usage", "42% used"),
        ("/config", "Theme"),
        ("/help", "Shortcuts"),
        ("/context", ""),
    ):
        reply = clikae("agent", "ask", "one", "--command", command, "--json").json
        assert reply["outcome"] == "completed", (command, reply)
        assert shown in reply["reply"], (command, reply)
        assert agent.status()["state"] == "idle"
    clikae("agent", "ask", "one", "--command", "/model", check=False).refuses(
        "asks for a choice", "Sonnet"
    )
    assert clikae("agent", "ask", "one", "SAY walnut").out == "walnut\n"


def test_a_change_of_model_or_effort_takes_effect(clikae, real, start):  # noqa: F811
    agent = start("claude")
    for command in ("/effort low", "/model sonnet"):
        agent.ask("Hello")
        assert agent.ask(command, command=True).outcome == "completed"
    assert agent.ask("SAY walnut").reply == "walnut"
    requests = [
        json.loads(body) for body in real.mocks["claude"].model_calls() if "SAY walnut" in body
    ]
    assert any("sonnet" in request["model"] for request in requests)
    assert real.received("claude", "a", '"effort": "low"')
