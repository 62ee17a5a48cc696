"""A limit in a live terminal, on the real opencode and kimi."""

import pytest

from clikae.relay.brief_facts import GO_ON, TAKE_OVER
from tests.failover.test_real_limits import replied
from tests.harness import write
from tests.rig.terminal import eventually

READY = {"opencode": "ctrl+p", "kimi": "│ >"}


def show_tmux(shell):
    """The test's shell hides its tmux, as a terminal without one would."""
    shell.run(f"export TMUX={shell.tmux('display', '-p', '#{socket_path},#{pid},0').strip()}")


def open_sessions(clikae, *keys):
    return [tuple(row[key] for key in keys) for row in clikae("ps", "--json").json]


def hit_a_limit(clikae, real, shell, engine):
    shell.run(f"clikae {engine} a")
    shell.wait_for(READY[engine], timeout=60)
    shell.submit("Remember the walnut")
    replied(clikae, f"{engine}/a")
    idle = [(clikae("sessions", "--json").json[0]["id"], "idle")]
    eventually(lambda: open_sessions(clikae, "session", "state") == idle)
    real.run_dry(engine, "a")
    shell.submit("Now the almond")


@pytest.mark.parametrize("engine", ["opencode", "kimi"])
def test_the_work_moves_with_no_key_pressed(clikae, real, terminal, engine):
    real.tank(engine, "a")
    for record in real.tank(engine, "b").glob("workspace-trust/*"):
        record.unlink()
    clikae("auto", "safe")
    shell = terminal()
    show_tmux(shell)
    hit_a_limit(clikae, real, shell, engine)
    heard = ("Remember the walnut", "Now the almond", GO_ON)
    eventually(lambda: real.received(engine, "b", *heard), lambda: shell.screen, 60)
    replied(clikae, f"{engine}/b")
    shell.wait_for(GO_ON[:30])
    eventually(lambda: clikae.states() == {f"{engine}/a": "dry", f"{engine}/b": "ready"})


def test_outside_tmux_kimis_prompt_is_left_to_the_user(clikae, real, terminal):
    real.tank("kimi", "a")
    real.tank("kimi", "b")
    clikae("auto", "safe")
    shell = terminal(size=(200, 60))
    hit_a_limit(clikae, real, shell, "kimi")
    eventually(lambda: open_sessions(clikae, "tank") == [("b",)])
    history = shell.tmux("capture-pane", "-p", "-J", "-S", "-200")
    assert f"type it yourself: {GO_ON}" in history
    assert real.mocks["kimi"].model_calls("b") == []


def test_nothing_is_pasted_into_kimis_dialog(clikae, real, terminal):
    for record in real.tank("kimi", "b").glob("workspace-trust/*"):
        record.unlink()
    clikae.session(clikae.claude("a"), "Remember the walnut")
    write(clikae.store / "carry-notice-shown", "")
    shell = terminal()
    show_tmux(shell)
    shell.run("clikae to kimi b")
    shell.wait_for("Trust this folder?")
    eventually(lambda: clikae("ps", "--json").json)
    assert not list(clikae.tank("kimi/b").glob("workspace-trust/*"))
    assert real.mocks["kimi"].model_calls() == []
    shell.press("Enter")
    eventually(lambda: real.received("kimi", "b", "walnut", TAKE_OVER), lambda: shell.screen)


@pytest.mark.long
def test_an_unused_opencode_is_not_given_anothers_session(clikae, real, terminal):
    real.tank("opencode", "a")
    for _ in range(2):
        shell = terminal()
        shell.run("clikae opencode a")
        shell.wait_for(READY["opencode"], timeout=60)
    shell.submit("Remember the walnut")
    replied(clikae, "opencode/a")
    session = clikae("sessions", "--json").json[0]["id"]
    eventually(
        lambda: (
            [one for _, one in sorted(open_sessions(clikae, "pid", "session"))] == [None, session]
        )
    )


def test_a_kimi_is_not_given_a_session_that_was_carried_in(clikae, real, terminal):
    for name, prompt in (("a", "Remember the walnut"), ("b", "Remember the pecan")):
        real.tank("kimi", name)
        shell = terminal()
        shell.run(f"clikae kimi {name}")
        shell.wait_for(READY["kimi"])
        shell.submit(prompt)
        replied(clikae, f"kimi/{name}")
    before = set(open_sessions(clikae, "tank", "session"))
    clikae("relay", "kimi", "b", "a", "--no-launch")
    assert set(open_sessions(clikae, "tank", "session")) == before
    assert all(session for _, session in before)


def test_a_prompt_that_could_not_be_pasted_is_given_back(clikae, real, terminal):
    for record in real.tank("kimi", "a").glob("workspace-trust/*"):
        record.unlink()
    shell = terminal()
    show_tmux(shell)
    shell.run("clikae kimi a -- --first-prompt=walnut")
    shell.wait_for("Trust this folder?")
    shell.press("Escape")
    shell.wait_for("never sent")


@pytest.mark.parametrize("engine", ["opencode", "kimi"])
@pytest.mark.long
def test_a_continued_session_is_open_at_once_and_moves_from_inside(clikae, real, terminal, engine):
    real.tank(engine, "a")
    real.tank(engine, "b")
    write(clikae.store / "carry-notice-shown", "")
    real.ask(engine, "a", "Remember the walnut")
    [session] = [row["id"] for row in clikae("sessions", "--json").json]
    assert clikae("clean", "--older-than", "0", "--json").json
    shell = terminal()
    shell.run(f"clikae {engine} a -- --continue")
    shell.wait_for(READY[engine], "Remember the walnut", timeout=60)
    assert open_sessions(clikae, "tank", "session") == [("a", session)]
    assert clikae("clean", "--older-than", "0", "--json").json == []
    shell.type("!")
    shell.submit(f"{clikae.bin}/clikae to b")
    moved = [("b", session)]
    eventually(lambda: open_sessions(clikae, "tank", "session") == moved, lambda: shell.screen, 60)


def test_clean_offers_nothing_that_a_kimi_may_have_open(clikae, real, terminal):
    real.tank("kimi", "a")
    real.ask("kimi", "a", "Remember the walnut")
    shell = terminal()
    shell.run("clikae kimi a -- --session")
    eventually(lambda: open_sessions(clikae, "session") == [(None,)])
    assert clikae("clean", "--older-than", "0", "--json").json == []
