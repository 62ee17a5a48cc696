"""Running a click command, with its errors in clikae's form."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any

import click

from clikae.text.errors import ClikaeError

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else, on stdout.")
force_option = click.option("-f", "--force", is_flag=True, help="Do not ask first.")
yes_option = click.option("-y", "--yes", is_flag=True, help="Answer yes to each question.")
tmux_option = click.option("--tmux/--no-tmux", default=None, help="Run the engine in a tmux session, or not.")


class Number(click.ParamType):  # type: ignore[type-arg]  # it is not generic before click 8.4
    """Unlike click's ranges, it refuses "nan", and keeps its bounds out of the help."""

    name = "number"

    def __init__(self, least: float, most: float, kind: type[float] = float) -> None:
        self._least, self._most, self._kind = least, most, kind

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        with suppress(ValueError):
            if self._least <= (number := self._kind(value)) <= self._most:
                return number
        wanted = "a whole number" if self._kind is int else "a number"
        return self.fail(f"'{value[:40]}' is not {wanted} from {self._least:g} to {self._most:,.0f}", param, ctx)


def spelt_out(words: tuple[str, ...]) -> tuple[str | None, str | None]:
    """`[ENGINE [TANK]]`, or ENGINE/TANK."""
    parts: list[str | None] = [*words[0].split("/", 1), *words[1:]] if words else []
    if len(parts) > 2:
        raise click.UsageError(f"Unexpected '{parts[2]}'")
    return (*parts, None, None)[0], (*parts, None, None)[1]


def invoke(command: click.Command, name: str, words: list[str], engine_args: list[str]) -> None:
    stdout = sys.stdout
    try:
        command.main(
            words,
            prog_name=f"clikae {name}",
            standalone_mode=False,
            obj=engine_args,
            help_option_names=["-h", "--help"],
            max_content_width=100,
        )
    except click.ClickException as error:
        cause, asks, _ = error.format_message().partition("?")
        if asks and " Did you mean " in cause:
            cause, _, guess = cause.partition(" Did you mean ")
            raise ClikaeError(cause.rstrip("."), f"Did you mean {guess}?") from None
        raise ClikaeError(error.format_message().rstrip("."), f"See `clikae help {name}`.") from None
    except SystemExit:
        if sys.stdout is stdout:
            raise
        raise BrokenPipeError from None  # at which click wraps the streams, and exits with 1
    except click.Abort:
        raise KeyboardInterrupt from None
