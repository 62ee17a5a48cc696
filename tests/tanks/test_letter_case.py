"""Names that differ only in case, on a disk that takes them for the same."""

import json
import os

import pytest

from tests.harness import write
from tests.rig.caseless import ignore_case
from tests.tanks.conftest import state, through
from tests.tanks.test_keychain import claude_item

V = "CLAUDE_CONFIG_DIR"


@pytest.fixture
def caseless(monkeypatch):
    ignore_case(monkeypatch)


def names(clikae):
    return [row["profile"] for row in clikae("tanks", "--json").json]


def test_a_rename_may_change_only_the_case(clikae, mac, caseless):
    clikae.stand_in("claude")
    tank = clikae.claude("Work")
    rc = write(clikae.home / ".bash_profile", "")
    clikae.claude("a")
    write(mac, {f"{claude_item(tank)}/dev": {"secret": "made-up"}})
    write(clikae.store / "order", "claude/Work\nclaude/a\n")
    write(clikae.store / "carry-points/claude/Work.jsonl", "{}\n")
    assert clikae("alias", "claude", "Work").code == clikae("app", "claude", "Work").code == 0
    assert clikae("rename", "claude", "Work", "work", "-f")[::2] == (0, "")
    assert sorted(os.listdir(tank.parent)) == ["a", "work"]
    assert list(json.loads(mac.read_text())) == [f"{claude_item(tank.with_name('work'))}/dev"]
    assert (clikae.store / "order").read_text() == "claude/work\nclaude/a\n"
    assert os.listdir(clikae.store / "carry-points/claude") == ["work.jsonl"]
    assert os.listdir(clikae.home / "Applications") == ["claude (work).app"]
    assert through("bash", f". {rc}\nclaude-work")["env"][V] == str(tank.with_name("work"))


def test_an_adopted_tank_keeps_its_records_through_such_a_rename(clikae, handmade, caseless):
    clikae("init", "claude", "Old", "--from", handmade)
    write(clikae.store / "carry-points/claude/Old.jsonl", "{}\n")
    assert clikae("rename", "claude", "Old", "old", "-f").code == 0
    assert names(clikae) == ["old"]
    assert os.listdir(clikae.store / "carry-points/claude") == ["old.jsonl"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("init claude work", "claude/Work already exists"),
        ("init claude old", "claude/Old already exists"),
        ("init claude OLD --from ~/project", "claude/Old already exists"),
        ("init claude twice --from ~/.CLAUDE-work", "already the tank claude/Old"),
        ("init claude inside --from ~/.Clikae/profiles", "inside the store"),
        ("rename claude Work old -f", "claude/Old already exists"),
        ("remove claude work -f", "Did you mean 'Work'"),
        ("remove claude old -f", "Did you mean 'Old'"),
    ],
)
def test_another_case_is_never_taken_for_another_tank(clikae, handmade, caseless, command, words):
    clikae.claude("Work")
    clikae("init", "claude", "Old", "--from", handmade)
    before = state(clikae.home)
    clikae(*command.split(), check=False).refuses(words)
    assert state(clikae.home) == before


def test_migrate_sees_one_name_and_one_folder_however_they_are_spelt(clikae, caseless):
    for folder in (".claude", ".one", ".two"):
        write(clikae.home / folder / "mark", folder)
    lines = {"own": ".Claude", "Work": ".one", "work": ".two"}
    write(
        clikae.home / ".bashrc",
        "".join(f"alias {name}='{V}=~/{at} claude'\n" for name, at in lines.items()),
    )
    result = clikae("migrate", "-f")
    assert "default home" in result.out
    assert "the name claude/Work is taken" in result.err
    assert names(clikae) == ["Work", "own"]


def test_where_case_matters_the_two_are_two_tanks(clikae):
    if (clikae.home / "PROJECT").exists():
        pytest.skip("this disk ignores case")
    assert clikae("init", "claude", "Work").code == clikae("init", "claude", "work").code == 0
    clikae("rename", "claude", "Work", "work", "-f", check=False).refuses("already exists")
    assert names(clikae) == ["Work", "work"]
