"""Which tank a plain `claude` starts on, and `clikae ENGINE`."""

import os
import shutil
from pathlib import Path

import pytest

from tests.harness import Transcript, write


@pytest.fixture
def tanks(clikae):
    clikae.stand_in("claude", "codex", "grok")
    clikae.claude("first", path=clikae.home / ".claude")
    return {name: clikae.claude(name) for name in "abc"} | {"default": clikae.home / ".claude"}


def plain(clikae, *args, engine="claude", check=True, **variables):
    marker = write(clikae.root / "marker", "")
    done = clikae.spawn("run", "--plain", marker, engine, "--", *args, check=check, **variables)
    assert not marker.exists(), "the shell would now start the engine again"
    return done


def tank_of(done):
    environment = done.json["env"]
    folders = [environment.get(name) for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GROK_HOME")]
    return Path(next(filter(None, folders), "default")).name


def starts_on(clikae, *args, **options):
    """The tank, which the one line on stderr must name, and that line."""
    done = plain(clikae, *args, **options)
    assert done.err.count("\n") == 1
    assert f"/{tank_of(done)} (" in done.err
    return tank_of(done), done.err.partition(" (")[2].removesuffix(")\n")


def test_the_order_is_pin_binding_use_default_best(clikae, tanks):
    clikae.figures("claude/a", week=50)
    clikae.figures("claude/c", week=5)
    assert starts_on(clikae) == ("default", "the default login")
    clikae("use", "claude", "--best")
    assert starts_on(clikae) == ("c", "the best by fuel")
    clikae("use", "claude", "a")
    assert starts_on(clikae) == ("a", "set by `clikae use`")
    clikae("bind", "claude", "b")
    assert starts_on(clikae) == ("b", "this directory is bound to it")
    clikae("bind", "claude", "c")
    assert starts_on(clikae, CLAUDE_CONFIG_DIR=f"{tanks['c']}/")[0] == "c"

    clikae("bind", "--off")
    assert starts_on(clikae, CLIKAE_CLAUDE_DEFAULT="1")[0] == "default"
    clikae("use", "claude", "--off")
    (clikae.home / ".claude.json").unlink()
    (clikae.home / ".claude/.credentials.json").unlink()
    assert starts_on(clikae) == ("c", "the best by fuel")


def test_an_unpinned_choice_that_is_dry_gives_way_to_the_reserve(clikae, tanks):
    clikae.codex("x")
    clikae.session(tanks["default"]).limit()
    tank, why = starts_on(clikae)
    assert tank == "a"
    assert why.startswith("the reserve, since claude/default is dry · back ")
    clikae.session(tanks["a"]).limit()
    assert starts_on(clikae, CLAUDE_CONFIG_DIR=str(tanks["a"]))[0] == "a"

    clikae("solo", "claude", "b")
    clikae("bind", "claude", "c", clikae.root / "tmp")
    tank, why = starts_on(clikae)
    assert tank == "default"
    assert "no tank can take over" in why


def test_it_never_chooses_a_billed_tank_unless_that_is_allowed(clikae, tanks):
    clikae.figures("claude/default", five_hours=100)
    assert "on extra usage" in starts_on(clikae)[1]
    for name in "abc":
        write(tanks[name] / "settings.json", {"apiKeyHelper": "print-key"})
    assert starts_on(clikae)[0] == "default"
    write(clikae.store / "config.toml", '[tanks."claude/b"]\nallow_billed = true')
    assert starts_on(clikae)[0] == "b"


def test_a_bound_tank_is_not_started_elsewhere(clikae, tanks):
    clikae("use", "claude", "a")
    clikae("bind", "claude", "a", clikae.root / "tmp")
    assert starts_on(clikae)[0] == "default"
    clikae("bind", "claude", "default", clikae.root / "tmp")
    assert starts_on(clikae)[0] == "b"
    clikae("solo", "claude", "b")
    clikae("solo", "claude", "c")
    plain(clikae, check=False).refuses("claude/default is only for work in")


def test_a_binding_that_is_contradicted_is_refused_without_a_terminal(clikae, tanks):
    clikae("bind", "claude", "a")
    pin = {"CLAUDE_CONFIG_DIR": str(tanks["b"])}
    plain(clikae, "-p", "hi", check=False, **pin).refuses("bound to claude/a", "clikae claude/a")
    assert tank_of(clikae.spawn("claude", "-p", "hi", **pin)) == "a"
    clikae.codex("mine")
    plain(clikae, engine="codex", check=False).refuses("bound to claude/a, not to codex/mine")
    os.chdir(clikae.home)
    for flag in (["-C", "project"], ["-Cproject"], ["exec", "--cd=project"]):
        plain(clikae, *flag, engine="codex", check=False).refuses("bound to claude/a")
    assert "bound to claude/a" in clikae.spawn("codex", "mine", "-C", "project").err
    clikae("bind", "codex", "mine", "project")
    assert starts_on(clikae, "-C", "project", engine="codex")[0] == "mine"


def test_on_a_terminal_a_pin_against_a_binding_asks(clikae, tanks, terminal, monkeypatch):
    clikae.stand_in("claude", script='#!/bin/sh\necho "started on ${CLAUDE_CONFIG_DIR##*/}."')
    clikae("bind", "claude", "a")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tanks["b"]))
    shell = terminal()
    shell.run('eval "$(clikae shell-init bash)"')
    for answer, outcome in (("1", "started on a."), ("2", "started on b."), ("", "code 1")):
        shell.run("clear; claude; echo code $?")
        shell.wait_for("1  claude/a (this directory is bound", "2  claude/b (this shell is pinned")
        shell.run(answer)
        shell.wait_for(outcome)
        shell.wait_for_shell()
        shell.run("clear")
        shell.wait_for_shell()
    assert "started" not in shell.screen


@pytest.mark.parametrize(
    ("engine", "name", "value"),
    [
        ("claude", "CLAUDE_CODE_USE_BEDROCK", "1"),
        ("claude", "ANTHROPIC_API_KEY", "made-up"),
        ("claude", "CLAUDE_CONFIG_DIR", "/elsewhere"),
        ("claude", "CLAUDE_CONFIG_DIR", "~/.claude"),
        ("codex", "CODEX_API_KEY", "made-up"),
        ("grok", "XAI_API_KEY", "made-up"),
    ],
)
def test_a_caller_who_chose_who_pays_gets_the_engine_unchanged(clikae, tanks, engine, name, value):
    clikae.codex("x")
    clikae.grok("x")
    clikae("bind", "claude", "a")
    variables = {name: os.path.expanduser(value), "CLAUDECODE": "1"}
    done = plain(clikae, "hello", "--", "", engine=engine, **variables)
    assert done.json["argv"] == ["hello", "--", ""]
    assert done.json["env"] == os.environ | variables
    assert done.err.startswith(f"clikae: no tank, since {name} is set\n")
    assert "binding to claude/a is not applied" in done.err


def test_a_variable_that_is_switched_off_chooses_nobody(clikae, tanks):
    clikae("use", "claude", "a")
    assert tank_of(plain(clikae, CLAUDE_CODE_USE_BEDROCK="0", ANTHROPIC_API_KEY="")) == "a"


@pytest.mark.parametrize("args", ["mcp add x", "auth login", "--verbose plugin list", "update"])
def test_managing_the_engine_never_goes_by_fuel(clikae, tanks, args):
    clikae.session(tanks["default"]).limit()
    assert tank_of(plain(clikae, *args.split())) == "default"
    clikae("use", "--best")
    assert tank_of(plain(clikae, *args.split())) == "default"
    clikae("use", "b")
    clikae.session(tanks["b"]).limit()
    assert tank_of(plain(clikae, *args.split())) == ("default" if args == "update" else "b")
    assert tank_of(plain(clikae, "-p", *args.split()[-1:])) == "c"


def test_claudes_ways_to_resume_find_the_tank_that_holds_the_session(clikae, tanks):
    old = clikae.session(tanks["a"], at=1_790_000_000).note("custom-title", customTitle="Tax table")
    clikae.session(tanks["b"], at=1_790_000_100).limit()
    Transcript(tanks["c"], clikae.project).prompt("A job", entrypoint="sdk-cli").reply("Done.")
    for args, tank in [
        (["--resume", old.id], "a"),
        ([f"--resume={old.id}", "Go on"], "a"),
        ([f"-r{old.id}", "Go"], "a"),
        (["-r", "tax TABLE"], "a"),
        (["-r", str(old.path)], "a"),
        (["--resume", "no-such-id"], "default"),
        (["--", "--resume", old.id], "default"),
    ]:
        assert starts_on(clikae, *args)[0] == tank, args
    assert starts_on(clikae, "-p", "-c", "Go on") == ("c", "it holds the session")

    assert starts_on(clikae, "-r", old.id, CLAUDE_CONFIG_DIR=str(tanks["b"]))[0] == "a"
    assert starts_on(clikae, "-c", CLAUDE_CONFIG_DIR=str(tanks["a"]))[0] == "a"
    assert starts_on(clikae, "-c")[0] == starts_on(clikae, "--resume")[0] == "b"
    clikae("to", "c", "--session", old.id, "--no-launch")
    assert starts_on(clikae, "-r", old.id)[0] == "c"
    assert starts_on(clikae, "-c", CLAUDE_CONFIG_DIR=str(tanks["a"]))[0] == "a"
    old.continued_in(tanks["c"]).turn("After the move")
    assert starts_on(clikae, "-c", CLAUDE_CONFIG_DIR=str(tanks["a"]))[0] == "c"


def test_a_resume_from_elsewhere_keeps_to_the_sessions_own_binding(clikae, tanks):
    stray, own = (clikae.session(tanks[name]) for name in "ba")
    clikae("bind", "claude", "a")
    os.chdir(clikae.home)
    plain(clikae, "--resume", stray.id, check=False).refuses("~/project is bound to claude/a")
    assert tank_of(plain(clikae, "--resume", own.id)) == "a"


def test_signing_in_again_never_replaces_another_tanks_login(clikae):
    clikae.stand_in("claude")
    (clikae.home / ".claude").mkdir()
    clikae.claude("work")
    assert starts_on(clikae, "auth", "login")[0] == "default"


def test_a_refusal_does_not_fall_back_on_another_account(clikae, tanks):
    folder = clikae.root / "disk/claude"
    folder.mkdir(parents=True)
    clikae("init", "claude", "far", "--from", folder)
    clikae("use", "claude", "far")
    shutil.rmtree(folder.parent)
    assert plain(clikae, check=False).code == 1
    clikae("rename", "claude", "a", "z", "-f")
    plain(clikae, check=False, CLAUDE_CONFIG_DIR=str(tanks["a"])).refuses("renamed or removed")


def test_a_flags_value_is_not_taken_for_a_flag(clikae, tanks):
    clikae("use", "claude", "b")
    assert starts_on(clikae, "-p", "--append-system-prompt", "-v", "Hello")[0] == "b"


@pytest.mark.parametrize(
    ("typed", "passed"),
    [
        ("a mcp add x -- npx -y server", "mcp add x -- npx -y server"),
        ("mcp list", "mcp list"),
        ("a -p --allowedTools Bash -- hello", "-p --allowedTools Bash -- hello"),
        ("a -- -p -- -x", "-p -- -x"),
    ],
)
def test_an_engines_own_dashes_are_kept(clikae, tanks, typed, passed):
    assert clikae.spawn("claude", *typed.split()).json["argv"] == passed.split()


@pytest.mark.parametrize(
    "words",
    [
        ["claude", "a", "-c", "--model", "opus"],
        ["claude/a", "-c", "--no-tmux", "--model", "opus"],
        ["a", "-c", "--", "--model", "opus"],
    ],
)
def test_an_engines_own_flags_need_no_dashes(clikae, tanks, words):
    done = clikae.spawn(*words)
    assert (tank_of(done), done.json["argv"]) == ("a", ["-c", "--model", "opus"])


def test_clikae_engine_chooses_too(clikae, tanks):
    assert "the default login" in clikae.spawn("claude").err
    clikae("use", "claude/b")
    done = clikae.spawn("claude", "-p", "hi")
    assert (tank_of(done), done.json["argv"]) == ("b", ["-p", "hi"])


def test_use_shows_what_is_set_and_follows_the_tank(clikae, tanks):
    clikae("use", "claude", "a")
    clikae("rename", "claude", "a", "best", "-f")
    assert clikae("use", "--json").json == [
        {
            "engine": "claude",
            "tank": "best",
            "best": False,
            "starts_on": "claude/best",
            "why": "set by `clikae use`",
        }
    ]
    assert clikae("statusline").out.startswith("claude/best ")
    clikae("remove", "claude", "best", "-f")
    assert starts_on(clikae)[0] == "default"
    write(clikae.store / "config.toml", '[use]\nclaude = "gone"')
    assert "names no tank" in clikae("use").err
    write(clikae.store / "config.toml", "")
    clikae("use", "claude", "b", "--best", check=False).refuses("one of")
    clikae("use", "gh", "x", check=False).refuses("claude, codex, grok, kimi or opencode")


@pytest.mark.parametrize("name", ["setup", "login", "use", "ps", "shell-init"])
def test_a_tank_with_a_new_verbs_name_still_starts(clikae, tanks, name):
    clikae.claude(name)
    for words in ([], ["--no-tmux", "--", "-p", "hi"]):
        done = clikae.spawn(name, *words)
        assert tank_of(done) == name
        assert "also a command" in done.err
    assert f"Usage: clikae {name}" in clikae(name, "--help").out


@pytest.mark.parametrize(
    ("guess", "verb"),
    [
        ("add", "login"),
        ("switch", "use"),
        ("search", "sessions"),
        ("stats", "usage"),
        ("quota", "fuel"),
    ],
)
def test_a_likely_guess_points_to_the_right_verb(clikae, tanks, guess, verb):
    clikae(guess, "claude", "work", check=False).refuses(f"clikae {verb}")
    clikae("help", guess, check=False).refuses(f"clikae {verb}")
    clikae.claude(guess)
    assert tank_of(clikae.spawn(guess)) == guess
