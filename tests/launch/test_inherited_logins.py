"""Which inherited variables a launch removes."""

import json
from pathlib import Path

import pytest

from tests.harness import STAND_IN, write


@pytest.mark.parametrize(
    ("engine", "name", "is_kept"),
    [
        ("claude", "CLAUDE_CODE_USE_NEXT_YEARS_CLOUD", False),
        ("claude", "ANTHROPIC_UNIX_SOCKET", False),
        ("claude", "CLAUDE_CODE_USE_POWERSHELL_TOOL", True),
        ("codex", "OPENAI_IDENTITY_TOKEN_SOURCE", False),
        ("codex", "OPENAI_API_KEY", True),
        ("grok", "GROK_OIDC_SCOPES", False),
        ("agy", "AGY_LLM_GATEWAY_URL", False),
    ],
)
def test_a_family_of_variables_goes_by_its_prefix(clikae, engine, name, is_kept):
    clikae.stand_in(engine)
    clikae("init", engine, "a", *["-y"] * (engine == "agy"))
    result = clikae.spawn("run", engine, "a", **{name: "1"})
    assert (name in result.json["env"]) == is_kept
    assert (name in result.err) == (not is_kept)
    write(clikae.store / "config.toml", f'[launch]\nkeep_env = ["{name}"]')
    assert name in clikae.spawn("run", engine, "a", **{name: "1"}).json["env"]


@pytest.mark.parametrize(
    ("name", "state"),
    [("CLAUDE_CODE_USE_MANTLE", "unknown"), ("CLAUDE_CODE_USE_POWERSHELL_TOOL", "signed_out")],
)
def test_a_provider_in_a_tanks_own_settings_is_its_login(clikae, name, state):
    write(clikae.tank("claude/a") / "settings.json", {"env": {name: "1"}})
    assert clikae.states() == {"claude/a": state}


@pytest.mark.parametrize(
    ("engine", "name"),
    [("claude", "CLAUDE_CODE_USE_BEDROCK"), ("codex", "CODEX_API_KEY"), ("grok", "XAI_API_KEY")],
)
def test_a_default_tank_with_no_login_runs_on_the_variables(clikae, monkeypatch, engine, name):
    clikae.stand_in(engine)
    (clikae.home / f".{engine}").mkdir()
    assert clikae.states() == {f"{engine}/default": "signed_out"}
    monkeypatch.setenv(name, "1")
    assert name in clikae.spawn(engine, "default").json["env"]
    assert clikae.states() == {f"{engine}/default": "unknown"}
    assert clikae("env", engine, "default").err == ""
    burn = json.loads(
        clikae.spawn(
            "burn", engine, "default", "--artifact", "out", "--prompt", "Hi", "--json", check=False
        ).out
    )
    assert name in json.loads(Path(burn["log"]).read_text())["env"]


@pytest.mark.parametrize("state", [None, "{torn"])
def test_a_default_tank_that_has_or_may_have_a_login_does_not(clikae, state):
    clikae.stand_in("claude")
    clikae.claude("mine", path=clikae.home / ".claude")
    if state:
        write(clikae.home / ".claude.json", state)
    assert (
        "ANTHROPIC_API_KEY"
        not in clikae.spawn("claude", "default", ANTHROPIC_API_KEY="fake").json["env"]
    )


def test_a_burn_keeps_the_settings_that_fetch_a_login(clikae):
    clikae.stand_in("claude", script=STAND_IN)
    helpers = dict.fromkeys(("apiKeyHelper", "awsAuthRefresh", "gcpAuthRefresh"), "true")
    write(clikae.claude("a") / "settings.json", helpers | {"hooks": {}})
    burn = json.loads(
        clikae.spawn(
            "burn", "claude", "a", "--artifact", "out", "--prompt", "Hi", "--json", check=False
        ).out
    )
    argv = json.loads(Path(burn["log"]).read_text())["argv"]
    assert json.loads(Path(argv[argv.index("--settings") + 1]).read_text()).keys() == {
        *helpers,
        "permissions",
    }
