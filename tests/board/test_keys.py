import os
import time
from importlib import import_module

import pytest
from rich.cells import cell_len
from textual import events

from clikae.board.screens.agents import AgentsScreen
from clikae.board.screens.clean import CleanScreen
from clikae.board.screens.home import HomeScreen
from clikae.board.screens.reader import ReaderScreen
from clikae.board.screens.sessions import SessionsScreen
from clikae.board.screens.usage import UsageScreen
from clikae.board.widgets.cells import fit
from tests.harness import Transcript, snapshot, write


@pytest.fixture
def session(clikae):
    clikae.stand_in("claude")
    clikae.claude("b")
    clikae.claude("c")
    clikae.codex("d")
    return clikae.session(clikae.claude("a"), "Fix the redirect")


@pytest.mark.parametrize(
    "screen", [HomeScreen, SessionsScreen, ReaderScreen, UsageScreen, AgentsScreen, CleanScreen]
)
def test_every_action_in_the_table_exists(screen):
    for action in screen.ACTIONS:
        name, _, argument = action.call.partition("(")
        if name == "flow":
            module, function = argument.strip("')").split(".")
            assert hasattr(import_module(f"clikae.board.flows.{module}"), function)
        else:
            assert name.startswith("app.") or hasattr(screen, f"action_{name}")


@pytest.mark.parametrize(
    ("keys", "tank"),
    [
        ([], "a"),
        (["j"], "b"),
        (["tab", "down", "k"], "b"),
        (["3"], "c"),
        (["G", "j"], "a"),
        (["up", "up", "shift+tab"], "c"),
        (["end", "g"], "a"),
        (["9"], "a"),
    ],
)
def test_moving_wraps_and_enter_launches(play, session, keys, tank):
    assert play([*keys, "enter"]).tank == f"claude/{tank}"


def test_enter_resumes_a_session(play, session):
    outcome = play(["G", "enter"])
    assert outcome.window == "Fix the redirect"
    assert outcome.words == ["--resume", session.id]


def test_a_missing_engine_keeps_the_board_open(play, session):
    async def script(board):
        await board.press("4", "enter")
        await board.until("codex is not on PATH")

    assert play(script) is None


def test_r_shows_the_carry_and_preselects_what_the_advice_says(play, session):
    session.limit()

    async def script(board):
        assert "a is dry: r carries this session to b" in board.text
        await board.press("3")
        assert "a is dry: r carries this session to c" in board.text
        await board.press("r")
        await board.until("resume: the whole conversation")
        await board.press("enter")
        assert "vendor's terms" in board.text
        await board.press("enter")

    outcome = play(script)
    assert outcome.tank == "claude/c"
    assert session.id in outcome.words


def test_resuming_on_a_dry_tank_offers_the_carry_first(play, session):
    session.limit()
    assert play(["G", "enter", "down", "enter"]).tank == "claude/a"
    assert play(["G", "enter", "escape", "q"]) is None
    assert play(["G", "enter", "enter", "escape"]) is None  # at the notice about the terms
    assert play(["G", "enter", "enter", "enter"]).tank == "claude/b"


def test_reordering_keeps_comments_and_the_cursor(clikae, play, session):
    order = write(clikae.store / "order", "# mine\nclaude/b\ngone/x\n")

    async def script(board):
        await board.press("[", "]", "]")
        assert " b " in board.selected

    play(script)
    assert order.read_text() == "# mine\nclaude/a\ngone/x\nclaude/c\nclaude/b\ncodex/d\n"


def test_an_empty_board_says_what_to_press_and_n_makes_a_tank(clikae, play):
    async def script(board):
        assert "Press n" in board.text
        await board.press("j", "enter", "r", "]", "n", "down", *"q j", "enter")
        assert "cannot be a tank's name" in board.text
        await board.press("backspace", "backspace", "enter")
        assert "signed out" in board.selected
        await board.until("clikae login codex q")

    play(script)
    assert clikae.states() == {"codex/q": "signed_out"}


def test_s_makes_a_tank_solo(clikae, play, session):
    async def script(board):
        await board.press("s")
        assert board.text.index("Solo") < board.text.index("❯")

    play(script)
    assert clikae("solo").out == "claude/a\n"


def test_it_follows_the_disk(clikae, play, session):
    async def script(board):
        session.limit()
        clikae.session(
            clikae.grok("new") and clikae.tank("claude/b"),
            "A later session",
            cwd=clikae.project,
            at=time.time() - 9999,
        )
        for text in ("dry · back", "new", "A later session"):
            await board.until(text)
        write(clikae.store / "config.toml", "broken")
        await board.until("Cannot read")
        (clikae.store / "config.toml").unlink()
        await board.until("Cannot read", present=False)

    play(script)


def test_the_active_tank_has_no_mark_but_decides_the_hint(clikae, play, session, monkeypatch):
    screens = []

    async def script(board):
        screens.append(board.text.split("\n"))

    play(script)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(clikae.tank("claude/b")))
    play(script)
    assert screens[0][:-2] == screens[1][:-2]
    assert "in this shell uses b" in screens[1][-2]


def test_a_paste_is_never_a_key(clikae, play, session):
    before = snapshot(clikae.store)

    async def script(board):
        for keys in ([], ["?"], ["escape", "r"]):
            await board.press(*keys)
            board.app.post_message(events.Paste("]snq\r\n"))
            await board.settle()
        assert "From claude/a" in board.text

    assert play(script) is None
    assert snapshot(clikae.store) == before


def test_text_from_a_session_stays_text(clikae, play, session):
    title = "[/b] [@click=app.quit]x[/] \x1b]0;owned\x07\x1b[2J\ud83d\u2028end"
    session.note("custom-title", customTitle=title).turn(title, title).limit()

    async def script(board):
        for keys in (["G"], ["r"], ["escape", "enter"]):
            await board.press(*keys)
            assert "[/b] [@click=app.quit]x[/] ? end" in board.text
            assert "\x1b" not in board.text

    play(script)


@pytest.mark.parametrize("size", [(20, 6), (40, 10), (80, 24), (100, 12)])
def test_the_cursor_and_the_footer_show_at_any_size(clikae, play, session, size):
    for number in range(30):
        clikae.session(clikae.claude(f"t{number}"), "長い題名" * 40)

    async def script(board):
        for key in ("G", "g", "pagedown", "k"):
            await board.press(key)
            assert "enter " in board.lines[-1]
            assert "❯" in board.text or size[1] < 10

    play(script, size)


def test_piped_it_prints_the_same_facts(clikae, session):
    session.limit()
    clikae("solo", "codex", "d")
    text = clikae().out
    assert clikae("home").out == clikae("dashboard").out == text
    for fact in (
        "Tanks",
        "a@example.com",
        "dry · back",
        "Solo",
        "Fix the redirect",
        "carries this session to claude/b",
    ):
        assert fact in text
    assert "\x1b" not in text


def test_the_demo_touches_nothing_of_the_users(clikae, session):
    before = snapshot(clikae.root)
    text = clikae("demo").out
    assert "Fix the login redirect" in text
    assert "a@example.com" not in text
    assert snapshot(clikae.root) == before


def test_search_filters_titles_at_once_and_finds_text_in_every_directory(clikae, play, session):
    away = clikae.session(
        clikae.tank("claude/b"), "Far away", "The quiet pelican.", cwd=clikae.home
    )

    async def script(board):
        assert "Far away" not in board.text
        await board.press("/", *"redirect")
        assert "Fix the redirect" in board.selected
        await board.press("ctrl+u", *"claude")
        assert "nothing matches" in board.text
        await board.press("ctrl+u", *'"quiet p')
        assert "Far away" in board.selected
        assert "Match: step 2: The quiet pelican." in board.text
        await board.press("z")
        assert "nothing matches" in board.text
        await board.press("escape")
        assert "Tanks" in board.text
        await board.press("R")
        assert "Far away" in board.text
        await board.press("/", *away.id[:6], "enter")

    assert away.id in play(script).words


def test_the_preview_shows_recap_branch_and_last_turns(play, session):
    session.prompt("And the tests?").add(
        "assistant", message={"content": "They pass."}, gitBranch="fix/login"
    )
    session.add("system", subtype="away_summary", content="Nearly there.")

    async def script(board):
        await board.press("G")
        for words in (
            "fix/login",
            "Recap: Nearly there.",
            "you  And the tests?",
            "ai   They pass.",
        ):
            await board.until(words)

    play(script)


@pytest.mark.parametrize(
    ("readings", "forecast"),
    [
        ([(90, 20), (2, 70)], True),
        ([(2, 70)], False),
        ([(10, 60), (2, 70)], False),
        ([(90, 20), (2, 25)], False),
        ([(170, 20), (80, 60)], False),
    ],
)
def test_a_forecast_needs_readings_that_justify_it(clikae, play, session, readings, forecast):
    now = time.time()
    window = {"window_minutes": 300, "resets_at": now + 2 * 3600}
    records = [
        {
            "timestamp": now - minutes * 60,
            "type": "event_msg",
            "payload": {
                "type": "token_count",
                "rate_limits": {"primary": window | {"used_percent": used}},
            },
        }
        for minutes, used in readings
    ]
    write(clikae.tank("codex/d") / "sessions/x.jsonl", records)

    async def script(board):
        await board.press("4")
        assert ("At this pace, 5h runs dry" in board.text) == forecast

    play(script)


def test_the_mouse_selects_and_opens(play, session):
    async def script(board):
        await board.click("c  claude")
        assert " c " in board.selected
        await board.click("r carry")
        await board.until("From claude/a")
        await board.click("esc cancel")
        await board.click("U Usage")
        assert "Costs are estimates" in board.text
        await board.click("H Home")
        await board.click("Fix the redirect", button=3)
        await board.click("Pin or unpin")
        await board.until("★")
        await board.click("★", times=2)

    assert session.id in play(script).words


def test_the_palette_runs_actions_and_the_theme_is_remembered(clikae, play, session):
    async def switch(board):
        await board.press("ctrl+p", *"dark and light")
        await board.until("Board: Switch between")
        await board.press("enter")

    async def look(board):
        assert board.app.theme == "clikae-light"

    play(switch)
    play(look)


def test_no_color(play, session, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    session.limit()

    async def script(board):
        segments = [
            segment for strip in board.app.screen._compositor.render_strips() for segment in strip
        ]
        colours = {
            segment.style.color.get_truecolor()
            for segment in segments
            if segment.style and segment.style.color
        }
        assert all(red == green == blue for red, green, blue in colours)
        assert "dry" in board.selected

    play(script)


def test_r_offers_every_tank_with_its_mechanism(clikae, play, session):
    clikae.stand_in("codex")

    async def script(board):
        await board.press("G", "r", "up")
        await board.until("brief: a new session")
        await board.press("f")
        await board.until("import: the prompts")
        await board.press("enter", "enter")
        assert "Imported" in board.said

    assert play(script).tank == "codex/d"


def test_a_sets_the_autonomy_and_shows_the_terms(clikae, play, session):
    async def script(board):
        await board.press("A")
        assert "vendor's terms" in board.text
        await board.press("down", "enter")
        assert "autonomy safe" in board.text

    play(script)
    assert clikae("auto").out.startswith("safe")


def test_a_renames_a_tank_and_d_removes_it_after_a_yes(clikae, play):
    for name in ("one", "two"):
        clikae.claude(name)

    async def script(board):
        await board.press("a", *"two", "enter")
        assert "claude/two already exists" in board.text
        await board.press("x", "enter")
        assert "twox" in board.selected
        await board.press("d", "enter")
        assert (clikae.store / "profiles/claude/twox").exists()
        await board.press("d", "down", "enter")
        assert "It is in the trash" in board.text

    play(script)
    assert list(clikae.fuel()) == ["claude/two"]
    assert (clikae.home / ".local/share/Trash/files/twox/.credentials.json").exists()


def test_b_branches_from_a_step_and_resumes_the_branch(clikae, terminal):
    session = clikae.session(clikae.claude("a"), "First [b]one[/b].", "One.").turn(
        "Second.", "Two."
    )
    clikae.stand_in("claude", script='#!/bin/sh\necho "$@"\nread -r line\n')
    shell = terminal()
    shell.run("clikae")
    shell.wait_for("First [b]one[/b].")
    shell.press("G", "b")
    shell.wait_for("steps 1 to 4")
    shell.press("k", "k")
    shell.wait_for("steps 1 to 2")
    shell.press("Enter")
    shell.wait_for("--resume")
    made = next(one["id"] for one in clikae("sessions", "--json").json if one["id"] != session.id)
    shell.wait_for(made)
    assert [step["text"] for step in clikae("show", made, "--json").json["steps"]] == [
        "First [b]one[/b].",
        "One.",
    ]


def test_wide_letters_are_cut_by_cells():
    for width in range(1, 12):
        assert cell_len(fit("検索インデックス🎉", width)) == width


def test_the_search_box_has_a_caret(clikae, play):
    clikae.session(clikae.claude("a"))

    async def script(board):
        await board.press("slash", *"wlnut", "home", "right", "a")
        assert board.app.state.query == "walnut"
        await board.until("Found 1")

    play(script)


def test_search_takes_fields_and_shows_commands_after_prose(clikae, play):
    a = clikae.claude("a")
    said = clikae.session(a, "Talk of alembic")
    done = Transcript(a, clikae.project, at=said.at + 60).prompt("Migrate")
    done.uses("Bash", command="alembic upgrade head").paid(84_000, 0)

    async def script(board):
        await board.press("/", *"alembic")
        await board.until("Found 2")
        assert board.text.index("Talk of") < board.text.index("Migrate")
        await board.press("ctrl+u", *'cmd:"upgrade h')
        await board.until("Match: step 2, ran: alembic upgrade head")
        await board.until("opus-5 · 84k context · $0.42 (estimate)")
        assert "Talk of" not in board.text

    play(script)


def test_a_session_that_is_about_to_be_deleted_still_shows_its_age(clikae, play):
    old = clikae.session(clikae.claude("a"), at=time.time() - 28.5 * 86400)
    os.utime(old.path, (old.at, old.at))

    async def script(board):
        await board.until("!28d")

    play(script)
