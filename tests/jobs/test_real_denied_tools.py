"""A headless run in which a real engine was stopped from using a tool."""

import json

import pytest

from tests.harness import write


def claude_writes(path):
    return f"TOOL Write {json.dumps({'file_path': str(path), 'content': 'x'})}"


def grok_runs(command):
    return f"MOCK:tool run_terminal_command {json.dumps({'command': command, 'description': 'x'})}"


def codex_patches(path):
    patch = json.dumps(f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch")
    call = {
        "type": "custom_tool_call",
        "name": "exec",
        "input": f"text(await tools.apply_patch({patch}))",
    }
    return f"CALL: {json.dumps(call)}"


@pytest.mark.parametrize(
    ("engine", "tool"), [("claude", "Write"), ("codex", "shell"), ("grok", "run_terminal_command")]
)
def test_a_burn_that_made_its_artifact_still_says_what_was_denied(
    clikae, real, project, engine, tool
):
    real.tank(engine, "a")
    artifact = project / "work/out"
    outside = project / "outside"
    artifact.parent.mkdir()

    def burn(*paths, flags=("--json",)):
        artifact.unlink(missing_ok=True)
        command = "; ".join(f"echo x > {path}" for path in paths)
        prompts = {
            "claude": "\n".join(map(claude_writes, paths)),
            "codex": f"RUN: {command}",
            "grok": grok_runs(command),
        }
        return clikae.spawn(
            "burn", engine, "a", "--artifact", artifact, "--prompt", prompts[engine], *flags
        )

    assert burn(artifact).json["denied_tools"] == []
    report = burn(artifact, outside).json
    assert report["ok"] is True
    assert report["reason"] == "artifact produced"
    assert report["denied_tools"] == [tool]
    plain = burn(artifact, outside, flags=())
    assert "denied" in plain.out
    assert tool in plain.err
    assert not (outside.exists())


@pytest.mark.parametrize(
    ("engine", "prompt", "flags", "tool"),
    [
        ("codex", "ESCALATE: touch x", [], "shell"),
        (
            "grok",
            grok_runs("echo x > x"),
            ["--permission-mode", "dontAsk", "--deny", "Bash"],
            "run_terminal_command",
        ),
        ("grok", grok_runs("echo x > x"), ["--permission-mode", "dontAsk"], "run_terminal_command"),
    ],
    ids=["no approval", "deny rule", "cancelled"],
)
def test_a_call_that_a_rule_stops_is_named(clikae, real, engine, prompt, flags, tool):
    real.tank(engine, "a")
    burn = clikae.spawn(
        "burn",
        engine,
        "a",
        "--artifact",
        "x",
        "--prompt",
        prompt,
        "--json",
        "--",
        *flags,
        check=False,
    )
    assert json.loads(burn.out)["denied_tools"] == [tool]


@pytest.mark.parametrize(
    ("engine", "asks", "tool"),
    [("claude", claude_writes, "Write"), ("codex", codex_patches, "apply_patch")],
)
def test_conduct_says_what_each_leg_was_denied(clikae, real, engine, asks, tool):
    real.tank(engine, "a")
    result = clikae.spawn(
        "conduct", "--leg", f"{engine}/a", "--prompt", asks(clikae.project / "x"), "--json"
    )
    [leg] = result.json["legs"]
    assert leg["status"] == "CAPTURED"
    assert leg["denied_tools"] == [tool]
    assert "denied" in result.err


@pytest.mark.parametrize("engine", ["claude", "codex", "grok"])
def test_a_folder_named_through_a_link_is_still_writable(clikae, real, project, engine):
    real.tank(engine, "a")
    link = project / "link"
    link.symlink_to(write(project / "real/seed", "").parent)
    command = f"echo x > {link}/out"
    prompts = {
        "claude": claude_writes(link / "out"),
        "codex": f"RUN: {command}",
        "grok": grok_runs(command),
    }
    burn = clikae.spawn(
        "burn", engine, "a", "--artifact", link / "out", "--prompt", prompts[engine], "--json"
    )
    assert burn.json["ok"]
