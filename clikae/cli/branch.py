"""`branch` and `replay`."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import click

from clikae.cli import jobs, output, paths, prompts
from clikae.cli.parsing import Number, json_option
from clikae.cli.progress import open_index
from clikae.cli.request import open_fleet
from clikae.jobs.run import Run
from clikae.lab import branch as branching
from clikae.lab import patches, scratch, toml_schema
from clikae.lab import replay as replaying
from clikae.lab.replay import Replay, ReplaySpec
from clikae.model import formatting
from clikae.model.conversation import ToolCall
from clikae.model.plain_text import one_line, shorten
from clikae.model.session import Session
from clikae.model.tank import Tank
from clikae.relay import tos_notice
from clikae.sessions.spooled_transcript import read_full_transcript
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError


def _cut_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        click.option("--tank", metavar="ENGINE/TANK", help="Where it goes [the session's own tank]."),
        click.option("--drop", multiple=True, metavar="K", help="Leave step K out."),
        click.option("--reply", multiple=True, metavar="K=TEXT", help="Change the reply at step K."),
        click.option("--result", multiple=True, metavar="K=TEXT", help="Change the tool's result at step K."),
        click.option("--prompt", multiple=True, metavar="K=TEXT", help="Change the prompt at step K."),
        click.option("--at", required=True, type=int, metavar="N", help="The last step, as `clikae show` numbers it."),
        click.argument("session_id", metavar="ID"),
    ):
        command = option(command)
    return command


def _patches(flags: Mapping[str, Any]) -> Iterator[tuple[str, object, str | None]]:
    yield from (("drop", step, None) for step in flags["drop"])
    for kind in patches.STEP_KINDS:
        for word in flags[kind]:
            step, equals, text = word.partition("=")
            if not equals:
                raise ClikaeError(f"--{kind} '{word[:40]}' names no step", f"Write it as --{kind} K=TEXT.")
            yield kind, step, text


def _target(fleet: Fleet, source: Session, word: str | None) -> Tank:
    own = [tank for tank in fleet.of(source.tank.engine) if tank.name == word]
    return source.tank if word is None else own[0] if own else fleet.named(word)


def agree_to_terms(fleet: Fleet, source: Tank, targets: Iterable[Tank], *, pause: bool = True) -> None:
    if any(target != source and tos_notice.is_due(fleet.store, source, target) for target in targets):
        if not prompts.accepts_terms(pause=pause):
            raise KeyboardInterrupt
        tos_notice.mark_shown(fleet.store)


def make(fleet: Fleet, source: Session, at: int, changes: patches.Patches, target: Tank) -> branching.Branch:
    transcript = read_full_transcript(source)
    branching.check_target(source, target)
    patches.check(changes, transcript.steps.outline, at)
    agree_to_terms(fleet, source.tank, [target])
    made = branching.write(fleet, transcript, at, at, changes, target, source.cwd or str(paths.here()), None)
    _tell_of_import(made)
    return made


def _tell_of_import(made: branching.Branch) -> None:
    if made.losses:
        output.warn(f"The branch is an import, not a copy of the engine's own records. {made.losses}")


@click.command()
@_cut_options
def branch(session_id: str, at: int, tank: str | None, as_json: bool, **flags: Any) -> None:
    """Make a new session of steps 1 to N of another, with any patches. The source is not changed.

    Each patch can be repeated. On another engine's tank, the steps are imported.
    """
    fleet, changes = open_fleet(), patches.collected(_patches(flags))
    source = open_index(fleet).by_id(session_id)
    made = make(fleet, source, at, changes, _target(fleet, source, tank))
    if as_json:
        output.as_json(made.as_json())
    else:
        output.done(f"Branched at step {at}, on {made.session.tank.key}. Go on with `clikae resume {made.session.id}`.")


@click.command()
@_cut_options
@click.option(
    "--tools",
    type=click.Choice(replaying.TOOLS, False),
    default="recorded",
    help="Whether tools really run [recorded].",
)
@click.option("--fixture", type=click.Path(), metavar="FILE", help="More results for commands, in TOML.")
@click.option("--model", metavar="MODEL", help="The model that goes on.")
@click.option("--commit", metavar="REV", help="Copy this commit, or `recorded` for the session's [today's files].")
@click.option("--timeout", type=Number(0, 10**7), metavar="SECS", help="End a run that takes longer.")
@click.pass_obj
def replay(args: list[str], /, session_id: str, at: int, tools: str, fixture: str | None, **flags: Any) -> None:
    """Branch at step N, and let the engine go on, headless, in a scratch copy of the project.

    If step N is a prompt, it is sent again.

    With recorded tools no shell command runs: one that is in the recording or the fixture gets that result,
    and any other is refused. File tools work inside the copy alone.

    With live tools they really run, and a scratch copy is not a sandbox. Words after -- go to the engine.
    """
    if fixture and tools == "live":
        raise ClikaeError("--fixture has no use with live tools", "Leave one of them out.")
    if args and tools != "live":
        raise ClikaeError("The engine's own flags could undo what holds its tools back", "Add --tools live.")
    fleet, changes = open_fleet(), patches.collected(_patches(flags))
    fixtures = toml_schema.read_fixtures(paths.absolute(fixture)) if fixture else []
    transcript = read_full_transcript(open_index(fleet).by_id(session_id))
    patches.check(changes, transcript.steps.outline, at)
    tank, project = (
        _target(fleet, transcript.session, flags["tank"]),
        scratch.project_of(fleet.store, transcript, flags["commit"]),
    )
    spec = ReplaySpec(transcript, at, changes, project, tools, fixtures, flags["model"], flags["timeout"] or None, args)
    replaying.check(fleet, spec, tank)
    agree_to_terms(fleet, transcript.session.tank, [tank])
    output.warn(*spec.caveats(tank.engine))
    output.err(f"Replaying from step {at} on {tank.key}, with {tools} tools, in a copy of {project.files}.")
    with jobs.stoppable(), replaying.replay(fleet, spec, tank, _show_progress) as played:
        output.status("")
    _tell_of_import(played.branch)
    output.warn(*played.warnings)
    if flags["as_json"]:
        ending = {"outcome": played.outcome, "detail": played.verdict.words, "reply": played.reply}
        copy = {"tools": tools, "commit": project.commit, "files": "commit" if project.commit else "today"}
        output.as_json(played.branch.as_json() | ending | {"fixture_misses": played.misses} | copy)
    else:
        _print(played, project)
    if played.outcome != "completed":
        why = f": {played.verdict.words.rstrip('.')}" if played.verdict.words else ""
        advice = "Name another with --tank." if played.outcome in ("dry", "signed_out") else f"See {played.log}."
        raise ClikaeError(f"The replay on {tank.key} ended as {played.outcome.replace('_', ' ')}{why}", advice)


def _show_progress(run: Run) -> bool:
    output.status(" · ".join(filter(None, (formatting.stopwatch(time.time() - run.started), run.run_output.last_tool))))
    return True


def _print(played: Replay, project: scratch.Project) -> None:
    session, source = played.branch.session, played.branch.source
    if played.reply:
        output.write("\n", played.reply.strip(), "\n")
    for miss in played.misses:
        main_argument = shorten(one_line(ToolCall(miss["tool"], miss["input"]).main_argument[:400]), 100)
        output.write(
            ("Refused ", output.YELLOW), f"{one_line(miss['tool'])}  {main_argument}  ", (miss["reason"], output.DIM)
        )
    output.write(f"The copy, made from {project.files}: {formatting.place(session.cwd)}")
    if played.outcome == "completed":
        output.done(f"Compare with `clikae diff {source.reference} {session.id}`.")
