"""What the verbs that run an engine headless share."""

from __future__ import annotations

import json
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from clikae.cli import output
from clikae.cli.parsing import Number, json_option, limit_pattern
from clikae.cli.paths import absolute
from clikae.system import files
from clikae.text.errors import ClikaeError


def job_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        click.option("--timeout", type=Number(0, 10**7), metavar="SECS", help="End a run that takes longer."),
        click.option("--prompt-file", type=click.Path(), metavar="FILE", help="Read it from there. - is stdin."),
        click.option("--prompt", metavar="TEXT", help="What the engine is asked."),
    ):
        command = option(command)
    return command


def read_prompt(text: str | None, file: str | None) -> str | None:
    if text is not None and file is not None:
        raise ClikaeError("There are two prompts", "Give either --prompt or --prompt-file.")
    if file == "-":
        text = sys.stdin.buffer.read(files.MAX_DOCUMENT_BYTES).decode("utf-8-sig", "surrogateescape")
    elif file is not None and (text := files.read_text(Path(os.path.expanduser(file)))) is None:
        raise ClikaeError(f"There is no prompt file {file}", "Check its path.")
    if text is not None and not text.strip():
        raise ClikaeError("The prompt is empty", "Say what the engine is to do.")
    return text


def folders_named(words: Sequence[str]) -> list[Path]:
    if missing := [word for word in words if not absolute(word).is_dir()]:
        raise ClikaeError(f"'{missing[0]}' is not a folder", "Check --add-dir.")
    return list(map(absolute, words))


def own_pattern() -> re.Pattern[str] | None:
    return limit_pattern(os.environ.get("CLIKAE_LIMIT_PATTERN"))


def print_line(value: object) -> None:
    output.verbatim(json.dumps(value))


@contextmanager
def stoppable() -> Iterator[None]:
    """SIGTERM and a hang-up act as Ctrl-C does, so that no engine is left running."""
    wanted = [number for number in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(number) == signal.SIG_DFL]
    for number in wanted:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in wanted:
            signal.signal(number, signal.SIG_DFL)
