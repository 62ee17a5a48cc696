"""The tests' own safeguards: no real Keychain or trash, and a mode with no /proc."""

import json
import os
import subprocess
from pathlib import Path

import psutil
import pytest

from clikae.system import programs
from tests.harness import write

# Runs a line as if it were clikae's own code, and prints its value or the name of its error.
AS_CLIKAE = """
import json, os, subprocess, sys
from pathlib import Path
from clikae.system import programs
import psutil
try:
    print(json.dumps(eval(sys.argv[1], globals() | vars(programs))))
except Exception as error:
    print(json.dumps(type(error).__name__))
"""


def spawned(line, before=""):
    """In the interpreter that clikae gives its helpers, with no variable but the home."""
    command = [programs.own_command()[0], "-c", before + AS_CLIKAE, line]
    return json.loads(subprocess.check_output(command, env={"HOME": os.environ["HOME"]}))


def here(line):
    try:
        return eval(
            line, {"Path": Path, "psutil": psutil, "subprocess": subprocess} | vars(programs)
        )
    except Exception as error:
        return type(error).__name__


@pytest.mark.linux
@pytest.mark.with_and_without_proc
@pytest.mark.parametrize("run", [here, spawned])
def test_without_proc_clikae_learns_only_what_a_mac_tells(proc, run):
    is_hidden = proc == "without-proc"
    for line in (
        "open('/proc/locks').close()",
        "Path('/proc/self/stat').read_text()",
        "os.listdir('/proc')",
    ):
        assert (run(line) == "FileNotFoundError") == is_hidden
    assert run("os.path.exists('/proc/self')") != is_hidden
    with subprocess.Popen(
        ["sh", "-c", "echo; read line"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as shell:
        shell.stdout.readline()
        assert run(f"psutil.Process({shell.pid}).ppid()") == os.getpid()
        assert (
            True in [run(f"'HOME' in psutil.Process({shell.pid}).environ()") for _ in range(2)]
        ) != is_hidden
    assert (
        run("[psutil.Process().cmdline() for _ in range(5)]") in ("SystemError", "OSError")
    ) == is_hidden


@pytest.mark.linux
@pytest.mark.with_and_without_proc
def test_the_mode_holds_in_the_installed_command(clikae, monkeypatch, proc):
    """Only /proc tells a launch that the locale in its environment was added by Python."""
    clikae.claude("work")
    clikae.stand_in("claude", script="#!/bin/sh\nenv\n")
    monkeypatch.delenv("LANG")
    assert ("LC_CTYPE" in clikae.spawn("work").out) == (proc == "without-proc")


@pytest.mark.parametrize("run", [here, spawned])
def test_the_real_security_program_cannot_be_started(run):
    assert run("subprocess.run(['/usr/bin/security', 'help'])") == "RuntimeError"


def test_a_spawned_clikae_on_a_mac_uses_the_stand_in_and_a_trash_in_its_home(clikae):
    write(clikae.root / "keychain.json", {"gemini/antigravity": {"secret": "made up"}})
    on_a_mac = """
import psutil, subprocess, sys, types
sys.platform = "darwin"
sys.modules["send2trash.mac"] = types.SimpleNamespace(send2trash=lambda path: sys.exit("the real trash"))
from clikae.system import platforms
platforms.is_macos = lambda: True
from clikae.model.keychain import KeychainItem
from clikae.system import keychain, trash
"""  # noqa: E501
    assert spawned("keychain.exists(KeychainItem('gemini', 'antigravity'))", on_a_mac) is True
    assert spawned(f"trash.discard({str(write(clikae.home / 'note', 'mine'))!r})", on_a_mac) is None
    assert (clikae.home / ".local/share/Trash/files/note").read_text() == "mine"


def test_the_default_tmux_socket_fits_a_macs_limit():
    assert len(f"/private{os.environ['TMUX_TMPDIR']}/tmux-{2**31}/default") < 104
