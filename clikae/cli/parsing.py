"""Running a click command, with its errors in clikae's form."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import click

from clikae.model.consent import ConsentError
from clikae.system.shell_scripts import SHELLS
from clikae.text.errors import ClikaeError, CodedError, with_next_step
from clikae.text.message import Message

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print JSON, and nothing else, on stdout."
)
hosts_option = click.option("--hosts", is_flag=True, help="Also those of your other machines.")
project_option = click.option(
    "--project",
    is_flag=False,
    flag_value=".",
    metavar="[DIR]",
    help="Only this project's, or that of DIR: a whole repository, with its worktrees.",
)
force_option = click.option("-f", "--force", is_flag=True, help="Do not ask first.")
yes_option = click.option("-y", "--yes", is_flag=True, help="Answer yes to each question.")
shell_option = click.option(
    "--shell",
    type=click.Choice(SHELLS, case_sensitive=False),
    help="For this shell, not for yours.",
)
tmux_option = click.option(
    "--tmux/--no-tmux", default=None, help="Run the engine in a tmux session, or not."
)


class Number(click.ParamType):  # type: ignore[type-arg]  # it is not generic before click 8.4
    """A number within bounds. Unlike click's ranges it refuses "nan", and keeps out of the help."""

    name = "number"

    def __init__(self, least: float, most: float, kind: type[float] = float) -> None:
        self._least = least
        self._most = most
        self._kind = kind

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        with suppress(ValueError):
            number = self._kind(value)
            if self._least <= number <= self._most:
                return number
        if self._kind is int:
            problem = Message(
                "not_whole_number", value=value[:40], least=self._least, most=self._most
            )
        else:
            problem = Message("not_a_number", value=value[:40], least=self._least, most=self._most)
        return self.fail(problem, param, ctx)


class Seconds(Number):
    """A number of seconds, or a length of time such as `30m`."""

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        from clikae.model.times import seconds_in

        seconds = seconds_in(str(value))
        is_usable = seconds is not None and self._least <= seconds <= self._most
        return super().convert(seconds if is_usable else value, param, ctx)


def engine_and_tank(words: tuple[str, ...]) -> tuple[str | None, str | None]:
    """The engine and the tank in `[ENGINE [TANK]]`, or in ENGINE/TANK."""
    if not words:
        return None, None
    engine, *rest = [*words[0].split("/", 1), *words[1:]]
    if len(rest) > 1:
        raise click.UsageError(Message("unexpected", word=rest[1]))
    return engine, rest[0] if rest else None


def invoke(command: click.Command, name: str, words: list[str], engine_args: list[str]) -> None:
    """Run a command.

    click's own `main` is not used: it would handle a closed pipe and Ctrl-C itself.
    """
    settings: dict[str, Any] = {
        "obj": engine_args,
        "help_option_names": ["-h", "--help"],
        "max_content_width": 100,
    }
    try:
        with command.make_context(f"clikae {name}", list(words), **settings) as context:
            command.invoke(context)
    except click.exceptions.Exit:  # it has printed its help
        pass
    except click.ClickException as error:
        failed = error.ctx if isinstance(error, click.UsageError) else None
        if failed and failed.parent:
            name = f"{name} {failed.info_name}"
        raise usage_error(error, name) from None
    except ConsentError as error:
        if error.missing[0].kind == "terms":  # the user stopped at the notice
            raise KeyboardInterrupt from None
        raise with_next_step(error, Message("nothing_changed")) from None


def usage_error(error: click.ClickException, command: str) -> ClikaeError:
    guesses = getattr(error, "possibilities", None)
    if guesses:
        return CodedError(
            "usage",
            problem=error.message.rstrip("."),
            command=command,
            next_step=Message("did_you_mean", name=guesses[0]),
        )
    return CodedError("usage", problem=error.format_message().rstrip("."), command=command)
