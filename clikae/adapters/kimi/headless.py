"""Running kimi headless.

`kimi -p` approves every tool call, and heeds no deny rule. Only leaving tools out confines it, so
a task that writes needs the user's own word that it may do anything.
"""

from __future__ import annotations

import re
import time
from pathlib import Path

from clikae.adapters import commandline
from clikae.adapters.abilities.headless import HeadlessRunner
from clikae.adapters.kimi import fuel, importer, login, permissions
from clikae.adapters.kimi.layout import folder_of
from clikae.adapters.reading import unpacked
from clikae.model.conversation import ToolCall
from clikae.model.job import Command, RunOutput, Task
from clikae.model.json_access import Record, joined_text, records_at, text_at
from clikae.model.tank import Tank
from clikae.system import files, jsonl
from clikae.text.message import Message

_READER = Path(__file__).with_name("reader.md")
_ERROR = r"(?m)^error: (?:failed to run prompt: )?(?:[a-z_.]+: )?(.+)$"
_NO_SUCH_TOOL = r'Tool "([\w-]{1,100})" not found'


class KimiHeadless(HeadlessRunner):
    """Runs kimi with no one watching."""

    flag_to_write = "--auto"

    def why_too_long(self, prompt: str) -> str | None:
        return commandline.why_no_argument("kimi", f"--prompt={prompt}")

    def command(self, tank: Tank, task: Task, run_id: str) -> Command:
        cwd = files.real(task.cwd)
        # kimi refuses that flag beside -p, which implies it.
        args = [word for word in task.extra if word != self.flag_to_write]
        args += ["--output-format", "stream-json", f"--prompt={task.prompt}"]
        for folder in map(files.real, task.folders):
            args += ["--add-dir", str(folder)] if folder != cwd else []
        if task.read_only:
            return Command(["--agent-file", str(_READER), *args], cwd)
        caveat = Message("kimi_not_confined")
        if task.resumes or task.has_flag("--agent", "--agent-file"):
            return Command(args, cwd, caveat=caveat)
        # kimi names its session only after a run that ends well, and a limit must not lose it.
        wire = importer.write_blank(tank, str(cwd))
        session = folder_of(wire).name
        model = [] if task.has_flag("-m", "--model") else model_arguments(tank, str(wire))
        args = ["--session", session, *model, *args]
        return Command(args, cwd, caveat=caveat, session_id=session)

    def parse_event(self, event: Record, run_output: RunOutput) -> None:
        text = joined_text(event.get("content"))
        if event.get("role") == "assistant":
            run_output.answer = text
            if text:
                run_output.tell(text)
            for call in records_at(event, "tool_calls"):
                name = text_at(call, "function", "name") or ""
                arguments = unpacked(text_at(call, "function", "arguments"))
                run_output.note_call(name, ToolCall(name, arguments).main_argument)
        elif event.get("role") == "tool" and (missing := re.match(_NO_SUCH_TOOL, text)):
            run_output.note_denied(missing[1])
        elif event.get("type") == "session.resume_hint":
            run_output.session_id = text_at(event, "session_id")
            run_output.ended_well = True

    def conclude(self, run_output: RunOutput, plain_output: str, errors: str) -> None:
        # A tool's output goes to stderr too, so only the last such line can be kimi's own.
        found = [] if run_output.ended_well else re.findall(_ERROR, errors)
        location = run_output.session_location()
        if location:
            permissions.make_it_ask(Path(location))
        elif found:  # with a session, its own record says what went wrong
            run_output.observations += filter(None, [fuel.failure(found[-1], time.time(), "run")])
        if found and not plain_output.strip():
            run_output.error = found[-1]


def model_arguments(tank: Tank, location: str) -> list[str]:
    """`kimi -p` must be told the model for a session that has not had one yet."""
    has_a_model = any(jsonl.lines_with(location, b'"type":"profile.bind"', 0))
    model = None if has_a_model else login.default_model(tank)
    return ["--model", model] if model else []
