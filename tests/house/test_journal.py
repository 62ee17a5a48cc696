"""Each operation is killed, or meets a full disk, before each of its changes to the file system in turn."""

import errno
import os
import re
import shutil
import signal
import sys
import tempfile
from itertools import count
from pathlib import Path

import pytest

from clikae.__main__ import main
from tests.house.conftest import state
from tests.world import write

CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.symlink", "os.chmod", "shutil.copyfile")


def interrupted(argv, at, fault):
    """Runs a command in a fork. Returns its exit code, or None if it made fewer changes than `at`."""
    if pid := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        return None if code == 99 else code
    seen = count()

    def watch(event, details):
        writes = event == "open" and details[2] & os.O_CREAT
        if (writes or event in CHANGES) and "__pycache__" not in str(details[0]):
            fault(next(seen) - at, event, details)

    try:
        sys.addaudithook(watch)
        code = main(argv)
        os._exit(code if next(seen) > at else 99)
    finally:
        os._exit(70)


def kill(since, event, details):
    if since == 0:
        os.kill(os.getpid(), signal.SIGKILL)


def full_disk(since, event, details):
    if since == 0 and event in ("open", "os.mkdir", "os.symlink"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.fixture
def other_disk(clikae):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        assert os.stat(folder).st_dev != clikae.home.stat().st_dev
        yield Path(folder)


class Scene:
    def __init__(self, clikae, *folders):
        self._folders = {folder: clikae.root / f"saved-{n}" for n, folder in enumerate(folders)}
        for folder, saved in self._folders.items():
            shutil.copytree(folder, saved, symlinks=True)

    def restore(self):
        for folder, saved in self._folders.items():
            shutil.rmtree(folder)
            shutil.copytree(saved, folder, symlinks=True)

    def state(self):
        found = {
            re.sub(r"(?<=\.bak)\.[\d.-]+|(?<=files/work) \d+", "", path): facts
            for path, facts in state(*self._folders).items()
        }
        # The trash's own folders and notes are the library's.
        return {path: facts for path, facts in found.items() if not re.search(r"/\.local(?!.*files/work)", path)}


@pytest.mark.parametrize("fault", [kill, full_disk])
@pytest.mark.parametrize(
    "command", ["migrate -f", "across", "rename claude work b -f", "remove claude work -f", "init claude b --alias"]
)
def test_it_happens_whole_or_not_at_all(clikae, handmade, other_disk, monkeypatch, command, fault):
    monkeypatch.chdir(clikae.root)
    (handmade / "link").symlink_to(handmade / "projects")
    write(handmade / "settings.json", {"hook": f"{handmade}/hook"})
    (clikae.home / ".claude/skills").mkdir(parents=True)
    if command == "across":
        monkeypatch.setenv("CLIKAE_HOME", str(other_disk))
        command = "migrate -f"
    elif command != "migrate -f":
        clikae("migrate", "-f")
        next(clikae.home.glob(".bashrc.clikae.bak.*")).unlink()
        write(clikae.store / "order", "claude/work\n")
        write(clikae.store / "dry/claude/work", "1\t\n")
    scene = Scene(clikae, clikae.home, other_disk)
    before = scene.state()
    assert clikae(*command.split()).code == 0
    after, outcomes = scene.state(), set()
    for at in count():
        scene.restore()
        if (code := interrupted(command.split(), at, fault)) is None:
            break
        if fault is kill:
            assert (code, clikae("tanks").code) == (-signal.SIGKILL, 0)
            outcomes.add(happened := scene.state() != before)
        else:
            assert code in (0, 1)
            outcomes.add(happened := code == 0)
        assert scene.state() == (after if happened else before), at
    assert outcomes == {True, False}


def killed_before(what, argv):
    def fault(since, event, details):
        if event == "os.rename" and str(details[1]).endswith(what):
            os.kill(os.getpid(), signal.SIGKILL)

    assert interrupted(argv, 0, fault) == -signal.SIGKILL


def test_the_next_command_says_what_it_finished_and_doctor_only_reports_it(clikae, handmade):
    killed_before(".bashrc", ["migrate", "-f"])
    assert "cut short" in clikae("doctor").out
    launch = clikae.spawn("claude", "work")
    assert "Finished `migrate claude`" in launch.err
    assert launch.json["env"]["CLAUDE_CONFIG_DIR"] in (clikae.home / ".bashrc").read_text()


@pytest.mark.parametrize("across", [False, True])
def test_an_edit_made_after_the_kill_is_kept_and_the_rest_undone(clikae, handmade, other_disk, monkeypatch, across):
    monkeypatch.setenv("CLIKAE_HOME", str(other_disk if across else clikae.store))
    before = state(handmade)
    killed_before(".bashrc", ["migrate", "-f"])
    rc = write(clikae.home / ".bashrc", "# rewritten\n")
    result = clikae("tanks", "--json")
    assert (result.json, state(handmade), rc.read_text()) == ([], before, "# rewritten\n")
    assert "Undid `migrate claude`" in result.err


def test_a_journal_of_a_later_format_is_left_and_stops_only_other_operations(clikae):
    journal = write(clikae.store / "state/journal/do-1", {"format": 2})
    assert clikae("tanks", "--json").json == []
    assert "not a journal" in clikae("init", "claude", "a").err
    assert journal.exists()
    assert clikae("tanks", "--json").json == []


def test_a_real_limit_on_file_size_is_one_line(clikae, handmade, other_disk):
    write(handmade / "big", bytes(2**20))
    before = state(clikae.home, other_disk)
    limited = ["bash", "-c", 'ulimit -f 100; exec "$@"', "-"]
    result = clikae.spawn("migrate", "-f", via=limited, CLIKAE_HOME=str(other_disk))
    assert (result.code, result.err.count("\n"), state(clikae.home, other_disk)) == (1, 1, before)
    assert "File too large" in result.err
