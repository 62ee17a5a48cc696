"""An engine that keeps its sessions in SQLite works everywhere, with no change to the core."""

import time

import pytest

from tests.harness import HOUR, write
from tests.rig.lite import database


def run_dry(location):
    database.append(location, "limit", "No more", resets_at=time.time() + HOUR)


def test_its_sessions_are_listed_searched_and_read_as_they_grow(lite):
    first, location = lite.session("a")
    second, _ = lite.session("a", "Count the almonds.")
    assert [row["id"] for row in lite("sessions", "--json").json] == [second, first]
    assert lite("sessions", "hazel", "--json").json == []

    database.append(location, "prompt", "Now the hazel.")
    assert [row["id"] for row in lite("sessions", "hazel", "--json").json] == [first]
    steps = lite("show", first, "--json").json["steps"]
    assert [step["text"] for step in steps] == [
        "Remember the word walnut.",
        "Done.",
        "Now the hazel.",
    ]
    assert lite("resume", first).json["argv"] == ["--session", first]


def test_a_limit_makes_it_dry_and_a_carry_leaves_the_limit_behind(lite):
    session_id, location = lite.session("a")
    lite.tank("b")
    run_dry(location)
    before = lite.records("a")

    started = lite("to", "-y").json
    assert started == {"argv": ["--session", session_id], "home": str(lite.tank("b"))}
    assert lite.records("a") == lite.records("b") == before
    states = {row["tank"]: row["state"] for row in lite("fuel", "--json").json}
    assert states == {"a": "dry", "b": "unknown"}
    assert [row["copies"] for row in lite("sessions", "--json").json] in (
        [["lite/a", "lite/b"]],
        [["lite/b", "lite/a"]],
    )


def test_its_own_tool_names_reach_a_brief(lite):
    _, location = lite.session("a")
    database.append(location, "tool", "scribble", input={"where_to": "notes/plan.md"})
    files_changed = lite("handoff", "lite").out.partition("## Files changed")[2]
    assert "notes/plan.md" in files_changed.partition("\n## ")[0]


def test_a_conversation_is_imported_from_it_and_into_it(clikae, lite):
    session_id, _ = lite.session("a")
    clikae.claude("x")
    lite.tank("b")
    there = lite(
        "to", "claude", "x", "--session", session_id, "--full", "--no-launch", "--json"
    ).json
    back = lite(
        "to", "lite", "b", "--session", there["session"], "--full", "--no-launch", "--json"
    ).json
    assert back["to"] == "lite/b"
    assert ("prompt", "Remember the word walnut.") in lite.records("b")


def test_an_ability_that_it_lacks_is_refused(lite):
    session_id, _ = lite.session("a")
    lite("burn", "lite", "a", "--artifact", "x", "--prompt", "x", check=False).refuses(
        "cannot run lite headless"
    )
    lite("branch", session_id, "--at", "1", check=False).refuses("cannot branch")


def test_watch_carries_it_at_a_limit(clikae, lite):
    _, location = lite.session("a")
    lite.tank("b")
    write(clikae.store / "auto-relay-consent", "")
    run_dry(location)
    assert "lite/a → lite/b" in lite("watch", "lite", "a", "--auto").err
    assert lite.records("b") == lite.records("a")


@pytest.mark.terminal
def test_clean_trashes_one_session_and_leaves_the_database(clikae, lite, terminal):
    _, location = lite.session("a", "Carried away.")
    lite("to", "lite", lite.tank("b").name, "--no-launch")
    database.append(location.replace("/a/", "/b/"), "prompt", "Further.")
    lite.session("a", "Stays.")
    shell = terminal()
    shell.run("clikae clean")
    shell.wait_for("[x]", "Carried away.")
    shell.press("Enter")
    shell.wait_for("Yes, move them")
    shell.press("Down", "Enter")
    shell.wait_for("Moved 1 item")
    assert lite.records("a") == [("prompt", "Stays."), ("reply", "Done.")]
    (trashed,) = (clikae.home / ".local/share/Trash/files").iterdir()
    assert "Carried away." in trashed.read_text()
