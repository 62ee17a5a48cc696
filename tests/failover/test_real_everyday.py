"""A day's use on the real engines: setup, plain commands, `ps`, and moves in place."""

import json
import time

import pytest

from clikae.relay.brief_facts import GO_ON
from tests.failover.test_real_limits import ENGINES, replied
from tests.harness import write
from tests.rig.terminal import eventually

FIRST = "'Remember the walnut'"


def live(clikae):
    return [(f"{row['engine']}/{row['tank']}", row["state"]) for row in clikae("ps", "--json").json]


def await_live(clikae, shell, *expected):
    eventually(lambda: live(clikae) == list(expected), lambda: f"{live(clikae)}\n{shell.screen}")


@pytest.fixture
def notified(clikae):
    """Returns the notifications so far."""
    path = write(clikae.root / "notified", "")
    command = json.dumps(["sh", "-c", 'cat >> "$0"', str(path)])
    write(clikae.store / "config.toml", f"[notify]\ncommand = {command}\n")
    return lambda: [json.loads(line) for line in path.read_text().splitlines()]


def test_after_setup_plain_claude_goes_on_past_a_limit(
    clikae, real, sign_in_service, each_shell, terminal
):
    clikae.claude("first", path=clikae.home / ".claude")
    shell = each_shell.open_in(terminal(size=(160, 70)))
    shell.run("clikae setup")
    for question, answer in [
        ("Add an account? [Y/n]", ""),
        ("For which engine", ""),
        ("A name for it", "work"),
        ("their folder", ""),
        ("Paste code here", "code#state"),
        ("Add an account? [y/N]", ""),
    ]:
        shell.wait_for(question)
        shell.run(answer)
    for number in range(1, 6):
        eventually(
            lambda n=number: shell.screen.count("Go ahead? [Y/n]") == n, lambda: shell.screen
        )
        shell.run("")
    shell.wait_for("Let models use clikae?", "Go ahead? [y/N]")
    shell.run("")
    shell.wait_for("claude/work is signed in as new@example.com", "Open a new terminal")

    shell = each_shell.open_in(terminal())
    shell.run(f"claude {FIRST}")
    shell.wait_for("claude/default · 5h 42%")
    replied(clikae, "claude/default")
    real.run_dry("claude", "first")
    shell.submit("Now the almond")
    eventually(
        lambda: real.received("claude", "new", "walnut", "almond", GO_ON), lambda: shell.screen
    )
    replied(clikae, "claude/work")
    shell.submit("/exit")
    eventually(lambda: shell.screen.rstrip().endswith("inner>"), lambda: shell.screen)
    shell.run("claude -p 'And the hazel'")
    shell.wait_for("clikae: claude/work (the reserve, since claude/default is dry")
    eventually(lambda: real.received("claude", "new", "hazel"))


@pytest.mark.parametrize("engine", ["codex", "grok"])
def test_login_runs_the_vendors_own_sign_in(clikae, real, sign_in_service, engine):
    real.tank(engine, "new")
    done = clikae.spawn("login", engine, "again", "--", "--device-auth")
    assert f"{engine}/again is signed in as new@example.com" in done.out
    assert f"already signed in to {engine}/new" in done.err


@pytest.mark.parametrize("engine", ENGINES)
def test_a_plain_resume_finds_the_tank_that_holds_the_session(clikae, real, engine):
    for name in "abc":
        real.tank(engine, name)
    real.ask(engine, "b", "Remember the walnut")
    real.ask(engine, "c", "Remember the almond")
    older = clikae("sessions", "walnut", "--json").json[0]["id"]
    clikae("use", engine, "a")
    if engine == "codex":
        forms = [["exec", "--skip-git-repo-check", "resume", word] for word in ("--last", older)]
    else:
        forms = [["-c", "-p"], ["--resume", older, "-p"]]
    for form, tank, word in zip(forms, "cb", ("almond", "walnut"), strict=True):
        clikae.spawn("run", "--plain", "no-marker", engine, "--", *form, "Go on please")
        assert real.received(engine, tank, word, "Go on please")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.with_and_without_proc
def test_to_moves_a_stopped_session_in_its_own_terminal(clikae, real, terminal, notified, engine):
    real.tank(engine, "a")
    real.tank(engine, "b")
    shell = terminal()
    shell.run(f'eval "$(clikae shell-init bash)"; {engine} {FIRST}')
    replied(clikae, f"{engine}/a")
    await_live(clikae, shell, (f"{engine}/a", "idle"))
    real.run_dry(engine, "a")
    time.sleep(1)
    shell.submit("Now the almond")
    await_live(clikae, shell, (f"{engine}/a", "dry"))
    assert "at a limit" in clikae("ps").out
    eventually(notified)

    assert "in its own terminal" in clikae("to").out
    eventually(lambda: real.received(engine, "b", "walnut", "almond", GO_ON), lambda: shell.screen)
    await_live(clikae, shell, (f"{engine}/b", "idle"))
    [row] = clikae("ps", "--json").json
    assert row["since"] is not None
    assert [(one["event"], one["tank"], one["session"]) for one in notified()] == [
        ("dry", f"{engine}/a", row["session"]),
        ("moved", f"{engine}/b", row["session"]),
    ]


def test_a_session_in_mid_turn_moves_when_the_turn_ends(clikae, real, terminal):
    real.tank("codex", "a")
    real.tank("codex", "b")
    shell = terminal()
    shell.run("clikae codex a 'SLOW: 5'")
    eventually(lambda: real.mocks["codex"].model_calls())
    await_live(clikae, shell, ("codex/a", "busy"))
    eventually(lambda: list(clikae.store.glob("state/supervisors/*/status.json")))
    assert "when its turn ends" in clikae("to", "b").out
    await_live(clikae, shell, ("codex/b", "idle"))
    replied(clikae, "codex/b")
    assert not real.mocks["codex"].model_calls("b")


def run_inside(shell, command):
    shell.type("!")
    time.sleep(0.4)  # the engine must take the "!" as a key, and not as part of a paste
    shell.submit(command)


@pytest.mark.parametrize("engine", ENGINES)
def test_to_works_from_inside_the_session(clikae, real, terminal, engine):
    real.tank(engine, "a")
    real.tank(engine, "b")
    shell = terminal()
    shell.run(f"clikae {engine} a {FIRST}")
    replied(clikae, f"{engine}/a")
    await_live(clikae, shell, (f"{engine}/a", "idle"))
    real.ask(engine, "a", "A newer session")
    run_inside(shell, '"$CLIKAE_BIN" to')  # codex's login shell sets a PATH of its own
    await_live(clikae, shell, (f"{engine}/b", "idle"))
    [carried] = clikae("sessions", "--tank", f"{engine}/b", "--json").json
    assert "walnut" in json.dumps(clikae("show", carried["id"], "--json").json)


def test_from_inside_another_vendor_needs_a_yes_in_that_terminal(clikae, real, terminal):
    real.tank("claude", "a")
    real.tank("codex", "b")
    shell = terminal()
    shell.run(f"clikae claude a {FIRST}")
    replied(clikae, "claude/a")
    for answer in ("n", "y"):
        await_live(clikae, shell, ("claude/a", "idle"))
        run_inside(shell, "clikae to codex b")
        eventually(lambda: shell.screen.rstrip().endswith("Go ahead? [y/N]"), lambda: shell.screen)
        assert "A command inside the session" in shell.screen
        assert not real.mocks["codex"].model_calls()
        shell.run(answer)
        time.sleep(2)
    eventually(lambda: real.received("codex", "b", "walnut"), lambda: shell.screen)


def test_a_session_that_waits_for_permission_is_listed_and_notified_once(
    clikae, real, terminal, notified
):
    real.tank("codex", "a")
    shell = terminal()
    shell.run("clikae codex a 'ESCALATE: touch ../outside'")
    terminal().run("clikae")
    await_live(clikae, shell, ("codex/a", "waiting"))
    assert clikae("statusline", "--waiting").out.endswith("  1 waiting\n")
    eventually(notified)
    time.sleep(5)  # both the supervisor and the board look again meanwhile
    assert [one["event"] for one in notified()] == ["waiting"]
