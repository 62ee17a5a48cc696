"""Which copy `clean` ticks when a session is in two tanks, and what it never ticks."""

import os
import time

import pytest

from tests.copies import ENGINES, ID, Recorded, offered
from tests.harness import DAY, append, write


def age(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)


@pytest.fixture
def carried(clikae):
    return Recorded(clikae, "claude").turn("a", "walnut").carry("a", "b")


@pytest.mark.parametrize("engine", ENGINES)
def test_the_copy_that_was_never_resumed_is_the_one_ticked(clikae, engine):
    session = Recorded(clikae, engine).turn("a", "walnut").carry("a", "b")
    assert offered(clikae) == [("b", "redundant", True)]
    os.utime(session.path("a"))
    assert offered(clikae) == [("b", "redundant", True)]
    session.turn("b", "pecan")
    assert offered(clikae) == [("a", "redundant", True)]
    session.carry("b", "a")
    assert offered(clikae) == [("a", "redundant", True)]


def test_merely_opening_the_copy_is_not_using_it(clikae, carried):
    append(carried.path("b"), [{"type": "cost-state"}])
    assert offered(clikae) == [("b", "redundant", True)]


def test_the_copy_stays_unticked_if_claude_is_about_to_delete_the_original(clikae, carried):
    age(carried.path("a"), 28)
    assert offered(clikae) == [("b", "big", False)]


@pytest.mark.parametrize("boundary", ["solo", "bind"])
def test_the_only_copy_in_a_solo_or_bound_tank_is_never_ticked(clikae, carried, boundary):
    carried.turn("b", "pecan")
    assert clikae(boundary, "claude", "a").code == 0
    assert offered(clikae) == [("a", "redundant", False)]
    assert "the only copy in claude/a" in clikae("clean", "--dry-run").out
    carried.path("b").unlink()
    age(carried.path("a"), 40)
    assert offered(clikae) == [("a", "old", False)]


@pytest.mark.parametrize(
    ("ended", "ticked"), [("suspended", False), ("exited", False), ("stopped", True)]
)
def test_the_session_of_an_agent_that_can_resume_is_never_ticked(clikae, carried, ended, ticked):
    agent = {"format": 1, "tank": "claude/b", "cwd": carried.cwd, "session": ID, "ended": ended}
    write(clikae.store / "agents/otter/agent.json", agent)
    age(carried.path("a"), 40)
    age(carried.path("b"), 40)
    assert offered(clikae) == [("b", "redundant", ticked), ("a", "old", ticked)]


def test_an_agent_that_cannot_be_read_stops_clean(clikae, carried):
    write(clikae.store / "agents/otter/agent.json", "{torn")
    clikae("clean", "--json", check=False).refuses("otter/agent.json")


def test_side_files_that_the_kept_copy_reaches_through_a_link_stay(clikae, carried):
    write(carried.home("a") / f"file-history/{ID}/f@v1", "x")
    (carried.home("b") / "file-history").symlink_to(carried.home("a") / "file-history")
    assert [row["paths"] for row in clikae("clean", "--json").json] == [[str(carried.path("b"))]]


def test_a_copy_whose_tool_results_the_kept_one_names_is_not_ticked(clikae):
    a = clikae.claude("a")
    b = clikae.claude("b")
    session = clikae.session(a)
    result = write(session.path.with_suffix("") / "tool-results/big.txt", "output")
    session.turn("Run it", f"Full output saved to: {result}")
    clikae("to", "b", "--no-launch")
    assert [(row["tank"], row["ticked"]) for row in clikae("clean", "--json").json] == [("b", True)]
    session.continued_in(b).turn("More")
    assert [(row["tank"], row["ticked"]) for row in clikae("clean", "--json").json] == [
        ("a", False)
    ]
    assert "1 carried session" in clikae("remove", "claude", "a", "-f").err


def test_a_binding_written_by_hand_protects_its_tanks_only_copy(clikae):
    age(clikae.session(clikae.claude("acme")).path, 90)
    write(clikae.store / "config.toml", '[bindings]\n"~/project" = ["acme"]\n')
    assert [(row["section"], row["ticked"]) for row in clikae("clean", "--json").json] == [
        ("old", False)
    ]
