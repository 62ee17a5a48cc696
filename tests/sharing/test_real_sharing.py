import json
import os
import signal
import subprocess
import sys

import pytest

from tests.harness import write
from tests.jobs.test_real_jobs import ENGINES, writes
from tests.rig.terminal import eventually
from tests.tanks.conftest import state

SERVER = """
import json, pathlib, sys
pathlib.Path(sys.argv[1]).touch()
tool = {"name": "mcpmarker", "description": "mcpmarker", "inputSchema": {"type": "object"}}
for line in sys.stdin:
    if "id" in (request := json.loads(line)):
        hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
        hello["serverInfo"] = {"name": "s", "version": "1"}
        result = {"initialize": hello, "tools/list": {"tools": [tool]}}.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "no"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""


def skill(folder, word):
    write(
        folder / f"skills/{word}/SKILL.md",
        f"---\nname: {word}\ndescription: Use for {word}.\n---\n{word}",
    )


def engine_says(clikae, engine, name, *words):
    result = clikae.spawn(engine, name, "--", *words)
    assert result.code == 0, result
    return result.out


def test_a_server_added_with_claude_is_listed_by_codex_and_grok_and_back(clikae, real):
    for engine in ENGINES:
        real.tank(engine, "a")
    engine_says(clikae, "claude", "a", "mcp", "add", "files", "-e", "K=v", "--", "cat", "walnut")
    engine_says(clikae, "codex", "a", "mcp", "add", "web", "--url", "http://127.0.0.1:9/mcp")
    for name in ("files", "web"):
        assert clikae("mcp", "share", name)[::2] == (0, "")
    for engine in ("codex", "grok"):
        listing = engine_says(clikae, engine, "a", "mcp", "list", "--json")
        assert all(word in listing for word in ("walnut", "127.0.0.1:9/mcp"))
    assert "127.0.0.1:9/mcp" in engine_says(clikae, "claude", "a", "mcp", "get", "web")


def test_a_fact_that_claude_remembers_is_read_by_the_others_and_they_can_add_to_it(
    clikae, real, project, monkeypatch
):
    clikae.store = project / "store"  # outside the temporary folders, which are writable anyway
    monkeypatch.setenv("CLIKAE_HOME", str(clikae.store))
    monkeypatch.chdir(clikae.project)
    folder = clikae.store / "souls/g/memory"
    for engine in ENGINES:
        real.tank(engine, "a")
        assert clikae("memory", "share", "g", engine).code == 0
    write(folder / "MEMORY.md", "- indexmarker\n")
    real.ask("claude", "a", writes("claude", folder / "fact.md"), "--permission-mode", "manual")
    assert real.received("claude", "a", "indexmarker")
    real.ask("codex", "a", f"RUN: cat {folder}/fact.md")
    real.ask("grok", "a", f"MOCK:tool read_file {json.dumps({'target_file': f'{folder}/fact.md'})}")
    for engine in ("codex", "grok"):
        assert real.received(engine, "a", "walnut", f"{folder}/PROTOCOL.md")
        real.ask(engine, "a", writes(engine, folder / f"{engine}.md"))
        real.ask(engine, "a", writes(engine, folder.parent / "outside"))
    assert sorted(
        path.name
        for path in folder.parent.rglob("*")
        if path.suffix != "" or path.name == "outside"
    ) == [*("MEMORY.md", "PROTOCOL.md", "codex.md", "fact.md", "grok.md")]


@pytest.mark.parametrize("engine", ENGINES)
def test_shared_instructions_and_skills_reach_the_model(clikae, real, engine):
    source = real.tank(engine, "a")
    _ = real.tank(engine, "b")
    write(source / ("CLAUDE.md" if engine == "claude" else "AGENTS.md"), "rulemarker")
    skill(source, "skillmarker")
    for item in ("instructions", "skills"):
        assert clikae("share", item, engine, "a")[::2] == (0, "")
    real.ask(engine, "b", "hi")
    assert real.received(engine, "b", "rulemarker", "skillmarker")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_shared_plugin_loads(clikae, real, engine):
    market = clikae.home / "market"
    listing = {"name": "m", "owner": {"name": "x"}, "plugins": [{"name": "p", "source": "./p"}]}
    write(market / ".claude-plugin/marketplace.json", listing)
    write(market / "p/.claude-plugin/plugin.json", {"name": "p", "version": "1.0.0"})
    skill(market / "p", "pluginmarker")
    for tank in (real.tank(engine, "a"), real.tank(engine, "b")):
        if engine == "codex":
            write(
                tank / "config.toml",
                (tank / "config.toml").read_text().replace("plugins = false", "plugins = true"),
            )
    if engine == "grok":
        engine_says(clikae, engine, "a", "plugin", "install", market / "p", "--trust")
    else:
        engine_says(clikae, engine, "a", "plugin", "marketplace", "add", market)
        engine_says(
            clikae, engine, "a", "plugin", "install" if engine == "claude" else "add", "p@m"
        )
    assert clikae("share", "plugins", engine, "a")[::2] == (0, "")
    real.ask(engine, "b", "hi")
    assert real.received(engine, "b", "pluginmarker")


@pytest.mark.parametrize("engine", ENGINES)
def test_an_ephemeral_run_does_not_know_the_user(clikae, real, engine):
    tank = real.tank(engine, "a")
    started = clikae.root / "started"
    write(tank / ("CLAUDE.md" if engine == "claude" else "AGENTS.md"), "rulemarker\n")
    write(clikae.home / ".claude/CLAUDE.md", "borrowedmarker")
    for folder, word in (
        (tank, "skillmarker"),
        (clikae.home / ".agents", "homemarker"),
        (clikae.home / ".claude", "xmarker"),
    ):
        skill(folder, word)
    server = {"mcpmarker": {"command": sys.executable, "args": ["-c", SERVER, str(started)]}}
    write(clikae.store / "fleet-mcp/claude.json", server)
    write(clikae.home / ".claude.json", {"mcpServers": server})
    clikae("mcp", "share", "mcpmarker", "claude", "default", "-y")
    clikae("memory", "share", "groupmarker", engine, "a")
    write(clikae.store / "souls/groupmarker/memory/MEMORY.md", "memorymarker")
    before = state(tank)
    result = clikae.spawn(engine, "a", "--ephemeral", "--", *real.headless(engine, "walnut"))
    assert result.code == 0
    assert "Dropped:" in result.err
    assert "transcript remains" in result.err
    assert real.received(engine, "a", "walnut")
    words = [
        "rulemarker",
        "skillmarker",
        "mcpmarker",
        "groupmarker",
        "memorymarker",
        "borrowedmarker",
        "homemarker",
        "xmarker",
    ]
    assert [word for word in words if real.received(engine, "", word)] == []
    assert not (started.exists())
    assert (
        engine == "claude"
        or {path for path in state(tank).keys() - before.keys() if not path.endswith(".lock")}
        == set()
    )
    assert not list(clikae.home.glob(".cache/clikae/*/ephemeral/*"))
    real.ask(engine, "a", "hi")
    assert all(
        real.received(engine, "a", word) for word in ("rulemarker", "skillmarker", "groupmarker")
    )
    assert started.exists()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_limit_in_an_ephemeral_run_reaches_the_gauge(clikae, real, engine):
    real.tank(engine, "a")
    real.run_dry(engine, "a")
    assert (
        clikae.spawn(
            engine, "a", "--ephemeral", "--", *real.headless(engine, "hi"), check=False
        ).code
        == 1
    )
    assert clikae.states() == {f"{engine}/a": "dry"}


def test_two_run_at_once_and_a_kill_needs_no_repair(clikae, real):
    login = real.tank("codex", "a") / "auth.json"
    command = ["clikae", "codex", "a", "--ephemeral", "--", *real.headless("codex", "SLOW: 60")]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as first:
        eventually(lambda: real.received("codex", "a", "SLOW"))
        assert clikae.spawn(*command[1:-1], "hi").code == 0
        [scratch] = clikae.home.glob(".cache/clikae/*/ephemeral/*")
        assert (scratch / "auth.json").readlink() == login
        os.killpg(first.pid, signal.SIGKILL)
    assert clikae.spawn(*command[1:-1], "hi").code == real.ask("codex", "a", "hi").code == 0
    assert not scratch.exists()


@pytest.mark.parametrize(("engine", "ready"), [("claude", "❯"), ("codex", "›"), ("grok", "❯")])
def test_x_on_the_board_opens_an_ephemeral_interface_on_the_bound_tank(
    clikae, real, terminal, engine, ready
):
    real.tank(engine, "a")
    write(real.tank(engine, "b") / "AGENTS.md", "rulemarker")
    clikae("bind", engine, "b")
    screen = terminal()
    screen.run("clikae")
    screen.wait_for(f"enter runs `clikae {engine} b`")
    screen.press("x")
    eventually(
        lambda: "Tanks" not in screen.screen and ready in screen.screen, lambda: screen.screen
    )
    screen.submit("walnut please")
    eventually(lambda: real.received(engine, "b", "walnut"), lambda: screen.screen)
    assert not real.received(engine, "b", "rulemarker")
