"""Session files that several tanks can reach, with records that do not say whose they are."""

import pytest

from tests.harness import write

pytestmark = pytest.mark.usefixtures("clock")


def link_whole_folder(path, own, other):
    (other / "projects").symlink_to(own / "projects")


def link_one_project(path, own, other):
    (other / "projects").mkdir()
    (other / "projects" / path.parent.name).symlink_to(path.parent)


def link_both_to_a_third_place(path, own, other):
    elsewhere = (own / "projects").rename(own.parent.parent.parent.parent / "elsewhere")
    for tank in (own, other):
        (tank / "projects").symlink_to(elsewhere)


def link_the_file(path, own, other):
    (other / "projects" / path.parent.name).mkdir(parents=True)
    (other / "projects" / path.parent.name / path.name).hardlink_to(path)


@pytest.mark.parametrize(
    "link", [link_whole_folder, link_one_project, link_both_to_a_third_place, link_the_file]
)
def test_a_record_that_names_no_account_is_credited_to_neither(clikae, link):
    own = clikae.claude("a")
    other = clikae.claude("b")
    clikae.session(clikae.claude("apart"))
    link(clikae.session(own).limit().path, own, other)
    assert clikae.states() == {
        "claude/a": "unknown",
        "claude/apart": "ready",
        "claude/b": "unknown",
    }


def test_a_limit_that_may_be_a_tanks_own_ends_its_ready(clikae):
    own = clikae.claude("a", organisation="first")
    other = clikae.claude("b")
    session = clikae.session(own).add(
        "attachment", attachment={"type": "credential_org", "organizationUuid": "first"}
    )
    link_whole_folder(session.turn("More").path, own, other)
    assert clikae.states() == {"claude/a": "ready", "claude/b": "unknown"}
    clikae.session(own, at=session.at).limit()
    assert clikae.states() == {"claude/a": "unknown", "claude/b": "unknown"}


def test_a_link_that_no_other_account_shares_changes_nothing(clikae):
    own = clikae.claude("a")
    twin = clikae.claude("twin", account="a")
    _ = clikae.claude("b")
    link_both_to_a_third_place(clikae.session(own).limit().path, own, twin)
    assert clikae.states() == {"claude/a": "dry", "claude/b": "unknown", "claude/twin": "dry"}


def test_doctor_names_the_link(clikae):
    own = clikae.codex("a")
    other = clikae.codex("b")
    write(own / "sessions/.keep", "")
    assert "sessions" not in clikae("doctor").out
    (other / "sessions").symlink_to(own / "sessions")
    assert all(words in clikae("doctor").out for words in ("codex/b/sessions", "codex/a/sessions"))
