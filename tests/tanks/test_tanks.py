import os
import subprocess

import pytest

from clikae.adapters.registry import ENGINES
from clikae.cli.verbs import VERBS
from tests.harness import snapshot, write


def test_init_makes_a_private_tank_and_says_how_to_sign_in(clikae):
    (clikae.home / ".claude/skills").mkdir(parents=True)
    result = clikae("init", "claude", "work")
    tank = clikae.store / "profiles/claude/work"
    assert "not installed yet" in result.out
    assert "clikae login claude work" in result.out
    assert {path.name: path.readlink() for path in tank.iterdir()} == {
        "skills": clikae.home / ".claude/skills"
    }
    assert {path.stat().st_mode & 0o777 for path in (clikae.store, tank)} == {0o700}
    assert (clikae.store / "version").read_text() == "2\n"
    clikae("init", "claude", "work", check=False).refuses("already exists")


@pytest.mark.parametrize(
    ("engine", "file"), [("kubectl", "config"), ("npm", "npmrc"), ("terraform", "terraformrc")]
)
def test_init_seeds_the_file_that_a_variable_names(clikae, engine, file):
    clikae("init", engine, "x")
    assert (clikae.store / "profiles" / engine / "x" / file).read_text() == ""


@pytest.mark.parametrize("name", ["", ".x", "../x", "a b", "a\n", "é", "x" * 101, "\x1b[2J"])
def test_a_bad_name_changes_nothing(clikae, name):
    clikae("init", "claude", name, check=False).refuses(
        "cannot be a tank's name", "letters, digits"
    )
    assert not clikae.store.exists()


@pytest.mark.parametrize(
    ("shell", "rc"), [("bash", ".bashrc"), ("zsh", ".zshrc"), ("fish", ".config/fish/config.fish")]
)
@pytest.mark.terminal
def test_an_alias_and_env_work_in_the_real_shell(clikae, monkeypatch, shell, rc):
    store = clikae.home / 'it\'s a "$store" \\ `x`'
    monkeypatch.setenv("CLIKAE_HOME", str(store))
    monkeypatch.setenv("SHELL", f"/bin/{shell}")
    clikae.stand_in("claude", script='#!/bin/sh\nprintf "%s\\n" "$CLAUDE_CONFIG_DIR"\n')
    dotfile = write(clikae.home / "dotfiles/rc", "# mine")
    dotfile.chmod(0o640)
    (clikae.home / rc).parent.mkdir(parents=True, exist_ok=True)
    (clikae.home / rc).symlink_to(dotfile)
    clikae("init", "claude", "work", "--alias")

    pin = (
        "clikae env claude work | source" if shell == "fish" else 'eval "$(clikae env claude work)"'
    )
    options = ["-O", "expand_aliases"] if shell == "bash" else []
    ran = subprocess.run(
        [shell, *options],
        input=f"source ~/{rc}\nclaude-work\n{pin}\nclaude\n",
        capture_output=True,
        text=True,
    )
    assert ran.stdout == f"{store}/profiles/claude/work\n" * 2, ran.stderr
    assert (clikae.home / rc).is_symlink()
    assert dotfile.stat().st_mode & 0o777 == 0o640
    assert next(clikae.home.glob(f"{rc}.clikae.bak.*")).read_text() == "# mine"


def test_an_unclosed_alias_block_stops_init(clikae):
    rc = write(clikae.home / ".bashrc", "# >>> clikae:claude.work >>>\nprecious\n")
    clikae("init", "claude", "work", "--alias", check=False).refuses(".bashrc:1", "never closed")
    assert rc.read_text().endswith("precious\n")
    assert clikae("tanks", "--json").json == []


@pytest.fixture
def bash_store(clikae):
    """A store as the bash clikae leaves it."""
    write(clikae.claude("work") / "clikae-meta/git-identity", "Dev O'Dev\tdev@example.com\n")
    write(clikae.codex("side") / "clikae-meta/solo", "a client's\n")
    clikae.tank("vercel/site")
    clikae.tank("aws/prod")
    clikae.tank("mystery/x")
    (clikae.home / ".gemini").symlink_to(clikae.tank("antigravity/main"))
    write(clikae.store / "version", "2\n")
    write(
        clikae.store / "history",
        "".join(f"2026-12-0{n}T10:00:00\x1fto: hop {n}\n" for n in range(1, 8)),
    )


def test_tanks(clikae, bash_store):
    rows = clikae("tanks", "--json").json
    assert [(row["cli"], row["profile"], row["account"]) for row in rows] == [
        ("agy", "main", None),
        ("aws", "prod", None),
        ("claude", "work", "work@example.com"),
        ("codex", "side", "side@example.com"),
        ("vercel", "site", None),
    ]
    assert rows[0]["path"] == f"{clikae.store}/profiles/antigravity/main"
    assert clikae("ls").out == clikae("list").out
    assert clikae("tanks", "-p").out.split()[:4] == ["ENGINE", "TANK", "ACCOUNT", "PATH"]
    assert "one login for all shells" in clikae("tanks").out


def test_status(clikae, bash_store, monkeypatch):
    work = f"{clikae.store}/profiles/claude/work/"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", work)
    monkeypatch.setenv("AWS_PROFILE", "unrelated")
    assert [tuple(row.values())[:6] for row in clikae("status", "--json").json] == [
        ("agy", "global", "main", None, None, f"{clikae.store}/profiles/antigravity/main"),
        ("aws", "external", None, None, "AWS_PROFILE", "unrelated"),
        ("claude", "active", "work", "work@example.com", "CLAUDE_CONFIG_DIR", work),
        ("codex", "default", None, None, "CODEX_HOME", None),
        ("vercel", "flag", None, None, None, None),
        ("mystery", "noadapter", None, None, None, None),
    ]
    assert list(clikae("status", "gh", "--json").json[0]) == [
        "cli",
        "state",
        "profile",
        "account",
        "envVar",
        "envValue",
        "bound",
    ]
    text = clikae("status").out
    assert "hop 2" not in text
    assert "hop 3" in text
    assert "one login for all shells" in text


def test_env(clikae, bash_store):
    lines = clikae("env", "claude", "work").out.split("\n")
    assert lines[0] == f"export CLAUDE_CONFIG_DIR='{clikae.store}/profiles/claude/work'"
    assert "export GIT_COMMITTER_NAME='Dev O'\\''Dev'" in lines
    clikae("env", "vercel", "site", check=False).refuses("--global-config")
    clikae("env", "agy", "main", check=False).refuses("one login")
    (clikae.home / ".grok").mkdir()
    assert (
        clikae("env", "grok", "default").out == "unset GROK_HOME\nexport CLIKAE_GROK_DEFAULT='1'\n"
    )


def test_info_and_adapters(clikae, bash_store):
    info = clikae("info", "--json").json
    assert info.keys() >= {
        "version",
        "installRoot",
        "profileStore",
        "shellRc",
        "platform",
        "adapters",
        "profiles",
    }
    assert info["profileStore"] == str(clikae.store)
    assert info["profiles"] == 5
    assert len(info["adapters"]) == 17
    rows = [line.split() for line in clikae("adapters").out.splitlines()[1:]]
    assert [row[0] for row in rows] == list(ENGINES)
    assert rows[0][:4] == ["agy", "AI", "subcommand", "-"]
    assert clikae("-v").out == f"clikae {info['version']}\n"


def test_commands_that_read_leave_the_store_alone(clikae, bash_store):
    clikae.session(clikae.tank("claude/work"))
    before = snapshot(clikae.store)
    for verb in ("home", "tanks", "status", "fuel", "info", "solo", "statusline", "adapters"):
        assert clikae(verb).code == 0
    assert snapshot(clikae.store) == before


def test_solo(clikae, bash_store):
    marker = clikae.store / "profiles/claude/work/clikae-meta/solo"
    clikae("solo", "claude", "work", "just", "because")
    assert marker.read_text() == "just because\n"
    assert clikae("solo").out.split("\n")[:2] == [
        "claude/work  just because",
        "codex/side   a client's",
    ]
    clikae("solo", "claude", "work", "--off")
    assert not marker.exists()
    clikae("solo", "claude", check=False).refuses("needs an engine and a tank")


@pytest.mark.parametrize(
    "existing", ["", "[tanks]\n", "tanks = {}\n", 'tanks."grok/default".solo = true\n']
)
def test_a_default_logins_facts_go_in_the_settings(clikae, existing):
    home = clikae.claude("me", path=clikae.home / ".claude")
    config = write(clikae.store / "config.toml", f"# mine\n{existing}")
    before = snapshot(home)
    clikae("solo", "claude", "default", "private")
    assert clikae("solo").out == "claude/default  private\n"
    assert config.read_text().startswith("# mine\n")
    assert snapshot(home) == before


def test_a_real_tank_named_default_wins(clikae):
    (clikae.home / ".claude").mkdir()
    assert "hides your default login" in clikae("init", "claude", "default").err
    assert [row["path"] for row in clikae("tanks", "--json").json] == [
        f"{clikae.store}/profiles/claude/default"
    ]


def test_the_order_file_reads_however_it_was_saved(clikae):
    clikae.claude("a")
    clikae.claude("b")
    clikae.codex("c")
    clikae.tank("antigravity/d")
    write(
        clikae.store / "order",
        (
            "\ufeff Codex/C \r\n\r\n# a comment\r\ngone/x\r\nantigravity/d # agy\r\ncodex/c\r\n"
            "claude/b"
        ),
    )
    assert list(clikae.fuel()) == ["codex/c", "agy/d", "claude/b", "claude/a"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[launch", "not valid TOML"),
        ('launch.keep_env = "X"', "launch.keep_env must be a list"),
        ("launch.keep-env = []", "spelt 'keep_env'"),
        ("launch = 1", "launch must be a table"),
        (b"\xff\xfe", "not UTF-8"),
    ],
)
def test_a_broken_config_gets_one_line_and_is_kept(clikae, text, cause):
    (clikae.home / ".claude").mkdir()
    config = write(clikae.store / "config.toml", text)
    before = config.read_bytes()
    for command in (["fuel", "--json"], ["claude"], ["solo", "claude", "default"]):
        advice = "Save it as UTF-8" if "UTF-8" in cause else "Repair it"
        clikae(*command, check=False).refuses(str(config), cause, advice)
    assert config.read_bytes() == before


def test_a_newer_store_is_read_but_not_changed(clikae, bash_store):
    write(clikae.store / "version", "3\n")
    assert len(clikae("tanks", "--json").json) == 5
    clikae("init", "claude", "x", check=False).refuses("newer than this clikae")


@pytest.mark.parametrize("verb", [word for word in VERBS if word[0] != "-"])
def test_every_verb_has_help(clikae, verb):
    assert clikae("help", verb).out.startswith("Usage: clikae")
    assert verb in clikae("help", "--all").out
    assert VERBS[verb].name in clikae("help").out


def test_a_subcommand_has_help_of_its_own_and_a_mistake_points_to_it(clikae):
    assert clikae("help", "jobs", "add").out.startswith("Usage: clikae jobs add")
    clikae("agent", "start", "--no-such-flag", check=False).refuses("clikae help agent start")
    clikae("help", "fuel", "add", check=False).refuses("add")
    clikae("board", check=False).refuses("clikae home")


def test_a_mistake_is_one_line(clikae):
    clikae("tanks", "--jsno", check=False).refuses("Did you mean", "--json")
    clikae("init", "claude", check=False).refuses("TANK", "clikae help init")
    clikae("init", "cladue", "x", check=False).refuses("Did you mean 'claude'?")
    clikae("fuel", "--timeout", "3", check=False).refuses("only to --refresh")


def test_a_closed_pipe_is_quiet(clikae):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([clikae.bin / "clikae", "help"], stdout=writer, stderr=subprocess.PIPE)
    assert done.returncode == 141
    assert done.stderr == b""


def test_a_tank_can_be_spelt_as_listings_spell_it(clikae):
    assert clikae("init", "claude/a").code == clikae("solo", "claude/a").code == 0
    assert clikae("env", "claude/a") == clikae("env", "claude", "a")
    assert "in full: claude/codex" in clikae("init", "claude", "codex").err
    clikae("fuel", "--refresh", "--timeout", "nan", check=False).refuses("not a number")
