"""Running agy headless. It denies any tool that needs permission, and clikae never lifts that."""

from __future__ import annotations

import math
import os
import re
import time

from clikae.adapters import commandline
from clikae.adapters.abilities.headless import HeadlessRunner
from clikae.adapters.agy.fuel import failure_in
from clikae.adapters.message_stream import parse_event
from clikae.model.fuel import Observation
from clikae.model.job import Command, RunOutput, Task
from clikae.model.json_access import Record, records_at, text_at
from clikae.model.tank import Tank
from clikae.system.jsonl import parse
from clikae.text.message import Message

_REFUSAL = re.compile(
    r"(?i)no output produced|permission\b.{0,60}\bdenied|\bi(?:['’]m| am| was)? "
    r"(?:can['’]?t|cannot|won['’]t"
    r"|couldn['’]t|could not|unable to|not able to|not allowed to|do(?:n['’]t| not) have)(?: \w+)? "
    r"(?:help|assist|comply|do th|write|create|save|modify|edit|run|access|permission)"
)
_LONGEST_REFUSAL = 600
_SIGN_IN_PAGE = "accounts.google.com/o/oauth2"


class AgyHeadless(HeadlessRunner):
    """Runs agy with no one watching."""

    has_read_only_mode = False

    def why_too_long(self, prompt: str) -> str | None:
        return commandline.why_no_argument("agy", prompt)

    def command(self, tank: Tank, task: Task, run_id: str) -> Command:
        logs = tank.path / "antigravity-cli/log"
        log = (logs.parent if logs.is_file() else logs) / f"cli-{run_id}.log"
        args = ["-p", task.prompt, "--output-format", "json", "--log-file", str(log)]
        args += [
            word for folder in task.folders for word in ("--add-dir", os.path.realpath(folder))
        ]
        args += ["--print-timeout", f"{math.ceil(task.timeout)}s"] if task.timeout else []
        args += ["--mode", "plan"] if task.read_only else []
        caveat = Message("agy_not_read_only") if task.read_only else None
        return Command([*args, *task.extra], task.cwd, caveat=caveat, own_log=log)

    def parse_event(self, event: Record, run_output: RunOutput) -> None:
        if "status" not in event or not {"response", "conversation_id"} & event.keys():
            return
        run_output.session_id = text_at(event, "conversation_id") or None
        run_output.ended_well = event["status"] == "SUCCESS"
        run_output.answer = text_at(event, "response") or ""
        run_output.tell(run_output.answer)
        run_output.error = (
            None if run_output.ended_well else text_at(event, "error") or str(event["status"])
        )
        reason = text_at(event, "finished_reason")
        if reason:  # given only for a turn that was cut short, even with SUCCESS
            _cut_short(run_output, reason)
        if event.get("denied_actions"):
            run_output.declined = Message("agy_tool_denied")
            for action in records_at(event, "denied_actions") or [{}]:
                run_output.note_denied(text_at(action, "action"))

    def conclude(self, run_output: RunOutput, plain_output: str, errors: str) -> None:
        if not run_output.ended_well and run_output.error is None:
            # It may be spread over several lines.
            parse_event(parse(plain_output.encode()) or {}, run_output)
        if not run_output.ended_well and run_output.error is None:
            run_output.answer = plain_output  # an older agy prints text
        if len(run_output.answer) < _LONGEST_REFUSAL and _REFUSAL.search(run_output.answer):
            run_output.declined = Message("agy_answer_refused")
        if "print timeout" in errors.lower():  # before 1.4.11, this warning is the only sign
            _cut_short(run_output, "print_timeout")
        if not run_output.ended_well and (failure := _failure(run_output, plain_output, errors)):
            run_output.observations.append(failure)

    def refuses_session(self, words: str) -> bool:
        return False


def _cut_short(run_output: RunOutput, reason: str) -> None:
    run_output.ended_well = False
    run_output.timed_out = reason == "print_timeout"
    run_output.error = run_output.error or Message("turn_ended_early", reason=reason)


def _failure(run_output: RunOutput, plain_output: str, errors: str) -> Observation | None:
    now = time.time()
    reports = [run_output.error or ""]
    for line in errors.splitlines():
        if line.startswith("AGY_ERROR: "):
            reports.append(
                text_at(parse(line.removeprefix("AGY_ERROR: ").encode()), "short_error") or ""
            )
        else:
            reports.append(line)
    found = [failure for report in reports if (failure := failure_in(report, now, "run"))]
    clear = next((failure for failure in found if failure.kind != "failed"), None)
    if clear:
        return (
            clear._replace(words=Message("asked_to_sign_in")) if clear.is_about_the_login else clear
        )
    if _SIGN_IN_PAGE in errors or _SIGN_IN_PAGE in plain_output[:_LONGEST_REFUSAL]:
        return Observation("refused", now, "run", words=Message("asked_to_sign_in"))
    return found[0] if found else None
