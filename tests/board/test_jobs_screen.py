"""The Jobs screen, over a real runner."""

import pytest

from tests.harness import repository
from tests.jobs.stand_in import kill_runner
from tests.rig.terminal import eventually


@pytest.fixture(autouse=True)
def _in_a_repository(clikae):
    repository(clikae.project)


def test_it_follows_a_running_job_and_shows_its_diff(clikae, queue, play):
    prompt = "Path('a.py').write_text('[b]one'); hold(); say('[red]All' + ' done.')"
    queue.add(prompt, "--worktree", "--name", "tidy")

    async def script(board):
        await board.press("J")
        await board.until("Working.")
        await board.press("v")
        await board.until("+ [b]one")
        assert "new file mode" in board.text
        await board.press("v")
        queue.release()
        await board.until("[red]All done.")
        await board.until("1 file +1 −0")
        await board.press("space")
        assert "unfold" in board.text

    play(script)


def test_a_job_is_cancelled_retried_resumed_and_cleared(clikae, queue, play):
    job = queue.held("--worktree")
    session = queue.get(job)["session"]

    async def script(board):
        await board.press("J", "K", "down", "enter")
        await board.until("cancelled")
        queue.release()
        await board.press("r")
        await board.until("1 done")
        await board.press("enter", "d", "down", "enter")
        await board.until("None yet")

    started = play(script)
    assert started.words[:2] == ["--resume", session]
    assert "/jobs/worktrees/" in started.cwd


def test_opening_the_board_sets_an_interrupted_job_going(queue, clikae, play):
    queue.held()
    kill_runner(clikae)
    play([])
    eventually(lambda: len(queue.calls) == 2)


def test_a_models_request_is_marked_on_home_and_approved(clikae, queue, users_tmux):
    clikae.spawn("jobs", "add", "say()", "--check", "echo [b]hi", CODEX_THREAD_ID="some-thread")
    shell = users_tmux().shell
    shell.wait_for("J Jobs ◆1")
    shell.press("J")
    shell.wait_for("needs your yes")
    shell.press("y")
    shell.wait_for("outside any sandbox: echo [b]hi")
    assert queue.calls == []
    shell.press("Down", "Enter")
    shell.wait_for("vendor's terms")
    shell.press("Enter")
    shell.wait_for("1 done")


def test_a_list_of_files_is_not_drawn_as_a_diff(queue, play):
    queue.run("save('+page.svelte')", "--name", "page")

    async def script(board):
        await board.press("J", "v")
        await board.until("+page.svelte")
        assert "+ page" not in board.text

    play(script)
