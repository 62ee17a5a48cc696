"""`clikae burn`."""

from __future__ import annotations

import click

from clikae.cli import headless, output, prompts
from clikae.cli.parsing import usage_error
from clikae.cli.request import open_fleet
from clikae.model import formatting
from clikae.model.consent import ConsentError
from clikae.ops import burn as burn_op
from clikae.ops.results import BurnResult
from clikae.text.errors import ClikaeError, CodedError, explained, with_next_step
from clikae.text.message import Message


class _AlwaysReports(click.Command):
    """With --json a burn prints one result, however it ends. The command fills it in as it goes."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        as_json = "--json" in args
        result = burn_op.empty_result()
        ctx.obj = (ctx.obj, result)
        try:
            return super().parse_args(ctx, args)
        except click.ClickException as error:
            _note_failure(result, usage_error(error, "burn"))
            if as_json:
                output.as_json(result, indent=None)
            raise

    def invoke(self, ctx: click.Context) -> None:
        _, result = ctx.obj
        try:
            super().invoke(ctx)
        except (ClikaeError, OSError) as error:
            _note_failure(result, explained(error))
            raise
        except KeyboardInterrupt:
            result["code"] = result["detail"] = "interrupted"
            raise
        finally:
            if ctx.params["as_json"]:
                output.as_json(result, indent=None)


def _note_failure(result: BurnResult, error: ClikaeError) -> None:
    result["code"] = result["code"] or error.code
    result["detail"] = result["detail"] or error.cause


@click.command(cls=_AlwaysReports)
@click.argument("engine", required=False)
@click.argument("name", metavar="[TANK] [-- ARGS]", required=False)
@click.option("--artifact", type=click.Path(), help="What the job must write, or change.")
@headless.check_options
@headless.job_options
@click.option(
    "--add-dir", "folders", multiple=True, metavar="DIR", help="It may write here too. Repeatable."
)
@click.option(
    "--to",
    metavar="TANK",
    help="If it runs dry, go on there first. ENGINE/TANK may be another engine's.",
)
@click.option("--fresh", is_flag=True, help="First move the artifact to the trash.")
@click.option("--no-reroute", is_flag=True, help="Stay on this tank.")
@click.option("--allow-active", is_flag=True, help="Also go on to tanks that are in use.")
@click.option("--wait", is_flag=True, help="When all are dry, sleep until the first is back.")
@click.pass_obj
def burn(
    given: tuple[list[str], BurnResult],
    /,
    engine: str | None,
    name: str | None,
    artifact: str | None,
    check: str | None,
    retries: int | None,
    prompt: str | None,
    prompt_file: str | None,
    timeout: float | None,
    folders: tuple[str, ...],
    to: str | None,
    fresh: bool,
    no_reroute: bool,
    allow_active: bool,
    wait: bool,
    as_json: bool,
) -> None:
    """Run a prompt headless, and go on with the next tank if this one runs dry.

    With no tank, the best one for this directory is taken. It succeeds if the engine ends well, the
    artifact is fresh and not empty, and the check passes. The engine may write in the artifact's
    folder, or with no artifact in this one, and in each --add-dir. ARGS are added to its command.
    With no prompt, ARGS are the engine's only arguments.
    """
    args, result = given
    has_work = args or prompt is not None or prompt_file is not None
    if not has_work and " " in (name or engine or ""):
        raise CodedError("nothing_to_burn", next_step=Message("prompt_needs_its_flag"))
    fleet = open_fleet()
    options = burn_op.BurnOptions(
        artifact,
        headless.read_prompt(prompt, prompt_file),
        args,
        folders,
        timeout,
        to,
        fresh=fresh,
        reroute=not no_reroute,
        allow_active=allow_active,
        wait=wait,
        check=check,
        retries=retries or 0,
    )
    tank = fleet.get(engine, name) if engine and name else burn_op.tank_for(fleet, engine, options)
    proposal = burn_op.propose(fleet, tank, options)
    try:
        with headless.stoppable():
            failure = burn_op.run(
                fleet, proposal, prompts.consents_by_naming(proposal.consents), result
            )
    except ConsentError as error:
        raise with_next_step(error, Message("job_not_moved")) from None
    if result["reply"] and artifact is None and not as_json:
        output.write(result["reply"].rstrip())
    if result["code"] == "check_failed":
        output.err((result["check_output"] or "", output.DIM))
    if failure:
        raise failure
    output.done(_news_of(result), to_stderr=as_json or artifact is None)


def _news_of(result: BurnResult) -> Message:
    if result["artifact"]:
        size = formatting.size(result["artifact_bytes"] or 0)
        made = f"{formatting.place(result['artifact'])} ({size})"
    elif result["changed_files"] is None:
        made = Message("finished")
    else:
        made = Message(
            "files_changed", files=formatting.count(len(result["changed_files"]), "file")
        )
    by = f"{result['engine']}/{result['tank']}"
    reason = result["reason"]
    if result["check_passed"]:
        reason = Message("and_check_passed", reason=reason)
    if result["denied_tools"]:
        return Message("burn_done_with_denials", made=made, tank=by, reason=reason)
    return Message("burn_done", made=made, tank=by, reason=reason)
