"""Diverged copies on the board."""

import pytest

from tests.copies import Recorded
from tests.harness import write


@pytest.fixture
def diverged(clikae):
    return (
        Recorded(clikae, "claude")
        .turn("a", "walnut")
        .carry("a", "b")
        .turn("b", "pecan")
        .turn("a", "almond")
    )


def test_each_has_a_marked_row_with_its_own_preview(play, diverged):
    async def script(board):
        await board.press("G", "k")
        await board.until("About almond")
        await board.press("j")
        await board.until("About pecan")
        assert board.text.count("diverged") == 2
        assert "another way in a" in board.text
        await board.press("enter")

    assert play(script).tank == "claude/b"


def test_a_search_hit_opens_the_copy_that_matched(play, diverged):
    assert play(["/", *"pecan", "enter"]).tank == "claude/b"


def test_a_setting_that_cannot_be_read_is_named(clikae, play, diverged):
    write(clikae.store / "order", b"\xff\xfe")
    play(lambda board: board.until("UTF-8"))
