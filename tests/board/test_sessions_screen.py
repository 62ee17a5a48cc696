"""The Sessions screen: grouping, marks, export, the trash, and cleaning."""

import os
import time

import pytest

from clikae.board.flows import trashing
from tests.harness import DAY, write


@pytest.fixture
def sessions(clikae):
    a = clikae.claude("a")
    shop = clikae.home / "shop"
    ages = {
        "Newest": (60, clikae.project),
        "Middle": (9 * DAY, shop),
        "Oldest": (40 * DAY, clikae.project),
    }
    made = {}
    for title, (age, cwd) in ages.items():
        made[title] = clikae.session(a, title, f"About {title}", cwd=cwd, at=time.time() - age)
        os.utime(made[title].path, (made[title].at,) * 2)
    return made


def left(sessions):
    return [title for title, session in sessions.items() if session.path.exists()]


def in_order(board, *words):
    listed = "\n".join(line.split("││")[0] for line in board.lines[3:])
    return sorted(words, key=listed.index) == list(words)


def test_it_groups_by_time_or_by_project(play, sessions):
    async def script(board):
        await board.press("R")
        assert in_order(
            board,
            "Newest",
            time.strftime("%b %Y", time.localtime(sessions["Middle"].at)),
            "Middle",
            "Oldest",
        )
        await board.press("v")
        assert in_order(board, "~/project", "Newest", "Oldest", "~/shop", "Middle")
        await board.press("R")
        assert "Tanks" in board.text

    play(script)


def test_naming_pinning_and_copying(clikae, play, sessions):
    oldest = sessions["Oldest"]

    async def script(board):
        await board.press("R", "G", "a", *"My q name", "enter")
        assert "My q name" in board.selected
        await board.press("p")
        assert in_order(board, "Pinned", "★ My q name", "Newest")
        await board.press("Y")
        assert board.app.clipboard == oldest.id
        await board.press("d")
        assert "is pinned, so it stays" in board.said
        await board.press("a", "enter")
        assert "Oldest" in board.selected

    play(script)
    assert clikae("mark", oldest.id, "--json").json["pinned"]
    assert oldest.path.exists()


def test_copying_uses_the_desktops_clipboard(clikae, play, sessions, monkeypatch):
    for program in ("xclip", "pbcopy"):
        clikae.stand_in(program, script='#!/bin/sh\ncat >"$HOME/clipboard"\n')
    monkeypatch.setenv("DISPLAY", ":9")
    play(["R", "Y"])
    assert (clikae.home / "clipboard").read_text() == sessions["Newest"].id


def test_several_are_exported_and_nothing_is_overwritten(clikae, play, sessions):
    taken = write(clikae.project / f"newest-{sessions['Newest'].id[:8]}.md", "mine")

    async def script(board):
        await board.press("R", "m", "m", "e", "enter", *"/missing", "enter")
        assert "missing" in board.text.partition("Export 2 sessions")[2].partition("esc cancel")[0]
        await board.press(*["backspace"] * 8, "enter")
        assert "Exported 2" in board.said

    play(script)
    assert taken.read_text() == "mine"
    exported = "".join(path.read_text() for path in clikae.project.glob("*.md"))
    assert "About Newest" in exported
    assert "About Middle" in exported


def test_the_trash_waits_for_undo_and_is_filled_on_quitting(clikae, play, sessions):
    async def script(board):
        await board.press("R", "m", "m", "d")
        assert "Newest" not in board.text
        assert "2 sessions on the way to the trash" in board.text
        await board.press("u")
        assert in_order(board, "Newest", "Middle", "Oldest")
        await board.press("G", "d")
        assert len(left(sessions)) == 3
        await board.press("g", "d")  # which ends the chance to undo the one before
        assert left(sessions) == ["Newest", "Middle"]
        await board.press("q")

    play(script)
    assert left(sessions) == ["Middle"]
    assert (clikae.home / ".local/share/Trash/files" / sessions["Oldest"].path.name).exists()


def test_the_trash_is_filled_once_the_time_is_up(play, sessions, monkeypatch):
    monkeypatch.setattr(trashing, "UNDO_SECONDS", 0.5)

    async def script(board):
        await board.press("R", "d")
        await board.until("on the way", present=False)
        await board.settle()
        assert left(sessions) == ["Middle", "Oldest"]
        await board.press("u")
        assert "nothing to undo" in board.said

    play(script)


def test_a_session_that_is_open_or_goes_on_meanwhile_stays(clikae, play, sessions):
    clikae.open_session(sessions["Middle"])

    async def script(board):
        await board.press("R", "m", "m", "d")
        assert '"Middle" is open' in board.said
        sessions["Newest"].turn("One more thing")
        await board.press("q")
        assert "so it stays" in board.said
        assert "Newest" in board.text

    play(script)
    assert len(left(sessions)) == 3


def test_marks_do_not_outlast_the_list_that_shows_them(play, sessions):
    play(["R", "G", "m", "H", "R", "g", "m", "/", *"Middle", "tab", "d", "c", "escape", "q"])
    assert left(sessions) == ["Newest", "Oldest"]


def test_cleaning_has_a_preview_and_the_board_stays(play, sessions):
    async def script(board):
        await board.press("c")
        assert "[x]" in board.selected
        assert "ai   About Oldest" in board.text
        await board.press("enter", "enter")
        assert len(left(sessions)) == 3
        await board.press("enter", "down", "enter")
        assert "Moved 1 item" in board.said
        assert "Tanks" in board.text
        assert "Oldest" not in board.text

    play(script)
    assert left(sessions) == ["Newest", "Middle"]


def test_escape_goes_back_and_quits_only_from_an_idle_home(play, sessions):
    async def script(board):
        await board.press("R", "/", *"old", "tab", "space")
        for shown in ("Found 1", "All sessions", "Tanks"):
            await board.press("escape")
            assert shown in board.text
        await board.press("G", "m", "g", "K")
        assert "acts on a live session" in board.said
        await board.press("escape", "escape")
        assert board.app.return_code is None
        await board.press("escape")
        assert board.app.return_code == 0

    play(script)
