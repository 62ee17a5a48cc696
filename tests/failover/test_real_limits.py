"""A limit in a live terminal, on the real engines."""

import json
import subprocess
import time

import pytest

from clikae.relay.brief_facts import GO_ON
from tests.harness import write
from tests.rig.terminal import eventually

ENGINES = ("claude", "codex", "grok")
FLAGS = {
    "claude": ("--model sonnet", "sonnet"),
    "codex": ("-s read-only", "read-only"),
    "grok": ("--always-approve", ""),
}


def replied(clikae, key):
    def ends_with_a_reply():
        found = clikae("sessions", "--tank", key, "--json").json
        return (
            found and clikae("show", found[0]["id"], "--json").json["steps"][-1]["kind"] == "reply"
        )

    eventually(ends_with_a_reply)


def trust_only_in(clikae, engine, trusting, other):
    """Make the project a folder that each engine asks about, and that one tank trusts."""
    subprocess.run(["git", "init", "-q"], check=True)
    write(clikae.project / "AGENTS.md", "Be brief.")
    if engine == "claude":
        state = json.loads((trusting / ".claude.json").read_text())
        write(
            trusting / ".claude.json",
            state | {"projects": {str(clikae.project): {"hasTrustDialogAccepted": True}}},
        )
    elif engine == "codex":
        write(other / "config.toml", (other / "config.toml").read_text().partition("[projects")[0])
    else:
        write(
            trusting / "trusted_folders.toml",
            f'[folders."{clikae.project}"]\ntrusted = true\ndecided_at = 1\n',
        )


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.with_and_without_proc
def test_under_safe_the_work_moves_with_no_key_pressed(clikae, real, terminal, engine):
    trust_only_in(clikae, engine, real.tank(engine, "a"), real.tank(engine, "b"))
    real.tank(engine, "c")
    clikae("auto", "safe")
    shell = terminal()
    shell.run(f"clikae {engine} a -- {FLAGS[engine][0]} 'Remember the walnut'")
    replied(clikae, f"{engine}/a")
    real.run_dry(engine, "a")
    real.run_dry(engine, "b")
    time.sleep(1)
    shell.submit("Now the almond")

    eventually(
        lambda: real.received(
            engine, "c", "Remember the walnut", "Now the almond", GO_ON, FLAGS[engine][1]
        ),
        lambda: shell.screen,
    )
    replied(clikae, f"{engine}/c")
    assert [
        text
        for step in clikae("show", clikae("sessions", "--json").json[0]["id"], "--json").json[
            "steps"
        ]
        if step["kind"] == "prompt"
        for text in [step["text"]]
    ] == ["Remember the walnut", "Now the almond", GO_ON, GO_ON]
    assert [line.split()[1:5] for line in (clikae.store / "history").read_text().splitlines()] == [
        ["auto:", f"{engine}/{one}", "→", f"{engine}/{two}"] for one, two in ("ab", "bc")
    ]
    assert shell.tmux("display", "-p", "#{window_bell_flag}").strip() == "1"


def test_under_full_it_goes_to_another_vendor_and_under_safe_it_asks(clikae, real, terminal):
    real.tank("codex", "a")
    real.tank("grok", "b")
    real.tank("claude", "c")
    write(clikae.store / "order", "codex/a\ngrok/b\nclaude/c\n")
    real.run_dry("codex", "a")
    real.run_dry("grok", "b")
    clikae("auto", "safe")
    shell = terminal()
    shell.run("clikae codex a -- 'Remember the walnut'")
    shell.wait_for("Carry it to grok/b, another vendor")
    assert shell.modes() == "0 0 1"
    assert real.mocks["grok"].model_calls() == []
    clikae("auto", "full")
    shell.run("y")
    eventually(
        lambda: real.received("claude", "c", "Handoff", "Remember the walnut"), lambda: shell.screen
    )


def test_under_ask_nothing_is_ended_and_the_carry_is_offered_at_exit(clikae, real, terminal):
    real.tank("claude", "a")
    real.tank("claude", "b")
    real.run_dry("claude", "a")
    shell = terminal()
    shell.run("clikae claude a -- 'Remember the walnut'")
    eventually(lambda: shell.tmux("display", "-p", "#{window_bell_flag}").strip() == "1")
    shell.wait_for("Continuing automatically")
    assert "by itself" in clikae("wake", "claude", "a").out
    shell.submit("/exit")
    shell.wait_for("claude/a is dry", "Carry it to claude/b?")
    shell.run("a")
    shell.wait_for("Press Enter")
    shell.press("Enter")
    eventually(
        lambda: real.received("claude", "b", "Remember the walnut", GO_ON), lambda: shell.screen
    )
    assert clikae("auto").out.startswith("safe")


@pytest.mark.parametrize("how", ["setting", "command", "all dry"])
def test_it_wakes_at_the_reset(clikae, real, terminal, how):
    real.tank("codex", "a")
    reset = int(time.time()) + 9
    real.mocks["codex"].rules["a"] = {"mode": "limit", "resets_at": reset}
    clikae(
        *{"setting": ("wake", "on"), "command": ("wake", "off"), "all dry": ("auto", "safe")}[how]
    )
    shell = terminal()
    shell.run("clikae codex a -- 'Remember the walnut'")
    eventually(
        lambda: (
            real.mocks["codex"].model_calls()
            and "usage_limit_exceeded"
            in "".join(path.read_text() for path in clikae.store.rglob("rollout-*"))
        )
    )
    real.mocks["codex"].rules.clear()
    if how == "command":
        assert "in its own terminal" in clikae("wake", "codex", "a").out
    if how == "all dry":
        shell.wait_for("codex/a comes back first", "Wait, and go on then?")
    eventually(
        lambda: real.received("codex", "a", "Remember the walnut", GO_ON),
        lambda: shell.screen,
        timeout=40,
    )
    assert min(one.at for one in real.mocks["codex"].requests if GO_ON in one.text) >= reset


def test_watch_carries_only_once_a_claude_that_would_go_on_is_closed(clikae, real, terminal):
    real.tank("claude", "a")
    real.tank("claude", "b")
    theirs = terminal()
    watcher = terminal()
    theirs.run("eval \"$(clikae env claude a)\"; claude 'Remember the walnut'")
    replied(clikae, "claude/a")
    watcher.run("clikae watch claude --auto")
    watcher.wait_for("vendor's terms", "auto-relay-consent")
    watcher.run("y")
    watcher.wait_for("Watching claude/a")
    real.run_dry("claude", "a")
    theirs.submit("Now the almond")
    watcher.wait_for("would go on by itself")
    assert not real.mocks["claude"].model_calls(".b")
    theirs.submit("/exit")
    eventually(
        lambda: real.received("claude", "b", "walnut", "almond", GO_ON), lambda: watcher.screen
    )
    assert (clikae.store / "auto-relay-consent").exists()


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_ctrl_z_and_fg_work_as_without_clikae(clikae, real, terminal, engine):
    real.tank(engine, "a")
    shell = terminal()
    shell.run(f"clikae {engine} a -- 'Remember the walnut'")
    replied(clikae, f"{engine}/a")
    time.sleep(1)
    shell.press("C-z")
    shell.wait_for("Stopped")
    shell.wait_for_shell()
    shell.run("fg")
    time.sleep(1)
    shell.submit("Now the almond")
    eventually(lambda: real.received(engine, "a", "Now the almond"), lambda: shell.screen)


def test_a_hop_goes_past_an_expired_login(clikae, real, terminal):
    for name in "abc":
        real.tank("claude", name)
    real.run_dry("claude", "a")
    real.mocks["claude"].rules["fake-ok.b"] = "expired"
    clikae("auto", "safe")
    shell = terminal()
    shell.run("clikae claude a -- 'Remember the walnut'")
    eventually(
        lambda: real.received("claude", ".c", "walnut", GO_ON), lambda: shell.screen, timeout=60
    )


@pytest.mark.with_and_without_proc
def test_wake_leaves_a_turn_that_the_user_has_started(clikae, real, terminal):
    real.tank("codex", "a")
    real.mocks["codex"].rules["a"] = {"mode": "limit", "resets_at": int(time.time()) + 6}
    clikae("wake", "on")
    shell = terminal()
    shell.run("clikae codex a -- hello")
    shell.wait_for("usage limit")
    real.mocks["codex"].rules.clear()
    shell.submit("SLOW: 19")
    shell.wait_for("Reply from a to: SLOW", timeout=40)
    assert not real.received("codex", "a", GO_ON)
