"""The hook that checks each tool call of a recorded replay.

It runs as `python -m clikae.lab.tool_hook SCRATCH COPY`.

A tool runs only if this exits with 0.
"""

from __future__ import annotations

import json
import os
import shlex
import signal
import sys
import tempfile
from pathlib import Path

from clikae.adapters import hooks, tool_calls
from clikae.lab.recording import Recording
from clikae.model.conversation import CommandResult
from clikae.model.json_access import Record
from clikae.system import files

NOT_OFFERED = "it could act outside the copy"
_SECONDS = 60


def command(scratch: Path, copy: Path) -> str:
    return shlex.join([sys.executable, "-P", "-m", __spec__.name, str(scratch), str(copy)])


def decide(scratch: Path, copy: Path, call: hooks.Call) -> Record | None:
    """What to do with a call. None leaves it to the engine's own rules."""
    recording = Recording(scratch)
    if call.is_cut_short:
        reason: str | None = "it is too long to check"
    elif (shell := tool_calls.shell_command(call.tool, call.arguments)) is None:
        reason = _objection(copy, call)
    elif result := recording.result_of(shell):
        return hooks.substitution(call.arguments, _playback(scratch, result))
    else:
        reason = "the recording has no result for it"
    if reason is None:
        return None
    recording.add_miss(call.tool, call.arguments, reason)
    return hooks.refusal(f"This is a replay, and the call was not run: {reason}.")


def _objection(copy: Path, call: hooks.Call) -> str | None:
    paths = tool_calls.files_touched(call.tool, call.arguments)
    if paths is None:
        return NOT_OFFERED
    for path in paths:
        place = files.real(Path(call.cwd or os.getcwd(), os.path.expanduser(path)))
        if not place.is_relative_to(copy):
            return "it names a file outside the copy"
        # The engines run git by themselves, and its settings can name a program.
        if not tool_calls.only_reads(call.tool) and ".git" in map(
            str.lower, place.relative_to(copy).parts
        ):
            return "it would write in .git"
    return None


def _playback(scratch: Path, result: CommandResult) -> str:
    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", dir=scratch, suffix=".sh", delete=False
    ) as script:
        script.write(
            f"printf %s {shlex.quote(result.output.replace(chr(0), ''))}\nexit {result.code}\n"
        )
    return shlex.join(["/bin/sh", script.name])


if __name__ == "__main__":
    signal.alarm(_SECONDS)
    answer = decide(
        Path(sys.argv[1]), Path(sys.argv[2]), hooks.call_in(json.load(sys.stdin.buffer))
    )
    if answer:
        print(json.dumps(answer))
