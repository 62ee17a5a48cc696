import json
import os
import subprocess
import sys

import pytest

from tests.harness import write

RC = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}


def through(shell, line):
    """What a stand-in engine saw, when that line was typed into a real shell."""
    done = subprocess.run(
        [shell, "-i", "-c", line], capture_output=True, text=True, start_new_session=True
    )
    assert done.stdout.strip(), done.stderr
    return json.loads(done.stdout.strip().splitlines()[-1])


def state(*folders):
    """Everything that an operation could change: contents, links and modes."""

    def facts(path):
        return (
            os.readlink(path)
            if path.is_symlink()
            else (path.stat().st_mode, path.is_file() and path.read_bytes())
        )

    paths = (path for folder in folders for path in folder.rglob("*"))
    unimportant = ("lock", "state", ".clikae", ".local")
    return {
        str(path): facts(path)
        for path in paths
        if path.name not in unimportant and "/.local/state/" not in str(path)
    }


@pytest.fixture(params=RC)
def shell(request, clikae, monkeypatch):
    monkeypatch.setenv("SHELL", f"/bin/{request.param}")
    # Or fish sets about making them.
    (clikae.home / ".local/share/fish/generated_completions").mkdir(parents=True)
    return request.param


@pytest.fixture
def handmade(clikae):
    """A claude account under a hand-written alias, with a session."""
    folder = clikae.claude("x").rename(clikae.home / ".claude-work")
    (clikae.store / "profiles/claude").rmdir()
    clikae.session(folder)
    clikae.stand_in("claude")
    write(
        clikae.home / ".bashrc",
        "alias claude-work='CLAUDE_CONFIG_DIR=~/.claude-work claude --verbose'\n",
    )
    return folder


@pytest.fixture
def running():
    """Starts a process with those arguments and variables."""
    started = []

    def start(*argv, **variables):
        command = [sys.executable, "-ISc", "import sys; print(flush=True); sys.stdin.read()", *argv]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(subprocess.Popen(command, env=os.environ | variables, **pipes))
        started[-1].stdout.readline()
        return started[-1].pid

    yield start
    for process in started:
        process.communicate()
