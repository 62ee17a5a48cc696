from scripts import translations


def test_l_changes_every_screen_at_once_and_is_remembered(clikae, play):
    clikae.session(clikae.claude("a"), "Tanks")
    japanese = translations.read("ja-JP")

    async def script(board):
        await board.press("R", "H", "l", "down", "enter")
        for word in ("Tanks", "ready", "launch", "Usage"):
            await board.until(japanese[word])
        assert "Tanks" in board.text  # the session's title is the user's own text
        await board.press("R")
        await board.until(japanese["All sessions"])
        assert "a phrase" not in board.text

    play(script)
    assert (clikae.store / "lang").read_text() == "ja-JP\n"
