"""A session with copies in several tanks: which is listed, and which an id opens."""

import os
import sqlite3
import time

import pytest

import clikae as package
from clikae.model.version import VERSION
from clikae.sessions import database
from tests.copies import ENGINES, ID, Recorded, listed, prompts
from tests.harness import HOUR, write

OTHER_ID = "01a2ae2b-fa46-7b73-9669-6f336239f72d"


@pytest.fixture(params=ENGINES)
def engine(request):
    return request.param


@pytest.fixture
def diverged(clikae, engine):
    """Carried from a to b, and worked on there. Then one line was typed in a's old window."""
    session = Recorded(clikae, engine).turn("a", "walnut").carry("a", "b")
    return session.turn("b", "pecan").turn("b", "cashew").turn("a", "almond")


def test_diverged_copies_are_each_listed_and_marked(clikae, diverged):
    rows = [(row["id"], row["tank"], row["ref"], row["diverged"]) for row in listed(clikae)]
    assert rows == [(ID, "a", f"{ID}@a", [f"{ID}@b"]), (ID, "b", f"{ID}@b", [f"{ID}@a"])]
    lines = clikae("sessions").out.splitlines()
    assert [(line.split()[0], "[diverged]" in line) for line in lines] == [
        (f"{ID[:13]}@{n}", True) for n in "ab"
    ]
    assert package.find_sessions() == listed(clikae, "--all")


def test_the_brief_of_a_diverged_copy_names_that_copy(clikae, diverged, engine):
    assert f"`clikae show {ID}@b`" in clikae("handoff", engine, "--session", f"{ID}@b").out


def test_each_diverged_copy_can_be_opened_and_a_search_hit_opens_its_own(clikae, diverged, engine):
    (hit,) = listed(clikae, "pecan")
    assert (
        prompts(clikae, hit["ref"])
        == prompts(clikae, f"{ID[:8]}@{engine}/b")
        == ["walnut", "pecan", "cashew"]
    )
    assert prompts(clikae, f"{ID}@a") == ["walnut", "almond"]
    assert package.read_session(hit["ref"])["tank"] == "b"
    assert clikae("diff", f"{ID}@a", f"{ID}@b", "--json").json["first_divergence"] == 3
    assert "cashew" in clikae("handoff", engine, "--session", hit["ref"]).out
    assert len(listed(clikae, "walnut")) == 2
    if engine != "agy":  # whose launch switches the whole machine's login
        for words in ("pecan", hit["ref"]):
            assert f"on {engine}/b" in clikae.spawn("resume", words).err


def test_the_id_of_diverged_copies_is_never_resolved_in_silence(clikae, diverged, engine):
    plan = write(
        clikae.home / "plan.toml",
        f'session = "{ID}"\nat = 1\ncheck = "true"\n[[arm]]\nname = "x"\n',
    )
    for command in (
        ["show", ID],
        ["export", ID],
        ["diff", ID, ID],
        ["branch", ID, "--at", 1],
        ["replay", ID, "--at", 1],
        ["experiment", plan],
        ["handoff", engine, "--session", ID],
        ["to", "--session", ID, "--no-launch"],
    ):
        clikae(*command, check=False).refuses(f"{ID}@a", f"{ID}@b")
    resumed = clikae.spawn("resume", ID, check=False)
    assert resumed.code == 1
    assert f"{ID}@b" in resumed.err
    with pytest.raises(package.ClikaeError, match="2 different ways"):
        package.read_session(ID)
    assert f"--session {ID}@b" in clikae("handoff", engine).err


@pytest.mark.parametrize("engine", ["claude"])
def test_a_pinned_shell_takes_its_own_copy_and_says_so(clikae, diverged, monkeypatch):
    clikae.claude("c")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(diverged.home("b")))
    done = clikae("to", "c", "--session", ID, "--no-launch", "--json")
    assert done.json["from"] == "claude/b"
    assert f"{ID}@a" in done.err
    assert (
        clikae("to", "c", "--session", f"{ID}@a", "--no-launch", "--json").json["from"]
        == "claude/a"
    )


@pytest.mark.parametrize("engine", ["claude"])
def test_only_the_diverged_copy_that_is_open_is_live(clikae, diverged):
    write(
        diverged.home("b") / "sessions/1.json",
        {"pid": os.getpid(), "sessionId": ID, "status": "idle"},
    )
    assert [row["live"] for row in listed(clikae)] == [None, "idle"]
    assert "already open" not in clikae.spawn("resume", f"{ID}@a").err


def test_a_title_or_an_unknown_record_in_the_old_copy_is_not_a_divergence(clikae):
    old = clikae.session(clikae.claude("a"))
    old.copied_to(clikae.claude("b")).turn("More.")
    old.note("custom-title", customTitle="Mine").note("new-kind", padding="x" * 5000)
    assert [(row["tank"], row["ref"], row["diverged"]) for row in listed(clikae)] == [
        ("b", old.id, [])
    ]


def test_a_rewind_is_not_a_divergence_and_what_it_dropped_is_found_in_the_old_copy(clikae):
    old = clikae.session(clikae.claude("a"), "walnut")
    fork = old.leaf
    new = old.turn("pecan").copied_to(clikae.claude("b"))
    new.leaf = fork
    new.turn("almond")
    assert [(row["tank"], row["diverged"]) for row in listed(clikae)] == [("b", [])]
    assert prompts(clikae, listed(clikae, "pecan")[0]["ref"]) == ["walnut", "pecan"]


def test_two_diverged_copies_in_one_tank_can_each_be_opened(clikae):
    one = clikae.session(clikae.claude("a"), "walnut")
    other = one.continued_in(clikae.tank("claude/a"))
    other.path = write(one.path.parent.with_name("moved") / one.path.name, one.path.read_bytes())
    one.turn("pecan")
    other.turn("almond")
    assert sorted(prompts(clikae, row["ref"])[1] for row in listed(clikae)) == ["almond", "pecan"]


def test_content_decides_which_copy_is_ahead_whatever_the_clock_said(clikae, engine):
    session = Recorded(clikae, engine).turn("a", "walnut", at=time.time() + HOUR).carry("a", "b")
    assert [row["tank"] for row in listed(clikae)] == ["b"]
    session.turn("b", "pecan", at=time.time() - 5)
    assert (
        [row["tank"] for row in listed(clikae)]
        == [row["tank"] for row in listed(clikae, "walnut")]
        == ["b"]
    )
    assert prompts(clikae, ID) == ["walnut", "pecan"]


def test_it_still_does_once_the_fast_clocks_time_has_passed(clikae, engine):
    session = Recorded(clikae, engine).turn("a", "walnut", at=time.time() - HOUR).carry("a", "b")
    session.turn("b", "pecan", at=time.time() - 2 * HOUR)
    assert prompts(clikae, ID) == ["walnut", "pecan"]


def test_a_time_in_the_future_never_makes_a_session_the_newest(clikae, engine):
    Recorded(clikae, engine).turn("a", "walnut", at=time.time() + HOUR)
    Recorded(clikae, engine, OTHER_ID).turn("a", "pecan")
    assert [row["id"] for row in listed(clikae)] == [OTHER_ID, ID]
    done = clikae("to", engine, "b", "--no-launch", "--json")
    assert done.json["session"] == OTHER_ID
    assert f"--session {ID}" in done.err


def test_a_search_of_carried_sessions_takes_work_in_proportion_to_their_number(clikae, monkeypatch):
    a = clikae.claude("a")
    b = clikae.claude("b")
    connect = database.connect
    instructions = []

    def counting(path):
        connection = connect(path)
        connection.set_progress_handler(lambda: instructions.append(1), 100)
        return connection

    def work_with_more(count):
        for _ in range(count):
            clikae.session(a, "walnut").copied_to(b).turn("More.")
        listed(clikae, "walnut", "-n", 100000)
        instructions.clear()
        listed(clikae, "walnut", "-n", 100000)
        return len(instructions)

    monkeypatch.setattr(database, "connect", counting)
    for_50 = work_with_more(50)
    for_200 = work_with_more(150)
    assert for_200 < 5 * for_50


def test_an_index_that_the_last_release_wrote_is_not_used(clikae):
    clikae.session(clikae.claude("a"), "walnut")
    listed(clikae)
    (path,) = (clikae.home / ".cache").rglob("*.sqlite")
    index = sqlite3.connect(path)
    with index:
        index.execute("UPDATE files SET title = 'misread'")
    index.close()
    path.rename(path.with_name(f"sessions-{VERSION}.sqlite"))
    assert listed(clikae)[0]["title"] == "walnut"
    assert len(list(path.parent.glob("*.sqlite"))) == 1
