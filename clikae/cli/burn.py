from __future__ import annotations

import time
from typing import Any

import click

from clikae.adapters.registry import ENGINES
from clikae.cli import jobs, output, paths, prompts
from clikae.cli.request import open_fleet
from clikae.jobs.artifact import Artifact
from clikae.jobs.burn import ALL_DRY, CAPTURED, FAILURES, PRODUCED, Burn, BurnRequest
from clikae.jobs.run import Run
from clikae.model import formatting, json_output
from clikae.model.job import Task
from clikae.model.json_access import Record
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError, explained

_KEYS = (
    "engine",
    "tank",
    "artifact",
    "artifact_bytes",
    "reason",
    "reset",
    "resets_at",
    "run_id",
    "session",
    "log",
    "denied_tools",
)


class _AlwaysReports(click.Command):
    """With --json there is one object, however it ends. The command fills it in as it goes."""

    def main(self, args: Any, **options: Any) -> Any:  # type: ignore[override]
        report: Record = {"ok": False, **dict.fromkeys(_KEYS), "rerouted_from": [], "notes": [], "detail": None}
        started = time.monotonic()
        try:
            options["obj"] = options["obj"], report
            super().main(args, **options)
        except (click.ClickException, click.Abort, ClikaeError, OSError) as error:
            report["detail"] = report["detail"] or _cause(error)
            raise
        finally:
            if "--json" in args and (report["engine"] or report["detail"]):  # neither is set after --help
                jobs.print_line(report | {"elapsed_s": int(time.monotonic() - started)})


def _cause(error: click.ClickException | click.Abort | ClikaeError | OSError) -> str:
    if isinstance(error, click.Abort):
        return "interrupted"
    return error.format_message() if isinstance(error, click.ClickException) else explained(error).cause


class _Terminal:
    def __init__(self, notes: list[str]) -> None:
        self._notes, self._started = notes, time.monotonic()

    def tell(self, news: str) -> None:
        output.status("")
        output.done(news, to_stderr=True)

    def warn(self, warning: str) -> None:
        output.status("")
        if warning not in self._notes:
            self._notes.append(warning)
            output.warn(warning)

    def progress(self, run: Run) -> None:
        parts = (run.tank.key, formatting.stopwatch(time.monotonic() - self._started), run.run_output.last_tool)
        output.status(" · ".join(filter(None, parts)))

    def wait_for(self, tank: Tank, until: float) -> None:
        self.warn(f"Waiting for {tank.key}, until {formatting.when(until, time.time())}.")
        while (left := until - time.time()) > 0:  # by the wall clock, which a sleeping laptop keeps
            output.status(f"{tank.key} is back in {formatting.countdown(left)}")
            time.sleep(min(left, 1))

    def accepts_terms(self) -> bool:
        output.status("")
        return prompts.accepts_terms(pause=True)


@click.command(cls=_AlwaysReports)
@click.argument("engine")
@click.argument("name", metavar="TANK [-- ARGS]")
@click.option("--artifact", required=True, type=click.Path(), help="What the job must write, or change.")
@jobs.job_options
@click.option("--add-dir", "folders", multiple=True, metavar="DIR", help="It may write here too. Repeatable.")
@click.option("--to", metavar="TANK", help="If it runs dry, go on there first. ENGINE/TANK may be another engine's.")
@click.option("--fresh", is_flag=True, help="First move the artifact to the trash.")
@click.option("--no-reroute", is_flag=True, help="Stay on this tank.")
@click.option("--allow-active", is_flag=True, help="Also go on to tanks that are in use.")
@click.option("--wait", is_flag=True, help="When all are dry, sleep until the first is back.")
@click.pass_obj
def burn(given: tuple[list[str], Record], /, engine: str, name: str, as_json: bool, **flags: Any) -> None:
    """Run a prompt headless, and go on with the next tank if this one runs dry.

    It succeeds only if the engine ends well and the artifact is fresh and not empty. The engine may write in the
    artifact's folder and in each --add-dir. ARGS are added to its command; with no prompt, they are all of it.
    """
    (args, report), fleet = given, open_fleet()
    order = _order(fleet, fleet.get(engine, name), args, **flags)
    job = Burn(fleet, order, audience := _Terminal(report["notes"]))
    try:
        with jobs.stoppable():
            report["reason"] = reason = job.run()
    finally:
        output.status("")
        report |= _facts(job, order.artifact)
        # A command that the user wrote may print anything, so its denials are not known.
        report["denied_tools"] = job.denied_tools if order.task.prompt and job.last else None
        if job.denied_tools:
            audience.warn(f"Calls of {', '.join(job.denied_tools)} were denied, so the work may be incomplete.")
        if job.last and report["reason"] is None:
            report["reason"] = ALL_DRY if job.is_waiting else FAILURES["failed"]
        for key in {tank.engine for tank in (order.tank, job.tank) if job.last and ENGINES[tank.engine].machine_wide}:
            if active := fleet.reloaded().pinned(ENGINES[key]):
                audience.warn(f"{active.key} is left active, in every shell.")
    report |= {"ok": reason in (PRODUCED, CAPTURED), "detail": job.verdict.words}
    if not report["ok"]:
        raise _failure(job, reason, report)
    if reason == CAPTURED:
        audience.warn(
            f"{job.tank.engine} wrote no artifact, so clikae saved its answer as one, unverified. "
            "A long answer may be only a pointer to where it put the real one."
        )
    size = formatting.size(report["artifact_bytes"])
    outcome = f"{reason}, but some tool calls were denied" if job.denied_tools else reason
    output.done(f"{formatting.place(order.artifact.path)} ({size}), by {job.tank.key}: {outcome}.", to_stderr=as_json)


def _order(fleet: Fleet, tank: Tank, args: list[str], **flags: Any) -> BurnRequest:
    prompt, to = jobs.read_prompt(flags["prompt"], flags["prompt_file"]), flags["to"]
    if prompt is None and not args:
        raise ClikaeError("burn has nothing to run", "Give --prompt, --prompt-file, or the engine's words after --.")
    if prompt is None and flags["folders"]:
        raise ClikaeError("With no prompt the command is all yours, so --add-dir cannot apply", "Put it after --.")
    if flags["no_reroute"] and (to or flags["allow_active"]):
        raise ClikaeError("--no-reroute stays on one tank", "Leave out --to and --allow-active.")
    if not flags["artifact"].strip():
        raise ClikaeError("--artifact is empty", "Name the file that the job must write.")
    artifact, folders = Artifact(paths.for_output(fleet, flags["artifact"])), jobs.folders_named(flags["folders"])
    if flags["fresh"] and artifact.path.is_dir():
        raise ClikaeError(f"--fresh is for a file, and {artifact.path} is a folder", "Empty it yourself.")
    if not any(artifact.path.is_relative_to(folder) for folder in folders):
        folders.append(artifact.folder)
    task = Task(prompt or "", folders, paths.here(), extra=args, timeout=flags["timeout"] or None)
    target = None if to is None else fleet.named(to) if "/" in to else fleet.get(tank.engine, to)
    how = {"fresh": flags["fresh"], "allow_active": flags["allow_active"], "waits": flags["wait"]}
    return BurnRequest(
        tank, task, artifact, target, reroutes=not flags["no_reroute"], pattern=jobs.own_pattern(), **how
    )


def _facts(job: Burn, artifact: Artifact) -> Record:
    is_dry, run = job.verdict.outcome == "dry", job.last
    return {
        "engine": job.tank.engine,
        "tank": job.tank.name,
        "artifact": str(artifact.path),
        "artifact_bytes": artifact.fresh_bytes() or None,
        "reset": formatting.reset_words(job.verdict.words) if is_dry else None,
        "resets_at": json_output.iso(job.verdict.resets_at) if is_dry else None,
        "rerouted_from": job.ran_dry,
        "run_id": run and run.id,
        "session": run and run.run_output.session_id,
        "log": run and str(run.log),
    }


def _failure(job: Burn, reason: str, report: Record) -> ClikaeError:
    why = f" ({job.verdict.words.rstrip('.')})" if job.verdict.words and job.verdict.outcome != "dry" else ""
    partial = ", and the artifact may be incomplete" if report["artifact_bytes"] else ""
    next_step = f"Its log is {formatting.place(report['log'])}."
    if job.verdict.outcome == "signed_out":
        next_step = f"Sign in with `{ENGINES[job.tank.engine].sign_in_command(job.tank)}`."
    elif job.verdict.outcome == "dry":
        next_step = "See `clikae fuel`. --wait sleeps until a known reset."
    return ClikaeError(f"{job.tank.key}: {reason}{why}{partial}", next_step)
