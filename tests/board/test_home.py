"""What Home shows, and starting a new session from it."""

import subprocess
import time

import pytest

from clikae.board.flows import tanks as tank_flows
from clikae.model import formatting
from tests.harness import HOUR, Transcript, write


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
        assert "next · 90% to spend in 2d" in row_of(board, " b ")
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
                row_of(board, "Migrate").split()[2:]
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
