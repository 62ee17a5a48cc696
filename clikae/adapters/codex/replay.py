"""Building the command that replays a codex session.

codex silently skips a hook that is not trusted, so it is first asked about ours.
"""

from __future__ import annotations

import tomlkit

from clikae.adapters import hooks
from clikae.adapters.codex import headless
from clikae.adapters.codex.headless import CodexHeadless
from clikae.adapters.codex.refresh import greet
from clikae.model.job import Command, ReplayTask
from clikae.model.json_access import records_at
from clikae.model.tank import Tank
from clikae.system.stdio_rpc import StartEngine
from clikae.text.errors import CodedError

_CONFINED = {
    "features.apps": False,
    "features.plugins": False,
    "web_search": "disabled",
    "sandbox_workspace_write.network_access": False,
    "sandbox_workspace_write.exclude_slash_tmp": True,
    "sandbox_workspace_write.exclude_tmpdir_env_var": True,
}


def command(tank: Tank, replay: ReplayTask, start: StartEngine) -> Command:
    task = replay.task
    extra = [*([f"--model={replay.model}"] if replay.model else []), *task.extra]
    if replay.hook:
        extra += [
            *_hooked(replay, replay.hook, start),
            *headless.without_programs(tank, task),
            *_options(_CONFINED),
        ]
    # The first folder is where it runs.
    folders = list(dict.fromkeys([task.cwd, *task.folders]))
    return CodexHeadless().command(tank, task._replace(folders=folders, extra=extra), "")


def _hooked(replay: ReplayTask, hook: str, start: StartEngine) -> list[str]:
    """Trust our hook, for this run.

    The user's own are switched off: one could put the real command back.
    """
    options = _options(
        {"features.hooks": True, "hooks.PreToolUse": hooks.settings(hook)["PreToolUse"]}
    )
    with start(["app-server", *options]) as codex:
        greet(codex)
        answer = codex.request("hooks/list", {"cwds": [str(replay.task.cwd)]})
    listed = [hook for place in records_at(answer, "data") for hook in records_at(place, "hooks")]
    ours = [
        entry for entry in listed if entry.get("source") == "sessionFlags" and entry.get("enabled")
    ]
    if not ours:
        raise CodedError("codex_hook_refused")
    state = {entry["key"]: {"enabled": False} for entry in listed}
    state |= {our["key"]: {"trusted_hash": our["currentHash"]} for our in ours}
    return [*options, *_options({"hooks.state": state})]


def _options(values: dict[str, object]) -> list[str]:
    def inline(value: object) -> str:
        array = tomlkit.array()
        array.append(value)
        return array.as_string()[1:-1]

    return [word for key, value in values.items() for word in ("-c", f"{key}={inline(value)}")]
