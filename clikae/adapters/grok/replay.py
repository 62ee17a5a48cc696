"""grok going on from a branch. It takes hooks only from its home, so a hooked run gets a scratch one."""

from __future__ import annotations

import json
import shlex
from collections.abc import Callable, Sequence

from clikae.adapters import hooks
from clikae.adapters.grok import ephemeral, headless
from clikae.adapters.grok.launch import may_edit
from clikae.model.job import Command, Take
from clikae.model.tank import Tank
from clikae.system import files
from clikae.system.dialogue import Dialogue


def command(tank: Tank, take: Take, start: Callable[[Sequence[str]], Dialogue]) -> Command:
    task = take.task
    extra = [*([f"--model={take.model}"] if take.model else []), *task.extra]
    if not take.hook:
        return headless.command(tank, task._replace(extra=extra), "")._replace(cwd=task.cwd)
    home = take.scratch / "home"
    variables = ephemeral.disguise(tank, [], home).variables
    (home / "trusted_folders.toml").unlink(missing_ok=True)  # trust would start the project's hooks and servers
    files.write_text(home / "hooks/replay.json", json.dumps({"hooks": hooks.settings(take.hook)}), durable=False)
    for name in ("sessions", "logs"):
        files.make_private_folder(tank.path / name)
    for name in ("sessions", "logs", "AGENTS.md", "rules"):
        (home / name).symlink_to(tank.path / name)
    extra += ["--permission-mode", "dontAsk", "--sandbox", "off", "--disable-web-search", "--no-subagents"]
    extra += [*may_edit(task.folders[0]), "--allow", f"Bash(/bin/sh {shlex.quote(str(take.scratch))}/*)"]
    return headless.command(tank, task._replace(extra=extra), "")._replace(cwd=task.cwd, variables=variables)
