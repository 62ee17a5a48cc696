"""Tanks, fuel, sessions and sharing on the real opencode and kimi."""

import json
import os
import subprocess

import pytest

from tests.harness import snapshot, write
from tests.rig.chat import runs, tool

ENGINES = ("opencode", "kimi")
EDIT = {
    "opencode": tool("edit", filePath="tax.py", oldString="rate = 1", newString="rate = 2"),
    "kimi": tool("Edit", path="tax.py", old_string="rate = 1", new_string="rate = 2"),
}
READ = {"opencode": tool("read", filePath="tax.py"), "kimi": tool("Read", path="tax.py")}


def newest(clikae):
    return clikae("sessions", "--json").json[0]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_session_is_listed_searched_read_counted_branched_and_cleaned(
    clikae, real, terminal, engine
):
    tank = real.tank(engine, "a")
    real.mocks[engine].charges_vary = True
    write(clikae.project / "tax.py", "rate = 1\n")
    assert clikae.states() == {f"{engine}/a": "unknown"}
    real.ask(
        engine, "a", f"Fix the walnut\nTHINK\n{READ[engine]}\n{runs(engine, 'echo pe$((2))can')}"
    )
    session = newest(clikae)["id"]
    real.go_on(engine, "a", session, EDIT[engine])
    assert (clikae.project / "tax.py").read_text() == "rate = 2\n"

    before = snapshot(tank)
    assert clikae.states() == {f"{engine}/a": "ready"}
    assert newest(clikae)["cwd"] == str(clikae.project)
    steps = clikae("show", session, "--json").json["steps"]
    kinds = ["prompt", "tool", "tool", "reply", "prompt", "tool", "reply"]
    assert [step["kind"] for step in steps] == kinds
    assert "pe2can" in str(steps[2]["tool"])
    for query, step in (("walnut", 1), ("cmd:echo", 3), ("file:tax.py", None)):
        [found] = clikae("sessions", query, "--json").json
        assert step in (None, found["step"])
    assert clikae("sessions", "Mock thought", "--json").json == []
    brief = clikae("handoff", engine).out
    assert "tax.py" in brief
    paid = [charge for charge in real.mocks[engine].charges if charge.request.get("tools")]
    total = clikae("usage", "--json").json["total"]
    for figure in ("input", "output", "cache_read"):
        assert total[figure] == sum(getattr(charge, figure) for charge in paid)
    after = snapshot(tank)
    assert {path for path in after if after[path] != before.get(path)} <= {
        tank / "opencode/opencode.db-shm"  # SQLite's readers note themselves there
    }

    branch = clikae("branch", session, "--at", "4", "--json").json["id"]
    real.go_on(engine, "a", branch, "And the almond?")
    [heard] = [body for body in real.mocks[engine].model_calls() if "almond" in body]
    assert "pe2can" in heard
    assert "rate = 2" not in heard
    clikae("replay", session, "--at", "4", check=False).refuses("cannot replay", "claude")

    shell = terminal()
    shell.run("clikae clean --older-than 0")
    shell.wait_for("ticked: 2 items")
    shell.press("Enter")
    shell.wait_for("to the trash?")
    shell.press("Down", "Enter")
    shell.wait_for("Moved 2 items", timeout=60)
    assert clikae("sessions", "--json").json == []
    trashed = snapshot(clikae.home / ".local/share/Trash/files").values()
    assert any(b"almond" in data for data in trashed if data)
    assert real.go_on(engine, "a", session, "Hello").code == 1


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.long
def test_there_and_back_and_then_diverged(clikae, real, engine):
    real.tank(engine, "a")
    real.tank(engine, "b")
    real.ask(engine, "a", "walnut")
    session = newest(clikae)["id"]

    def relay(source, target, prompt):
        words = ["relay", engine, source, target, "--session", session]
        return clikae.spawn(*words, "--", *real.headless(engine, prompt)).err

    relay("a", "b", "pecan")
    assert "older copy" in relay("b", "a", "almond")
    assert real.received(engine, "a", "walnut", "pecan", "almond")
    real.go_on(engine, "b", session, "cashew")
    kept = relay("a", "b", "hazel").partition("is now session ")[2].split()[0].rstrip(".")
    assert real.received(engine, "b", "almond", "hazel")
    assert not real.received(engine, "b", "cashew", "hazel")
    assert real.go_on(engine, "b", kept, "brazil").code == 0
    assert real.received(engine, "b", "walnut", "cashew", "brazil")
    assert clikae.usage("tank", figure="requests") == {f"{engine}/a": 2, f"{engine}/b": 4}


@pytest.mark.parametrize("engine", ENGINES)
def test_shared_memory_and_servers_reach_the_model_on_that_tank_alone(clikae, real, engine):
    real.tank(engine, "a")
    real.tank(engine, "own")
    clikae("solo", engine, "own")
    clikae("memory", "share", "nuts", engine, "a")
    clikae("mcp", "install", "--no-other-vendors")
    name = {"opencode": "clikae_fuel", "kimi": "mcp__clikae__fuel"}[engine]
    assert real.ask(engine, "a", tool(name)).code == 0
    assert real.received(engine, "a", "souls/nuts")
    [call] = [step for step in clikae("show", "--json").json["steps"] if step["tool"]]
    assert f"{engine}/a" in str(call["tool"])
    real.ask(engine, "own", "Hello")
    assert not real.received(engine, "own", "souls/nuts")


@pytest.mark.parametrize("own", [None, "data"])
def test_opencodes_commands_keep_their_data_out_of_the_tank(clikae, real, monkeypatch, own):
    tank = real.tank("opencode", "a")
    if own:
        monkeypatch.setenv("XDG_DATA_HOME", str(clikae.home / own))
    write(tank / "AGENTS.md", "Be brief.")
    real.ask("opencode", "a", runs("opencode", "env >seen"))
    seen = dict(line.split("=", 1) for line in (clikae.project / "seen").read_text().splitlines())
    assert seen.get("XDG_DATA_HOME") == os.environ.get("XDG_DATA_HOME")
    assert seen["SHELL"] == "/bin/bash"
    assert [name for name in seen if str(tank) in seen[name] or "OUTER" in name] == []
    assert real.received("opencode", "a", "Be brief.")


@pytest.mark.long
def test_opencodes_default_login_is_a_tank(clikae, real):
    real.tank("opencode", "a")
    login = {"opencode-go": {"type": "api", "key": "fake.own"}}
    write(clikae.home / ".local/share/opencode/auth.json", login)
    subprocess.run(["opencode", "run"], input=b"walnut", check=True, capture_output=True)
    assert clikae.states()["opencode/default"] == "ready"
    clikae.spawn("to", "a", "--", "run", "pecan")
    clikae.spawn("relay", "opencode", "a", "default", "--", "run", "almond")
    assert real.received("opencode", "own", "walnut", "pecan", "almond")


def test_only_by_hand_does_a_signed_out_opencode_reach_the_free_model(clikae, real):
    real.tank("opencode", "a")
    settings = clikae.home / ".config/opencode/opencode.json"
    free = {"provider": {"opencode": json.loads(settings.read_text())["provider"]["opencode"]}}
    write(settings, free)
    clikae.tank("opencode/out")
    task = ["--prompt", "walnut", "--no-reroute"]
    source = clikae.session(clikae.claude("c"), "walnut")
    clikae("to", "opencode", "out", check=False).refuses("free public model", "clikae login")
    assert clikae.spawn("burn", "opencode", "out", *task, check=False).code
    # This one is signed in, but to a provider that the settings do not let it use.
    write(settings, free | {"disabled_providers": ["opencode-go"]})
    assert clikae.spawn("burn", "opencode", "a", *task, check=False).code
    assert clikae.spawn("burn", "opencode", "a", "--", "run", "walnut", check=False).code
    assert clikae.spawn(
        "to", "opencode", "a", "--session", source.id, "--", "run", "Go on", check=False
    ).code
    clikae("use", "opencode", "out")
    assert "signed out" in clikae.spawn("opencode", "--", "run", "walnut", check=False).err
    assert clikae("use").code == clikae("status").code == 0
    assert real.mocks["opencode"].model_calls() == []
    assert "free public model" in real.ask("opencode", "out", "walnut").err
    assert real.received("opencode", "public", "walnut")


def test_kimi_signs_in_and_is_asked_for_its_figures(clikae, real):
    clikae.stand_in("xdg-open", script="#!/bin/sh\n")
    assert "signed in" in clikae.spawn("login", "kimi", "new").out.lower()
    real.run_dry("kimi", "new")
    assert real.ask("kimi", "new", "Hello").code == 1
    assert clikae.fuel()["kimi/new"]["resets_at"] is None
    calls = len(real.mocks["kimi"].model_calls())
    [row] = clikae.spawn("fuel", "--refresh", "--json").json
    assert row["state"] == "dry"
    assert [window["used_percent"] for window in row["windows"]] == [100, 17]
    assert row["resets_at"] == row["windows"][0]["resets_at"]
    assert len(real.mocks["kimi"].model_calls()) == calls


def test_opencode_signs_in_and_cannot_be_asked(clikae, real, terminal):
    real.tank("opencode", "other")
    shell = terminal()
    shell.run("clikae login opencode new -- --provider opencode-go")
    shell.wait_for("API key")
    shell.run("fake.new")
    shell.wait_for("opencode/new is signed in")
    assert real.ask("opencode", "new", "walnut").code == 0
    assert real.received("opencode", "new", "walnut")
    assert "no way to ask" in clikae("fuel", "--refresh").err
