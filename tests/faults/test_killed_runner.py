"""The runner is killed before each of its writes in turn, during a job that has to move."""

import signal
import subprocess
from itertools import count

import psutil

from clikae.jobs import runner_process
from clikae.jobs.runner import Runner
from tests.faults import forks
from tests.faults.conftest import Scene
from tests.harness import repository, this_fleet, write
from tests.jobs.stand_in import runners
from tests.rig.terminal import eventually

# An engine that finds another one at work on the job leaves a mark.
ALONE = """
import fcntl
lock = open(home / "one-at-a-time", "w")
try:
    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
except BlockingIOError:
    (home / "twice-at-once").touch()
"""


def test_the_next_command_finishes_the_job_once(clikae, queue, monkeypatch, some, tally):
    repository(clikae.project)
    write(clikae.tank("claude/a") / "script", f"{ALONE}reply('Half done.'); dry()")
    write(clikae.tank("claude/b") / "script", f"{ALONE}save()")
    with monkeypatch.context() as patched:
        patched.setattr(runner_process, "_detach", lambda fleet, lock: None)
        queue.add("Write it.", "--worktree", "--check", "cat out")
    scene = Scene(clikae)

    def run():
        return not Runner(this_fleet()).run()

    def run_until(point):
        seen = count()
        forks.at_each_write(lambda *_: next(seen) == point and forks.die())
        return run()

    tally("writers")
    for point in some(range(forks.count_writes(run)), 8, 150):
        scene.restore()
        code = forks.Fork(lambda point=point: run_until(point)).result().code
        assert code in (0, -signal.SIGKILL)  # its threads write more often in some runs
        [job] = queue.wait()
        assert (job["state"], job["changed_files"]) == ("done", ["out"]), (point, job)
        commits = subprocess.check_output(["git", "rev-list", f"HEAD..{job['branch']}"])
        assert (len(commits.split()), queue.events(1).count("done")) == (1, 1), point
        assert not (clikae.home / "twice-at-once").exists(), point
        eventually(lambda: not runners(clikae))
        assert not any(psutil.pid_exists(call["pid"]) for call in queue.calls[-1:]), point
        tally("kill points", code != 0)
