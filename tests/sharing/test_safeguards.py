"""Sharing settings never makes an engine delete sessions sooner, and never lifts a restriction in
silence.
"""

import json
import shutil
import tomllib

import pytest

from tests.harness import write

PROTECTIVE = {
    "cleanupPeriodDays": 36500,
    "permissions": {"deny": ["Bash(rm:*)", "WebFetch"], "ask": ["Bash(git push:*)"]},
    "sandbox": {"enabled": True},
}


def settings(tank):
    return json.loads((tank / "settings.json").read_text())


@pytest.fixture
def shared(clikae):
    """Tank a shares its settings with b."""
    clikae.stand_in("claude")
    a = clikae.claude("a")
    b = clikae.claude("b")
    permissions = PROTECTIVE["permissions"] | {"allow": ["Bash(ls)"]}
    write(a / "settings.json", PROTECTIVE | {"theme": "dark", "permissions": permissions})
    done = clikae("share", "settings", "claude", "a")
    assert done.code == 0
    assert done.err == ""
    assert settings(b) == settings(a)
    return a, b


@pytest.mark.parametrize(
    "command", ["solo claude b", "solo claude a", "unshare settings", "remove claude a -f"]
)
def test_retention_and_restrictions_stay_when_settings_are_taken_back(clikae, shared, command):
    said = clikae(*command.split()).err + clikae.spawn("claude", "b").err
    assert settings(shared[1]) == PROTECTIVE
    assert (
        said.count(
            "claude/b keeps cleanupPeriodDays, permissions.ask, permissions.deny, sandbox.enabled"
        )
        == 1
    )
    assert {row["tank"]: row["settings"] for row in clikae("share", "--json").json}["b"] is None


def test_what_stayed_follows_the_source_again_after_rejoining(clikae, shared):
    a, b = shared
    clikae("solo", "claude", "b")
    write(
        a / "settings.json",
        PROTECTIVE | {"permissions": {"deny": ["Bash(rm:*)", "WebFetch", "Edit"]}},
    )
    clikae("solo", "claude", "b", "--off")
    assert "Edit" in settings(b)["permissions"]["deny"]


def test_a_source_that_shortens_its_retention_shortens_nobody_elses(clikae, shared):
    a, b = shared
    write(a / "settings.json", settings(a) | {"cleanupPeriodDays": 7})
    assert "claude/b is not given cleanupPeriodDays = 7" in clikae.spawn("claude", "b").err
    assert settings(b)["cleanupPeriodDays"] == 36500
    clikae("init", "claude", "new")
    assert "cleanupPeriodDays" not in settings(b.with_name("new"))


def test_a_rule_that_the_source_drops_is_named(clikae, shared):
    a, b = shared
    write(a / "settings.json", PROTECTIVE | {"permissions": {"deny": ["WebFetch"]}})
    assert (
        'claude/b no longer has "Bash(rm:*)" in permissions.deny' in clikae.spawn("claude", "b").err
    )
    assert settings(b)["permissions"]["deny"] == ["WebFetch"]


def test_another_engines_deny_rules_stay_too(clikae):
    a = clikae.grok("a")
    b = clikae.grok("b")
    write(
        a / "config.toml",
        '[ui]\ntheme = "dark"\n[permission]\nrules = [{action = "deny", tool = "bash"}]\n',
    )
    clikae("share", "settings", "grok", "a")
    assert "grok/b keeps permission.rules" in clikae("solo", "grok", "b").err
    left = tomllib.loads((b / "config.toml").read_text())
    assert left == {"permission": {"rules": [{"action": "deny", "tool": "bash"}]}}


def test_a_source_that_cannot_be_seen_takes_nothing_back(clikae):
    clikae.stand_in("claude")
    far = clikae.root / "disk/claude"
    b = clikae.claude("b")
    skills = write(far / "skills/review/SKILL.md", "Review.").parent.parent
    write(far / "settings.json", {"theme": "dark"})
    clikae("init", "claude", "far", "--from", far)
    clikae("share", "skills", "claude", "far")
    clikae("share", "settings", "claude", "far")

    write(far / "settings.json", {"theme": "light"})
    skills.chmod(0)
    launch = clikae.spawn_unprivileged("claude", "b")
    skills.chmod(0o700)
    assert "permission denied" in launch.err
    assert (b / "skills/review").is_symlink()

    shutil.rmtree(far.parent)
    assert "The folder of claude/far is gone" in clikae.spawn("claude", "b").err
    assert settings(b) == {"theme": "light"}
    assert (b / "skills/review").is_symlink()


def test_a_setting_that_sends_claude_to_another_provider_is_not_shared(clikae):
    a = clikae.claude("a")
    b = clikae.claude("b")
    providers = {
        "CLAUDE_CODE_USE_MANTLE": "1",
        "ANTHROPIC_FEDERATION_RULE_ID": "r",
        "ANTHROPIC_ORGANIZATION_ID": "o",
    }
    write(
        a / "settings.json",
        {"env": providers | {"EDITOR": "vi"}, "gcpAuthRefresh": "gcloud auth login"},
    )
    assert clikae("share", "settings", "claude", "a").code == 0
    assert settings(b) == {"env": {"EDITOR": "vi"}}


def test_agys_trust_and_provider_are_not_shared(clikae):
    a = clikae.tank("antigravity/a")
    b = clikae.tank("antigravity/b")
    write(
        a / "antigravity-cli/settings.json",
        {"model": "m", "trustedWorkspaces": ["/w"], "modelProvider": "gemini"},
    )
    assert clikae("share", "settings", "agy", "a").code == 0
    assert settings(b / "antigravity-cli") == {"model": "m"}


@pytest.mark.parametrize(("mode", "stays"), [("read-only", True), ("danger-full-access", False)])
def test_codexs_sandbox_stays_if_it_restricts(clikae, mode, stays):
    a = clikae.codex("a")
    b = clikae.codex("b")
    write(a / "config.toml", f'sandbox_mode = "{mode}"\n')
    clikae("share", "settings", "codex", "a")
    assert ("keeps sandbox_mode" in clikae("solo", "codex", "b").err) == stays
    assert (mode in (b / "config.toml").read_text()) == stays
