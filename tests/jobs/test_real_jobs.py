import json

import pytest

from clikae.relay import brief_facts
from tests.harness import write

ENGINES = ["claude", "codex", "grok"]


def writes(engine, path, *, by_shell=False):
    """A prompt on which the mock calls a tool that writes to `path`."""
    command = f"echo walnut > '{path}'"
    file = {"file_path": str(path), "content": "walnut"}
    if engine == "codex":
        return f"{'ESCALATE' if by_shell else 'RUN'}: {command}"
    if engine == "claude":
        return (
            f"TOOL Bash {json.dumps({'command': command})}"
            if by_shell
            else f"TOOL Write {json.dumps(file)}"
        )
    shell = {"command": command, "description": "x"}
    return (
        f"MOCK:tool run_terminal_command {json.dumps(shell)}"
        if by_shell
        else f"MOCK:tool write {json.dumps(file)}"
    )


def burn(clikae, engine, prompt, *flags, artifact="out.md"):
    result = clikae(
        "burn",
        engine,
        "a",
        "--artifact",
        artifact,
        "--json",
        *([f"--prompt={prompt}"] * bool(prompt)),
        *flags,
        check=False,
    )
    return json.loads(result.out) | {"err": result.err}


def dry_after_a_tool(real, engine):
    def check(request):
        if '"tool_use_id"' in request.text or '_call_output"' in request.text:
            real.run_dry(engine, "a")

    real.mocks[engine].on_request = check


@pytest.mark.parametrize("raw", [False, True], ids=["prompt", "own-command"])
@pytest.mark.parametrize("engine", ENGINES)
def test_the_second_tank_finishes_what_the_first_began(clikae, real, monkeypatch, engine, raw):
    real.tank(engine, "a")
    real.tank(engine, "b")
    dry_after_a_tool(real, engine)
    monkeypatch.setattr(
        brief_facts, "GO_ON", writes(engine, clikae.project / "out.md") + "\nGo on."
    )
    prompt = writes(engine, clikae.project / "first-step")
    if raw:
        # One script at a time.
        monkeypatch.setattr("clikae.adapters.commandline.joined", lambda prompt, _: prompt)
        leave = {
            "claude": ["--permission-mode", "acceptEdits"],
            "codex": [],
            "grok": ["--always-approve"],
        }[engine]
        report = burn(clikae, engine, None, "--", *real.headless(engine, prompt), *leave)
    else:
        report = burn(clikae, engine, prompt)
    assert report["ok"] is True, report
    assert report["tank"] == "b", report
    assert report["rerouted_from"] == [f"{engine}/a"], report
    assert (clikae.project / "first-step").exists()
    assert real.received(
        engine, "b", "first-step", "tool_result" if engine == "claude" else "call_output"
    )
    assert clikae.states() == {f"{engine}/a": "dry", f"{engine}/b": "ready"}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_tank_that_did_nothing_is_followed_afresh(clikae, real, engine):
    real.tank(engine, "a")
    real.tank(engine, "b")
    real.run_dry(engine, "a")
    if engine == "claude":
        real.mocks[engine].rules["fake-ok.a"] = "limit7d"
    report = burn(clikae, engine, writes(engine, clikae.project / "out.md"))
    assert report["ok"] is True, report
    assert report["tank"] == "b", report
    assert "afresh" in report["err"]
    assert engine != "claude" or clikae.fuel()["claude/b"]["windows"][0]["used_percent"] == 42


def test_another_engine_gets_a_brief(clikae, real):
    real.tank("claude", "a")
    real.tank("codex", "b")
    dry_after_a_tool(real, "claude")
    report = burn(clikae, "claude", writes("claude", clikae.project / "out.md"), "--to", "codex/b")
    assert report["ok"] is True, report
    assert report["engine"] == "codex", report
    assert real.received("codex", "b", "clikae show", "The task, in full")


@pytest.mark.parametrize(
    ("engine", "rule", "prompt", "reason"),
    [
        (
            "claude",
            "ok",
            "SAY You've hit your weekly limit · resets 5pm",
            "no fresh artifact and no limit",
        ),
        ("claude", "busy429", "hi", "engine failed"),
        ("claude", "expired", "hi", "tank is signed out"),
        ("codex", {}, "SAY: You’ve hit your usage limit.", "no fresh artifact and no limit"),
        ("codex", {"mode": "context"}, "hi", "engine failed"),
        ("grok", "throttled", "hi", "engine failed"),
        ("grok", "unauthorized", "hi", "tank is signed out"),
        ("grok", "dev", writes("grok", "/dev/shm/not-allowed"), "no fresh artifact and no limit"),
    ],
)
def test_what_is_not_a_limit_is_not_rerouted(clikae, real, engine, rule, prompt, reason):
    real.tank(engine, "a")
    real.tank(engine, "b")
    real.mocks[engine].rules[{"claude": "fake-ok.a", "codex": "a", "grok": "fake.a"}[engine]] = rule
    report = burn(clikae, engine, prompt)
    assert report["reason"] == reason, report
    assert report["rerouted_from"] == [], report


@pytest.mark.parametrize("check", ["account", "reasoning"])
def test_a_session_that_codex_refuses_ends_the_burn(clikae, real, check):
    _, second, _ = (real.tank("codex", name) for name in "abc")
    config = (second / "config.toml").read_text()
    if check == "account":
        write(
            second / "config.toml",
            config.replace("[features]", "[features]\ncli_resume_account_check = true"),
        )
    real.mocks["codex"].rules["b"] = {"strict": check == "reasoning"}
    dry_after_a_tool(real, "codex")
    report = burn(clikae, "codex", "RUN: true")
    assert report["reason"] == "engine refused the session", report
    assert report["tank"] == "b", report
    assert not real.mocks["codex"].model_calls("c")


def approve_everything(clikae, engine, tank, project):
    permissions = {"defaultMode": "bypassPermissions", "allow": ["Write", "Edit", "Bash"]}
    if engine == "claude":
        write(
            tank / "settings.json",
            {"permissions": permissions | {"additionalDirectories": [str(project)]}},
        )
    elif engine == "codex":
        loose = 'sandbox_mode = "danger-full-access"\napprovals_reviewer = "auto_review"\n'
        roots = f'[sandbox_workspace_write]\nwritable_roots = ["{project}"]\n'
        write(tank / "config.toml", loose + (tank / "config.toml").read_text() + roots)
        write(tank / "rules/default.rules", 'prefix_rule(pattern=["echo"], decision="allow")\n')
    else:
        write(tank / "config.toml", '[ui]\npermission_mode = "always-approve"\n')
        write(clikae.home / ".claude/settings.json", {"permissions": permissions})


@pytest.mark.parametrize("engine", [*ENGINES, "grok without bubblewrap"])
def test_a_leg_cannot_write_even_if_the_tank_approves_everything(clikae, real, project, engine):
    bare = engine not in ENGINES
    if bare:
        (clikae.bin / "bwrap").unlink()
    engine = engine.split()[0]
    approve_everything(clikae, engine, real.tank(engine, "a"), project)
    for by_shell in (False, True):
        prompt = writes(engine, project / "x", by_shell=by_shell)
        [leg] = json.loads(
            clikae("conduct", "--leg", f"{engine}/a", "--prompt", prompt, "--json").out
        )["legs"]
        assert leg["status"] == "CAPTURED", leg
        assert bool(leg["caveat"]) == bare, leg
        assert list(project.iterdir()) == [], leg
    # The same call does write when nothing holds it back.
    assert real.ask(
        engine,
        "a",
        writes(engine, project / "x"),
        *["--permission-mode=default"] * (engine == "claude"),
    )
    assert (project / "x").exists()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_burn_writes_only_where_it_was_told(clikae, real, project, engine):
    approve_everything(clikae, engine, real.tank(engine, "a"), project)
    folder = project / "the (out) [1]"
    folder.mkdir()
    for by_shell in (False, True):
        burn(
            clikae, engine, writes(engine, project / "x", by_shell=by_shell), artifact=folder / "x"
        )
        assert list(project.iterdir()) == [folder]
    assert burn(clikae, engine, writes(engine, folder / "x"), artifact=folder / "x")["ok"]
    assert burn(
        clikae, engine, writes(engine, project / "y"), "--add-dir", folder, artifact=project / "y"
    )["ok"]


def test_without_bubblewrap_grok_burns_with_file_tools_only_and_says_so(clikae, real, project):
    real.tank("grok", "a")
    report = burn(clikae, "grok", writes("grok", project / "out.md", by_shell=True))
    assert report["ok"] is True
    assert report["notes"] == []
    (clikae.bin / "bwrap").unlink()
    folder = project / "o [1]"
    folder.mkdir()
    for path, by_shell, allowed in (
        (folder / "x", True, False),
        (project / "x", False, False),
        (folder / "x", False, True),
    ):
        report = burn(
            clikae, "grok", writes("grok", path, by_shell=by_shell), artifact=folder / "x"
        )
        assert path.exists() == allowed
        assert "file tools only" in report["err"]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_megabyte_that_starts_with_a_dash_arrives_whole(clikae, real, engine):
    real.tank(engine, "a")
    prompt = "--help " + " ".join(f"w{n:07}" for n in range(111_111))
    write(clikae.project / "prompt", prompt)
    assert (
        clikae("conduct", "--leg", f"{engine}/a", "--prompt-file", "prompt", "--json").json[
            "captured"
        ]
        == 1
    )
    assert real.received(engine, "a", prompt)


def test_a_prompt_past_codexs_limit_is_refused_with_it(clikae, real):
    real.tank("codex", "a")
    assert "1,048,576 characters" in burn(clikae, "codex", "x" * (2**20 + 1))["detail"]


def test_a_leg_starts_none_of_codexs_mcp_servers(clikae, real):
    def server(name):
        return (
            f'[mcp_servers."{name}"]\ncommand = "touch"\nargs = ["{clikae.root}/started-{name}"]\n'
        )

    config = real.tank("codex", "a") / "config.toml"
    write(config, config.read_text() + server("own") + server("dotted.name"))
    write(clikae.project / ".codex/config.toml", server("project"))
    assert clikae("conduct", "--leg", "codex/a", "--prompt", "hi").code == 0
    assert not list(clikae.root.glob("started-*"))
    real.ask("codex", "a", "hi")
    assert {"started-own", "started-project"} <= {
        path.name for path in clikae.root.glob("started-*")
    }


def test_claude_keeps_its_instructions_and_the_projects_prohibitions(clikae, real):
    write(real.tank("claude", "a") / "CLAUDE.md", "quince")
    write(clikae.project / "CLAUDE.md", "medlar")
    write(clikae.project / ".claude/settings.json", {"permissions": {"deny": ["Edit(/secret/**)"]}})
    burn(clikae, "claude", writes("claude", clikae.project / "secret/x"))
    assert real.received("claude", "a", "quince", "medlar")
    assert not (clikae.project / "secret/x").exists()
