"""What the verbs that run an engine headless share."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from clikae.cli.parsing import Number, Seconds, json_option
from clikae.ops.job_inputs import MAX_RETRIES, MAX_TIMEOUT_SECONDS, check_not_empty
from clikae.system import files
from clikae.text.errors import CodedError


def job_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        click.option(
            "--timeout",
            type=Seconds(0, MAX_TIMEOUT_SECONDS),
            metavar="SECS",
            help="End a run that takes longer.",
        ),
        click.option(
            "--prompt-file",
            type=click.Path(),
            metavar="FILE",
            help="Read it from there. - is stdin.",
        ),
        click.option("--prompt", metavar="TEXT", help="What the engine is asked."),
    ):
        command = option(command)
    return command


def check_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--retries",
            type=Number(0, MAX_RETRIES, int),
            metavar="N",
            help="If the check fails, give the engine its output and let it try again, N times.",
        ),
        click.option("--check", metavar="CMD", help="A shell command that must pass afterwards."),
    ):
        command = option(command)
    return command


def read_prompt(text: str | None, file: str | None) -> str | None:
    if text is not None and file is not None:
        raise CodedError("two_prompts")
    if file == "-":
        text = sys.stdin.buffer.read(files.MAX_DOCUMENT_BYTES).decode(
            "utf-8-sig", "surrogateescape"
        )
    elif file is not None:
        text = files.read_text(Path(os.path.expanduser(file)))
        if text is None:
            raise CodedError("no_prompt_file", file=file)
    if text is not None:
        check_not_empty(text)
    return text


@contextmanager
def stoppable() -> Iterator[None]:
    """SIGTERM and a hang-up act as Ctrl-C does, so that no engine is left running."""
    wanted = [
        number
        for number in (signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) == signal.SIG_DFL
    ]
    for number in wanted:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in wanted:
            signal.signal(number, signal.SIG_DFL)
