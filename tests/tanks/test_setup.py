"""`clikae setup` and `clikae login`, with a stand-in for the vendor's sign-in."""

import json
import sys

import pytest

from tests.harness import snapshot, write

SIGN_IN = f"""#!{sys.executable} -I
import json, os, sys
assert sys.argv[1:3] == ["auth", "login"]
if "--fail" in sys.argv:
    sys.exit(1)
account = {{"emailAddress": os.environ.get("WHO", "new") + "@example.com"}}
json.dump({{"oauthAccount": account}}, open(os.environ["CLAUDE_CONFIG_DIR"] + "/.claude.json", "w"))
"""


@pytest.fixture
def first(clikae):
    """A user with one login, which has some set-up of its own."""
    clikae.stand_in("claude", script=SIGN_IN)
    home = clikae.claude("first", path=clikae.home / ".claude")
    write(home / "CLAUDE.md", "Be brief.")
    write(home / "settings.json", {"theme": "dark"})
    write(home / "skills/diary/SKILL.md", "Mine.")
    servers = {"docs": {"command": "serve"}, "bank": {"command": "serve", "env": {"KEY": "x"}}}
    state = json.loads((clikae.home / ".claude.json").read_text())
    write(clikae.home / ".claude.json", state | {"mcpServers": servers})
    write(clikae.home / ".bashrc", "# mine\n")
    return home


def kept(clikae):
    return {
        path: data for path, data in snapshot(clikae.home).items() if "/.cache" not in str(path)
    }


def test_login_makes_the_tank_signs_in_and_says_who(clikae, first):
    done = clikae.spawn("login", "claude", "work", ANTHROPIC_API_KEY="made-up")
    assert "claude/work is signed in as new@example.com" in done.out
    assert "already" not in done.err
    again = clikae.spawn("login", "claude/spare")
    assert "already signed in to claude/work" in again.err
    assert "as me@example.com" in clikae.spawn("login", "claude", "spare", WHO="me").out


def test_a_sign_in_that_cannot_finish_says_so(clikae, first):
    failed = clikae.spawn("login", "claude", "work", "--", "--fail", check=False)
    assert failed.code == 1
    assert "clikae login claude work" in failed.err
    assert clikae.states()["claude/work"] == "signed_out"
    assert clikae.spawn("login", "codex", "work", check=False).code == 127
    clikae.spawn("login", "claude", "a b", check=False).refuses("name")
    assert list(clikae.states()) == ["claude/work", "claude/default"]


def test_with_no_terminal_setup_only_shows_what_it_would_change(clikae, first):
    clikae.claude("work")
    write(clikae.home / ".zshrc", "alias old='CLAUDE_CONFIG_DIR=~/.claude-old claude'\n")
    before = kept(clikae)
    shown = clikae("setup").out
    for words in ("first@example.com", "claude/old", "~/.bashrc", "cleanupPeriodDays", "auto safe"):
        assert words in shown
    assert kept(clikae) == before


def test_setup_is_safe_to_run_again_and_can_be_undone(clikae, first):
    work = clikae.claude("work")
    client = clikae.claude("client")
    clikae("bind", "claude", "client")
    clikae("setup", "--yes")
    assert clikae("auto").out.startswith("safe")
    assert "standby" not in clikae("fuel", "--why").out
    assert "Be brief." in (work / "CLAUDE.md").read_text()
    assert json.loads((work / "settings.json").read_text()) == {
        "theme": "dark",
        "cleanupPeriodDays": 36500,
    }
    assert list(json.loads((work / ".claude.json").read_text())["mcpServers"]) == ["docs"]
    assert json.loads((client / "settings.json").read_text()) == {"cleanupPeriodDays": 36500}
    assert "mcpServers" not in (client / ".claude.json").read_text()

    before = kept(clikae)
    assert "[ DONE ]" not in clikae("setup", "--yes").out
    assert kept(clikae) == before
    assert all(row["ok"] for row in clikae("doctor", "--json").json if row["check"] == "aliases")

    clikae("setup", "--undo")
    assert (clikae.home / ".bashrc").read_text() == "# mine\n"
    assert not list((clikae.store / "shell").iterdir())
    assert "nothing in your shell" in clikae("setup", "--undo").out


@pytest.mark.parametrize("line", ["alias claude=~/bin/claude", "claude () { :; }"])
def test_setup_leaves_a_users_own_claude_alone(clikae, first, line):
    write(clikae.home / ".bashrc", f"alias claude-x=ls\r\n{line}\r\n")
    done = clikae("setup", "--yes")
    assert "~/.bashrc:2 has your own `claude`" in done.err
    assert "Send plain codex, grok, kimi, opencode through" in done.out


def test_a_step_that_fails_does_not_stop_the_others(clikae, first):
    clikae.claude("work")
    (clikae.home / ".bashrc").chmod(0o444)
    done = clikae("setup", "--yes", check=False)
    assert (done.code, ".bashrc" in done.err) == (1, True)
    assert clikae("auto").out.startswith("safe")


def test_a_clients_account_is_bound_as_it_is_added(clikae, first, terminal):
    clikae.claude("work")
    clikae("setup", "--yes")
    (clikae.home / "Acme Co").mkdir()
    shell = terminal()
    shell.run("clikae setup")
    for question, answer in [
        ("Add an account? [y/N]", "y"),
        ("A name for it", "Acme"),
        ("their folder", "~/nowhere"),
        ("is not a directory", "~/Acme\\ Co"),
        ("Let it have what your other tanks share", "n"),
    ]:
        shell.wait_for(question)
        shell.run(answer)
    shell.wait_for("claude/Acme is signed in as new@example.com")
    assert clikae("bind", "--json").json[0]["directory"] == str(clikae.home / "Acme Co")
    clikae.spawn("claude", "Acme", "auth", "login")
    given = [path.read_text() for path in clikae.tank("claude/Acme").iterdir() if path.is_file()]
    assert not (clikae.tank("claude/Acme") / "skills/diary").exists()
    assert not any(word in text for text in given for word in ("Be brief", "dark", "docs"))


def test_n_on_the_board_signs_in_and_the_board_comes_back(clikae, first, terminal):
    shell = terminal()
    shell.run("clikae")
    shell.wait_for("To add a second account")
    shell.press("n")
    shell.wait_for("make it")
    shell.run("work")
    shell.wait_for("claude/work is signed in as", "Tanks")


def test_the_empty_board_leads_to_setup(clikae, terminal):
    assert "clikae setup" in clikae().out
    shell = terminal()
    shell.run("clikae")
    shell.wait_for("press S")
    shell.press("S")
    shell.wait_for("No login was found", "Send plain claude")
