"""What the real engines record when a session changes directory, compacts, or begins with a
command.
"""

import os
import subprocess

from clikae.system.stdio_rpc import Exchange
from tests.harness import write
from tests.rig.records import row_of, steps_of, texts_of
from tests.rig.terminal import eventually

ID = "11111111-1111-4111-8111-111111111111"
WHERE = 'TOOL Bash {"command": "pwd"}'


def last_output(clikae, session):
    return [step["tool"]["output"] for step in steps_of(clikae, session) if step["tool"]][
        -1
    ].strip()


def test_after_cd_claude_resumes_and_is_carried_in_the_new_directory(clikae, real, terminal):
    real.tank("claude", "a")
    real.tank("claude", "b")
    real.tank("codex", "c")
    other = clikae.home / "elsewhere"
    other.mkdir()
    real.ask("claude", "a", "SAY walnut", "--session-id", ID)
    shell = terminal()
    shell.run(f"clikae resume {ID}")
    shell.wait_for("walnut", "❯")
    shell.submit("/cd ../elsewhere")
    shell.wait_for("Moved to")
    shell.submit("/exit")
    shell.wait_for_shell()

    assert clikae.spawn("resume", ID, "--", "-p", WHERE).code == 0
    assert last_output(clikae, ID) == str(other)
    assert clikae.spawn("to", "claude", "b", "--session", ID, "--yes", "--", "-p", WHERE).code == 0
    assert real.received("claude", ".b", "walnut")
    assert row_of(clikae, ID)["tank"] == "b"
    assert last_output(clikae, ID) == str(other)
    branch = clikae("branch", ID, "--at", 2, "--json").json["id"]
    assert clikae.spawn("resume", branch, "--", "-p", WHERE).code == 0
    assert last_output(clikae, branch) == str(other)
    shell.run(f"clear; clikae to codex c --session {ID}")
    eventually(
        lambda: real.received("codex", "c", "walnut", f"<cwd>{other}</cwd>"), lambda: shell.screen
    )


def test_claude_enters_a_worktree_and_leaves_it(clikae, real):
    real.tank("claude", "a")
    subprocess.run(
        "git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a",
        shell=True,
    )
    real.ask("claude", "a", 'TOOL EnterWorktree {"name": "w"}', "--session-id", ID)
    assert row_of(clikae, ID)["cwd"] == str(clikae.project / ".claude/worktrees/w")
    leave = 'TOOL ExitWorktree {"action": "remove"}'
    assert clikae.spawn("resume", ID, "--", "-p", leave, "--allowedTools", "ExitWorktree").code == 0
    assert row_of(clikae, ID)["cwd"] == str(clikae.project)


def test_two_compactions_in_one_claude_process(clikae, real, terminal):
    real.tank("claude", "a")
    shell = terminal()
    shell.run(f"clikae claude a -- --session-id {ID}")
    shell.wait_for("❯")

    def kinds():
        return (
            [step["kind"] for step in steps_of(clikae, ID)]
            if clikae("sessions", "--json").json
            else []
        )

    expected = []
    for text in ("SAY almond", "/compact", "SAY pecan", "/compact briefly", "SAY walnut"):
        shell.submit(text)
        expected += ["summary"] if text.startswith("/") else ["prompt", "reply"]
        eventually(lambda wanted=expected: kinds() == wanted, lambda: shell.screen)
    assert [step["text"] for step in steps_of(clikae, ID) if step["kind"] == "reply"] == [
        "almond",
        "pecan",
        "walnut",
    ]
    assert clikae("sessions", "pecan", "--json").json


def test_claudes_goal_is_the_prompt(clikae, real):
    real.tank("claude", "a")
    real.ask("claude", "a", "/goal make the osprey fly", "--session-id", ID)
    assert texts_of(clikae, ID)[:2] == ["/goal make the osprey fly", "Mock reply."]


def test_codexs_wrapper_citation_goal_and_change_of_directory(clikae, real):
    tank = real.tank("codex", "a")
    other = clikae.home / "elsewhere"
    other.mkdir()
    request = "SAY: Fixed.<oai-mem-citation>" + "a" * 80 + "</oai-mem-citation>"
    real.ask(
        "codex",
        "a",
        (
            "# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request for Codex:\n"
            f"{request}"
        ),
    )
    thread = clikae("sessions", "--json").json[0]["id"]
    assert texts_of(clikae, thread) == [request, "Fixed."]
    with Exchange(
        ["codex", "app-server"], os.environ | {"CODEX_HOME": str(tank)}, ".", 30
    ) as codex:
        client = {
            "clientInfo": {"name": "test", "version": "0"},
            "capabilities": {"experimentalApi": True},
        }
        codex.request("initialize", client)
        codex.request("thread/resume", {"threadId": thread})
        turn = {
            "threadId": thread,
            "cwd": str(other),
            "input": [{"type": "text", "text": "SAY: Moved."}],
        }
        codex.request("turn/start", turn)
        eventually(lambda: "Moved." in texts_of(clikae, thread))
        codex.request("thread/goal/set", {"threadId": thread, "objective": "make the osprey fly"})
        eventually(lambda: len(texts_of(clikae, thread)) > 5)
    assert [step["text"] for step in steps_of(clikae, thread) if step["kind"] == "prompt"][2:] == [
        "/goal make the osprey fly"
    ]
    assert row_of(clikae, thread)["cwd"] == str(other)


def test_a_skill_that_is_called_in_grok_is_a_prompt(clikae, real):
    write(
        real.tank("grok", "a") / "skills/fixit/SKILL.md",
        "---\nname: fixit\ndescription: Fix\n---\nBe a pecan.",
    )
    real.ask("grok", "a", "/fixit the osprey")
    assert real.received("grok", "a", "Be a pecan.")
    assert texts_of(clikae, clikae("sessions", "--json").json[0]["id"])[0] == "/fixit the osprey"


def test_grok_stays_in_its_directory_when_resumed_from_another(clikae, real, monkeypatch):
    real.tank("grok", "a")
    real.ask("grok", "a", "One")
    session = clikae("sessions", "--json").json[0]["id"]
    monkeypatch.chdir(clikae.home)
    where = 'MOCK:tool run_terminal_command {"command": "pwd", "description": "d"}'
    real.ask("grok", "a", where, "--resume", session, "--always-approve")
    assert row_of(clikae, session)["cwd"] == str(clikae.project)
    assert str(clikae.project) in last_output(clikae, session)
