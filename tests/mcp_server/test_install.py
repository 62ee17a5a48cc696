"""Giving the server to the tanks, and taking it away."""

import json

import pytest

from clikae.sharing import mcp
from tests.harness import this_fleet, write


@pytest.fixture(autouse=True)
def _tanks(clikae):
    clikae.stand_in("claude")
    clikae.claude("a"), clikae.codex("c"), clikae.grok("g")


def served():
    """The tank that each tank's copy names."""
    copies = {tank.key: mcp.servers_of(tank).get("clikae") for tank in this_fleet().ai_tanks}
    return {key: copy["args"][-1] for key, copy in copies.items() if copy}


def test_each_tank_gets_a_copy_that_names_it_now_and_later(clikae):
    clikae("solo", "grok", "g")
    own_settings = write(clikae.tank("codex/c") / "config.toml", '# Mine\n[tui]\ntheme = "x"\n')
    assert "in 3 tanks" in clikae("mcp", "install").out
    clikae("init", "claude", "new")
    clikae("rename", "claude", "a", "z", "-f")
    clikae.spawn("claude", "z")
    assert served() == {key: key for key in ("claude/z", "claude/new", "codex/c", "grok/g")}
    clikae("mcp", "uninstall")
    clikae.spawn("claude", "z")
    assert served() == {}
    assert "mcp_optional" not in own_settings.read_text()
    assert "# Mine" in own_settings.read_text()


def test_a_server_of_the_users_own_with_that_name_stays(clikae):
    path = clikae.tank("claude/a") / ".claude.json"
    own = {"clikae": {"command": "mine", "args": ["x"]}}
    write(path, json.loads(path.read_text()) | {"mcpServers": own})
    assert "claude/a" in clikae("mcp", "install").err
    clikae("mcp", "uninstall")
    assert json.loads(path.read_text())["mcpServers"] == own


def test_one_tanks_copy_is_not_shared_with_the_others(clikae):
    clikae("mcp", "install")
    clikae("mcp", "share", "clikae", "claude", "a", "--yes", check=False).refuses("own server")


def test_a_model_cannot_install_it(clikae, monkeypatch):
    monkeypatch.setenv("CODEX_THREAD_ID", "some-thread")
    clikae("mcp", "install", "--other-vendors", check=False).refuses("Only the user")
    assert served() == {}


def test_setup_offers_it_until_the_user_has_decided(clikae):
    def is_offered():
        result = clikae("setup", "--dry-run")
        return "MCP server" in result.out + result.err

    assert is_offered()
    clikae("mcp", "install")
    clikae("mcp", "uninstall")
    assert not is_offered()


def test_list_and_uninstall_say_whether_it_is_installed(clikae):
    assert "No tank has the server" in clikae("mcp", "uninstall").out
    assert "own server is installed" not in clikae("mcp", "list").out
    clikae("mcp", "install")
    assert "own server is installed" in clikae("mcp", "list").out
