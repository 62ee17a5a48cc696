"""A day's work on the board, in a real tmux, with six sessions of the real engines."""

import json
import re
import subprocess
import time

import pytest

import clikae as api
from clikae.agents.client import pane_of
from clikae.model import formatting
from clikae.relay.brief_facts import GO_ON
from tests.agents.test_real_agents import runs, start  # noqa: F401
from tests.harness import this_fleet, write
from tests.rig.terminal import eventually


def new_session(tmux, engine_steps, prompt, branch=""):
    shell = tmux.shell
    shell.press("1", "o")
    shell.wait_for("New session", "the first prompt")
    shell.press(*["Right"] * engine_steps, "Tab", "Tab")
    shell.type(branch)
    shell.press("Tab")
    shell.run(prompt)


def live_rows(shell):
    return len(re.findall("│[❯ ] [◆◈◇✗]", shell.screen))


def launch(tmux, tank, engine, prompt):
    """Enter on a tank, and a first prompt in the window that opens."""
    shell = tmux.shell
    tmux.select(f" {tank} ", f" {engine} ")
    shell.press("Enter")
    eventually(lambda: "? keys" not in shell.screen)
    shell.wait_for({"claude": "❯", "codex": "›", "grok": "Grok"}[engine])
    time.sleep(2)
    shell.submit(prompt)


@pytest.mark.timeout(420)
def test_a_day_without_leaving_the_board(clikae, real, start, users_tmux):  # noqa: F811
    for engine, name in (("claude", "a"), ("claude", "b"), ("codex", "c"), ("grok", "g")):
        real.tank(engine, name)
    write(clikae.project / "tax.py", "rate = 1\n")
    tmux = users_tmux()
    shell = tmux.shell

    # Six sessions: three launched, one typed by hand, and two new ones with a first prompt.
    launch(tmux, "a", "claude", "Remember the walnut")
    eventually(lambda: real.received("claude", "a", "walnut"))
    limited = tmux("display", "-p", "-t", "mine", "#{window_id}").strip()
    tmux.back_to_board()
    for tank, engine, prompt in (("c", "codex", "About pecans"), ("g", "grok", "About hazels")):
        launch(tmux, tank, engine, prompt)
        eventually(lambda: real.received(engine, tank, prompt))  # noqa: B023
        tmux.back_to_board()
    by_hand = f"CLAUDE_CONFIG_DIR={clikae.tank('claude/b')} claude --permission-mode manual"
    tmux("new-window", "-n", "by hand", by_hand)
    shell.wait_for("❯")
    time.sleep(2)
    edit = {"file_path": str(clikae.project / "vat.py"), "content": "vat = 20\n"}
    shell.submit(f"TOOL Write {json.dumps(edit)}")
    shell.wait_for("Do you want to")
    tmux.back_to_board()
    new_session(tmux, 2, runs("codex", "echo >approved"))
    shell.wait_for("project is at work on codex/c", timeout=60)
    new_session(tmux, 3, "About almonds")
    shell.wait_for("project-2 is at work on grok/g", timeout=60)
    eventually(lambda: len(clikae("ps", "--json").json) == 6, lambda: clikae("ps").out)
    shell.wait_for("2 waiting")
    assert tmux.title == "(2 waiting) clikae"

    # Jump to one that waits, answer it there, and come back.
    tmux.select("claude/b", "waiting")
    shell.press("Enter")
    eventually(lambda: "? keys" not in shell.screen and "Do you want to" in shell.screen)
    shell.press("1")
    eventually((clikae.project / "vat.py").exists)
    shell.press("C-b", "l")
    shell.wait_for("1 waiting")

    # Approve another from the board.
    tmux.select("project:", "waiting")
    shell.press("y")
    shell.wait_for("Allow project?", "echo >approved")
    shell.press("Enter")
    eventually((clikae.project / "approved").exists)

    # Move a third at its limit, in its own window.
    real.run_dry("claude", "a")
    tmux("select-window", "-t", limited)
    shell.submit("And the chestnut")
    tmux.back_to_board()
    tmux.select("claude/a", "at a limit")
    windows = tmux.windows
    shell.press("r")
    shell.wait_for("It goes on in its own terminal")
    shell.press("Enter")
    shell.wait_for("vendor's terms")
    shell.press("Enter")
    eventually(lambda: real.received("claude", "b", "walnut", "chestnut", GO_ON), timeout=60)
    assert tmux.windows == windows

    # Find the session that edited a file, read it, and see what it cost.
    shell.press("/")
    shell.type("file:vat.py")
    shell.wait_for("Found 1")
    shell.press("Tab", "Space")
    screen = shell.wait_for("Write  vat.py  +1", "+ vat = 20", "(estimate)")
    (found,) = clikae("sessions", "file:vat.py", "--json").json
    assert f"{formatting.dollars(found['cost'])} (estimate)" in screen
    shell.press("q", "U")
    shell.wait_for("in 30 days", "■ claude/b")

    # Close all six.
    shell.press("H")
    eventually(lambda: live_rows(shell) == 6, lambda: shell.screen)
    for left in reversed(range(6)):
        shell.press("5", "K")
        shell.wait_for("No, leave it running")
        shell.press("Down", "Enter")
        eventually(lambda left=left: live_rows(shell) == left, lambda: shell.screen)
    assert clikae("ps", "--json").json == []
    eventually(lambda: tmux.windows == ["board"], lambda: tmux.windows)


@pytest.mark.parametrize("engine", ["claude", "codex", "grok"])
def test_r_moves_an_agent_and_its_window_stays(clikae, real, start, users_tmux, engine):  # noqa: F811
    real.tank(engine, "b")
    agent = start(engine)
    agent.ask("walnut")
    write(clikae.store / "carry-notice-shown", "")
    tmux = users_tmux()
    shell = tmux.shell
    tmux.select("one:")
    shell.press("Enter")
    eventually(lambda: tmux.windows == ["board", "one"] and "? keys" not in shell.screen)
    shell.wait_for("walnut")
    tmux.back_to_board()
    shell.press("r")
    shell.wait_for("It goes on in its own terminal")
    shell.press("Enter")
    shell.wait_for("Moved", timeout=60)
    assert agent.ask("almond", timeout=60).outcome == "completed"
    assert real.received(engine, "b", "walnut", "almond")
    assert not real.received(engine, "b", GO_ON)
    tmux.select("one:", f"{engine}/b")
    shell.press("Enter")
    eventually(lambda: "? keys" not in shell.screen)
    assert pane_of(this_fleet().store, "one").is_watched()
    assert tmux.windows == ["board", "one"]


def test_a_new_session_in_a_worktree(clikae, real, start, users_tmux):  # noqa: F811
    real.tank("claude", "a")
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
    for words in (["init", "-q"], [*identity, "commit", "-q", "--allow-empty", "-m", "First"]):
        subprocess.run(["git", *words], check=True)
    tmux = users_tmux()
    new_session(tmux, 0, "About walnuts", branch="fix/tax")
    eventually(lambda: "fix-tax" in tmux.windows, lambda: tmux.shell.screen, 60)
    if "at work" not in tmux.shell.screen:  # claude asks whether to trust the new folder
        tmux.shell.wait_for("trust")
        time.sleep(1)
        tmux.shell.press("Down", "Enter")
    eventually(lambda: real.received("claude", "a", "About walnuts"), lambda: tmux.shell.screen)
    assert api.Agent("fix-tax").status()["cwd"] == f"{clikae.project}-fix-tax"
    tmux.back_to_board()
    tmux.select("fix-tax:", "fix/tax", " project ")


def open_codex_by_hand(real, tmux, tank, window, prompt):
    tmux("new-window", "-n", window, f"CODEX_HOME={tank} codex")
    tmux.shell.wait_for("›")
    time.sleep(2)
    before = len(real.mocks["codex"].model_calls())
    tmux.shell.submit(prompt)
    eventually(lambda: len(real.mocks["codex"].model_calls()) > before)
    time.sleep(1)
    tmux.back_to_board()


def test_codex_sessions_that_one_server_holds_are_told_apart_and_closed(
    clikae, real, users_tmux, short_store
):
    tank = real.tank("codex", "c")
    tmux = users_tmux()
    shell = tmux.shell
    for nut in ("pecans", "hazels"):
        open_codex_by_hand(real, tmux, tank, nut, f"About {nut}")
        [found] = clikae("sessions", nut, "--json").json
        clikae("mark", found["id"], "--name", f"Of {nut}")
    named = re.compile("◇ Of (?:pecans|hazels)")
    eventually(lambda: len(named.findall(shell.screen)) == 2, lambda: shell.screen)
    for nut in ("pecans", "hazels"):
        tmux.select("◇", f"Of {nut}")
        shell.press("Enter")
        eventually(lambda: "? keys" not in shell.screen, lambda: shell.screen)
        assert f"About {nut}" in shell.screen
        tmux.back_to_board()
    shell.press("K")
    shell.wait_for("No, leave it running")
    shell.press("Down", "Enter")
    eventually(lambda: tmux.windows == ["board", "pecans"], lambda: shell.screen)


def test_a_name_that_codex_gives_an_idle_session_reaches_its_row(real, users_tmux, short_store):
    tank = real.tank("codex", "c")
    tmux = users_tmux()
    open_codex_by_hand(real, tmux, tank, "one", "About pecans")
    tmux.shell.wait_for("◇")
    names = tank / "session_index.jsonl"
    eventually(lambda: names.exists() and names.read_text())
    with names.open("a") as file:
        file.write(names.read_text().replace("Mock generated title", "Named later"))
    real.tank("codex", "d")  # a change in the store makes the board read the sessions at once
    tmux.shell.wait_for("◇ Named later")


def test_the_user_chooses_between_codex_terminals_that_look_alike(real, users_tmux, short_store):
    tank = real.tank("codex", "c")
    tmux = users_tmux()
    shell = tmux.shell
    for window in ("one", "two"):
        open_codex_by_hand(real, tmux, tank, window, "About pecans")
    # The rows change places as their turns end, so the cursor waits until both have.
    eventually(lambda: shell.screen.count(" ◇ ") == 2, lambda: shell.screen)
    tmux.select("◇")
    shell.press("K")
    shell.wait_for("No, leave it running")
    shell.press("Down", "Enter")
    shell.wait_for("which of these terminals", "(tmux mine %1)", "(tmux mine %2)")
    shell.press("Down", "Enter")
    eventually(lambda: tmux.windows == ["board", "one"], lambda: shell.screen)
