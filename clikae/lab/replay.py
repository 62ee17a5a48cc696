"""Running a replay: the real engine goes on from a branch, in a scratch copy of the project."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from clikae.adapters import tool_calls
from clikae.adapters.registry import ENGINES, engines_that
from clikae.jobs.run import Run, Verdict, new_run_id
from clikae.jobs.work import check_prompt
from clikae.lab import branch, patches, scratch, tool_hook, virtualenvs
from clikae.lab.branch import Branch
from clikae.lab.patches import Patches
from clikae.lab.recording import Fixture, Recording
from clikae.lab.scratch import Project
from clikae.launch.probe import starter
from clikae.launch.start import program_of
from clikae.model.branch_point import PathRewrite
from clikae.model.consent import Consents
from clikae.model.conversation import CommandResult
from clikae.model.job import ReplayTask, Task
from clikae.model.json_access import Record
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.sessions import replays
from clikae.sessions.spooled_transcript import FullTranscript, read_full_transcript
from clikae.store import origins
from clikae.store.fleet import Fleet
from clikae.system import files, trees
from clikae.text.errors import CodedError
from clikae.text.message import Message

TOOLS = ("recorded", "live")
GO_ON = "Continue from where you left off."

_NO_SANDBOX = Message("live_tools_warning")
_ASKING_SECONDS = 30


class ReplaySpec(NamedTuple):
    """Everything that defines a replay, except its tank."""

    transcript: FullTranscript
    at: int
    patches: Patches
    project: Project
    tools: str = TOOLS[0]
    fixtures: Sequence[Fixture] = ()
    model: str | None = None
    timeout: float | None = None
    extra: Sequence[str] = ()  # the user's own arguments for the engine

    @property
    def prompt(self) -> str | None:
        """The last step, if that is a prompt to send again."""
        last = patches.kept_numbers(self.patches, self.at)[-1]
        step = patches.applied(self.transcript.steps[last - 1], self.patches.get(last))
        return step.text if step.kind == "prompt" else None

    def caveats(self, engine: str | None) -> Iterator[str]:
        if self.tools == "live":
            yield _NO_SANDBOX
        knows_commands = self.tools == "live" and engine == self.transcript.session.tank.engine
        if not knows_commands and (command := re.match(r"/[\w:-]+(?!\S)", self.prompt or "")):
            yield Message("commands_not_loaded", command=command[0])


class Replay(NamedTuple):
    """A replay that has run, and how it ended."""

    branch: Branch
    verdict: Verdict
    reply: str | None
    misses: list[Record]
    folder: Path
    log: Path
    warnings: list[str]

    @property
    def outcome(self) -> str:
        return "completed" if self.verdict.outcome == "done" else self.verdict.outcome


def check(fleet: Fleet, spec: ReplaySpec, tank: Tank) -> None:
    branch.check_target(spec.transcript.session, tank)
    if not ENGINES[tank.engine].headless.can_replay:
        able = engines_that(lambda other: other.writer.can_branch and other.headless.can_replay)
        raise CodedError("cannot_replay", engine=tank.engine, able=able)
    program_of(fleet, tank.engine)
    patches.check(spec.patches, spec.transcript.steps.outline, spec.at)
    check_prompt(tank.engine, spec.prompt or GO_ON)


@contextmanager
def replay(
    fleet: Fleet, spec: ReplaySpec, tank: Tank, consents: Consents, goes_on: Callable[[Run], bool]
) -> Iterator[Replay]:
    """Run a replay, and yield its result.

    `clean` leaves its copy alone until the block ends.
    """
    source = spec.transcript.session
    project = spec.project
    with replays.new_folder(fleet.store) as folder:
        copy = folder / project.root.name
        work = folder / ".clikae-run"
        move = PathRewrite(str(project.root), str(copy))
        cwd = copy / project.inside
        kept = patches.kept_numbers(spec.patches, spec.at)
        prompt = spec.prompt
        try:
            scratch.copy(project, copy)
            files.make_private_folder(work)
            hook = tool_hook.command(work, copy) if spec.tools == "recorded" else None
            if hook:
                fixtures = [
                    fixture._replace(command=move.applied(fixture.command))
                    for fixture in spec.fixtures
                ]
                Recording(work).create(fixtures, _results(spec, move))
            task = Task(
                move.applied(prompt or GO_ON), [copy], cwd, timeout=spec.timeout, extra=spec.extra
            )
            replay_task = ReplayTask(
                task,
                spec.transcript.steps.outline[kept[-1] - 1].kind == "tool",
                spec.model,
                hook,
                work,
                move,
            )
            with branch.crossing_to(source, tank).permitted(fleet, consents):
                branch.pass_on_trust(source, tank)  # before the command, which may depend on it
            with starter(fleet, tank, _ASKING_SECONDS) as start:
                command = ENGINES[tank.engine].headless.replay_command(tank, replay_task, start)
            if not hook:
                variables = virtualenvs.variables(fleet.context, copy, project.originals)
                command = command._replace(variables={**variables, **command.variables})
            held = kept[:-1] if prompt else kept
            if held:
                made = branch.write(
                    fleet,
                    spec.transcript,
                    spec.at,
                    held[-1],
                    spec.patches,
                    tank,
                    str(cwd),
                    move,
                    consents,
                )
                replays.name_session(folder, made.session.id)
                args = ENGINES[tank.engine].launch.resume_args(
                    made.session, command.args, tank != source.tank
                )
                command = command._replace(args=args)
            else:
                made = Branch(source._replace(id="", tank=tank, cwd=str(cwd)), source, spec.at)
        except BaseException:
            trees.erase(folder)
            raise
        run = Run(fleet, tank, new_run_id(tank, "replay"), command, bare=True)
        try:
            verdict = run.to_end(spec.timeout, lambda: goes_on(run))
        finally:
            if not held and run.run_output.session_id and (location := run.session_location()):
                made = made._replace(
                    session=made.session._replace(id=run.run_output.session_id, location=location)
                )
            if made.session.id:
                # Again, with the time that it ended and the patch of the prompt that was sent.
                replays.name_session(folder, made.session.id)
                origins.record(
                    fleet.store,
                    made.session.id,
                    source,
                    spec.at,
                    patches.kinds_of(spec.patches),
                    move,
                )
        if verdict.outcome == "done" and run.run_output.declined:
            verdict = Verdict("failed", run.run_output.declined)
        misses = Recording(work).misses() if hook else []
        misses += _never_offered(made.session, spec, misses) if hook and made.session.id else []
        trees.erase(work)
        yield Replay(
            made, verdict, run.run_output.answer or None, misses, folder, run.log, run.warnings
        )


def _results(spec: ReplaySpec, move: PathRewrite) -> Iterator[tuple[CommandResult, bool]]:
    for number, outlined in enumerate(spec.transcript.steps.outline, 1):
        patch = spec.patches.get(number)
        if outlined.tool and (call := spec.transcript.steps[number - 1].tool):
            is_patched = patch and patch.text is not None
            found = (
                [
                    CommandResult(command, patch.text or "", 0)
                    for command in tool_calls.commands(call)
                ]
                if patch and is_patched
                else tool_calls.results(call)
            )
            for command, output, code in found:
                yield (
                    CommandResult(move.applied(command), move.applied(output), code),
                    number > spec.at,
                )


def _never_offered(session: Session, spec: ReplaySpec, misses: Sequence[Record]) -> list[Record]:
    """The calls of tools that the replay did not offer.

    The engine turns down a call of a tool that was withheld, such as an MCP server's, without
    asking the hook.
    """
    old = {step.tool.id for step in spec.transcript.steps.outline if step.tool}
    known = [miss["input"] for miss in misses]
    steps = read_full_transcript(session).steps
    turn = max((n for n, step in enumerate(steps.outline) if step.kind == "prompt"), default=0)
    calls = (
        call
        for step in steps[turn:]
        if (call := step.tool) and call.id not in old and call.input not in known
    )
    refused = ((tool_calls.withheld_tool(call), call.input) for call in calls)
    return [
        {"tool": tool, "input": given, "reason": tool_hook.NOT_OFFERED}
        for tool, given in refused
        if tool
    ]
