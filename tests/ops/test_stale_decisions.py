"""A change is checked again at the moment of acting, whatever happened while it waited."""

import fcntl
import subprocess

import pytest

from tests.harness import this_fleet, write
from tests.rig.terminal import eventually


@pytest.fixture
def session(clikae):
    clikae.stand_in("claude")
    write(clikae.store / "carry-notice-shown", "")
    clikae.claude("b")
    return clikae.session(clikae.claude("a"))


def tanks_of(clikae):
    return {row["profile"]: row["account"] for row in clikae("tanks", "--json").json}


def has_sessions(clikae, name):
    return any((clikae.store / "profiles/claude" / name).glob("projects/*/*.jsonl"))


@pytest.fixture
def watching(clikae):
    """Start `watch --auto`, and return it once it is watching."""
    write(clikae.store / "auto-relay-consent", "")
    command = [clikae.bin / "clikae", "watch", "claude", "a", "--auto"]
    started = []

    def start(*flags):
        watcher = subprocess.Popen(
            [*command, *flags],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        started.append(watcher)
        assert any("Watching" in line for line in watcher.stdout)
        return watcher

    yield start
    for watcher in started:
        with watcher:
            watcher.kill()


@pytest.mark.parametrize("flags", [(), ("--to", "b")])
@pytest.mark.parametrize("made_solo", ["a", "b"])
def test_watch_moves_nothing_across_a_solo_mark_that_came_later(
    clikae, session, watching, made_solo, flags
):
    watcher = watching(*flags)
    clikae("solo", "claude", made_solo)
    session.limit()
    assert "To go back into it" in watcher.stdout.read()
    assert watcher.wait() == 0
    assert not has_sessions(clikae, "b")


def test_to_proposes_again_after_its_source_was_made_solo(clikae, session, terminal):
    shell = terminal()
    shell.run("clikae to b")
    shell.wait_for("Go ahead?")
    clikae("solo", "claude", "a")
    shell.run("p")
    shell.wait_for("Carry to")
    shell.run("1")
    eventually(lambda: shell.screen.count("Go ahead?") == 2, lambda: shell.screen, timeout=10)


def test_watch_follows_a_tank_that_is_renamed(clikae, session, watching):
    watcher = watching()
    clikae("rename", "claude", "a", "z", "-f")
    session.continued_in(clikae.tank("claude/z")).limit()
    assert "claude/z → claude/b" in watcher.stdout.read()


@pytest.mark.parametrize("change", ["rename claude b z -f", "remove claude b -f", "solo claude b"])
def test_to_makes_nothing_if_its_target_changes_while_it_asks(clikae, session, terminal, change):
    shell = terminal()
    shell.run("clikae to b")
    shell.wait_for("Go ahead?")
    clikae(*change.split())
    before = tanks_of(clikae)
    shell.run("y")
    assert shell.wait_for("[ FAIL ]").count("[ FAIL ]") == 1
    assert tanks_of(clikae) == before
    assert not has_sessions(clikae, "b")
    assert not has_sessions(clikae, "z")


def test_the_board_makes_nothing_if_its_target_is_renamed_while_it_asks(clikae, session, terminal):
    shell = terminal()
    shell.run("clikae")
    shell.wait_for("Remember the word walnut.")
    shell.press("r")
    shell.wait_for("From claude/a to:", "resume:")
    clikae("rename", "claude", "b", "z", "-f")
    shell.press("Enter")
    assert "Traceback" not in shell.wait_for("claude/b", "meanwhile", "Tanks")
    assert sorted(tanks_of(clikae)) == ["a", "z"]


@pytest.mark.parametrize("command", ["remove claude b", "rename claude b y"])
def test_a_yes_does_not_apply_to_another_tank_that_has_taken_the_name(
    clikae, session, terminal, command
):
    shell = terminal()
    shell.run(f"clikae {command}")
    shell.wait_for("[y/N]")
    clikae("rename", "claude", "b", "z", "-f")
    clikae("rename", "claude", "a", "b", "-f")
    shell.run("y")
    shell.wait_for("renamed or removed meanwhile")
    assert tanks_of(clikae) == {"b": "a@example.com", "z": "b@example.com"}


def test_a_wake_follows_a_rename(clikae, session, terminal):
    session.limit(resets_in=6)
    shell = terminal()
    shell.run("clikae wake claude a")
    shell.wait_for("Waiting for claude/a")
    clikae("rename", "claude", "a", "z", "-f")
    shell.wait_for("The limit has reset", "on claude/z")


def test_a_command_says_that_it_waits_for_the_stores_lock(clikae, session):
    with write(clikae.store / "state/lock", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with subprocess.Popen(
            [clikae.bin / "clikae", "solo", "claude", "a"], stderr=subprocess.PIPE, text=True
        ) as command:
            assert "Waiting for the store's lock" in command.stderr.readline()
            fcntl.flock(lock, fcntl.LOCK_UN)
    assert command.returncode == 0


def test_naming_a_target_does_not_open_a_binding_that_came_later(clikae, session, watching):
    watcher = watching("--to", "b")
    clikae("bind", "claude", "a")
    session.limit()
    assert "not to claude/b, so it was not carried" in watcher.stdout.read()
    assert not has_sessions(clikae, "b")


@pytest.mark.parametrize("change", ["solo claude a", "bind claude a"])
def test_the_board_leaves_only_a_boundary_that_it_has_shown(clikae, session, terminal, change):
    shell = terminal()
    shell.run("clikae")
    shell.wait_for("Remember the word walnut.", "ready")
    shell.press("r")
    shell.wait_for("From claude/a to:", "resume:")
    clikae(*change.split())
    shell.press("Enter")
    shell.wait_for("Something changed meanwhile")
    assert not has_sessions(clikae, "b")
    shell.press("r")
    shell.wait_for("From claude/a to:", "resume:")
    shell.press("Enter")
    shell.wait_for("Carried")


def test_a_new_tank_is_not_taken_for_a_deleted_one_whose_inode_it_got(clikae):
    for _ in range(20):
        folder = clikae.tank("claude/old")
        old = this_fleet().named("old")
        folder.rmdir()
        folder = clikae.tank("claude/new")
        assert this_fleet().find_again(old) is None
        folder.rmdir()


def test_escape_cancels_a_rename_that_waits_for_the_lock(clikae, session, terminal):
    shell = terminal()
    shell.run("clikae")
    shell.wait_for("Remember the word walnut.")
    with write(clikae.store / "state/lock", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shell.press("a")
        shell.wait_for("Its new name")
        shell.run("zed")
        shell.wait_for("Waiting for the store's lock")
        shell.press("Escape")
        eventually(lambda: "Rename claude/a" not in shell.screen)
    shell.press("s")  # it takes the lock after the rename would have
    shell.wait_for("Solo")
    assert sorted(tanks_of(clikae)) == ["a", "b"]
