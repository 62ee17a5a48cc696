"""The PreToolUse hook's input and output, which are the same in claude, codex and grok."""

from __future__ import annotations

from typing import Any, NamedTuple

from clikae.model.json_access import Record, text_at

# An engine runs the tool if the hook times out. So this is very long, and the hook enforces a
# shorter timeout of its own.
_TIMEOUT_SECONDS = 3600


class Call(NamedTuple):
    """A tool call that a hook is asked about."""

    tool: str
    arguments: Any
    cwd: str | None
    is_cut_short: bool


def call_in(payload: Record) -> Call:
    cut_short = bool(payload.get("toolInputTruncated") or payload.get("tool_input_truncated"))
    return Call(payload["tool_name"], payload["tool_input"], text_at(payload, "cwd"), cut_short)


def settings(command: str) -> Record:
    """Any exit code but 2 would let the tool run."""
    refusing = (
        f"{command} 2>/dev/null || "
        f"{{ echo 'Refused: the hook of this replay failed.' >&2; exit 2; }}"
    )
    return {
        "PreToolUse": [
            {"hooks": [{"type": "command", "command": refusing, "timeout": _TIMEOUT_SECONDS}]}
        ]
    }


def refusal(reason: str) -> Record:
    return _answer(permissionDecision="deny", permissionDecisionReason=reason)


def substitution(arguments: Record, command: str) -> Record:
    """The hook's answer that runs another command in place of the model's.

    The model sees its own call, with the output of this command.
    """
    return _answer(
        permissionDecision="allow",
        updatedInput={"command": command}
        | {key: arguments[key] for key in arguments.keys() & {"description"}},
    )


def _answer(**fields: object) -> Record:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}
