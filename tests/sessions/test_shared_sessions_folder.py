"""Two tanks whose folder of sessions is one, through a link."""

import json
import os
import time

import pytest

from tests.copies import ID, Recorded, listed, offered, prompts, share_sessions_folder
from tests.harness import DAY, append, snapshot, write


@pytest.fixture(params=["claude", "codex", "grok"])
def engine(request):
    return request.param


@pytest.fixture(params=["a", "b"], ids=["a holds it", "b holds it"])
def shared(clikae, engine, request):
    """A session that began in a."""
    session = Recorded(clikae, engine)
    owner = request.param
    share_sessions_folder(session.root(owner), session.root("b" if owner == "a" else "a"))
    session.turn("a", "walnut")
    if engine == "claude":
        organisation = json.loads((session.home("a") / ".claude.json").read_text())["oauthAccount"][
            "organizationUuid"
        ]
        attachment = {"type": "credential_org", "organizationUuid": organisation}
        append(session.path("a"), [{"type": "attachment", "attachment": attachment}])
    return session


def test_it_is_listed_once_on_the_tank_that_last_had_it_and_a_carry_copies_nothing(
    clikae, shared, engine
):
    def where():
        return [(row["tank"], row["copies"], row["diverged"]) for row in listed(clikae)]

    a = f"{engine}/a"
    b = f"{engine}/b"
    assert where() == [("a", [a, b], [])]
    before = snapshot(shared.root("a").resolve())
    assert clikae("to", "b", "--no-launch", "--json").json["from"] == a
    assert snapshot(shared.root("a").resolve()) == before
    assert where() == [("b", [b, a], [])]
    shared.turn("b", "pecan")
    assert f"on {b}" in clikae.spawn("resume", ID).err
    assert clikae("to", "a", "--no-launch", "--json").json["from"] == b
    assert where() == [("a", [a, b], [])]
    assert prompts(clikae, ID) == ["walnut", "pecan"]


def test_clean_never_takes_the_one_file_for_a_copy_and_minds_both_tanks(clikae, shared, engine):
    shared.carry("a", "b")
    assert offered(clikae) == []
    for path in shared.path("a").parent.iterdir():
        os.utime(path, (time.time() - 40 * DAY,) * 2)
    assert [ticked for _, _, ticked in offered(clikae)] == [True]
    for name in "ab":
        clikae("solo", engine, name)
        assert [ticked for _, _, ticked in offered(clikae)] == [False]
        clikae("solo", engine, name, "--off")


@pytest.mark.parametrize("engine", ["claude"])
def test_the_tasks_that_each_tank_keeps_for_itself_are_brought_up_to_date(clikae, shared):
    ours, theirs = (shared.home(name) / f"tasks/{ID}/1.json" for name in "ab")
    write(ours, "done")
    write(theirs, "open", at=time.time() - DAY)
    shared.carry("a", "b")
    assert theirs.read_text() == "done"


def test_with_no_sign_of_who_used_it_a_solo_tanks_work_does_not_move_by_itself(clikae):
    a = clikae.claude("a")
    b = clikae.claude("b")
    _ = clikae.claude("c")
    share_sessions_folder(a / "projects", b / "projects")
    clikae.session(b)
    clikae("solo", "claude", "b")
    clikae("to", "--no-launch", check=False).refuses("claude/b is solo")


def test_it_is_still_listed_when_the_record_of_its_carry_cannot_be_read(clikae, shared):
    clikae("to", "b", "--no-launch")
    (points,) = clikae.store.glob("carry-points/*/b.jsonl")
    points.chmod(0)
    assert [row["id"] for row in clikae.spawn_unprivileged("sessions", "--all", "--json").json] == [
        ID
    ]
