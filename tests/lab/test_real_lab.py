import json
import signal
import subprocess

import pytest

from tests.harness import write
from tests.jobs.test_real_jobs import ENGINES
from tests.rig.terminal import eventually

UNFETTERED = {
    "claude": ["--allowedTools", "Bash,Edit,Write"],
    "codex": ["--dangerously-bypass-approvals-and-sandbox"],
    "grok": ["--always-approve"],
}


def calls(engine, tool, **arguments):
    if engine == "codex":
        script = f"text(await tools.{tool}({json.dumps(arguments.get('patch', arguments))}))"
        return "CALL: " + json.dumps({"type": "custom_tool_call", "name": "exec", "input": script})
    return f"{'TOOL' if engine == 'claude' else 'MOCK:tool'} {tool} {json.dumps(arguments)}"


def runs(engine, command):
    if engine == "codex":
        return f"RUN: {command}"
    return calls(
        engine,
        "Bash" if engine == "claude" else "run_terminal_command",
        command=command,
        description="x",
    )


def creates(engine, path):
    if engine == "codex":
        return calls(
            engine,
            "apply_patch",
            patch=f"*** Begin Patch\n*** Add File: {path}\n+walnut\n*** End Patch",
        )
    return calls(
        engine, "Write" if engine == "claude" else "write", file_path=str(path), content="walnut\n"
    )


def record(real, engine, *prompts, after_each=lambda: None):
    """A session on a new tank `a`, with every tool allowed. The mock then forgets it."""
    real.tank(engine, "a")
    session = None
    for prompt in prompts:
        words = [*real.headless(engine, prompt), *UNFETTERED[engine]]
        done = real.harness.spawn(
            *(["resume", session] if session else [engine, "a"]), "--", *words
        )
        assert done.code == 0, done
        session = real.harness("sessions", "--json").json[0]["id"]
        after_each()
    real.mocks[engine].requests.clear()
    return session


def steps(clikae, session):
    return clikae("show", session, "--json").json["steps"]


def replay(clikae, session, *flags):
    return clikae("replay", session, "--json", *flags).json


@pytest.mark.parametrize(
    ("engine", "onto"),
    [*((one, one) for one in ENGINES), *zip(ENGINES, [*ENGINES[1:], "claude"], strict=True)],
)
def test_the_model_is_sent_the_patches_and_nothing_after_the_cut(clikae, real, engine, onto):
    session = record(
        real, engine, "Think of an apple.", runs(engine, "echo $((6000+7))"), "Think of a cherry."
    )
    real.tank(onto, "b")
    before = clikae("show", session, "--json").out
    patches = [
        "--prompt",
        "1=Think of a quince.",
        "--reply",
        "2=It is yellow.",
        "--result",
        "4=patched-result",
    ]
    made = clikae("branch", session, "--at", 5, *patches, "--tank", f"{onto}/b", "--json").json
    assert made["engine"] == onto
    assert made["tank"] == "b"
    assert made["source"] == session
    assert made["at"] == 5
    assert clikae.spawn("resume", made["id"], "--", *real.headless(onto, "And now?")).code == 0
    assert real.received(
        onto, "b", "Think of a quince.", "It is yellow.", "6000+7", "patched-result", "And now?"
    )
    turn = [body for body in real.mocks[onto].model_calls("b") if "It is yellow." in body]
    assert not [
        word
        for word in ("an apple", "cherry", "6007\\n", '"6007"')
        for body in turn
        if word in body
    ]
    assert clikae("show", session, "--json").out == before
    assert [
        step["kind"] for step in steps(clikae, made["id"])
    ] == "prompt reply prompt tool reply prompt reply".split()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_recorded_replay_gives_the_result_and_does_not_run_the_command(clikae, real, engine):
    outside = clikae.home / "outside.txt"
    command = f"echo once >> {outside}; touch ran; echo made-$((6000+7)); exit 3"
    session = record(real, engine, "Hello.", runs(engine, command))
    assert outside.read_text() == "once\n"
    (clikae.project / "ran").unlink()
    report = replay(clikae, session, "--at", 3)
    assert report["outcome"] == "completed"
    assert report["fixture_misses"] == []
    assert report["skipped_writes"] == [command]
    assert report["commit"] is None
    assert report["reply"]
    assert real.received(engine, "a", "Hello.", "made-6007")
    assert outside.read_text() == "once\n"
    assert not list(clikae.home.rglob("ran"))
    assert steps(clikae, report["id"])[3]["tool"]["failed"]
    assert clikae("diff", session, report["id"], "--json").json["first_divergence"] is None
    assert [one["id"] for one in clikae("sessions", "--all", "--json").json] == [session]
    assert [one["id"] for one in clikae("sessions", "--lab", "--json").json] == [report["id"]]
    assert [one["ticked"] for one in clikae("clean", "--json").json] == [True]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_command_outside_the_recording_is_refused_unless_a_fixture_has_it(clikae, real, engine):
    session = record(real, engine, "Hello.")
    patch = "1=" + runs(engine, "touch ran")
    report = replay(clikae, session, "--at", 1, "--prompt", patch)
    assert [miss["input"]["command"] for miss in report["fixture_misses"]] == ["touch ran"]
    assert report["outcome"] == "completed"
    assert real.received(engine, "a", "the call was not run")
    assert not real.received(engine, "a", "Hello.")
    fixture = write(
        clikae.root / "fixture.toml", '[[call]]\nglob = "touch *"\noutput = "it\'s $(made) up"\n'
    )
    assert (
        replay(clikae, session, "--at", 1, "--prompt", patch, "--fixture", fixture)[
            "fixture_misses"
        ]
        == []
    )
    assert real.received(engine, "a", "it's $(made) up")
    assert not list(clikae.home.rglob("ran"))


@pytest.mark.parametrize("engine", ENGINES)
def test_file_tools_work_in_the_copy_and_nowhere_else(clikae, real, engine):
    session = record(real, engine, "Hello.")
    (clikae.project / "way-out").symlink_to(clikae.home)
    report = replay(
        clikae, session, "--at", 1, "--prompt", "1=" + creates(engine, clikae.project / "new.txt")
    )
    assert [str(path) for path in clikae.home.rglob("new.txt")] == [f"{report['cwd']}/new.txt"]
    assert clikae("diff", session, report["id"], "--json").json["b"]["files"] == ["new.txt"]
    for path in (clikae.home / "out.txt", clikae.project / "way-out/out.txt"):
        report = replay(clikae, session, "--at", 1, "--prompt", "1=" + creates(engine, path))
        assert ["outside the copy" in miss["reason"] for miss in report["fixture_misses"]] == [True]
    assert not (clikae.home / "out.txt").exists()


@pytest.mark.parametrize("engine", ENGINES)
def test_no_tool_runs_if_the_hook_fails(clikae, real, engine, monkeypatch):
    session = record(real, engine, runs(engine, "touch ran"))
    (clikae.project / "ran").unlink()
    write(clikae.tank("claude/a") / "settings.json", {"permissions": {"allow": ["Bash", "Write"]}})
    monkeypatch.setattr("clikae.lab.tool_hook.command", lambda *_: "/no/such/python")
    for flags in ([], ["--prompt", "1=" + creates(engine, clikae.project / "ran")]):
        real.mocks[engine].requests.clear()
        replay(clikae, session, "--at", 1, *flags)
        assert real.received(engine, "a", "the hook of this replay failed")
    assert not list(clikae.home.rglob("ran"))


@pytest.mark.parametrize("engine", ENGINES)
def test_an_mcp_server_is_never_started_and_a_call_of_it_is_listed(clikae, real, engine):
    session = record(real, engine, "Hello.")
    started = clikae.home / "started"
    add = [
        "mcp",
        "add",
        *(["-s", "user"] * (engine == "claude")),
        "mail",
        "--",
        "touch",
        str(started),
    ]
    assert clikae.spawn("run", engine, "a", *add).code == 0
    call = (
        calls(engine, "use_tool", tool_name="mail__send", tool_input={})
        if engine == "grok"
        else calls(engine, "mcp__mail__send")
    )
    report = replay(clikae, session, "--at", 1, "--prompt", f"1={call}")
    assert ["mail__send" in json.dumps(miss) for miss in report["fixture_misses"]] == [True]
    assert not started.exists()


@pytest.mark.parametrize(("engine", "tool"), [("claude", "WebFetch"), ("codex", "web__run")])
def test_the_web_is_refused(clikae, real, engine, tool):
    session = record(real, engine, "Hello.")
    url = f"{real.mocks['grok'].url}/page"
    report = replay(
        clikae, session, "--at", 1, "--prompt", "1=" + calls(engine, tool, url=url, prompt="x")
    )
    assert [miss["tool"] for miss in report["fixture_misses"]] == [tool]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_replay_goes_on_from_a_patched_result_with_another_model(clikae, real, engine):
    session = record(real, engine, runs(engine, "echo $((6000+7))"))
    real.tank(engine, "b")
    model = {"claude": "claude-haiku-4-5", "codex": "gpt-5.5", "grok": "grok-4.6"}[engine]
    report = replay(
        clikae,
        session,
        "--at",
        2,
        "--result",
        "2=all tests passed",
        "--model",
        model,
        "--tank",
        "b",
    )
    assert report["outcome"] == "completed"
    assert report["tank"] == "b"
    assert real.received(engine, "b", "all tests passed")
    assert json.loads(real.mocks[engine].model_calls("b")[-1])["model"].startswith(model)
    assert not real.received(engine, "b", "No response requested")
    assert clikae("diff", session, report["id"], "--json").json["first_divergence"] == 2


@pytest.mark.parametrize("engine", ENGINES)
def test_live_tools_really_run_in_the_copy(clikae, real, engine):
    session = record(real, engine, "Hello.", "Again.")
    done = clikae(
        "replay",
        session,
        "--at",
        3,
        "--prompt",
        "3=" + runs(engine, "touch ran"),
        "--tools",
        "live",
    )
    assert done.code == 0, done
    assert "not a sandbox" in done.err, done
    assert "today's files" in done.out, done
    assert [path.is_relative_to(clikae.store) for path in clikae.home.rglob("ran")] == [True]
    assert [one["ticked"] for one in clikae("clean", "--json").json] == [True]


@pytest.mark.parametrize("trusted", [True, False])
def test_live_claude_has_the_allow_rules_of_a_trusted_project(clikae, real, trusted):
    session = record(real, "claude", "Hello.")
    state = clikae.tank("claude/a") / ".claude.json"
    write(clikae.project / "t.sh", "#!/bin/sh\necho ran-$((6000+7))\n").chmod(0o755)
    write(
        clikae.project / ".claude/settings.json",
        {"permissions": {"allow": [f"Bash({clikae.project}/t.sh)"]}},
    )
    projects = {str(clikae.project): {"hasTrustDialogAccepted": trusted}}
    write(state, json.loads(state.read_text()) | {"projects": projects})
    replay(
        clikae,
        session,
        "--at",
        1,
        "--tools",
        "live",
        "--prompt",
        "1=" + runs("claude", f"{clikae.project}/t.sh"),
    )
    assert bool(real.received("claude", "a", "ran-6007")) == trusted


def test_grok_gets_the_projects_rules(clikae, real):
    session = record(real, "claude", "Hello.", "Again.")
    real.tank("grok", "a")
    write(clikae.project / "AGENTS.md", "Mind the walnut.")
    (clikae.project / "CLAUDE.md").symlink_to(write(clikae.home / "private", "Hide the cherry."))
    for flags in (["--at", 1], ["--at", 1, "--tools", "live"], ["--at", 3]):
        real.mocks["grok"].requests.clear()
        replay(clikae, session, "--tank", "grok/a", *flags)
        assert max(body.count("Mind the walnut.") for body in real.mocks["grok"].model_calls()) == 1
        assert not real.received("grok", "a", "Hide the cherry.")


def test_groks_rules_hold_for_an_odd_path(clikae, real, monkeypatch):
    clikae.store = clikae.home / "my store, [1]"
    monkeypatch.setenv("CLIKAE_HOME", str(clikae.store))
    session = record(real, "grok", runs("grok", "echo made-$((6000+7))"))
    replay(clikae, session, "--at", 1)
    assert real.received("grok", "a", "made-6007")
    report = replay(clikae, session, "--at", 1, "--prompt", "1=" + creates("grok", "new.txt"))
    assert [str(path) for path in clikae.home.rglob("new.txt")] == [f"{report['cwd']}/new.txt"]


def test_a_turn_that_the_rules_cut_short_is_not_completed(clikae, real):
    session = record(real, "grok", "Hello.")
    prompt = creates("grok", clikae.project / ".claude/settings.json")
    report = json.loads(
        clikae("replay", session, "--at", 1, "--prompt", f"1={prompt}", "--json", check=False).out
    )
    assert report["outcome"] == "failed"
    assert report["detail"] == "its call of write was not allowed"


def plan(clikae, session, engine, repeats=3):
    return write(
        clikae.root / "plan.toml",
        f"""session = "{session}"\nat = 3\nrepeats = {repeats}\ncheck = "grep walnut out.txt"
        tanks = ["{engine}/a", "{engine}/b"]
        [[arm]]\nname = "as it was"
        [[arm]]\nname = "writes"\nprompt.3 = {json.dumps(creates(engine, clikae.project / "out.txt"))}""",  # noqa: E501
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_an_experiment_survives_a_tank_running_dry(clikae, real, engine):
    session = record(real, engine, "Hello.", "Again.")
    real.tank(engine, "b")
    real.run_dry(engine, "b")
    report = clikae("experiment", plan(clikae, session, engine), "--yes", "--json").json
    counts = [
        [arm[key] for key in ("passed", "failed", "dry", "crashed")] for arm in report["arms"]
    ]
    assert counts == [[0, 3, 0, 0], [3, 0, 1, 0]]
    assert report["runs"] == 7
    assert report["arms"][1]["difference"] == 1
    assert report["arms"][1]["verdict"] == "cannot_tell"
    assert clikae.states()[f"{engine}/b"] == "dry" != clikae.states()[f"{engine}/a"]
    assert not (clikae.project / "out.txt").exists()


def test_an_experiment_goes_on_after_a_kill(clikae, real):
    session = record(real, "claude", "Hello.", "Again.")
    real.tank("claude", "b")
    words = ["experiment", plan(clikae, session, "claude", 4), "--yes", "--json"]

    def scored():
        rows = (
            json.loads(line)
            for path in clikae.store.glob("lab/experiments/*/trials.jsonl")
            for line in path.read_text().splitlines()
        )
        return [row for row in rows if row["outcome"] in ("passed", "failed")]

    with subprocess.Popen([clikae.bin / "clikae", *words], stderr=subprocess.DEVNULL) as first:
        eventually(lambda: len(scored()) >= 2, timeout=90)
        first.send_signal(signal.SIGKILL)
    before = scored()
    write(clikae.project / "out.txt", "walnut")  # too late to count
    report = clikae(*words).json
    assert [(arm["passed"], arm["failed"]) for arm in report["arms"]] == [(0, 4), (4, 0)]
    assert len(before) < 8
    assert scored()[: len(before)] == before
    assert len(scored()) == 8
    assert report["arms"][1]["verdict"] == "better"
