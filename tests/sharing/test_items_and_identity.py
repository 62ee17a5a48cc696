import json
import subprocess
import tomllib

import pytest

from tests.harness import write
from tests.tanks.conftest import state


@pytest.fixture
def pair(clikae):
    clikae.stand_in("claude", "codex")
    return clikae.claude("me", path=clikae.home / ".claude"), clikae.claude("b")


def table(clikae, item):
    return {row["tank"]: row[item] for row in clikae("share", "--json").json}


def test_instructions_follow_their_source_beside_the_tanks_own_and_without_its_memory_note(
    clikae, pair
):
    source = clikae.codex("a")
    tank = clikae.codex("c")
    write(source / "AGENTS.md", "Use tabs.\n")
    write(tank / "AGENTS.md", "My own.\n")
    clikae("memory", "share", "g", "codex", "a")
    assert "codex/c" in clikae("share", "instructions", "codex", "a").out
    write(source / "AGENTS.md", (source / "AGENTS.md").read_text().replace("tabs", "spaces"))
    clikae.spawn("codex", "c")
    text = (tank / "AGENTS.md").read_text()
    assert ["My own." in text, "spaces" in text, "tabs" in text, "souls" in text] == [
        True,
        True,
        False,
        False,
    ]
    clikae("unshare", "instructions", "codex")
    assert (tank / "AGENTS.md").read_text() == "My own.\n"


def test_folders_are_linked_around_what_a_tank_has_and_reach_new_tanks_but_not_solo_ones(
    clikae, pair
):
    default, tank = pair
    for name in ("one", "two"):
        write(default / f"agents/{name}.md", "shared")
    write(tank / "agents/one.md", "own")
    before = state(tank)
    assert "keeps its own agents/one.md" in clikae("share", "agents").out
    assert [(tank / f"agents/{name}.md").read_text() for name in ("one", "two")] == [
        "own",
        "shared",
    ]
    (default / "agents/two.md").rename(default / "agents/three.md")
    clikae.spawn("claude", "b")
    assert sorted(path.name for path in (tank / "agents").iterdir()) == ["one.md", "three.md"]
    clikae("init", "claude", "new")
    assert table(clikae, "agents") == {"b": "shared", "new": "shared", "default": "source"}
    clikae("solo", "claude", "new")
    assert not (tank.with_name("new") / "agents").exists()
    clikae("unshare", "agents")
    assert state(tank) == before
    assert len(list((default / "agents").iterdir())) == 2


def test_unshare_also_ends_the_links_that_init_makes(clikae, pair):
    write(pair[0] / "skills/x/SKILL.md", "")
    clikae("init", "claude", "c")
    assert table(clikae, "skills")["c"] == "shared"
    clikae("unshare", "skills")
    clikae("init", "claude", "d")
    assert set(table(clikae, "skills").values()) == {None}


def test_sharing_follows_a_renamed_source_and_ends_with_a_removed_one(clikae, pair):
    write(clikae.claude("a") / "commands/x.md", "x")
    clikae("share", "commands", "claude/a")
    clikae("rename", "claude", "a", "z", "-f")
    clikae.spawn("claude", "b")
    assert (pair[1] / "commands/x.md").read_text() == "x"
    assert table(clikae, "commands")["z"] == "source"
    clikae("remove", "claude", "z", "-f")
    clikae.spawn("claude", "b")
    assert not (pair[1] / "commands").is_symlink()


def test_settings_are_shared_less_logins_and_the_tanks_own_choices(clikae, pair):
    env = {
        "EDITOR": "vi",
        "ANTHROPIC_API_KEY": "k",
        "CLAUDE_CODE_USE_BEDROCK": "1",
        "ANTHROPIC_BASE_URL": "u",
    }
    private = {
        "apiKeyHelper": "x",
        "awsAuthRefresh": "x",
        "forceLoginOrgUUID": "x",
        "env": env | {"GH_TOKEN": "t"},
    }
    private["env"] |= {
        "PGPASSWORD": "abc",
        "GITLAB_PAT": "x",
        "REDIS_URL": "redis://x@h",
        "CLAUDE_CONFIG_DIR": "/x",
    }
    write(
        pair[0] / "settings.json",
        private | {"model": "opus", "theme": "dark", "includeCoAuthoredBy": False},
    )
    link = pair[1] / "settings.json"
    link.symlink_to(write(clikae.home / "dotfiles/s.json", {"model": "haiku"}))
    assert "keeps its own model" in clikae("share", "settings").out
    wanted = {
        "model": "haiku",
        "env": {"EDITOR": "vi"},
        "theme": "dark",
        "includeCoAuthoredBy": False,
    }
    assert link.is_symlink()
    assert json.loads(link.read_text()) == wanted
    write(link, wanted | {"theme": "light"})
    clikae("unshare", "settings")
    assert json.loads(link.read_text()) == {"model": "haiku", "theme": "light"}


def test_toml_settings_keep_comments_and_a_broken_file_is_named_and_left(clikae, pair):
    private = (
        'model_provider = "x"\ncli_auth_credentials_store = "keyring"\nopenai_base_url = "u"\n'
    )
    tables = (
        '[tui]\nx = 1\n[mcp_servers.s]\ncommand = "c"\n[projects."/p"]\ntrust_level = "trusted"\n'
    )
    write(clikae.codex("a") / "config.toml", 'model = "m"\n' + private + tables)
    own = write(clikae.codex("c") / "config.toml", "# mine\n[tui]\ny = 2\n")
    broken = clikae.codex("d") / "config.toml"
    write(broken, "[")
    assert str(broken) in clikae("share", "settings", "codex", "a").err
    assert tomllib.loads(own.read_text()) == {"model": "m", "tui": {"y": 2, "x": 1}}
    assert "# mine" in own.read_text()
    launch = clikae.spawn("codex", "d")
    assert launch.code == 0
    assert str(broken) in launch.err
    assert broken.read_text() == "["


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("logins", "not one of"),
        ("skills", "has no skills"),
        ("skills codex", "no default login"),
        ("skills gh x", "gh"),
    ],
)
def test_share_refuses_what_it_cannot_do(clikae, pair, words, why):
    clikae("share", *words.split(), check=False).refuses(why)


@pytest.mark.parametrize("name", ["b", "default"])
def test_a_git_identity_reaches_a_commit_through_a_launch_and_through_env(clikae, pair, name):
    clikae.stand_in(
        "claude", script="#!/bin/sh\ngit var GIT_AUTHOR_IDENT; git var GIT_COMMITTER_IDENT\n"
    )
    before = state(pair[0])
    assert (
        clikae("git-id", "claude", name, "--name", "Zoë O'Neil", "--email", "z@example.com").code
        == 0
    )
    assert clikae("git-id", f"claude/{name}").out == "Zoë O'Neil <z@example.com>\n"
    assert (
        clikae.spawn("claude", name, GIT_AUTHOR_NAME="Other").out.count(
            "Zoë O'Neil <z@example.com>"
        )
        == 2
    )
    pinned = subprocess.check_output(
        ["bash", "-c", f'eval "$(clikae env claude {name})"; claude'], text=True
    )
    assert pinned.count("z@example.com") == 2
    clikae("git-id", "claude", name, "--name", "x", check=False).refuses("both")
    clikae("git-id", "claude", name, "--unset")
    assert "no git identity" in clikae("git-id", "claude", name).out
    assert state(pair[0]) == before


def test_a_binding_chooses_the_tank_warns_of_others_and_follows_the_tank(clikae, pair, monkeypatch):
    client = clikae.claude("client")
    deep = clikae.project / "src/deep"
    deep.mkdir(parents=True)
    assert clikae("bind", "claude", "b", "~").code == clikae("bind", "claude/client").code == 0
    monkeypatch.chdir(deep)
    launch = clikae.spawn("claude")
    assert launch.json["env"]["CLAUDE_CONFIG_DIR"] == str(client)
    assert launch.err == ""
    assert "bound to claude/client, not to claude/b" in clikae.spawn("claude", "b").err
    clikae("rename", "claude", "client", "acme", "-f")
    clikae("remove", "claude", "b", "-f")
    assert clikae("bind", "--json").json == [
        {"directory": str(clikae.project), "tanks": ["claude/acme"], "shared": []}
    ]
    clikae("bind", "--off", check=False).refuses("not bound")
    assert clikae("bind", "--off", clikae.project).code == 0
    assert clikae("bind", "--json").json == []
    assert list(clikae.project.rglob("*")) == [deep.parent, deep]


def test_the_reserve_keeps_to_the_bound_tanks(clikae, pair):
    clikae.claude("z")
    clikae.session(clikae.claude("a")).limit()
    clikae("bind", "claude", "a")
    clikae("to", "--no-launch", check=False).refuses("bound")
    clikae("bind", "claude", "z")
    assert "carries this session to claude/z" in clikae().out
    assert clikae("to", "--no-launch", "--json").json["to"] == "claude/z"


def test_ephemeral_is_refused_where_it_cannot_hold(clikae, pair):
    clikae.tank("gh/x")
    clikae.tank("antigravity/g")
    write(clikae.tank("codex/k") / "config.toml", 'cli_auth_credentials_store = "keyring"')
    for words, why in (
        ("gh x", "gh"),
        ("agy g", "agy"),
        ("codex k", "keychain"),
        ("claude b --tmux", "--tmux"),
    ):
        clikae.spawn(*words.split(), "--ephemeral", check=False).refuses(why)


def test_a_secret_costs_only_its_own_entry_and_never_a_prohibition(clikae, pair):
    guard = {"type": "command", "command": "guard"}
    telling = {"type": "http", "headers": {"X-Auth": "x"}}
    deny = {"permissions": {"deny": ["Bash(get-secret:latest*)"]}}
    write(pair[0] / "settings.json", deny | {"hooks": {"Stop": [{"hooks": [guard, telling]}]}})
    assert "without headers" in clikae("share", "settings").out
    assert json.loads((pair[1] / "settings.json").read_text()) == deny | {
        "hooks": {"Stop": [{"hooks": [guard]}]}
    }


def test_what_a_tank_adds_or_edits_stays_its_own(clikae, pair):
    default, tank = pair
    write(default / "agents/one.md", "")
    write(default / "CLAUDE.md", "See @more.md")
    write(default / "more.md", "")
    clikae("share", "agents")
    clikae("share", "instructions")
    text = (tank / "CLAUDE.md").read_text()
    assert f"@{default}/more.md" in text
    write(tank / "agents/own.md", "")
    write(tank / "CLAUDE.md", text.replace("See", "Mine. See"))
    clikae("unshare", "agents")
    assert "has been edited" in clikae("unshare", "instructions").err
    assert [[path.name for path in (one / "agents").iterdir()] for one in pair] == [
        ["one.md"],
        ["own.md"],
    ]
    assert "Mine." in (tank / "CLAUDE.md").read_text()


def test_nothing_is_written_through_a_link_into_a_tank_that_takes_no_part(clikae, pair):
    write(clikae.claude("a") / "CLAUDE.md", "client rules")
    own = write(pair[0] / "CLAUDE.md", "mine")
    (pair[1] / "CLAUDE.md").symlink_to(own)
    assert "also the file of claude/default" in clikae("share", "instructions", "claude", "a").err
    assert own.read_text() == "mine"


def test_one_tanks_git_identity_does_not_follow_the_shell_to_another(clikae, pair):
    clikae("git-id", "claude", "b", "--name", "B", "--email", "b@example.com")
    for launch in ("clikae claude default", 'eval "$(clikae env claude default)"; claude'):
        seen = subprocess.check_output(
            ["bash", "-c", f'eval "$(clikae env claude b)"; {launch}'], text=True
        )
        assert "b@example.com" not in seen


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("Ann  Lee\tann@example.com", "Ann  Lee"),
        ("Ann Lee  <ann@example.com>", "Ann Lee"),
        ("Ann\0 Lee\tann@example.com", "Ann Lee"),
        ("Ann Lee\t", None),
    ],
)
def test_an_identity_typed_by_hand_is_read_whole_or_not_at_all(clikae, line, name):
    write(clikae.claude("a") / "clikae-meta/git-identity", f"{line}\r\n")
    clikae.stand_in("claude")
    given = clikae.spawn("claude", "a").json["env"]
    assert given.get("GIT_AUTHOR_NAME") == name
    assert given.get("GIT_AUTHOR_EMAIL") == (name and "ann@example.com")
