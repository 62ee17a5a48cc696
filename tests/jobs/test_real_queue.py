"""A night's work on the real engines."""

import json
import subprocess

import pytest

from tests.harness import repository, write
from tests.jobs.stand_in import kill_runner, runners
from tests.jobs.test_real_jobs import ENGINES, writes
from tests.rig.terminal import eventually


@pytest.fixture(autouse=True)
def _in_a_repository(clikae):
    repository(clikae.project)
    yield
    kill_runner(clikae)


def jobs(clikae):
    return clikae("jobs", "report", "--json").json


def on_branch(job, name):
    shown = subprocess.run(
        ["git", "show", f"{job['branch']}:{name}"], capture_output=True, text=True
    )
    return shown.stdout.strip()


def in_worktree(clikae, engine, job, name):
    """A prompt that writes a file in the worktree which that job will get."""
    return writes(engine, clikae.store / "jobs/worktrees" / job / name)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_failed_check_is_mended_in_the_same_session_which_can_be_resumed(clikae, real, engine):
    real.tank(engine, "a")
    # The check's output is the next prompt, so it scripts the mock.
    mend = write(clikae.home / "mend", in_worktree(clikae, engine, "1-one", "second"))
    check = f"test -f second || {{ cat {mend}; exit 1; }}"
    first = in_worktree(clikae, engine, "1-one", "first")
    clikae("jobs", "add", first, "--name", "one", "--worktree", "--check", check, "--retries", 1)
    clikae("jobs", "wait", "--timeout", 90, check=False)
    [job] = jobs(clikae)
    assert (job["state"], job["attempts"], job["denied_tools"]) == ("done", 2, []), job
    assert [on_branch(job, name) for name in job["changed_files"]] == ["walnut", "walnut"]
    assert job["reply"]
    assert clikae("jobs", "logs", 1).out.count("▸ ") == 4
    paid = clikae("usage", "--json").json["total"]
    assert job["tokens"] == {kind: paid[kind] for kind in job["tokens"]}
    clikae.spawn("resume", job["session"], "--", *real.headless(engine, "And the pecan?"))
    assert real.received(engine, "a", "1-one/first", "And the pecan?")


@pytest.mark.timeout(400)
def test_fifteen_jobs_survive_limits_a_closed_terminal_and_two_kills(clikae, real, terminal):
    for engine, name in (("claude", "a"), ("claude", "b"), ("codex", "c"), ("grok", "g")):
        real.tank(engine, name)
    real.run_dry("codex", "c")
    tasks = ["[defaults]", "worktree = true", "retries = 1"]
    tasks.append('engine = ["claude", "codex", "grok"]')
    for number in range(1, 16):
        # Whichever engine gets the job finds its own script in the prompt.
        scripts = [in_worktree(clikae, one, f"{number}-t{number}", "out") for one in ENGINES]
        again = write(clikae.home / f"again-{number}", "\n".join(scripts))
        tasks += ["[[job]]", f'name = "t{number}"', f"prompt = {json.dumps(again.read_text())}"]
        tasks.append(f'check = "sleep 1; test -f out || {{ cat {again}; exit 1; }}"')
    write(clikae.home / "tasks.toml", "\n".join(tasks))
    answered_calls = []

    def run_dry_midway(request):
        if request.who.endswith(".a") and '"tool_use_id"' in request.text:
            answered_calls.append(request)
            if len(answered_calls) == 2:
                real.run_dry("claude", "a")

    real.mocks["claude"].on_request = run_dry_midway
    shell = terminal()
    shell.run("clikae jobs add --file ~/tasks.toml")
    shell.wait_for("15 jobs are queued")
    shell.tmux("respawn-pane", "-k", "cat")  # its shell is hung up on

    def count(state):
        return sum(job["state"] == state for job in clikae("jobs", "--json").json)

    [first_runner] = runners(clikae)
    for done in (4, 9):
        eventually(lambda done=done: count("done") >= done and count("running"), timeout=150)
        assert done > 4 or first_runner.is_running()
        kill_runner(clikae)
    waited = clikae("jobs", "wait", "--timeout", 200, check=False)
    assert waited.code == 0, waited.out
    found = jobs(clikae)
    assert [on_branch(job, "out") for job in found] == ["walnut"] * 15
    assert {job["tank"] for job in found} == {"a", "b", "g"}
    assert any("claude/a" in job["tanks"][:-1] for job in found)
    events = [event["event"] for event in clikae("jobs", "events", "--json").json]
    assert (events.count("done"), events.count("dry")) == (15, 2)
    assert events.count("interrupted") >= 2
    assert not (clikae.project / "out").exists()
    eventually(lambda: not runners(clikae))
