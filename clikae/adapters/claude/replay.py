"""Building the command that replays a claude session from a branch."""

from __future__ import annotations

import json

from clikae.adapters import hooks, trust
from clikae.adapters.claude import headless
from clikae.adapters.claude.login import state_file
from clikae.model.branch_point import PathRewrite
from clikae.model.job import Command, ReplayTask
from clikae.model.json_access import value_at
from clikae.model.tank import Tank
from clikae.system import files
from clikae.system.stdio_rpc import StartEngine

# The web tools are offered so that the hook hears of a call, and can list it.
_TOOLS = "Read,Glob,Grep,Edit,Write,NotebookEdit,Bash,WebFetch,WebSearch"


def command(tank: Tank, replay: ReplayTask, start: StartEngine) -> Command:
    task = replay.task
    args = [*headless.printing(task), *([f"--model={replay.model}"] if replay.model else [])]
    if replay.hook:
        args += headless.restricted(
            tank, task, "dontAsk", _TOOLS, hooks=hooks.settings(replay.hook)
        )
        args += ["--strict-mcp-config"]
    elif not task.has_flag("--permission-mode", "--dangerously-skip-permissions"):
        args += ["--permission-mode", "acceptEdits"]
    if (
        not replay.hook
        and not task.has_flag("--settings")
        and (rules := _allowed_in_project(tank, replay))
    ):
        settings = replay.scratch / "settings.json"
        files.write_text(settings, json.dumps({"permissions": {"allow": rules}}), durable=False)
        args += ["--settings", str(settings)]
    if replay.follows_a_call:
        # Send no prompt: claude would first insert a made-up reply, "No response requested."
        resuming = {"CLAUDE_CODE_RESUME_INTERRUPTED_TURN": "1"}
        return Command(
            [*args, "--input-format", "stream-json", *task.extra], task.cwd, variables=resuming
        )
    return Command([*args, *task.extra], task.cwd, task.prompt)


def _allowed_in_project(tank: Tank, replay: ReplayTask) -> list[str]:
    """The project's allow rules, to pass on the command line.

    claude heeds a project's allow rules only in a folder that it trusts, and it has never seen the
    copy.

    A file that cannot be read allows nothing.
    """
    cwd = replay.task.cwd
    state = files.read_json_or_empty(state_file(tank))
    folders = trust.covering(PathRewrite(replay.move.new, replay.move.old).applied(str(cwd)))
    if not any(value_at(state, "projects", folder, "hasTrustDialogAccepted") for folder in folders):
        return []
    layers = (
        files.read_json_or_empty(cwd / f".claude/settings{kind}.json") for kind in ("", ".local")
    )
    lists = (value_at(layer, "permissions", "allow") for layer in layers)
    return [
        replay.move.applied(rule) for rules in lists if isinstance(rules, list) for rule in rules
    ]
