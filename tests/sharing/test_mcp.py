import json
import tomllib

import pytest

from clikae.system import config_edit
from tests.harness import write
from tests.tanks.conftest import state

STDIO = {"type": "stdio", "command": "npx", "args": ["-y", "server"]}


class Fleet:
    def __init__(self, clikae):
        self.files = {
            "claude": clikae.claude("me") / ".claude.json",
            "codex": clikae.codex("me") / "config.toml",
            "grok": clikae.grok("me") / "config.toml",
            "agy": clikae.tank("antigravity/me") / "config/mcp_config.json",
        }

    def define(self, **servers):
        write(
            self.files["claude"],
            json.loads(self.files["claude"].read_text()) | {"mcpServers": servers},
        )

    def __getitem__(self, engine):
        path = self.files[engine]
        text = path.read_text() if path.exists() else None
        document = (
            {}
            if text is None
            else tomllib.loads(text)
            if path.suffix == ".toml"
            else json.loads(text)
        )
        return document.get("mcpServers") or document.get("mcp_servers") or {}


@pytest.fixture
def fleet(clikae):
    return Fleet(clikae)


def test_a_server_reaches_all_four_and_comments_and_modes_survive(clikae, fleet):
    fleet.define(s=STDIO)
    mine = '# mine\nmodel = "x"  # why\n\n[mcp_servers.own]\ncommand = "a"\n\n[tui]\nx = 1\n'
    write(fleet.files["codex"], mine).chmod(0o640)
    clikae.codex("client")
    clikae("solo", "codex", "client")
    result = clikae("mcp", "share", "s")
    assert result.err == ""
    assert all(f"{engine}/me" in result.out for engine in fleet.files)
    assert [fleet[engine]["s"] for engine in ("codex", "grok", "agy")] == [
        {"command": "npx", "args": STDIO["args"]}
    ] * 3
    assert not (clikae.store / "profiles/codex/client/config.toml").exists()
    assert json.loads((clikae.store / "fleet-mcp/claude.json").read_text()) == {"s": STDIO}
    assert len(clikae("mcp", "list", "--json").json[0]["tanks"]) == 4
    clikae("mcp", "unshare", "s", "-y")
    assert fleet.files["codex"].read_text() == mine
    assert fleet.files["codex"].stat().st_mode & 0o777 == 0o640


def test_variables_are_translated_both_ways_or_reported(clikae, fleet):
    headers = {"Authorization": "Bearer ${TOKEN}", "X-Team": "${TEAM}", "X-Plain": "1"}
    fleet.define(
        web={"type": "http", "url": "https://x.test/mcp", "headers": headers, "timeout": 5}
    )
    result = clikae("mcp", "share", "web", "-y")
    wanted = {
        "http_headers": {"X-Plain": "1"},
        "env_http_headers": {"X-Team": "TEAM"},
        "bearer_token_env_var": "TOKEN",
    }
    assert fleet["codex"]["web"] == {"url": "https://x.test/mcp"} | wanted
    assert fleet["grok"]["web"] == {"url": "https://x.test/mcp", "headers": headers}
    assert "agy/me is skipped: agy cannot express a ${VARIABLE}" in result.err
    assert "without timeout" in result.out
    fleet.define()
    clikae("mcp", "share", "web", "codex", "me", "-y")
    assert fleet["claude"]["web"] == {
        "type": "http",
        "url": "https://x.test/mcp",
        "headers": headers,
    }


@pytest.mark.parametrize(
    "extra",
    [
        {"env": {"K": "hunter2hunter2"}},
        {"args": ["-H", "X-Thing: hunter2hunter2"]},
        {"args": ["Server=db;Pwd=hunter2hunter2"]},
        {"args": ["--api-key", "hunter2hunter2"]},
        {"args": ["postgres://me:hunter2hunter2@db/x"]},
        {"args": ["https://x.test/mcp?k=hunter2hunter2"]},
        {"args": ["https://x.test/s/hunter2hunter2hunter2hunter2/mcp"]},
    ],
)
def test_a_likely_secret_crosses_accounts_only_after_a_yes(clikae, fleet, extra):
    clikae.stand_in("codex")
    fleet.define(s=STDIO | extra)
    before = state(clikae.home)
    refusal = clikae.spawn("mcp", "share", "s", check=False)
    refusal.refuses("agy/me", "--yes")
    assert "hunter2" not in refusal.err
    assert "codex/me" not in refusal.err
    assert state(clikae.home) == before
    assert "hunter2" not in clikae("mcp", "share", "s", "--yes").out + clikae("mcp", "list").out
    assert "It lacks the MCP server 's'" in clikae.spawn("init", "codex", "client").out
    clikae.spawn("codex", "client")
    assert not (clikae.store / "profiles/codex/client/config.toml").exists()


def test_an_entry_is_never_overwritten_a_broken_file_is_left_and_tokens_stay(clikae, fleet):
    other = clikae.claude("other", "me") / ".claude.json"
    fleet.define(s=STDIO | {"oauth": {"clientId": "c", "accessToken": "t"}})
    write(fleet.files["codex"], '[mcp_servers.s]\ncommand = "own"\n')
    write(fleet.files["grok"], "[broken")
    write(fleet.files["agy"], '{"mcpServers": {}} stale tail')
    before = [fleet.files[engine].read_text() for engine in ("codex", "grok", "agy")]
    assert "Several tanks define 's' differently" in clikae("mcp", "share", "s", check=False).err
    problems = clikae("mcp", "share", "s", "claude", "me", "-y").err
    assert all(
        words in problems
        for words in ("keeps its own 's'", str(fleet.files["grok"]), str(fleet.files["agy"]))
    )
    assert [fleet.files[engine].read_text() for engine in ("codex", "grok", "agy")] == before
    assert json.loads(other.read_text())["mcpServers"]["s"]["oauth"] == {"clientId": "c"}


def test_unshare_takes_back_only_unedited_copies_and_only_after_a_yes(clikae, fleet):
    fleet.define(s=STDIO)
    clikae("mcp", "share", "s")
    clikae("rename", "codex", "me", "x", "-f")
    clikae("rename", "codex", "x", "me", "-f")
    write(fleet.files["grok"], fleet.files["grok"].read_text().replace("npx", "bunx"))
    assert "--yes" in clikae.spawn("mcp", "unshare", "s").out
    assert clikae("mcp", "list", "--json").json == []
    assert "s" in fleet["codex"]
    clikae("mcp", "unshare", "s", "--yes")
    assert [engine for engine in fleet.files if "s" in fleet[engine]] == ["claude", "grok"]
    clikae("mcp", "unshare", "s", check=False).refuses("no shared MCP server")


def test_a_launch_brings_what_is_due_and_then_writes_nothing(clikae, fleet):
    clikae.stand_in("codex")
    write(clikae.store / "fleet-mcp/claude.json", {"s": STDIO})
    assert clikae.spawn("codex", "me").err == ""
    assert "s" in fleet["codex"]
    write(fleet.files["codex"], "")
    times = {path: path.stat().st_mtime_ns for path in clikae.home.rglob("*")}
    clikae.spawn("codex", "me")
    assert {path: path.stat().st_mtime_ns for path in clikae.home.rglob("*")} == times
    write(clikae.store / "fleet-mcp/claude.json", {"s": STDIO, "t": STDIO})
    clikae.spawn("codex", "me")
    assert list(fleet["codex"]) == ["t"]


def test_a_key_that_the_engine_adds_meanwhile_is_kept(clikae, fleet, monkeypatch):
    fleet.define(s=STDIO)
    path = write(fleet.files["agy"], {"old": 1})
    edited = config_edit._edited

    def overtaken(target, text, change):
        if target == path and "new" not in text:
            write(path, {"old": 1, "new": 2})
        return edited(target, text, change)

    monkeypatch.setattr(config_edit, "_edited", overtaken)
    clikae("mcp", "share", "s")
    assert list(json.loads(path.read_text())) == ["old", "new", "mcpServers"]
