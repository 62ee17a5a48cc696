"""Files that the gauge, an agent or a job cannot read."""

import json

from clikae.mail.service import MailService
from tests.harness import this_fleet, write


def agent(clikae, name):
    entry = {"format": 1, "tank": "claude/a", "cwd": str(clikae.project), "ended": "suspended"}
    return write(clikae.store / "agents" / name / "agent.json", entry)


def test_one_unreadable_folder_of_sessions_is_named_and_the_rest_are_read(clikae):
    tank = clikae.claude("a")
    clikae.session(tank).limit()
    (tank / "projects/locked").mkdir(0)
    [row] = clikae.spawn_unprivileged("fuel", "--json").json
    (tank / "projects/locked").chmod(0o700)
    assert row["state"] == "dry"
    assert ["projects/locked" in problem for problem in row["problems"]] == [True]


def test_an_adopted_tank_whose_disk_is_gone_is_never_the_reserve(clikae):
    clikae.session(clikae.claude("a")).limit()
    clikae.stand_in("claude", "codex")
    folder = write(
        clikae.home / "disk/codex/config.toml", 'cli_auth_credentials_store = "keyring"'
    ).parent
    assert clikae("init", "codex", "far", "--from", folder).code == 0
    folder.parent.rename(clikae.home / "unmounted")
    assert "is gone" in clikae.fuel()["codex/far"]["problems"][0]
    clikae("to", "--no-launch", check=False).refuses("No tank can take over")


def test_an_unreadable_agent_is_named_and_the_others_are_listed(clikae):
    clikae.claude("a")
    agent(clikae, "fine")
    locked = agent(clikae, "locked").parent
    locked.chmod(0)
    result = clikae.spawn_unprivileged("agent", "ps", "--json")
    locked.chmod(0o700)
    assert [row["name"] for row in result.json] == ["fine"]
    assert "agents/locked" in result.err


def test_an_agents_mail_to_one_that_may_be_solo_waits_for_a_yes(clikae):
    clikae.claude("a")
    agent(clikae, "sender")
    agent(clikae, "damaged").write_text("{torn")
    MailService(this_fleet(), "sender", is_agent=True).send("damaged", "Hello", "key")
    assert [request["tool"] for request in clikae("agent", "pending", "--json").json] == ["mail"]


def test_a_burn_does_not_run_without_deny_rules_that_it_cannot_read(clikae):
    clikae.claude("a")
    clikae.stand_in("claude")
    write(
        clikae.project / ".claude/settings.json", {"permissions": {"deny": ["Read(.env)"]}}
    ).chmod(0)
    clikae.spawn_unprivileged(
        "burn", "claude", "a", "--artifact", "out", "--prompt", "Hi", check=False
    ).refuses("settings.json")


def test_an_unreadable_folder_inside_the_artifact_does_not_fail_a_burn(clikae):
    clikae.claude("a")
    clikae.stand_in("claude", script="#!/bin/sh\necho x > made\n")
    locked = clikae.project / "locked"
    locked.mkdir(0)
    result = clikae.spawn_unprivileged(
        "burn", "claude", "a", "--artifact", ".", "--prompt", "Hi", "--json"
    )
    locked.chmod(0o700)
    assert json.loads(result.out)["reason"] == "artifact produced"
