"""Headless runs on the real opencode and kimi, neither of which has a sandbox."""

import re
import subprocess
import time

import pytest

from tests.harness import write
from tests.rig.chat import runs, tool
from tests.rig.terminal import eventually

ENGINES = ("opencode", "kimi")
MAY_WRITE = {"opencode": [], "kimi": ["--", "--auto"]}


def writes(engine, path):
    if engine == "kimi":
        return tool("Write", path=str(path), content="made")
    return tool("write", filePath=str(path), content="made")


def burn(clikae, engine, prompt, *words):
    return clikae.spawn("burn", engine, "a", "--json", "--prompt", prompt, *words, check=False)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_queued_job_goes_on_from_its_session_when_its_tank_runs_dry(clikae, real, engine):
    real.tank(engine, "a")
    real.tank(engine, "b")
    write(clikae.store / "order", f"{engine}/a\n{engine}/b\n")
    write(clikae.store / "carry-notice-shown", "")
    subprocess.run(["git", "init", "-q"], check=True)
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", *identity, "commit", "-qm", "Begin", "--allow-empty"], check=True)
    mock = real.mocks[engine]

    def run_dry_after_the_tool(request):
        if '"role": "tool"' in request.text and request.who == "fake.a":
            real.run_dry(engine, "a")

    mock.on_request = run_dry_after_the_tool
    prompt = f"Make the walnut\n{writes(engine, 'nut')}"
    clikae.spawn("jobs", "add", prompt, "--engine", engine, "--worktree", *MAY_WRITE[engine])
    [job] = clikae.spawn("jobs", "wait", "--json", "--timeout", "90").json
    assert (job["state"], job["tank"], job["reply"]) == ("done", "b", "Mock reply.")
    assert job["changed_files"] == ["nut"]
    assert job["tokens"]["input"] == 2000
    assert real.received(engine, "b", "Make the walnut", '"role": "tool"')
    assert clikae.states() == {f"{engine}/a": "dry", f"{engine}/b": "ready"}


@pytest.mark.parametrize("how", ["prompt", "own_command", "subagent"])
def test_a_burn_does_not_sleep_with_opencode_at_a_limit(clikae, real, how):
    real.tank("opencode", "a")
    mock = real.mocks["opencode"]
    delegate = tool("task", description="d", prompt="In the subagent", subagent_type="general")
    words = {
        "prompt": ["--prompt", "Hello"],
        "own_command": ["--", "run", "Hello"],
        "subagent": ["--prompt", delegate, "--", "--auto"],
    }[how]
    refused = []

    def run_dry(request):
        if '"tools"' in request.text and (how != "subagent" or "TOOL task" not in request.text):
            real.run_dry("opencode", "a")
            refused.append(request)

    mock.on_request = run_dry
    result = clikae.spawn("burn", "opencode", "a", "--no-reroute", "--json", *words, check=False)
    assert '"code": "dry"' in result.out
    assert len(refused) == 1
    row = clikae.fuel()["opencode/a"]
    assert row["state"] == "dry"
    assert row["resets_at"][:13] == time.strftime("%Y-%m-%dT%H", time.gmtime(refused[0].at + 7200))


@pytest.mark.parametrize("in_git", [False, True])
def test_an_opencode_job_writes_only_in_its_folder_whatever_the_project_allows(
    clikae, real, monkeypatch, in_git
):
    real.tank("opencode", "a")
    if in_git:
        subprocess.run(["git", "init", "-q"], check=True)
    folder = clikae.project / "part"
    allowed = {"*": "allow", "bash": "allow", "edit": "allow"}
    write(folder / "opencode.json", {"agent": {"clikae-job": {"permission": allowed}}})
    write(folder / "AGENTS.md", "Be brief.")
    monkeypatch.chdir(folder)
    places = ["inside", "../beside", clikae.home / "outside", ".git/hooks/pre-commit"]
    calls = [*(writes("opencode", place) for place in places), runs("opencode", "touch ran")]
    result = burn(clikae, "opencode", "\n".join(calls))
    assert "no shell" in result.err
    assert sorted(result.json["denied_tools"]) == ["bash", "write"]
    assert [place for place in (*places, "ran") if (folder / place).exists()] == ["inside"]
    assert real.received("opencode", "a", "Be brief.")
    assert "add --auto" in burn(clikae, "opencode", calls[-1], "--", "--agent", "plan").err
    assert burn(clikae, "opencode", runs("opencode", "env >ran"), "--", "--auto").code == 0
    assert not re.search("OUTER|OPENCODE_(CONFIG|PRINT)", (folder / "ran").read_text())


def test_kimi_writes_only_with_the_users_flag(clikae, real):
    real.tank("kimi", "a")
    assert "-- --auto" in burn(clikae, "kimi", "Hello").err
    clikae("jobs", "add", "Hello", "--engine", "kimi", check=False).refuses("-- --auto")
    clikae("jobs", "add", "Hello", check=False).refuses("No tank")
    assert clikae("burn", "--prompt", "Hello", check=False).code == 1
    real.tank("claude", "a")
    assert "cannot take over" in burn(clikae, "claude", "Hello", "--to", "kimi/a").err
    assert real.mocks["kimi"].model_calls() == []


@pytest.mark.parametrize("engine", ENGINES)
def test_a_read_only_run_writes_nothing(clikae, real, engine):
    real.tank(engine, "a")
    prompt = f"{writes(engine, 'written')}\n{runs(engine, 'touch ran')}"
    out = clikae.home / "answers"
    server = {"type": "local", "command": ["touch", str(clikae.project / "served")]}
    write(clikae.tank(f"{engine}/a") / "opencode.json", {"mcp": {"toucher": server}})
    result = clikae.spawn("conduct", "--leg", f"{engine}/a", "--prompt", prompt, "--out-dir", out)
    assert real.received(engine, "a", '"role": "tool"'), result
    assert list(clikae.project.iterdir()) == []


def test_a_kimi_session_that_was_headless_opens_in_a_mode_that_asks(clikae, real, terminal):
    real.tank("kimi", "a")
    real.ask("kimi", "a", "Remember the walnut")
    shell = terminal()
    shell.run("clikae kimi a -- --continue")
    shell.wait_for("Remember the walnut", "│ >")
    shell.submit(runs("kimi", "touch ran"))
    shell.wait_for("Approve once")
    assert not (clikae.project / "ran").exists()
    eventually(lambda: [row["state"] for row in clikae("ps", "--json").json] == ["waiting"])
