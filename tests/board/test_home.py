"""What Home shows, and starting a new session from it."""

import os
import subprocess
import threading
import time

import pytest

from clikae.board.flows import tanks as tank_flows
from clikae.model import formatting
from clikae.ops import clean, new_session
from clikae.text.errors import CodedError
from tests.harness import DAY, HOUR, Transcript, write


def git(*words):
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


@pytest.fixture
def repository():
    git("init")
    git("commit", "--allow-empty", "-m", "First")


def row_of(board, words):
    return next(line for line in board.lines[1:] if words in line).split("││")[0]


@pytest.mark.parametrize("width", [50, 60, 80, 100, 140, 200])
def test_each_window_has_its_reset_at_every_width(clikae, play, clock, width):
    clikae.claude("work")
    clikae.figures("claude/work", five_hours=42, week=17, hours_left=50)

    async def script(board):
        row = row_of(board, "work")
        assert "42% 19:30" in row
        assert "17% Sun" in row

    play(script, (width, 24))


def test_it_says_which_is_next_what_is_bound_and_what_is_outside_the_reserve(clikae, play):
    for name, week in (("a", 70), ("b", 10), ("acme", 0)):
        clikae.claude(name)
        clikae.figures(f"claude/{name}", week=week, hours_left=49.5)
    clikae.claude("own", path=clikae.home / ".claude")
    (clikae.home / "acme").mkdir()
    write(clikae.store / "config.toml", 'bindings = {"~/acme" = ["claude/acme"]}')

    async def script(board):
        assert "next · 90% left to spend in 2d" in row_of(board, " b ")
        assert "next" not in row_of(board, " a ")
        assert "bound to ~/acme" in row_of(board, " acme ")
        assert "not in the reserve" in row_of(board, " default ")

    play(script, (160, 40))


def test_what_needs_the_user_comes_first_with_what_it_asks(clikae, play):
    a = clikae.claude("a")
    idle = clikae.session(a, "Resting")
    asking = Transcript(a, clikae.project).prompt("Migrate", gitBranch="tax")
    asking.paid(
        84_000,
        0,
        content=[{"type": "tool_use", "name": "Bash", "input": {"command": "alembic up"}}],
    )
    asking.add("assistant", message={"content": []}, gitBranch="tax")
    with subprocess.Popen(["sleep", "60"]) as other:
        clikae.open_session(idle, pid=other.pid)
        since = 1000 * (time.time() - 250)
        clikae.open_session(
            asking, "waiting", waitingFor="permission prompt", statusUpdatedAt=since
        )

        async def script(board):
            assert (
                row_of(board, "Migrate").split()[2:-1]
                == "Migrate project tax claude/a opus-5 84k waiting 4m".split()
            )
            assert "waiting for permission: alembic up" in board.text
            assert board.text.index("Migrate") < board.text.index("Resting")
            await board.press("2")
            assert "enter go there" in board.lines[-1]
            await board.press("1")
            assert "enter launch" in board.lines[-1]

        try:
            play(script, (200, 40))
        finally:
            other.kill()


def test_continue_covers_the_whole_project(clikae, play, repository):
    git("worktree", "add", str(clikae.home / "tree"))
    a = clikae.claude("a")
    clikae.session(a, "At the top")
    Transcript(a, clikae.home / "tree").prompt("In a worktree").reply("Done", gitBranch="tree-work")
    clikae.session(a, "Unrelated", cwd=clikae.home)

    async def script(board):
        assert "Continue in project" in board.text
        assert "At the top" in board.text
        assert "tree-work" in row_of(board, "In a worktree")
        assert "Unrelated" not in board.text

    play(script)


@pytest.mark.parametrize("no_color", [False, True])
def test_no_text_has_the_colour_of_its_background(clikae, play, monkeypatch, no_color):
    if no_color:
        monkeypatch.setenv("NO_COLOR", "1")
    Transcript(clikae.claude("a"), clikae.project).prompt("Hello").paid()
    clikae.figures("claude/a", five_hours=42, week=17)

    async def script(board):
        for keys in ([], ["R"], ["space"], ["escape", "U"], ["M"], ["t"], ["H"], ["R"], ["U"]):
            await board.press(*keys)
            parts = [part for strip in board.strips for part in strip if part.text.strip()]
            assert [part.text for part in parts if part.style.color == part.style.bgcolor] == []

    play(script)


def test_a_slow_flow_does_not_cover_another_ones_question(clikae, play, monkeypatch):
    old = clikae.session(clikae.claude("a"), at=time.time() - 40 * DAY)
    os.utime(old.path, (old.at, old.at))
    may_go_on = threading.Event()
    propose = clean.propose
    monkeypatch.setattr(clean, "propose", lambda *args: may_go_on.wait(20) and propose(*args))

    async def script(board):
        await board.pilot.press("G", "c", "a")
        await board.until("Name this session")
        may_go_on.set()
        await board.settle()
        await board.press(*"Mine", "enter")
        await board.until("Could go to the trash")
        await board.press("escape")
        assert "Mine" in board.selected

    play(script)


def test_quitting_waits_for_what_is_under_way(clikae, play, monkeypatch):
    clikae.claude("a")
    clikae.claude("b")
    may_go_on = threading.Event()
    remove = tank_flows.tanks.apply_removal
    monkeypatch.setattr(
        tank_flows.tanks, "apply_removal", lambda *args: may_go_on.wait(20) and remove(*args)
    )

    async def script(board):
        await board.press("d", "down")
        await board.pilot.press("enter", "escape", "q")
        await board.until("Quitting once")
        may_go_on.set()
        await board.settle()
        assert board.app.return_code == 0

    play(script)
    assert list(clikae.fuel()) == ["claude/b"]


def test_a_new_session_that_fails_to_start_is_offered_again(clikae, play, repository, monkeypatch):
    (clikae.bin / "tmux").unlink(missing_ok=True)
    clikae.claude("a")
    clikae.stand_in("claude")

    async def script(board):
        with monkeypatch.context() as patch:
            patch.setattr(new_session, "plan_launch", refuse)
            await board.press("o", "tab", "tab", *"tax", "tab", *"Say hi", "enter")
        assert "~/project-tax" in board.text
        await board.press("enter")

    def refuse(*_):
        raise CodedError("out_of_memory")

    started = play(script)
    assert (started.words, started.cwd) == (["--", "Say hi"], f"{clikae.project}-tax")


def test_at_80_by_24_continue_has_room(clikae, play):
    tanks = [clikae.claude(f"t{number}") for number in range(12)]
    for number in range(20):
        clikae.session(tanks[0], f"Task {number}", at=time.time() - HOUR - number)

    async def script(board):
        assert board.text.count("Task ") >= 10

    play(script, (80, 24))


def test_with_no_tmux_a_new_session_is_a_launch(clikae, play, repository):
    (clikae.bin / "tmux").unlink(missing_ok=True)
    clikae.claude("a")
    clikae.codex("d")
    clikae.stand_in("claude", "codex")

    async def script(board):
        await board.press("o", "left", "tab", "tab", *"no good", "tab", *"Say hi", "enter")
        assert "git takes no branch named no good" in board.text
        await board.press("shift+tab", "ctrl+u", *"fix/tax", "enter")

    started = play(script)
    assert (started.tank, started.words) == ("codex/d", ["--", "Say hi"])
    assert started.cwd == f"{clikae.project}-fix-tax"
    branch = subprocess.check_output(
        ["git", "branch", "--show-current"], cwd=started.cwd, text=True
    )
    assert branch == "fix/tax\n"


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        (["tab", *"/nowhere"], "is not a directory"),
        (["tab", "tab", "x"], "is not in a git repository"),
    ],
)
def test_a_new_session_that_cannot_start_keeps_what_was_typed(clikae, play, keys, error):
    clikae.claude("a")
    clikae.stand_in("claude")

    async def script(board):
        await board.press("o", *keys, "enter")
        assert error in board.text
        assert formatting.place(clikae.project) in board.text.partition("New session")[2]

    assert play(script) is None


def test_a_new_session_across_a_binding_asks_first(clikae, play):
    (clikae.bin / "tmux").unlink(missing_ok=True)
    clikae.claude("a")
    clikae.claude("b")
    clikae.stand_in("claude")
    clikae("bind", "claude", "b")
    assert play(["1", "o", "enter", "enter"]) is None
    assert play(["1", "o", "enter", "down", "enter"]).tank == "claude/a"
    assert play(["1", "o", "right", "enter"]).tank == "claude/b"


def test_a_fault_of_clikaes_own_is_shown_and_the_board_goes_on(clikae, play, monkeypatch):
    clikae.claude("a")

    def fail(*_):
        raise RuntimeError("sk-ant-" + "x" * 20)

    monkeypatch.setattr(tank_flows.tanks, "set_solo", fail)

    async def script(board):
        await board.press("s")
        assert "a fault in clikae (RuntimeError)" in board.said
        assert "sk-ant" not in board.said
        board.app.faults.clear()
        await board.press("U")
        assert "Days" in board.text

    play(script)
