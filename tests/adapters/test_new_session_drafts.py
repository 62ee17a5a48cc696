"""An import or a branch that is killed while it writes."""

import subprocess
import sys

import pytest

from tests.rig.records import imported

# Dies at the first rename inside a tank, when a draft is written and nothing is in its place yet.
KILLED = """
import os, signal, sys
from clikae.__main__ import main
def die(event, args):
    if event == "os.rename" and "/profiles/" in str(args[0]):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die)
main(sys.argv[1:])
"""


@pytest.mark.parametrize("verb", ["import", "branch"])
@pytest.mark.parametrize("engine", ["claude", "codex", "grok"])
def test_the_next_run_leaves_no_draft_and_no_half_session(clikae, engine, verb):
    source = imported(
        clikae, clikae.session(clikae.claude("a")).id, "grok" if engine == "codex" else "codex"
    )
    own = imported(clikae, source, engine)
    argv = ["to", engine, "target", "--session", source, "--full", "--no-launch"]
    argv = argv if verb == "import" else ["branch", own, "--at", "2"]
    before = clikae("sessions", "--all", "--json").json
    assert (
        subprocess.run([sys.executable, "-c", KILLED, *argv], capture_output=True).returncode == -9
    )
    assert list(clikae.store.rglob("*draft*"))
    assert clikae("sessions", "--all", "--json").json == before
    assert clikae(*argv).code == 0
    assert list(clikae.store.rglob("*draft*")) == []
    assert all(
        (folder / "summary.json").exists()
        for folder in clikae.store.glob("profiles/grok/*/sessions/*/*")
    )
