"""What clikae knows of other processes, where the system tells less than Linux does."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.harness import HOUR, iso, write
from tests.rig.records import Rollout
from tests.rig.terminal import eventually

HOLD = (
    "import fcntl, sys; fcntl.flock(file := open(sys.argv[1], 'w'), fcntl.LOCK_EX); "
    "print(flush=True); input()"
)


@pytest.fixture
def start():
    """Starts a program, and ends it after the test."""
    started = []

    def start(*argv, **variables):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(subprocess.Popen(argv, env=os.environ | variables, **pipes))
        return started[-1]

    yield start
    for one in started:
        one.kill()
        one.communicate()


def live_states(clikae):
    return [row["live"] for row in clikae("sessions", "--json").json]


def step_the_clock(monkeypatch, seconds):
    """As WSL does after a sleep: the boot time moves forward, and with it every process's start
    time.
    """
    boot_time = psutil.boot_time()
    monkeypatch.setattr(psutil._psplatform, "boot_time", lambda: boot_time + seconds)


def start_ticks(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]


@pytest.mark.with_and_without_proc
def test_the_holder_of_a_codex_thread_is_known(clikae, start):
    tank = clikae.codex("a")
    thread = Rollout(tank, clikae.project).prompt("Hello").reply("Hi")
    holder = start(
        sys.executable, "-c", HOLD, write(tank / f"thread-writer-locks/{thread.id}.lock", "")
    )
    holder.stdout.readline()
    clikae.stand_in("codex")
    assert f"process {holder.pid}" in clikae.spawn("resume", thread.id).err


@pytest.mark.linux
def test_a_claude_session_stays_open_when_the_clock_is_stepped(clikae, start, monkeypatch):
    tank = clikae.claude("a")
    session = clikae.session(tank)
    engine = start("sleep", "60")
    status = {
        "pid": engine.pid,
        "sessionId": session.id,
        "startedAt": time.time() * 1000,
        "status": "idle",
    }
    write(tank / f"sessions/{engine.pid}.json", status | {"procStart": start_ticks(engine.pid)})
    step_the_clock(monkeypatch, 8 * HOUR)
    assert live_states(clikae) == ["idle"]
    # The id has been reused.
    write(tank / f"sessions/{engine.pid}.json", status | {"procStart": "1"})
    assert live_states(clikae) == [None]


@pytest.mark.linux
@pytest.mark.parametrize(("program", "is_open"), [("grok", True), ("editor", False)])
def test_a_late_start_alone_does_not_close_a_grok_session(
    clikae, start, monkeypatch, program, is_open
):
    tank = clikae.grok_sample("tank-tui", into=clikae.grok("a"))
    session_id = next(tank.glob("sessions/*/*/summary.json")).parent.name
    engine = start(shutil.copy(clikae.bin / "sleep", clikae.bin / program), "60")
    opened = {"session_id": session_id, "pid": engine.pid, "opened_at": iso(time.time())}
    write(tank / "active_sessions.json", json.dumps([opened]))
    step_the_clock(monkeypatch, 8 * HOUR)
    rows = clikae("sessions", "--all", "--json").json
    assert any(row["live"] for row in rows if row["id"] == session_id) == is_open


@pytest.mark.without_proc
def test_a_process_that_cannot_be_asked_about_hides_no_other(clikae, start):
    tank = clikae.claude("a")
    user = start(sys.executable, "-c", "print(flush=True); input()", CLAUDE_CONFIG_DIR=str(tank))
    user.stdout.readline()
    for _ in range(10):  # the failures fall on another process each time
        clikae("rename", "claude", "a", "b", "-f", check=False).refuses(f"pid {user.pid}")
        clikae("remove", "claude", "a", "-f", check=False).refuses(f"pid {user.pid}")
    assert clikae("clean", "--dry-run").code == 0


# It leaves a system program behind, with no parent and in a session of its own, as a tool's command
# may.
LEAVES_AN_ORPHAN = f"""#!{sys.executable} -IS
import os, subprocess, time
command = "sleep 300 & echo $! > orphan.pid; sleep 1.5"
subprocess.run(["/bin/sh", "-c", command], start_new_session=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
with open("engine.pid", "w") as file:
    print(os.getpid(), file=file)
time.sleep(300)
"""  # noqa: E501


def is_gone(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.with_and_without_proc
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_of_a_job_outlives_it(clikae, start, stop):
    clikae.claude("a")
    clikae.stand_in("claude", script=LEAVES_AN_ORPHAN)
    burn = start(
        clikae.bin / "clikae", "burn", "claude", "a", "--artifact", "out", "--prompt", "Work."
    )
    notes = [clikae.project / "engine.pid", clikae.project / "orphan.pid"]
    eventually(lambda: notes[0].exists() and notes[0].read_text())
    pids = [int(note.read_text()) for note in notes]
    burn.send_signal(stop)
    try:
        eventually(lambda: all(map(is_gone, pids)))
    finally:
        for pid in pids:
            if not is_gone(pid):
                os.kill(pid, signal.SIGKILL)
