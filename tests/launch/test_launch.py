import json
import os
import signal
import subprocess
import sys

import pytest

from tests.harness import snapshot, write

AWKWARD = ["-p", "a b", "", "$(touch x)", "--", "--help", "line\nbreak", "日本語"]


@pytest.fixture(autouse=True)
def engines(clikae):
    clikae.stand_in("claude", "codex", "grok", "gh", "aws", "kubectl", "vercel")


@pytest.mark.parametrize(
    "words",
    [
        ["claude", "work", "--"],
        ["claude", "--"],
        ["work", "--"],
        ["claude/work", "--"],
        ["run", "claude", "work"],
        ["run", "claude", "work", "--"],
    ],
)
def test_arguments_reach_the_engine_untouched(clikae, words):
    tank = clikae.claude("work")
    before = snapshot(clikae.home)
    seen = clikae.spawn(*words, *AWKWARD).json
    assert seen["argv"] == AWKWARD
    assert seen["env"]["CLAUDE_CONFIG_DIR"] == str(tank)
    assert snapshot(clikae.home) == before


def test_the_exit_code_and_signals_are_the_engines_own(clikae):
    clikae.claude("work")
    assert clikae.spawn("work", EXIT_WITH="42", check=False).code == 42
    for name in ("PIPE", "XFSZ", "INT"):
        clikae.stand_in("claude", script=f"#!/bin/sh\nulimit -c 0\nkill -{name} $$\n")
        assert clikae.spawn("work", check=False).code == -signal.Signals[f"SIG{name}"]


@pytest.mark.linux
def test_no_locale_is_added(clikae, monkeypatch):
    clikae.claude("work")
    clikae.stand_in("claude", script="#!/bin/sh\nenv\n")
    monkeypatch.delenv("LANG")
    assert "LC_CTYPE" not in clikae.spawn("work").out
    assert "LC_CTYPE=C.UTF-8" in clikae.spawn("work", LC_CTYPE="C.UTF-8").out


def test_each_tool_engine_is_pointed_its_own_way(clikae):
    tanks = {engine: clikae.tank(f"{engine}/t") for engine in ("gh", "aws", "kubectl", "vercel")}
    seen = {engine: clikae.spawn(engine, "t", "--", "x", GH_TOKEN="fake").json for engine in tanks}
    assert seen["gh"]["env"]["GH_CONFIG_DIR"] == str(tanks["gh"])
    assert "GH_TOKEN" not in seen["gh"]["env"]
    assert seen["aws"]["env"]["AWS_PROFILE"] == "t"
    assert seen["kubectl"]["env"]["KUBECONFIG"] == f"{tanks['kubectl']}/config"
    assert seen["vercel"]["argv"] == ["--global-config", str(tanks["vercel"]), "x"]


def test_inherited_logins_and_markers_are_removed_in_one_line(clikae):
    clikae.claude("work")
    gone = {
        "ANTHROPIC_API_KEY": "fake-secret",
        "CLAUDE_SECURESTORAGE_CONFIG_DIR": "",
        "ANTHROPIC_CUSTOM_HEADERS": "X-Team: a\nauthorization: Bearer fake",
        "CLAUDECODE": "1",
        "CLAUDE_CODE_CHILD_SESSION": "1",
    }
    result = clikae.spawn("work", HTTPS_PROXY="http://proxy.example", **gone)
    assert not gone.keys() & result.json["env"].keys()
    assert result.json["env"]["HTTPS_PROXY"] == "http://proxy.example"
    assert result.err.count("\n") == 1
    assert (
        "ANTHROPIC_API_KEY, ANTHROPIC_CUSTOM_HEADERS, CLAUDE_SECURESTORAGE_CONFIG_DIR" in result.err
    )
    assert "fake-secret" not in result.err


@pytest.mark.parametrize(
    ("url", "key", "stays"),
    [
        ("https://gateway.example", None, True),
        ("https://gateway.example", "fake", False),
        ("http://localhost.example", "fake", False),
        ("http://127.0.0.1:8080", "fake", True),
        ("http://[::1]:8080", "fake", True),
    ],
)
def test_an_endpoint_goes_with_its_key_unless_it_is_loopback(clikae, url, key, stays):
    clikae.claude("work")
    seen = clikae.spawn(
        "work", ANTHROPIC_BASE_URL=url, **({"ANTHROPIC_AUTH_TOKEN": key} if key else {})
    ).json
    assert ("ANTHROPIC_BASE_URL" in seen["env"]) == stays


def test_a_setting_keeps_named_variables(clikae):
    clikae.claude("work")
    write(clikae.store / "config.toml", '\ufeff[launch]\r\nkeep_env = ["ANTHROPIC_API_KEY"]\r\n')
    result = clikae.spawn(
        "work", ANTHROPIC_API_KEY="fake", ANTHROPIC_BASE_URL="https://gateway.example"
    )
    assert result.err == ""
    assert result.json["env"]["ANTHROPIC_API_KEY"] == "fake"


@pytest.mark.parametrize(
    ("args", "added"),
    [
        ([], True),
        (["resume", "x"], True),
        (["-m", "exec", "hi"], True),
        (["exec", "hi"], False),
        (["-c", "a=b", "login"], False),
        (["--remote=x"], False),
    ],
)
def test_only_codexs_interface_gets_no_daemon(clikae, args, added):
    clikae.codex("work")
    assert clikae.spawn("codex", "--", *args).json["argv"] == ["--no-daemon"] * added + args


def test_the_default_login_launches_with_the_variable_unset(clikae):
    (clikae.home / ".codex").mkdir()
    assert "CODEX_HOME" not in clikae.spawn("codex", CODEX_HOME="/elsewhere").json["env"]
    work = clikae.codex("work")
    assert clikae.spawn("codex").json["env"]["CODEX_HOME"] == str(work)
    clikae("solo", "codex", "default", "--off")
    assert clikae.spawn("codex").json["env"]["CODEX_HOME"] == str(work)  # the default is signed out


def test_what_cannot_be_launched_says_why(clikae):
    clikae.claude("work")
    clikae.claude("home")
    clikae.codex("work")
    clikae.tank("docker/x")
    clikae.tank("antigravity/g")
    clikae.spawn("work", check=False).refuses("claude/work, codex/work")
    clikae.spawn("claude", "wrok", check=False).refuses("Did you mean 'work'?")
    clikae.spawn("Claude", check=False).refuses("Did you mean 'claude'?")
    clikae.spawn("fule", check=False).refuses("Did you mean 'fuel'?")
    clikae("solo", "claude", "work")
    clikae("solo", "claude", "home")
    clikae.spawn("claude", "--", "-p", "hi", check=False).refuses("home, work")
    assert "clikae claude home" in clikae.spawn("claude").out
    clikae.spawn("grok", check=False).refuses("clikae init grok")
    clikae.spawn("agy", "g", check=False).refuses("clikae init agy g")
    clikae.spawn("--jsno", check=False).refuses("no option")
    missing = clikae.spawn("docker", check=False)
    assert missing.code == 127
    assert "not on PATH" in missing.err


@pytest.mark.parametrize(
    "words",
    [
        ["claude", "work"],
        ["claude"],
        ["run", "--plain", "marker", "claude", "--"],
        ["shell-init", "zsh"],
        ["statusline"],
        ["statusline", "--tap", "claude/work"],
    ],
)
def test_the_fast_paths_load_no_library(clikae, words):
    clikae.claude("work")
    write(clikae.store / "config.toml", "[launch]\n")

    # Each of these would add a twentieth or more to a launch.
    slow_modules = (
        {"dataclasses", "hashlib", "logging", "shutil"} if words[0] == "claude" else set()
    )

    def libraries(*args):
        report = subprocess.run(
            [sys.executable, "-X", "importtime", *args], input="{}", capture_output=True, text=True
        )
        loaded = {
            line.rpartition("|")[2].strip().partition(".")[0]
            for line in report.stderr.split("\n")[1:]
            if line.startswith("import time")
        }
        assert not loaded & slow_modules
        return {name for name in loaded - sys.stdlib_module_names if name[0] != "_"}

    # A machine may load things at every start, and `copy` tries for Jython's `org`.
    assert libraries("-m", "clikae", *words) - libraries("-c", "import copy") == {"clikae"}


def test_a_launch_compiles_no_annotation(clikae):
    """A NamedTuple compiles its annotations if they are strings, which adds 3% to a launch.

    So a module on this path that has one does without `from __future__ import annotations`.
    """
    clikae.claude("work")
    clikae("bind", "claude", "work")
    clikae.spawn("claude")  # the first launch parses the settings, and caches them
    without_compiling = (
        "import sys, typing; typing.compile = None; from clikae.__main__ import main; "
        "sys.exit(main(['claude']))"
    )
    done = subprocess.run([sys.executable, "-c", without_compiling], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def on_terminal(clikae, *args):
    """How claude is started when stdin and stdout are a terminal."""
    master, slave = os.openpty()
    with (
        subprocess.Popen([clikae.bin / "clikae", "work", "--", *args], stdin=slave, stdout=slave),
        open(master) as screen,
    ):
        os.close(slave)
        return json.loads(screen.readline())


def status_line(clikae, seen, settings):
    payload = json.dumps({"session_id": "s", "rate_limits": {"five_hour": {"used_percentage": 42}}})
    command = settings["statusLine"]["command"]
    return subprocess.run(
        command, shell=True, input=payload, env=seen["env"], capture_output=True, text=True
    ).stdout


def test_an_interactive_launch_attaches_a_status_line(clikae):
    clikae.claude("work")
    seen = on_terminal(clikae, "hello")
    assert seen["argv"][::2] == ["--settings", "hello"]
    assert status_line(clikae, seen, json.loads(seen["argv"][1])) == "claude/work · 5h 42%\n"
    for args in (
        ["-p", "hi"],
        ["mcp", "list"],
        ["--settings", "missing.json"],
        ["--settings", "{torn"],
    ):
        assert on_terminal(clikae, *args)["argv"] == args
    write(clikae.store / "config.toml", "launch.status_line = false")
    assert on_terminal(clikae)["argv"] == []


def test_the_users_settings_and_status_line_survive_and_stay_out_of_the_arguments(clikae):
    write(
        clikae.claude("work") / "settings.json",
        {"statusLine": {"type": "command", "command": "echo tank", "padding": 2}},
    )
    write(
        clikae.project / ".claude/settings.json",
        {"statusLine": {"type": "command", "command": "grep -o used_percentage"}},
    )
    write(clikae.project / "mine.json", {"env": {"TOKEN": "fake-secret"}})
    seen = on_terminal(clikae, "--settings", "mine.json", "--", "hello")
    assert seen["argv"][:3] + seen["argv"][4:] == [
        "--settings",
        "mine.json",
        "--settings",
        "--",
        "hello",
    ]
    merged = clikae.root / seen["argv"][3]
    settings = json.loads(merged.read_text())
    assert merged.stat().st_mode & 0o777 == 0o600
    assert settings["env"] == {"TOKEN": "fake-secret"}
    assert settings["statusLine"]["padding"] == 2
    assert status_line(clikae, seen, settings) == "used_percentage\n"
    assert clikae.fuel()["claude/work"]["windows"][0]["used_percent"] == 42
    write(clikae.store / "config.toml", "broken = ")
    assert status_line(clikae, seen, settings) == "used_percentage\n"


def test_cached_settings_spare_the_parser_and_never_outlast_an_edit(clikae, monkeypatch):
    def launch():
        done = clikae.spawn("claude", "a")
        return "tomllib" in done.err, "ANTHROPIC_API_KEY" in done.json["env"]

    clikae.claude("a")
    clikae.stand_in("claude")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    config = write(
        clikae.store / "config.toml", '[launch]\nkeep_env = ["ANTHROPIC_API_KEY"]\n', at=1000
    )
    assert [launch(), launch()] == [(True, True), (False, True)]
    [cache] = (clikae.home / ".cache").rglob("settings")
    write(cache, cache.read_text().replace('["ANTHROPIC_API_KEY"]', '["X"]'))
    assert launch() == (True, True)
    write(config, config.read_text().replace("KEY", "KEX"), at=1000)
    assert launch() == (True, False)
