"""Building the command that replays a grok session.

grok takes hooks only from its home, so a run with a hook gets a scratch one.
"""

from __future__ import annotations

import json

from clikae.adapters import hooks
from clikae.adapters.grok import ephemeral
from clikae.adapters.grok.headless import GrokHeadless
from clikae.adapters.grok.importer import project_rules
from clikae.adapters.grok.launch import literal, may_edit
from clikae.model.job import Command, ReplayTask
from clikae.model.tank import Tank
from clikae.system import files, trees
from clikae.system.stdio_rpc import StartEngine

_MAX_ARGUMENT_BYTES = 120_000


def command(tank: Tank, replay: ReplayTask, start: StartEngine) -> Command:
    task = replay.task
    extra = [*([f"--model={replay.model}"] if replay.model else []), *task.extra]
    # grok does not trust the scratch copy, so it would skip the project's rules: pass them in
    # --rules. A branch already holds its rules, and grok then ignores the flag.
    if not task.has_flag("--rules") and (
        rules := "\n\n".join(project_rules(task.cwd)).replace("\0", "")
    ):
        extra += [
            "--rules="
            + rules.encode(errors="replace")[:_MAX_ARGUMENT_BYTES].decode(errors="ignore")
        ]
    if not replay.hook:
        return GrokHeadless().command(tank, task._replace(extra=extra), "")._replace(cwd=task.cwd)
    home = replay.scratch / "home"
    trees.erase(home)  # an earlier turn's
    variables = ephemeral.ephemeral_launch(tank, [], home).variables
    # Trust would start the project's hooks and servers.
    (home / "trusted_folders.toml").unlink(missing_ok=True)
    files.write_text(
        home / "hooks/replay.json",
        json.dumps({"hooks": hooks.settings(replay.hook)}),
        durable=False,
    )
    for name in ("sessions", "logs"):
        files.make_private_folder(tank.path / name)
    for name in ("sessions", "logs", "AGENTS.md", "rules"):
        (home / name).symlink_to(tank.path / name)
    extra += [
        "--permission-mode",
        "dontAsk",
        "--sandbox",
        "off",
        "--disable-web-search",
        "--no-subagents",
    ]
    # A rule is matched against a command's words, without their quotes.
    extra += [
        *may_edit(task.folders[0]),
        "--allow",
        f"Bash(/bin/sh {literal(str(replay.scratch))}/*)",
    ]
    return (
        GrokHeadless()
        .command(tank, task._replace(extra=extra), "")
        ._replace(cwd=task.cwd, variables=variables)
    )
