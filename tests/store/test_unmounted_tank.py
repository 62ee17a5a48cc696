"""An adopted tank whose disk is not mounted. Nothing may be written where it used to be."""

import shutil

import pytest

from tests.harness import snapshot

VERBS = {
    "resume": "to claude away --no-launch",
    "fresh": "to claude away --fresh --no-launch",
    "relay": "relay claude a away --no-launch",
    "brief": "to claude away --session {codex} --no-launch",
    "import": "to claude away --session {codex} --full --no-launch",
    "handoff": "handoff claude a --to claude/away",
    "branch": "branch {claude} --at 2 --tank claude/away",
    "replay": "replay {claude} --at 1 --tank claude/away",
}


@pytest.fixture
def ids(clikae):
    clikae.stand_in("claude")
    folder = clikae.claude("away", path=clikae.root / "disk/claude-away")
    assert clikae("init", "claude", "away", "--from", folder).code == 0
    clikae.codex_sample(clikae.codex("c"), "normal-tui")
    [thread] = clikae("sessions", "--all", "--json").json
    return {"claude": clikae.session(clikae.claude("a")).id, "codex": thread["id"]}


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize("is_mount_point", [False, True])
def test_work_is_not_sent_to_a_tank_whose_disk_is_gone(clikae, ids, verb, is_mount_point):
    shutil.rmtree(clikae.root / "disk/claude-away")
    if is_mount_point:
        (clikae.root / "disk/claude-away").mkdir()
    before = snapshot(clikae.root / "disk")
    clikae.spawn(*VERBS[verb].format(**ids).split(), check=False).refuses("claude/away", "mount")
    assert snapshot(clikae.root / "disk") == before
    assert not (clikae.store / "briefs").exists()


@pytest.mark.parametrize(
    "command", ["claude away", "run claude away", "claude away --ephemeral", "env claude away"]
)
def test_a_launch_does_not_make_the_folder_anew(clikae, ids, command):
    shutil.rmtree(clikae.root / "disk/claude-away")
    clikae.spawn(*command.split(), check=False).refuses("claude/away", "mount")
    assert snapshot(clikae.root / "disk") == {}


def test_an_empty_adopted_folder_can_still_be_signed_in_to(clikae, ids):
    (clikae.root / "disk/claude-away/.credentials.json").unlink()
    assert clikae.spawn("claude", "away", "--", "auth", "login").json["argv"] == ["auth", "login"]
