"""Inherited variables that would make another account pay, on the real engines."""

import json

import pytest

from tests.harness import write


@pytest.mark.parametrize(
    "variables",
    [
        {"CLAUDE_CODE_USE_MANTLE": "1"},
        {"CLAUDE_CODE_USE_ANTHROPIC_AWS": "1"},
        {"CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD": "1"},
        {"ANTHROPIC_FEDERATION_RULE_ID": "rule", "ANTHROPIC_ORGANIZATION_ID": "other"},
        {"CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1"},
    ],
    ids=lambda variables: next(iter(variables)),
)
def test_claude_uses_the_tanks_login(clikae, real, variables):
    real.tank("claude", "a")
    result = clikae.spawn("claude", "a", "--", "auth", "status", **variables)
    assert result.json["authMethod"] == "claude.ai"
    assert result.json["email"] == "a@example.com"
    assert next(iter(variables)) in result.err


@pytest.mark.parametrize(
    ("engine", "names"),
    [
        ("codex", ["OPENAI_FEDERATION_RULE_ID", "OPENAI_IDENTITY_TOKEN_FILE"]),
        ("grok", ["GROK_OAUTH2_ISSUER", "GROK_OAUTH2_CLIENT_ID"]),
        ("grok", ["GROK_LOCAL_AUTH"]),
    ],
)
def test_codex_and_grok_use_the_tanks_login(clikae, real, engine, names):
    real.tank(engine, "a")
    values = {"OPENAI_IDENTITY_TOKEN_FILE": str(write(clikae.home / "token", "fake"))}
    values["GROK_OAUTH2_ISSUER"] = real.mocks["grok"].url
    variables = {name: values.get(name, "1") for name in names}
    result = clikae.spawn(engine, "a", "--", *real.headless(engine, "walnut"), **variables)
    assert real.received(engine, "a", "walnut"), result
    assert all(name in result.err for name in names)


def test_a_default_tank_with_no_login_keeps_its_provider(clikae, real):
    (clikae.home / ".claude").mkdir()
    result = clikae.spawn("claude", "default", "--", "auth", "status", CLAUDE_CODE_USE_BEDROCK="1")
    assert json.loads(result.out)["apiProvider"] == "bedrock"
    assert result.err == ""
