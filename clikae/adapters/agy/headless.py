"""agy with no one watching. It denies by itself any tool that needs permission, and clikae never lifts that."""

from __future__ import annotations

import math
import os
import re
import time

from clikae.adapters.agy.fuel import limit_in
from clikae.model.fields import Record, text_at
from clikae.model.fuel import Observation
from clikae.model.job import Command, Heard, Task
from clikae.model.tank import Tank
from clikae.system.jsonl import parse

_MAX_PROMPT_BYTES = 2**17 - 1  # it is an argument, and Linux takes no longer one
_REFUSAL = re.compile(
    r"(?i)no output produced|permission\b.{0,60}\bdenied|\bi(?:['’]m| am| was)? (?:can['’]?t|cannot|won['’]t"
    r"|couldn['’]t|could not|unable to|not able to|not allowed to|do(?:n['’]t| not) have)(?: \w+)? "
    r"(?:help|assist|comply|do th|write|create|save|modify|edit|run|access|permission)"
)
_LONGEST_REFUSAL = 600
_SIGNED_OUT = re.compile(
    r"(?i)authentication (?:required|failed|timed out)|accounts\.google\.com/o/oauth2|please (?:sign|log) ?in"
)


def objection(prompt: str) -> str | None:
    if "\0" in prompt or len(os.fsencode(prompt)) > _MAX_PROMPT_BYTES:
        return f"agy takes it as an argument, of up to {_MAX_PROMPT_BYTES:,} bytes with no NUL"
    return None


def command(tank: Tank, task: Task, run_id: str) -> Command:
    logs = tank.path / "antigravity-cli/log"
    log = (logs.parent if logs.is_file() else logs) / f"cli-{run_id}.log"
    args = ["-p", task.prompt, "--output-format", "json", "--log-file", str(log)]
    args += [word for folder in task.folders for word in ("--add-dir", str(folder))]
    args += ["--print-timeout", f"{math.ceil(task.timeout)}s"] if task.timeout else []
    args += ["--mode", "plan"] if task.read_only else []
    caveat = "agy has no dependable read-only mode." if task.read_only else None
    return Command([*args, *task.extra], task.cwd, caveat=caveat, own_log=log)


def hear(event: Record, heard: Heard) -> None:
    if "status" not in event or not {"response", "conversation_id"} & event.keys():
        return
    heard.session_id = text_at(event, "conversation_id") or None
    heard.ended_well, heard.answer = event["status"] == "SUCCESS", text_at(event, "response") or ""
    heard.error = None if heard.ended_well else text_at(event, "error") or str(event["status"])
    if event.get("denied_actions"):
        heard.declined = "it was denied a tool that it needed"


def conclude(heard: Heard, plain_output: str, errors: str) -> None:
    if not heard.ended_well and heard.error is None:
        hear(parse(plain_output.encode()) or {}, heard)  # it may be spread over several lines
    if not heard.ended_well and heard.error is None:
        heard.answer = plain_output  # an older agy prints text
    if len(heard.answer) < _LONGEST_REFUSAL and _REFUSAL.search(heard.answer):
        heard.declined = "its answer is a refusal"
    if heard.ended_well:
        return
    if limit := limit_in(heard.error or errors, time.time(), "run"):
        heard.observations.append(limit)
    elif _SIGNED_OUT.search(f"{heard.error} {errors} {plain_output[:_LONGEST_REFUSAL]}"):
        heard.observations.append(Observation("refused", time.time(), "run", words="It asked to sign in."))


def refuses_session(words: str) -> bool:
    return False
