"""The folders that an engine is told it may write in hold no link, which codex's sandbox refuses on
macOS.
"""

import json
import os
import re
import sys

import pytest

from clikae import Agent, ClikaeError
from tests.harness import write

RECORDER = f"""#!{sys.executable} -I
import json, os, sys
with open(os.path.expanduser("~/started"), "w") as file:
    json.dump([*sys.argv[1:], os.environ.get("PWD")], file)
"""


@pytest.fixture
def started(clikae):
    """With a store that is a link. Returns what the last engine was started with, as text."""
    (clikae.home / "dotfiles").mkdir()
    clikae.store.symlink_to("dotfiles")
    clikae.stand_in("claude", "codex", "agy", script=RECORDER)
    clikae.claude("a")
    clikae.codex("a")
    clikae("init", "agy", "a", "-y")
    return lambda: " ".join(map(str, json.loads((clikae.home / "started").read_text())))


@pytest.mark.parametrize("engine", ["claude", "codex", "agy"])
def test_shared_memory(clikae, started, engine):
    assert clikae("memory", "share", "g", engine, "a", "--yes").code == 0
    clikae.spawn("run", engine, "a")
    assert f"{clikae.home}/dotfiles/souls/g/memory" in started()


@pytest.mark.parametrize("engine", ["claude", "codex", "agy"])
def test_a_burns_folders(clikae, started, engine):
    for name in ("one", "two"):
        (clikae.home / f"real-{name}").mkdir()
        (clikae.home / f"link-{name}").symlink_to(f"real-{name}")
    clikae.spawn(
        "burn",
        engine,
        "a",
        "--artifact",
        "~/link-one/out",
        "--add-dir",
        "~/link-two",
        "--prompt",
        "Hi",
        check=False,
    )
    assert sorted(set(re.findall(r"(?:real|link)-(?:one|two)", started()))) == [
        "real-one",
        "real-two",
    ]


@pytest.mark.terminal
def test_a_codex_agents_outbox_and_the_users_own_roots(clikae, started):
    write(
        clikae.tank("codex/a") / "config.toml",
        '[sandbox_workspace_write]\nwritable_roots = ["~/.clikae/mine"]',
    )
    with pytest.raises(ClikaeError):  # the stand-in is no server
        Agent.start("codex", "a", name="one")
    roots = json.loads(re.search(r"writable_roots=(\[.*?\])", started())[1])
    assert [os.path.relpath(root, clikae.home) for root in roots] == [
        "dotfiles/mine",
        "dotfiles/mail/spool/one",
    ]
