"""The functions of `shell-init`, and `env` and `alias`, in the real shells."""

import json
import signal
import sys

import pytest

from tests.harness import repository, write
from tests.rig.shells import Shell

ENGINE = f"""#!{sys.executable} -I
import json, os, sys
tank = os.path.basename(os.environ.get("CLAUDE_CONFIG_DIR", "default"))
print(json.dumps({{"argv": sys.argv[1:], "stdin": sys.stdin.read(), "tank": tank}}))
sys.exit(int(os.environ.get("EXIT_WITH", 0)))
"""
AWKWARD = ["-p", "two words", "", 'it\'s "$HOME" `id` \\', "*", "~", "a,b", "--", "é\n猫", "--json"]


@pytest.fixture
def shell(clikae, each_shell):
    clikae.stand_in("claude", script=ENGINE)
    clikae.claude("work")
    clikae.claude("other")
    clikae("use", "claude", "work")
    clikae("setup", "--yes")
    write(clikae.project / "a-file", "")
    return each_shell


def runs_of(done):
    return [json.loads(line) for line in done.out.splitlines()]


def break_clikae(clikae):
    (clikae.bin / "clikae").unlink()
    clikae.stand_in("clikae", script="#!/no/such/python\n")


def test_arguments_stdin_and_the_exit_code_pass_through(clikae, shell):
    done = shell.run(f"claude {shell.words(*AWKWARD)}", stdin="typed", EXIT_WITH="42")
    assert runs_of(done) == [{"argv": AWKWARD, "stdin": "typed", "tank": "work"}]
    assert (done.code, done.err) == (42, "clikae: claude/work (set by `clikae use`)\n")
    done = shell.run("echo piped | claude -p a,b | cat", "claude")
    assert [(run["argv"], run["stdin"]) for run in runs_of(done)] == [
        (["-p", "a,b"], "piped\n"),
        ([], ""),
    ]
    assert not list((clikae.home / ".local/state/clikae/starting").iterdir())


def test_a_signal_that_ends_the_engine_is_reported_as_the_shell_would(clikae, shell):
    clikae.stand_in("claude", script="#!/bin/sh\necho ran\nkill -TERM $$\n")
    done = shell.run("claude")
    assert (done.code, done.out) == (128 + signal.SIGTERM, "ran\n")


def test_a_users_own_definition_is_reported_and_kept(clikae, each_shell):
    clikae.stand_in("codex")
    clikae.codex("work")
    own = {
        "fish": "function claude; echo mine; end",
        "pwsh": "function claude { 'mine' }",
    }.get(each_shell.name, "claude() { echo mine; }")
    load = each_shell.evaluating(f"clikae shell-init {each_shell.name}")
    alias = "Set-Alias grok cat" if each_shell.name == "pwsh" else "alias grok=cat"
    done = each_shell.run(own, alias, load, "claude", "codex")
    assert done.out.startswith("mine\n")
    assert [line.split("`")[1] for line in done.err.splitlines()[:2]] == ["claude", "grok"]
    assert done.err.splitlines()[2:] == ["clikae: codex/work (the best by fuel)"]
    assert each_shell.run(load, load).err == ""


@pytest.mark.parametrize("trouble", ["gone", "broken", "bad settings"])
def test_the_engine_starts_without_clikae_and_says_so(clikae, shell, trouble):
    clikae("bind", "claude", "other", clikae.root / "tmp")
    if trouble == "gone":
        (clikae.bin / "clikae").unlink()
    elif trouble == "broken":
        break_clikae(clikae)
    else:
        write(clikae.store / "config.toml", (clikae.store / "config.toml").read_text() + "[[")
    done = shell.run(f"claude {shell.words(*AWKWARD)}", stdin="typed", EXIT_WITH="3")
    assert runs_of(done) == [{"argv": AWKWARD, "stdin": "typed", "tank": "default"}]
    assert done.code == 3
    assert "so claude starts without it" in done.err
    assert "bindings" in done.err


def test_a_broken_clikae_never_silently_ignores_a_binding(clikae, shell, monkeypatch):
    client = repository(clikae.home / "o'brien & co", clikae.root / "far")
    (client / "src").mkdir()
    clikae("bind", "claude", "other", client)
    break_clikae(clikae)
    for directory in (client / "src", clikae.root / "far"):
        monkeypatch.chdir(directory)
        done = shell.run("claude")
        assert (done.code, done.out) == (1, "")
        assert "may be bound" in done.err


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ('[bindings]\r\n"~/elsewhere" = [\r\n  "other",\r\n]\r\n[[', True),
        ('[bindings]\n"~/elsewhere" = ["claude/default"]\n[[', False),
        ("\ufeff[bindings]\r\n'~/project' = [\"other\"]\r\n[[", False),
        ('[bindings]\n~/project = ["other"]', False),
        ('[bindings]\n"$HOME/project" = ["other"]', False),
        ('[bindings]\n"~/project/*" = ["other"]', False),
        ('bindings = {"/x" = ["other"], "~/project" = ["other"]}\n[[', False),
    ],
)
def test_a_binding_that_cannot_be_read_may_be_this_directorys(clikae, text, starts):
    clikae.stand_in("claude", script=ENGINE)
    write(clikae.store / "config.toml", text)
    done = Shell("bash").run('eval "$(clikae shell-init bash)"', "claude")
    assert (bool(runs_of(done)), "may be bound" in done.err) == (starts, not starts)


def test_a_broken_clikae_is_noticed_even_if_no_marker_can_be_made(clikae, shell):
    markers = clikae.home / ".local/state/clikae/starting"
    markers.rmdir()
    write(markers, "")
    assert [run["tank"] for run in runs_of(shell.run("claude"))] == ["work"]
    break_clikae(clikae)
    assert [run["tank"] for run in runs_of(shell.run("claude"))] == ["default"]


def test_env_and_an_alias_pin_the_tank(clikae, shell):
    clikae.claude("first", path=clikae.home / ".claude")
    assert shell.run("clikae alias claude other", "clikae alias claude default").code == 0
    clikae("rename", "claude", "other", "odd", "-f")
    expand = "shopt -s expand_aliases" if shell.name == "bash" else ""
    done = shell.run(
        expand,
        f"claude-odd {shell.words(*AWKWARD)}",
        "claude-default",
        "claude",
        shell.evaluating("clikae env claude odd"),
        "claude",
        shell.evaluating("clikae env claude default"),
        "claude",
    )
    assert [run["tank"] for run in runs_of(done)] == ["odd", "default", "work", "odd", "default"]
    assert runs_of(done)[0]["argv"] == AWKWARD
    clikae("remove", "claude", "odd", "-f")
    assert "odd" not in shell.rc.read_text()


def test_powershell_is_known_even_if_it_is_not_the_login_shell(clikae, shell):
    done = shell.run("clikae env claude work", SHELL="/bin/zsh")
    assert done.out.startswith("$env:CLAUDE_CONFIG_DIR = '" if shell.name == "pwsh" else "export ")


def test_clikaes_words_are_completed(clikae, shell, terminal):
    inner = shell.open_in(terminal())
    inner.type("clikae use claude wo")
    inner.press("Tab")
    inner.wait_for("clikae use claude work")
