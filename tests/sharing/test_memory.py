import json

import pytest

from tests.harness import write
from tests.tanks.conftest import state


@pytest.fixture
def tanks(clikae):
    clikae.stand_in("claude", "codex", "grok")
    return {"claude": clikae.claude("me"), "codex": clikae.codex("me"), "grok": clikae.grok("me")}


def status(clikae, *words):
    return {row["tank"]: row for row in clikae("memory", "status", *words, "--json").json}


def own_memory(clikae, tank):
    return clikae.session(tank).path.parent / "memory"


def test_joining_writes_the_bash_layout_and_leaving_takes_it_all_back(clikae, tanks):
    agy = clikae.tank("antigravity/me")
    folder = clikae.store / "souls/g/memory"
    write(tanks["codex"] / "AGENTS.md", "Be brief.\r\n")
    before = state(tanks["codex"], tanks["grok"], agy)
    for engine in (*tanks, "agy"):
        assert clikae("memory", "share", "g", engine).code == 0
    members = (clikae.store / "souls/g/members").read_text().splitlines()
    assert members[0] == f"claude/me\tme@example.com\t{folder}"
    assert members[3] == f"antigravity/me\t\t{folder}"
    assert (clikae.store / "soul-default").read_text() == "g\n"
    for note in (tanks["codex"] / "AGENTS.md", tanks["grok"] / "AGENTS.md", agy / "GEMINI.md"):
        assert all(
            words in note.read_text()
            for words in ("<!-- >>> clikae soul:g >>> -->", f"{folder}/MEMORY.md")
        )
    for engine in ("codex", "grok", "agy"):
        assert "has left the memory group 'g'" in clikae("solo", engine, "me").err
    after = state(tanks["codex"], tanks["grok"], agy)
    assert {path: facts for path, facts in after.items() if "clikae-meta" not in path} == before
    assert "--add-dir" not in clikae.spawn("codex", "me").json["argv"]
    assert "has joined" in clikae("solo", "codex", "me", "--off").err
    assert status(clikae, "codex")["me"]["group"] == "g"
    assert list((tanks["codex"] / "clikae-meta").iterdir()) == []


def test_a_launch_names_the_folder_and_keeps_the_users_own_settings(clikae, tanks):
    assert "alias" in clikae("memory", "share", "g").out
    clikae("memory", "share", "g", "codex/me")
    write(tanks["codex"] / "config.toml", '[sandbox_workspace_write]\nwritable_roots = ["/mine"]\n')
    folder = str(clikae.store / "souls/g/memory")
    argv = clikae.spawn("claude", "me", "--", "-p", "hi", "--settings", '{"model": "x"}').json[
        "argv"
    ]
    assert json.loads(argv[-1]) == {"model": "x", "autoMemoryDirectory": folder}
    assert clikae.spawn("codex", "me").json["argv"][-1].endswith(json.dumps(["/mine", folder]))
    assert [clikae.spawn(engine, "me", "--", "mcp", "list").json["argv"] for engine in tanks] == [
        ["mcp", "list"]
    ] * 3


@pytest.mark.parametrize("other", [("you", None), ("me", "another organisation")])
def test_another_account_needs_a_yes(clikae, tanks, other):
    clikae("memory", "share", "g")
    clikae.claude("b", *other)
    clikae.spawn("memory", "share", "g", "claude", "b", check=False).refuses(
        "claude/me (me@example.com)", "--yes"
    )
    assert status(clikae)["b"]["group"] is None
    assert clikae("memory", "share", "g", "claude", "b", "-y").code == 0
    clikae("solo", "claude", "b")
    clikae("memory", "share", "g", "claude", "b", "-y", check=False).refuses("solo")
    assert "has another account" in clikae("solo", "claude", "b", "--off").err
    assert status(clikae)["b"]["group"] is None


def test_its_own_memory_seeds_an_empty_group_is_merged_after_a_yes_and_is_never_touched(
    clikae, tanks, terminal
):
    second = clikae.claude("second", "me")
    for tank, fact in ((tanks["claude"], "tabs"), (second, "spaces")):
        write(own_memory(clikae, tank) / "style.md", fact)
        write(own_memory(clikae, tank) / "MEMORY.md", "- [Style](style.md)\n")
    before = state(tanks["claude"], second)
    folder = clikae.store / "souls/g/memory"
    clikae("memory", "share", "g", "claude", "me")
    assert "--yes merges it" in clikae("memory", "share", "g", "claude", "second").out
    screen = terminal()
    screen.run("clikae memory share g claude second")
    screen.wait_for("Also copy its own memory, 2 files")
    screen.run("y")
    screen.wait_for("is merged")
    clikae("memory", "share", "g", "claude", "second", "-y")
    assert (folder / "MEMORY.md").read_text() == "- [Style](style.md)\n- [Style](style-second.md)\n"
    assert [(folder / name).read_text() for name in ("style.md", "style-second.md")] == [
        "tabs",
        "spaces",
    ]
    assert state(tanks["claude"], second) == before


def test_going_solo_undoes_the_bash_tools_links(clikae, tanks):
    clikae("memory", "share", "g")
    memory = own_memory(clikae, tanks["claude"])
    memory.symlink_to(clikae.store / "souls/g/memory")
    write(memory.with_name("memory.clikae-soul-stash") / "MEMORY.md", "mine")
    clikae("solo", "claude", "me")
    assert not (memory.is_symlink())
    assert (memory / "MEMORY.md").read_text() == "mine"


def test_status_reports_what_is_on_disk(clikae, tanks):
    clikae("memory", "share", "g", "codex")
    row = {"cli": "codex", "tank": "me", "group": "g", "account": "me@example.com", "solo": False}
    assert status(clikae, "codex", "me") == {
        "me": row | {"inconsistent": False, "dispatchable": True, "fault": None}
    }
    (tanks["codex"] / "AGENTS.md").unlink()
    own_memory(clikae, tanks["claude"]).symlink_to(clikae.store / "souls/g/memory")
    assert all(
        words in clikae("memory").out
        for words in ("note in AGENTS.md is gone", "still points at the group g")
    )


def test_a_file_that_another_tank_reads_gets_no_note(clikae, tanks):
    (tanks["grok"] / "AGENTS.md").symlink_to(write(tanks["codex"] / "AGENTS.md", "shared by hand"))
    clikae("memory", "share", "g", "grok", check=False).refuses("codex/me")
    write(tanks["codex"] / "AGENTS.md", "<!-- >>> clikae soul:old >>> -->\nmine")
    (tanks["grok"] / "AGENTS.md").unlink()
    clikae("memory", "share", "g", "codex", check=False).refuses("never closed")


def test_a_new_tank_joins_only_after_a_yes(clikae, tanks, terminal):
    clikae("memory", "share", "g")
    assert "clikae memory share g claude/client" in clikae.spawn("init", "claude", "client").out
    clikae("solo", "claude", "client")
    clikae("solo", "claude", "client", "--off")
    screen = terminal()
    screen.run("clikae init claude mine")
    screen.wait_for("shared memory 'g'? [y/N]")
    screen.run("y")
    screen.wait_for("shares the memory")
    assert {name: row["group"] for name, row in status(clikae).items()} == {
        "client": None,
        "me": "g",
        "mine": "g",
    }


def test_a_launch_puts_back_a_memory_that_the_bash_tool_left_stashed(clikae, tanks):
    memory = own_memory(clikae, tanks["claude"])
    memory.symlink_to("/tmp/clikae-ephemeral.abcdef")
    write(memory.with_name("memory.clikae-ephemeral-stash") / "MEMORY.md", "mine")
    assert "Put back" in clikae.spawn("claude", "me", "--ephemeral").err
    assert (memory / "MEMORY.md").read_text() == "mine"


@pytest.mark.parametrize("gap", ["    ", ",", ";"])
def test_tabs_that_an_editor_changed_still_read(clikae, gap):
    write(clikae.claude("typed") / "clikae-meta/git-identity", "Dev Name  <dev@example.com>\r\n")
    write(clikae.store / "souls/me/members", gap.join(["claude/typed", "typed@example.com", "/x"]))
    assert clikae("memory", "status", "claude", "typed", "--json").json[0]["group"] == "me"
    assert clikae("git-id", "claude", "typed").out == "Dev Name <dev@example.com>\n"
