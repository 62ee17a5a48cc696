import os
import time

import psutil
import pytest

from clikae.system.stdio_rpc import Exchange
from tests.harness import write
from tests.rig.terminal import eventually

ENGINES = ("claude", "codex", "grok")


def says(engine, text):
    """A prompt that does not hold the reply's words, so that only the reply can match."""
    return {"claude": "SAY-BACKWARDS ", "codex": "BACKWARDS: ", "grok": "MOCK:backwards "}[
        engine
    ] + text[::-1]


def texts(clikae, session_id):
    return [
        step["text"]
        for step in clikae("show", session_id, "--json").json["steps"]
        if step["kind"] == "prompt"
    ]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_word_from_a_reply_finds_and_resumes_the_session(
    clikae, real, terminal, monkeypatch, engine
):
    for name in ("a", "b"):
        real.tank(engine, name)
    real.ask(engine, "a", "Something else")
    elsewhere = clikae.home / "elsewhere"
    elsewhere.mkdir()
    monkeypatch.chdir(elsewhere)
    real.ask(engine, "b", says(engine, "It is a pelican of course"))
    monkeypatch.chdir(clikae.project)
    (row,) = clikae("sessions", "pelican", "--json").json
    assert row["tank"] == "b"
    assert row["cwd"] == str(elsewhere)
    assert row["snippet"] == "It is a pelican of course"

    shell = terminal()
    shell.run("clikae")
    shell.wait_for("q quit")
    shell.run("/pelican")
    eventually(
        lambda: clikae("sessions", "pelican", "--json").json[0]["live"] == "idle",
        lambda: shell.screen,
    )
    shell.wait_for("It is a pelican of course")
    shell.submit("And a walnut")
    eventually(lambda: real.received(engine, "b", "pelican", "And a walnut"), lambda: shell.screen)
    (running,) = clikae("ps", "--json").json
    assert psutil.Process(running["pid"]).cwd() == str(elsewhere)


NEEDS_PERMISSION = {
    "claude": (
        "--permission-mode manual",
        'TOOL Bash {"command": "touch x; sleep 5"}',
        "Do you want to proceed?",
        "1",
    ),
    "codex": (
        "-a on-request -s read-only",
        "ESCALATE: touch x; sleep 5",
        "Press enter to confirm",
        "y",
    ),
    "grok": (
        "",
        (
            'MOCK:tool run_terminal_command {"command": "touch x; sleep 5; exit 3", '
            '"description": "d"}'
        ),
        "1/4:select",
        "2",
    ),
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.with_and_without_proc
def test_the_board_shows_waiting_then_busy_then_idle_then_nothing(clikae, real, terminal, engine):
    real.tank(engine, "a")
    flags, prompt, dialog, yes = NEEDS_PERMISSION[engine]
    board = terminal()
    shell = terminal()
    board.run("clikae")
    shell.run(
        f'eval "$(clikae env {engine} a)"; {engine} {"--no-daemon" * (engine == "codex")} {flags}'
    )
    board.wait_for("Live", "idle")
    time.sleep(1)
    shell.submit(prompt)
    shell.wait_for(dialog)
    board.wait_for("waiting for permission")
    time.sleep(0.5)
    shell.press(yes)
    board.wait_for("busy")
    board.wait_for("idle")
    shell.tmux("respawn-pane", "-k")
    eventually(lambda: "Live" not in board.screen)


def test_codexs_reverts_and_forks_read_as_their_live_branch(clikae, real):
    tank = real.tank("codex", "a")
    real.ask("codex", "a", "one")
    thread = clikae("sessions", "--json").json[0]["id"]

    def go_on(verb, prompt):
        assert (
            clikae.spawn("codex", "--", "exec", "--skip-git-repo-check", verb, thread, prompt).code
            == 0
        )

    go_on("resume", "pecan")
    with Exchange(
        ["codex", "app-server"], os.environ | {"CODEX_HOME": str(tank)}, ".", 30
    ) as codex:
        codex.request(
            "initialize",
            {
                "clientInfo": {"name": "test", "version": "0"},
                "capabilities": {"experimentalApi": True},
            },
        )
        turns = codex.request("thread/resume", {"threadId": thread})["thread"]["turns"]
        codex.request("thread/revert", {"threadId": thread, "beforeTurnId": turns[1]["id"]})
    go_on("resume", "two")
    go_on("fork", "three")
    fork, parent = clikae("sessions", "one", "--json").json
    assert parent["id"] == thread
    assert texts(clikae, thread) == ["one", "two"]
    assert texts(clikae, fork["id"]) == ["one", "two", "three"]
    assert clikae("sessions", "pecan", "--json").json == []
    assert [row["id"] for row in clikae("clean", "--json", "-o", "0").json] == [fork["id"]]


def test_groks_rewind_reads_as_its_live_branch(clikae, real):
    tank = real.tank("grok", "a")
    with Exchange(
        ["grok", "agent", "stdio"], os.environ | {"GROK_HOME": str(tank)}, ".", 30
    ) as grok:
        grok.request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        session = {
            "sessionId": grok.request(
                "session/new", {"cwd": str(clikae.project), "mcpServers": []}
            )["sessionId"]
        }
        for text in ("one", "pecan", None, "two"):
            if text:
                grok.request(
                    "session/prompt", {**session, "prompt": [{"type": "text", "text": text}]}
                )
            else:
                grok.request(
                    "_x.ai/rewind/execute",
                    {**session, "targetPromptIndex": 1, "force": True, "mode": "conversation_only"},
                )
        eventually(lambda: texts(clikae, session["sessionId"]) == ["one", "two"])
    assert clikae("sessions", "pecan", "--json").json == []


def test_a_slash_command_that_prompts_claude_is_a_prompt(clikae, real):
    write(real.tank("claude", "a") / "commands/fixit.md", "Fix $ARGUMENTS")
    real.ask("claude", "a", "/fixit the osprey migration")
    assert texts(clikae, clikae("sessions", "osprey", "--json").json[0]["id"]) == [
        "/fixit the osprey migration"
    ]
