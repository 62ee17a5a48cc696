"""Reading codex's command line well enough to add to it safely."""

from __future__ import annotations

from collections.abc import Sequence

from clikae.adapters import commandline

HEADLESS = ("exec", "e")
_SWITCHES = set(
    """--all --approve-for-me --cloud --dangerously-bypass-approvals-and-sandbox
    --ephemeral --json --dangerously-bypass-hook-trust --ignore-rules
    --ignore-user-config --last --no-alt-screen --no-daemon --oss --search
    --skip-git-repo-check --strict-config --worktree --yolo""".split()
)
_TEXTS = {
    "--add-dir",
    "-c",
    "--config",
    "-C",
    "--cd",
    "-i",
    "--image",
    "-o",
    "--output-last-message",
    "--output-schema",
}


def split(args: Sequence[str]) -> tuple[list[str], commandline.Words]:
    """The words that choose a mode and a thread, such as `exec resume ID`, and all the rest."""
    flags, positionals = commandline.split(args, _SWITCHES, _TEXTS)
    count = int(bool(positionals) and positionals[0] in HEADLESS)
    if positionals[count : count + 1] in (["resume"], ["fork"]):
        count += 1 if ["--last"] in flags else 2
    return positionals[:count], commandline.Words(flags, positionals[count:])
