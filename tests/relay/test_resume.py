import os

import pytest

from tests.harness import write


@pytest.fixture
def session(clikae):
    clikae.stand_in("claude")
    away = clikae.home / "away"
    away.mkdir()
    clikae.session(clikae.claude("a"), "Another", "A pecan tree.", session_id="face0000")
    return clikae.session(
        clikae.claude("b"), "Nuts", "A walnut tree, to face.", cwd=away, session_id="12345678"
    )


@pytest.mark.parametrize("words", [["123"], ["WALNUT"], ["tree", "walnut"]])
def test_it_resumes_on_the_sessions_tank_in_its_directory(clikae, session, words):
    seen = clikae.spawn("resume", *words, "--", "-p", "x").json
    assert seen["argv"] == ["--resume", session.id, "-p", "x"]
    assert seen["cwd"] == session.cwd
    assert seen["env"]["CLAUDE_CONFIG_DIR"].endswith("/b")


def test_without_a_terminal_a_choice_is_listed(clikae, session):
    assert clikae("resume").code == 0
    assert clikae("resume").out.count("claude/") == 2
    for word in ("tree", "face"):
        result = clikae("resume", word, check=False)
        assert result.code == 1
        assert result.out.count("claude/") == 2
        assert "Several" in result.err
    clikae("resume", "cashew", check=False).refuses("No session has")


def test_it_says_first_what_is_wrong(clikae, session):
    session.limit()
    os.rmdir(session.cwd)
    write(
        clikae.tank("claude/b") / "sessions/1.json", {"pid": os.getpid(), "sessionId": session.id}
    )
    result = clikae.spawn("resume", "123")
    for words in (
        "claude/b is dry",
        "~/away, is gone",
        "already open on claude/b",
        "clikae to --session 12345678",
    ):
        assert words in result.err
    assert result.json["cwd"] == str(clikae.project)


def test_on_a_dry_tank_it_offers_a_carry(clikae, session, terminal):
    session.limit()
    write(clikae.store / "carry-notice-shown", "")
    shell = terminal()
    shell.run("clikae resume walnut")
    shell.wait_for("1  Carry it to claude/a", "2  Resume on claude/b anyway", "What now?")
    shell.run("1")
    shell.wait_for("claude/b → claude/a", "--resume")
    assert "resume: claude/b" in clikae("status").out


def test_the_question_on_a_dry_tank_is_wholly_translated(clikae, session, terminal):
    session.limit()
    shell = terminal()
    shell.run("CLIKAE_LANG=de clikae resume walnut")
    shell.wait_for("1  Auf claude/a übertragen", "2  Trotzdem auf claude/b", "Wie weiter?")


def test_the_picker_asks_which_tank_unless_told_not_to(clikae, session, terminal):
    assert clikae("resume", "ask-tank").out == "always\n"
    shell = terminal()
    shell.run("clikae resume tree")
    shell.wait_for("Found 2")
    shell.run(" walnut")
    shell.wait_for("Resume on claude/b", "Carry it to claude/a")
    shell.press("Enter")
    shell.wait_for('Resuming "Nuts" on claude/b')

    clikae("resume", "ask-tank", "dry-only")
    clikae("resume", "ask-tank", "never", check=False).refuses("always or dry-only")
    shell.run("clear; clikae resume")
    shell.wait_for("All sessions")
    shell.run("pecan")
    shell.wait_for('Resuming "Another" on claude/a')


def test_an_old_title_leads_to_the_copy_that_got_furthest(clikae, session):
    session.note("custom-title", customTitle="Kestrel")
    session.copied_to(clikae.tank("claude/a")).turn("More.").note(
        "custom-title", customTitle="Renamed"
    )
    assert clikae.spawn("resume", "kestrel").json["env"]["CLAUDE_CONFIG_DIR"].endswith("/a")


def test_a_number_is_a_word_as_well_as_a_prefix(clikae, session):
    clikae.session(clikae.tank("claude/a"), "Why  error\t123?")
    assert "Several" in clikae("resume", "123", check=False).err
    assert len(clikae("sessions", "why error 123", "--json").json) == 1
    assert clikae("sessions", "123456", "--json").json[0]["id"] == session.id
