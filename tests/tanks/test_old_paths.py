"""What still names a folder after it has moved."""

import os

import pytest

from tests.faults.forks import killed_before
from tests.harness import write

V = "CLAUDE_CONFIG_DIR"


def link_findings(clikae):
    return [
        row for row in clikae("doctor", "--json").json if row["check"] == "links" and not row["ok"]
    ]


def test_the_old_path_leads_to_the_tank_until_the_tank_is_removed(clikae, handmade):
    assert "a link takes its place" in clikae("migrate", "-f").out
    assert handmade.samefile(clikae.store / "profiles/claude/work")
    assert clikae("rename", "claude", "work", "job", "-f").err == ""
    assert handmade.samefile(clikae.store / "profiles/claude/job")
    assert [row["profile"] for row in clikae("tanks", "--json").json] == ["job"]
    assert [row["tank"] for row in clikae("sessions", "--json").json] == ["job"]
    assert link_findings(clikae) == []
    clikae("init", "claude", "again", "--from", handmade, check=False).refuses(
        "already the tank claude/job"
    )
    assert "~/.claude-work" in clikae("remove", "claude", "job", "-f").err
    assert not os.path.lexists(handmade)


def test_a_process_on_the_old_path_holds_the_tank(clikae, handmade, running):
    clikae("migrate", "-f")
    running(**{V: str(handmade)})
    clikae("rename", "claude", "work", "job", "-f", check=False).refuses("in use by")


@pytest.mark.parametrize("command", ["rename claude work job", "remove claude work"])
def test_what_the_user_has_since_put_at_the_old_path_is_theirs(clikae, handmade, command):
    clikae("migrate", "-f")
    handmade.unlink()
    other = clikae.claude("other")
    handmade.symlink_to(other)
    assert clikae(*command.split(), "-f").code == 0
    assert handmade.samefile(other)


def test_doctor_mends_the_link_after_another_program_renames_the_tank(clikae, handmade):
    clikae("migrate", "-f")
    tank = clikae.tank("claude/work").rename(clikae.store / "profiles/claude/job")
    [finding] = link_findings(clikae)
    assert os.system(finding["remedy"].split("`")[1]) == 0
    assert handmade.samefile(tank)


def test_a_folder_made_at_the_old_path_after_a_kill_is_kept_and_named(clikae, handmade):
    killed_before(".bashrc", ["migrate", "-f"])
    mark = write(handmade / "mark", "")
    said = clikae("tanks").err
    assert "Finished" in said
    assert f"{handmade} has been made again" in said
    assert mark.exists()


def test_rename_says_that_the_old_path_has_gone_and_leaves_no_second_tank(clikae):
    tank = clikae.claude("work")
    session = clikae.session(tank)
    write(session.path.with_suffix("") / "tool-results/big.txt", "output")
    result = clikae("rename", "claude", "work", "job", "-f")
    assert "~/.clikae/profiles/claude/work no longer exists" in result.out
    assert "1 session" in result.err
    assert "tool results" in result.err
    assert "~/.clikae/profiles/claude/job" in result.err
    assert os.listdir(tank.parent) == ["job"]


def test_rename_names_the_projects_that_direnv_and_mise_know(clikae):
    tank = clikae.claude("work")
    envrc = write(clikae.home / "api/.envrc", f"export {V}={tank}\n")
    write(clikae.home / ".local/share/direnv/allow/0123", f"{envrc}\n")
    tracked = clikae.home / ".local/state/mise/tracked-configs"
    tracked.mkdir(parents=True)
    (tracked / "4567").symlink_to(write(clikae.home / "web/mise.toml", f'[env]\n{V} = "{tank}"\n'))
    write(clikae.project / ".envrc", f"export {V}={tank}\n")
    said = clikae("rename", "claude", "work", "job", "-f").err
    assert "~/project/.envrc:1 still names" in said
    assert "~/api/.envrc:1 still names" in said
    assert "~/web/mise.toml:2 still names" in said
