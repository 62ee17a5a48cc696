"""`clikae mark`, and narrowing what `clean` offers."""

import os
import time

import pytest

import clikae as api
from clikae.ops import clean
from clikae.sessions.clean import Criteria
from tests.harness import DAY, this_fleet, write


def old(session):
    os.utime(session.path, (time.time() - 40 * DAY,) * 2)
    return session


def offered(clikae, *flags):
    return sorted(row["title"] for row in clikae("clean", "--json", *flags).json)


def marks(clikae):
    return [(row["tank"], row["title"], row["pinned"]) for row in clikae("sessions", "--json").json]


@pytest.fixture
def talk(clikae):
    return old(clikae.session(clikae.claude("a"), "Fix the walnut."))


def test_a_name_is_shown_and_found_and_the_sessions_file_is_untouched(clikae, talk):
    before = talk.path.read_bytes()
    clikae("sessions")
    assert "Tax [b]work" in clikae("mark", talk.id[:8], "--name", " Tax  [b]work\x1b[2J\n").out
    assert marks(clikae) == [("a", "Tax [b]work", False)]
    assert offered(clikae) == ["Tax [b]work"]
    assert clikae("show", "tax", "walnut", "--json").json["id"] == talk.id
    clikae.forget_cache()
    assert offered(clikae) == ["Tax [b]work"]
    assert api.mark_session(talk.id, name="")["title"] == "Fix the walnut."
    assert clikae("sessions", "tax", "--json").json == []
    assert talk.path.read_bytes() == before


def test_a_pin_keeps_every_copy_from_clean(clikae, talk):
    old(talk.copied_to(clikae.claude("b")))
    proposed = clean.propose(this_fleet(), Criteria())
    assert len(proposed) == 2
    assert "claude deletes" in clikae("mark", talk.id, "--pin").err
    assert offered(clikae) == []
    clikae("clean", "--session", talk.id, check=False).refuses("--unpin")
    assert clean.apply(this_fleet(), Criteria(), proposed).moved == []
    assert "[pinned]" in clikae("sessions").out
    clikae("mark", talk.id, "--name", "Mine")
    assert clikae("mark", talk.id, "--json").json["pinned"] is True
    assert clikae("mark", talk.id, "--unpin", "--json").json["name"] == "Mine"
    assert len(offered(clikae)) == 2


@pytest.mark.parametrize("how", ["claude/b", "codex/b", "codex/b --full"])
def test_marks_follow_a_carry(clikae, talk, how):
    clikae.claude("b")
    clikae.codex("b")
    clikae("mark", talk.id, "--name", "Mine", "--pin")
    clikae("to", *how.split(), "--no-launch")
    clikae("rename", "claude", "a", "z", "-f")
    assert ("b", "Mine", True) in marks(clikae)


def test_marks_that_cannot_be_read_stop_clean_and_are_not_overwritten(clikae, talk):
    path = write(clikae.store / "marks.json", '{"format": 1, "sessions": [{"id": ')
    clikae("clean", "--dry-run", check=False).refuses("marks.json")
    assert clikae("mark", talk.id, "--pin", check=False).code == 1
    assert "marks.json" in clikae("sessions").err
    assert path.read_text().endswith('"id": ')


@pytest.mark.parametrize(
    ("flags", "words"), [(["--pin", "--unpin"], "together"), (["--name", "x" * 201], "200")]
)
def test_a_bad_mark_is_refused(clikae, talk, flags, words):
    clikae("mark", talk.id, *flags, check=False).refuses(words)


def test_clean_keeps_to_a_tank_a_project_or_the_sessions_named(clikae, talk):
    old(clikae.session(clikae.claude("b"), "Elsewhere.", cwd=clikae.home / "shop"))
    new = clikae.session(clikae.claude("b"), "New.")
    assert (
        offered(clikae, "--tank", "b") == offered(clikae, "--project", "~/shop") == ["Elsewhere."]
    )
    assert offered(clikae, "--project") == ["Fix the walnut."]
    assert offered(clikae, "--project", "--tank", "b") == []
    assert offered(clikae, "--session", new.id[:8], "--session", talk.id) == [
        "Fix the walnut.",
        "New.",
    ]
    clikae("clean", "--tank", "nobody", check=False).refuses("nobody")
    clikae("clean", "--session", "nothing", check=False).refuses("nothing")
