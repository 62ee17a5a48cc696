"""The Usage screen."""

import time

import pytest

from tests.harness import DAY, Transcript


@pytest.fixture
def spent(clikae):
    shop = clikae.home / "shop"
    shop.mkdir()
    a = clikae.claude("a")
    b = clikae.claude("b")
    two_days_ago = time.mktime((*time.localtime(time.time() - 2 * DAY)[:3], 12, 0, 0, 0, 0, -1))
    Transcript(a, clikae.project, at=two_days_ago).prompt("Small").paid(100_000, 0)
    Transcript(a, shop, at=two_days_ago).prompt("Large").paid(190_000, 0)
    Transcript(b, shop, at=two_days_ago).prompt("Odd").paid(50_000, 0, model="unheard-of")
    clikae.figures("claude/a", five_hours=42, week=17, hours_left=50)
    return time.localtime(two_days_ago)


def test_enter_drills_from_a_day_to_its_projects_and_sessions(clikae, play, spent):
    total = clikae("usage", "--json").json["total"]["cost"]

    async def script(board):
        await board.press("U", "left", "left")
        day = next(line for line in board.lines if "❯" in line)
        assert f"{time.strftime('%b', spent)} {spent.tm_mday}" in day
        assert f"${total:.2f}+   340k" in day
        assert "with no price: unheard-of" in board.text
        await board.press("enter")
        assert board.text.index("~/shop") < board.text.rindex("~/project")
        await board.press("enter")
        assert "unpriced" in next(line for line in board.lines if "Odd" in line)
        assert "Small" not in board.text
        await board.press("enter")
        assert "you  Large" in board.text
        await board.press("escape", "escape", "escape")
        assert day in board.lines

    play(script, (160, 44))


def test_the_chart_has_axes_and_is_stacked_as_chosen(play, spent):
    async def script(board):
        await board.press("U", "3", "m")
        for words in (
            "Tokens by day and tank",
            "300k",
            "claude/a 290k",
            "claude/b 50k",
            "340k in 30",
        ):
            assert words in board.text
        marker = next(line for line in board.lines if "▲" in line).index("▲")
        column = [strip.crop(marker, marker + 1) for strip in board.strips]
        assert len({next(iter(cell)).style.color for cell in column if cell.text == "█"}) == 2
        await board.press("s")
        assert "shop 240k" in board.text
        await board.press("s", "p")
        assert "opus-5 290k" in board.text
        assert "in 90 days" in board.text

    play(script, (160, 44))


def test_a_click_on_a_bar_selects_its_day(play, spent):
    async def script(board):
        await board.press("U")
        await board.click("█")
        assert "340k" in next(line for line in board.lines if "❯" in line)

    play(script, (160, 44))


def test_a_small_terminal_shows_the_fuel_and_the_resets_in_turn(play, spent):
    async def script(board):
        await board.press("U")
        assert "Resets" not in board.text
        await board.press("v")
        assert board.text.index("claude/a 5h") < board.text.index("claude/a 7d")
        assert "claude/a 17%" in board.text
        await board.press("w")
        assert "claude/a 42%" in board.text

    play(script, (80, 24))


@pytest.mark.parametrize("size", [(20, 6), (40, 12), (80, 24), (300, 90)])
def test_every_screen_opens_with_nothing_to_show_at_any_size(play, size):
    play(
        [*"U", "enter", *"msvwp", "p", *"Mw", "enter", *"R", "space", "v", "?", "escape", *"Ho"],
        size,
    )
