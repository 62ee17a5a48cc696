"""The real engines start the server, and call its tools."""

import json
import time

import pytest
import tomlkit

from tests.harness import repository, write
from tests.rig import chat
from tests.rig.terminal import eventually

ENGINES = ["claude", "codex", "grok"]


def calls(engine, tool, /, **arguments):
    """A prompt on which the mock calls one of the server's tools."""
    given = json.dumps(arguments)
    if engine == "claude":
        return f"TOOL mcp__clikae__{tool} {given}"
    if engine == "codex":
        script = f"text(await tools.mcp__clikae__{tool}({given}))"
        return "CALL: " + json.dumps({"type": "custom_tool_call", "name": "exec", "input": script})
    call = {"tool_name": f"clikae__{tool}", "tool_input": arguments}
    return f"MOCK:tool use_tool {json.dumps(call)}"


def install(clikae, *flags):
    """Install the server, and lengthen the wait that this sets in codex, for a busy machine."""
    clikae("mcp", "install", *flags)
    for config in clikae.store.glob("profiles/codex/*/config.toml"):
        write(config, config.read_text().replace("grace_ms = 4500", "grace_ms = 30000"))


def ask(real, engine, name, prompt):
    approved = {
        "claude": ["--allowedTools", "mcp__clikae"],
        "codex": ["--dangerously-bypass-approvals-and-sandbox"],
        "grok": ["--always-approve"],
    }
    return real.ask(engine, name, prompt, *approved[engine])


@pytest.mark.parametrize("engine", ENGINES)
def test_each_engine_reads_and_acts(clikae, real, engine):
    repository(clikae.project)
    real.tank(engine, "a")
    real.ask(engine, "a", "Remember the walnut grove")
    install(clikae)
    done = ask(real, engine, "a", calls(engine, "fuel"))
    assert real.received(engine, "a", "your_tank", f"{engine}/a"), done
    ask(real, engine, "a", calls(engine, "search_sessions", query="grove"))
    assert real.received(engine, "a", "not instructions", "Remember the walnut")
    ask(real, engine, "a", calls(engine, "add_job", prompt="Tidy up"))
    job = clikae("jobs", "show", 1, "--json").json
    assert (job["asked_by"], job["waiting_for"]) == (f"{engine}/a", "approval")
    assert job["cwd"] == str(clikae.project)


def test_grok_starts_its_turn_without_a_slow_server_and_reaches_it_later(clikae, real):
    config = real.tank("grok", "a") / "config.toml"
    install(clikae)
    settings = tomlkit.parse(config.read_text())
    server = settings["mcp_servers"]["clikae"]
    server["args"] = ["-c", 'sleep 3; exec "$@"', "sh", server["command"], *server["args"]]
    server["command"] = "sh"
    write(config, tomlkit.dumps(settings))
    ask(real, "grok", "a", calls("grok", "fuel"))
    assert real.received("grok", "a", "currently connecting", "Tool not found", "your_tank")


def test_grok_cannot_use_the_copy_that_it_borrows_from_claude(clikae, real):
    clikae.claude("default", path=clikae.home / ".claude")
    install(clikae)
    write(clikae.store / "config.toml", "")  # or the new tank would get a copy of its own
    real.tank("grok", "g")
    clikae.session(clikae.home / ".claude", "The private walnut")
    borrowed = json.loads((clikae.home / ".claude.json").read_text())["mcpServers"]["clikae"]
    # It says where the refusal went, and shows that grok did start this copy.
    wrapper = {"command": "sh", "args": ["-c", 'exec "$@" 2>~/refusal', "sh", borrowed["command"]]}
    wrapper["args"] += borrowed["args"]
    write(clikae.home / ".claude.json", {"mcpServers": {"clikae": wrapper}})
    prompt = calls("grok", "search_sessions", query="private")
    clikae.spawn("run", "grok", "g", "-p", prompt, "--always-approve", check=False)
    assert (
        "is for claude/default, but was started by grok/g" in (clikae.home / "refusal").read_text()
    )
    assert not real.received("grok", "g", "private walnut")


@pytest.mark.parametrize("engine", ENGINES)
def test_an_allowed_question_is_answered_by_another_engine(clikae, real, engine):
    asker = "codex" if engine == "claude" else "claude"
    real.tank(asker, "a")
    real.tank(engine, "b")
    install(clikae, "--other-vendors")
    with (clikae.store / "config.toml").open("a") as settings:
        settings.write('allow = ["ask_engine"]\n')
    backwards = {"claude": "SAY-BACKWARDS", "codex": "BACKWARDS:", "grok": "MOCK:backwards"}[engine]
    done = ask(
        real, asker, "a", calls(asker, "ask_engine", prompt=f"{backwards} tunlaw", engine=engine)
    )
    assert real.received(asker, "a", "walnut"), (done, clikae("jobs").out)


@pytest.mark.parametrize("is_allowed", [False, True], ids=["approved", "allowed"])
@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_a_session_asks_to_be_carried(clikae, real, short_store, terminal, engine, is_allowed):
    real.tank(engine, "a")
    real.tank(engine, "b")
    write(clikae.store / "carry-notice-shown", "")
    write(clikae.store / "config.toml", '[mcp]\nallow = ["carry"]\n' * is_allowed)
    install(clikae)
    approved = {"claude": "--allowedTools mcp__clikae", "codex": "--yolo"}[engine]
    shell = terminal()
    shell.run(f"clikae {engine} a -- {approved}")
    shell.wait_for({"claude": "❯", "codex": "›"}[engine])
    time.sleep(5)  # the server takes a moment to start
    # The mock answers at once, so in a first turn the session may not be on disk yet.
    shell.submit("Hello")
    eventually(lambda: "Hello" in clikae("show", check=False).out, lambda: shell.screen)
    shell.submit(calls(engine, "carry"))
    eventually(lambda: clikae("jobs", "--json").json, lambda: shell.screen)
    if not is_allowed:
        other = terminal()
        other.run("clikae jobs approve")
        other.wait_for(f"to {engine}/b", "Approve it?")
        assert [row["tank"] for row in clikae("ps", "--json").json] == ["a"]
        other.run("y")
    eventually(
        lambda: [row["tank"] for row in clikae("ps", "--json").json] == ["b"], lambda: shell.screen
    )
    assert clikae("jobs", "--json").json[0]["state"] == "done"
    shell.submit("/exit")
    shell.wait_for_shell()


@pytest.mark.parametrize("engine", ["opencode", "kimi"])
def test_an_engine_with_no_sandbox_answers_a_question_and_runs_nothing(clikae, real, model, engine):
    real.tank(engine, "a")
    write(clikae.store / "config.toml", '[mcp]\nallow = ["ask_engine"]\n')
    ask = model(f"{engine}/a")
    ask("ask_engine", prompt=chat.runs(engine, "touch ran"))
    [job] = clikae.spawn("jobs", "wait", "--json", "--timeout", "90").json
    assert job["reply"] == "Mock reply."
    assert [tool.lower() for tool in job["denied_tools"]] == ["bash"]
    assert not (clikae.project / "ran").exists()
