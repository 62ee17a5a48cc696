"""claude going on from a branch."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from clikae.adapters import hooks
from clikae.adapters.claude import headless
from clikae.model.job import Command, Take
from clikae.model.tank import Tank
from clikae.system.dialogue import Dialogue

# The web tools are offered so that the hook hears of a call, and can list it.
_TOOLS = "Read,Glob,Grep,Edit,Write,NotebookEdit,Bash,WebFetch,WebSearch"


def command(tank: Tank, take: Take, start: Callable[[Sequence[str]], Dialogue]) -> Command:
    task = take.task
    args = [*headless.printing(task), *([f"--model={take.model}"] if take.model else [])]
    if take.hook:
        args += headless.restricted(tank, task, "dontAsk", _TOOLS, hooks=hooks.settings(take.hook))
        args += ["--strict-mcp-config"]
    elif not task.has_flag("--permission-mode", "--dangerously-skip-permissions"):
        args += ["--permission-mode", "acceptEdits"]
    if take.follows_a_call:  # a prompt would come after a made-up reply, "No response requested."
        resuming = {"CLAUDE_CODE_RESUME_INTERRUPTED_TURN": "1"}
        return Command([*args, "--input-format", "stream-json", *task.extra], task.cwd, variables=resuming)
    return Command([*args, *task.extra], task.cwd, task.prompt)
