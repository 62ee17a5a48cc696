"""A transcript or a folder that cannot be read is named, and is never taken for one that is not
there.
"""

import time

import pytest

from tests.copies import ENGINES, ID, Recorded
from tests.harness import DAY, write

OLDER = "01a2ae29-7507-75e1-8ac2-19e87d884066"


@pytest.fixture
def forbid():
    modes = {}

    def take_away_access(path):
        modes[path] = path.stat().st_mode
        path.chmod(0)
        return path

    yield take_away_access
    for path, mode in reversed(modes.items()):
        path.chmod(mode)


@pytest.mark.parametrize("what", ["file", "its folder", "all sessions"])
@pytest.mark.parametrize("engine", ENGINES)
def test_to_never_carries_an_older_session_and_a_listing_goes_on(clikae, forbid, engine, what):
    Recorded(clikae, engine, OLDER, at=time.time() - DAY).turn("b", "pecan")
    newest = Recorded(clikae, engine).turn("a", "walnut")
    clikae.grok("c")
    path = forbid(
        {"file": newest.path("a"), "its folder": newest.path("a").parent}.get(
            what, newest.root("a")
        )
    )

    refused = clikae.spawn_unprivileged("to", "grok", "c", "--no-launch", check=False)
    last_line = refused.err.splitlines()[-1]
    assert refused.code == 1, refused.err
    assert str(path) in last_line, refused.err
    assert "permission denied" in last_line, refused.err
    listing = clikae.spawn_unprivileged("sessions", "--json")
    assert [row["id"] for row in listing.json] == [OLDER]
    assert str(path) in listing.err
    assert clikae.spawn_unprivileged("to", "grok", "c", "--no-launch", "--session", OLDER).code == 0


def test_another_projects_folder_or_an_older_file_does_not_stop_a_carry(clikae, forbid):
    a = clikae.claude("a")
    _ = clikae.claude("b")
    older = clikae.session(a, at=time.time() - DAY)
    newest = clikae.session(a)
    forbid(write(older.path, older.path.read_bytes(), at=time.time() - DAY))
    folder = forbid(clikae.session(a, cwd="/elsewhere").path.parent)
    done = clikae.spawn_unprivileged("to", "b", "--no-launch", "--json")
    assert done.json["session"] == newest.id
    assert str(folder) in done.err


def test_an_old_copy_is_not_carried_in_place_of_one_that_cannot_be_read(clikae, forbid):
    session = Recorded(clikae, "claude").turn("a", "walnut").carry("a", "b").turn("b", "pecan")
    clikae.claude("c")
    path = forbid(session.path("b"))
    refused = clikae.spawn_unprivileged("to", "c", "--session", ID, "--no-launch", check=False)
    assert refused.code == 1
    assert str(path) in refused.err.splitlines()[-1]
    assert clikae.spawn_unprivileged("to", "c", "--session", f"{ID}@a", "--no-launch").code == 0


def test_clean_offers_nothing_in_a_tank_that_it_cannot_read_whole(clikae, forbid):
    a = clikae.claude("a")
    b = clikae.claude("b")
    hidden = clikae.session(a, cwd="/elsewhere")
    write(clikae.session(a).path.with_name(hidden.id) / "tool-results/x.txt", "still wanted")
    clikae.session(b, "In b")
    folder = forbid(hidden.path.parent)
    done = clikae.spawn_unprivileged("clean", "--json", "--older-than", "0")
    assert [row["title"] for row in done.json] == ["In b"]
    assert str(folder) in done.err


def test_the_board_names_it_and_lists_the_rest(clikae, forbid, terminal):
    a = clikae.claude("a")
    clikae.session(a, "Still listed")
    forbid(clikae.session(a, session_id="locked").path)
    assert "locked.jsonl: permission denied" in clikae.spawn_unprivileged().err
    shell = terminal(size=(120, 36))
    shell.run("[ $UID = 0 ] && via='setpriv --bounding-set=-all'; $via clikae")
    shell.wait_for("Still listed", "Cannot read ~/.clikae/profiles/claude/a/projects")
