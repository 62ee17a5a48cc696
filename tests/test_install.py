"""The package as users get it, run outside the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import OUTSIDE

ROOT = Path(__file__).parents[1]

pytestmark = [pytest.mark.install, pytest.mark.timeout(600)]


def tool(*command, cwd=None):
    """pip and git get the real environment, for the package index. clikae never does."""
    done = subprocess.run(command, cwd=cwd, env=OUTSIDE, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    tool(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    for name in tool(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT
    ).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = (
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    )
    for step in (["init"], ["add", "."], ["commit", "-m", "The working tree"]):
        tool("git", *identity, *step, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_installs_and_opens_the_board(clikae, terminal, source):
    venv = clikae.root / "venv"
    tool(sys.executable, "-m", "venv", "--without-pip", venv)
    tool(
        sys.executable,
        "-m",
        "pip",
        "--python",
        venv / "bin/python",
        "install",
        "--no-compile",
        source(clikae.root / "source"),
    )
    clikae.claude("installed")
    shell = terminal()
    shell.run(f"{venv}/bin/clikae info; {venv}/bin/clikae")
    shell.wait_for("Tanks", "installed@example.com", "q quit")
    shell.press("q")
    shell.wait_for("site-packages/clikae")
    shell.wait_for_shell()
    shell.run(f"clear; CLIKAE_LANG=ja {venv}/bin/clikae")
    shell.wait_for("タンク")
