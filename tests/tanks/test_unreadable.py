"""A file or folder that cannot be read is named. It is never taken for one that is not there."""

import pytest

from tests.faults.forks import killed_before
from tests.harness import write
from tests.tanks.conftest import state


@pytest.mark.parametrize("closed", [".bashrc", ".bashrc.d", ".config/fish", "sh"])
@pytest.mark.parametrize("command", ["rename claude a b -f", "remove claude a -f", "migrate -f"])
def test_start_up_files_that_may_hold_an_alias_stop_the_command(clikae, closed, command):
    clikae.claude("a")
    write(clikae.home / ".bashrc", 'for f in ~/sh/*; do . "$f"; done\n')
    for folder in (".bashrc.d", ".config/fish", "sh"):
        (clikae.home / folder).mkdir(parents=True)
    (clikae.home / closed).chmod(0)
    clikae.spawn_unprivileged(*command.split(), check=False).refuses(closed, "permission denied")
    assert clikae.tank("claude/a").joinpath(".claude.json").exists()


def test_a_folder_whose_parent_cannot_be_entered_is_not_migrated_as_a_new_tank(clikae, handmade):
    closed = clikae.home / "closed"
    closed.mkdir()
    handmade.rename(closed / "work")
    rc = write(clikae.home / ".bashrc", "alias cw='CLAUDE_CONFIG_DIR=~/closed/work claude'\n")
    closed.chmod(0)
    assert "left as it is: Cannot read" in clikae.spawn_unprivileged("migrate", "-f").err
    assert "clikae" not in rc.read_text()


@pytest.mark.parametrize("command", ["rename claude a z -f", "remove claude a -f", "doctor"])
def test_a_closed_folder_in_another_tank_is_named_and_stops_nothing(clikae, command):
    clikae.claude("a")
    closed = clikae.claude("b") / "backups"
    closed.mkdir(mode=0)
    (clikae.claude("c") / "skills").symlink_to(clikae.home / "gone")
    result = clikae.spawn_unprivileged(*command.split())
    assert result.code == 0
    assert f"Cannot read {closed}" in result.out + result.err
    assert command != "doctor" or "c/skills" in result.out


def test_a_script_that_cannot_be_searched_keeps_the_folder_in_place(clikae, handmade):
    write(clikae.home / "bin/nightly", "").chmod(0)
    assert "because ~/bin/nightly cannot be read" in clikae.spawn_unprivileged("migrate", "-n").out


def test_a_journal_that_cannot_be_read_is_kept_and_stops_other_operations(clikae, handmade):
    killed_before(".bashrc", ["migrate", "-f"])
    journal = clikae.store / "state/journal"
    journal.chmod(0)
    before = state(clikae.store / "profiles")
    result = clikae.spawn_unprivileged("init", "claude", "b", check=False)
    assert result.code == 1
    assert state(clikae.store / "profiles") == before
    assert f"Cannot read {journal}" in result.err
    journal.parent.chmod(0)
    assert f"Cannot read {journal}" in clikae.spawn_unprivileged("doctor").out
    journal.parent.chmod(0o700)
    journal.chmod(0o700)
    assert "Finished" in clikae("tanks").err


def test_a_move_is_not_taken_for_undone_while_its_folder_cannot_be_seen(clikae, handmade):
    killed_before(".bashrc", ["migrate", "-f"])
    write(clikae.home / ".bashrc", "# rewritten\n")
    tanks = clikae.store / "profiles/claude"
    tanks.chmod(0)
    assert "not undone yet" in clikae.spawn_unprivileged("version").err
    tanks.chmod(0o700)
    assert "Undid" in clikae("tanks").err
    assert (handmade / ".credentials.json").exists()
