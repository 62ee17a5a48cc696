"""Running a replay: the real engine goes on from a branch, in a scratch copy of the project."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from clikae.adapters import tool_calls
from clikae.adapters.registry import ENGINES, engines_that
from clikae.jobs.check import CheckResult, run_check
from clikae.jobs.run import Run, Verdict, new_run_id
from clikae.jobs.work import check_prompt
from clikae.lab import branch, patches, scratch, tool_hook, virtualenvs
from clikae.lab.branch import Branch
from clikae.lab.files import rebuilding
from clikae.lab.files.unrecorded import seems_to_write
from clikae.lab.patches import Patches
from clikae.lab.recording import Fixture, Recording
from clikae.lab.scratch import Project
from clikae.lab.summaries import step_in_a_line
from clikae.launch.probe import starter
from clikae.launch.start import program_of
from clikae.model.branch_point import PathRewrite
from clikae.model.consent import Consents
from clikae.model.conversation import CommandResult, Step, ToolCall
from clikae.model.job import Command, ReplayTask, Task
from clikae.model.json_access import Record
from clikae.model.plain_text import one_line, shorten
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
CHECK_LOG = "check.log"
GO_ON = "Continue from where you left off."

_NO_SANDBOX = Message("live_tools_warning")
_ASKING_SECONDS = 30
_COMMAND_LENGTH = 80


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
    through: int | None = None  # the user's later prompts are sent too, up to this step
    replaced_files: Mapping[str, bytes] = {}  # by their paths from the project's root
    must_import: bool = False  # so that the engine reads the project's instructions afresh

    @property
    def prompt(self) -> str | None:
        """The last step, if that is a prompt to send again."""
        last = patches.kept_numbers(self.patches, self.at)[-1]
        step = patches.applied(self.transcript.steps[last - 1], self.patches.get(last))
        return step.text if step.kind == "prompt" else None

    @property
    def first_new_step(self) -> int:
        """The number, in the replay, of the step that it went on from."""
        return 1 if self.must_import else len(patches.kept_numbers(self.patches, self.at))

    @property
    def later_prompts(self) -> list[str]:
        steps = self.transcript.steps
        numbers = patches.later_prompts(self.patches, steps.outline, self.at, self.through)
        return [patches.applied(steps[n - 1], self.patches.get(n)).text for n in numbers]

    def caveats(self, engine: str | None) -> Iterator[str]:
        if self.tools == "live":
            yield _NO_SANDBOX
        if self.tools != "live" or engine != self.transcript.session.tank.engine:
            for prompt in (self.prompt or "", *self.later_prompts):
                if command := re.match(r"/[\w:-]+(?!\S)", prompt):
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
    denied_tools: list[str]  # by the engine's own rules
    later_prompts_sent: int
    skipped_writes: list[str]  # commands that got a recorded result, and seem to write files

    @property
    def outcome(self) -> str:
        return "completed" if self.verdict.outcome == "done" else self.verdict.outcome

    @property
    def refusals(self) -> list[str]:
        """Each call that did not run, in a few words."""
        calls = [ToolCall(miss["tool"], miss["input"]) for miss in self.misses]
        lines = [step_in_a_line(Step("tool", "", call), self.branch.session.cwd) for call in calls]
        skipped = [shorten(one_line(command), _COMMAND_LENGTH) for command in self.skipped_writes]
        # A recorded replay's engine reports the hook's refusals as its own too.
        return list(dict.fromkeys([*(lines or self.denied_tools), *skipped]))


def check(fleet: Fleet, spec: ReplaySpec, tank: Tank) -> None:
    branch.check_target(spec.transcript.session, tank)
    if not ENGINES[tank.engine].headless.can_replay:
        able = engines_that(lambda other: other.writer.can_branch and other.headless.can_replay)
        raise CodedError("cannot_replay", engine=tank.engine, able=able)
    program_of(fleet, tank.engine)
    patches.check(spec.patches, spec.transcript.steps.outline, spec.at, spec.through)
    for prompt in (spec.prompt or GO_ON, *spec.later_prompts):
        check_prompt(tank.engine, prompt)


@contextmanager
def replay(
    fleet: Fleet, spec: ReplaySpec, tank: Tank, consents: Consents, goes_on: Callable[[Run], bool]
) -> Iterator[Replay]:
    """Run a replay, and yield its result.

    `clean` leaves its copy alone until the block ends.
    """
    with replays.new_folder(fleet.store) as folder:
        player = _Player(fleet, spec, tank, folder)
        try:
            command = player.prepare(consents)
        except BaseException:
            trees.erase(folder)
            raise
        yield player.play(command, goes_on)


class _Player:
    """The work of one replay, in its own folder."""

    def __init__(self, fleet: Fleet, spec: ReplaySpec, tank: Tank, folder: Path) -> None:
        self._fleet = fleet
        self._spec = spec
        self._tank = tank
        self._folder = folder
        self._source = spec.transcript.session
        self._copy = folder / spec.project.root.name
        self._cwd = self._copy / spec.project.inside
        self._work = folder / ".clikae-run"
        self._move = PathRewrite(str(spec.project.root), str(self._copy))
        self._hook = tool_hook.command(self._work, self._copy) if spec.tools == "recorded" else None
        # It has no id until it is written. A replay of the first prompt leaves that to the engine.
        unwritten = self._source._replace(id="", tank=tank, cwd=str(self._cwd))
        self._branch = Branch(unwritten, self._source, spec.at)
        self._runs: list[Run] = []

    def prepare(self, consents: Consents) -> Command:
        """Make the copy and the branch. Returns the command of the first turn."""
        spec = self._spec
        scratch.copy(spec.project, self._copy)
        for path, data in spec.replaced_files.items():
            rebuilding.write_inside(self._copy, path, data)
        files.make_private_folder(self._work)
        if self._hook:
            moved = self._move.applied
            fixtures = [one._replace(command=moved(one.command)) for one in spec.fixtures]
            Recording(self._work).create(fixtures, _results(spec, self._move))
        with branch.crossing_to(self._source, self._tank).permitted(self._fleet, consents):
            branch.pass_on_trust(self._source, self._tank)  # the command may depend on it
        kept = patches.kept_numbers(spec.patches, spec.at)
        follows_a_call = spec.transcript.steps.outline[kept[-1] - 1].kind == "tool"
        command = self._command(spec.prompt or GO_ON, follows_a_call=follows_a_call)
        held = kept[:-1] if spec.prompt else kept
        if not held:
            return command
        self._branch = branch.write(
            self._fleet,
            spec.transcript,
            spec.at,
            held[-1],
            spec.patches,
            self._tank,
            str(self._cwd),
            self._move,
            consents,
            must_import=spec.must_import,
        )
        replays.name_session(self._folder, self._branch.session.id)
        return self._resuming(command)

    def play(self, command: Command, goes_on: Callable[[Run], bool]) -> Replay:
        """Run the first turn, and then one for each later prompt, until one does not complete."""
        verdict = self._run_turn(command, goes_on)
        for prompt in self._spec.later_prompts:
            if verdict.outcome != "done":
                break
            if not self._branch.session.id:
                raise CodedError("replay_left_no_session", engine=self._tank.engine)
            verdict = self._run_turn(self._resuming(self._command(prompt)), goes_on)
        session = self._branch.session
        misses = Recording(self._work).misses() if self._hook else []
        if self._hook and session.id:
            misses += _never_offered(session, self._spec, misses, len(self._runs))
        played = Recording(self._work).played() if self._hook else []
        trees.erase(self._work)
        denied = [tool for run in self._runs for tool in run.run_output.denied_tools]
        return Replay(
            self._branch,
            verdict,
            self._runs[-1].run_output.answer or None,
            misses,
            self._folder,
            self._runs[-1].log,
            list(dict.fromkeys(warning for run in self._runs for warning in run.warnings)),
            list(dict.fromkeys(denied)),
            len(self._runs) - 1,
            list(filter(seems_to_write, played)),
        )

    def _command(self, prompt: str, *, follows_a_call: bool = False) -> Command:
        spec = self._spec
        prompt = self._move.applied(prompt)
        task = Task(prompt, [self._copy], self._cwd, timeout=spec.timeout, extra=spec.extra)
        replay_task = ReplayTask(
            task, follows_a_call, spec.model, self._hook, self._work, self._move
        )
        headless = ENGINES[self._tank.engine].headless
        with starter(self._fleet, self._tank, _ASKING_SECONDS) as start:
            command = headless.replay_command(self._tank, replay_task, start)
        if self._hook:
            return command
        variables = virtualenvs.variables(self._fleet.context, self._copy, spec.project.originals)
        return command._replace(variables={**variables, **command.variables})

    def _resuming(self, command: Command) -> Command:
        is_carried = self._tank != self._source.tank
        launch = ENGINES[self._tank.engine].launch
        return command._replace(
            args=launch.resume_args(self._branch.session, command.args, is_carried)
        )

    def _run_turn(self, command: Command, goes_on: Callable[[Run], bool]) -> Verdict:
        run = Run(self._fleet, self._tank, new_run_id(self._tank, "replay"), command, bare=True)
        self._runs.append(run)
        try:
            verdict = run.to_end(self._spec.timeout, lambda: goes_on(run))
        finally:
            self._record_session(run)
        if verdict.outcome == "done" and run.run_output.declined:
            return Verdict("failed", run.run_output.declined)
        return verdict

    def _record_session(self, run: Run) -> None:
        """Note which session ran here, with the time that it ended and all of its patches."""
        session = self._branch.session
        if not session.id and run.run_output.session_id and (location := run.session_location()):
            session = session._replace(id=run.run_output.session_id, location=location)
            self._branch = self._branch._replace(session=session)
        if session.id:
            replays.name_session(self._folder, session.id)
            kinds = patches.kinds_of(self._spec.patches)
            store = self._fleet.store
            origins.record(store, session.id, self._source, self._spec.at, kinds, self._move)


def check_result(
    fleet: Fleet,
    spec: ReplaySpec,
    played: Replay,
    command: str,
    goes_on: Callable[[], bool],
    variables: Mapping[str, str],
) -> CheckResult:
    """Run the user's check in a replay's copy, with the final reply on its stdin."""
    session = played.branch.session
    copy = played.folder / spec.project.root.name
    return run_check(
        command,
        run_id=new_run_id(session.tank, "check"),
        cwd=Path(str(session.cwd)),
        environment={**scratch.environment_in(fleet.context, spec.project, copy), **variables},
        timeout=spec.timeout,
        goes_on=goes_on,
        stdin=played.reply or "",
        log=played.folder / CHECK_LOG,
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


def _never_offered(
    session: Session, spec: ReplaySpec, misses: Sequence[Record], turns: int
) -> list[Record]:
    """The calls of tools that the replay did not offer.

    The engine turns down a call of a tool that was withheld, such as an MCP server's, without
    asking the hook.
    """
    old = {step.tool.id for step in spec.transcript.steps.outline if step.tool}
    known = [miss["input"] for miss in misses]
    steps = read_full_transcript(session).steps
    prompts = [n for n, step in enumerate(steps.outline) if step.kind == "prompt"]
    start = min(prompts[-turns:], default=0)
    calls = (
        call
        for step in steps[start:]
        if (call := step.tool) and call.id not in old and call.input not in known
    )
    refused = ((tool_calls.withheld_tool(call), call.input) for call in calls)
    return [
        {"tool": tool, "input": given, "reason": tool_hook.NOT_OFFERED}
        for tool, given in refused
        if tool
    ]
