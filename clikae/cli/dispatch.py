"""Running one command line, and turning how it ends into an exit code.

A launch and a status line are served without loading click.
"""

from __future__ import annotations

import os
import sys

from clikae.cli import output
from clikae.cli.request import this_store
from clikae.cli.verbs import VERBS, run_verb, split_at_dashes
from clikae.store.store import Store
from clikae.system import files
from clikae.text.errors import ClikaeError, CodedError, explained


def run(argv: list[str]) -> int:
    output.prepare_streams()
    try:
        _dispatch(argv)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader left, as `head` does
        output.silence(sys.stdout)
        return 141
    except KeyboardInterrupt:
        return _interrupted(argv)
    except (ClikaeError, OSError, MemoryError) as error:
        return _fail(argv, explained(error))
    return 0


def _wants_json(argv: list[str]) -> bool:
    """Whether the command was given --json.

    `run` passes every word on to the engine, and the other commands pass on those after `--`.
    """
    own_words, _ = split_at_dashes(argv)
    return "--json" in own_words and own_words[0] != "run"


def _interrupted(argv: list[str]) -> int:
    _finish_stdout(argv, CodedError("interrupted"))
    return 130


def _fail(argv: list[str], error: ClikaeError) -> int:
    _finish_stdout(argv, error)
    output.fail(str(error))
    return error.exit_code


def _finish_stdout(argv: list[str], error: ClikaeError) -> None:
    if _wants_json(argv):
        output.error_as_json(error)
    try:
        sys.stdout.flush()
    except OSError:  # silence stdout, or Python reports the failed flush again at exit
        output.silence(sys.stdout)


def _dispatch(argv: list[str]) -> None:
    first, *rest = argv or ["home"]
    # Finish or undo any interrupted operation first. Not for `completion` and `statusline`, which
    # run at every key press or shell prompt, nor for `doctor`, which promises to change nothing.
    if first not in ("completion", "doctor", "statusline"):
        _recover(this_store())
    if first in VERBS:
        run_verb(first, rest)
    else:
        from clikae.cli.launch import launch

        launch(argv)


def _recover(store: Store) -> None:
    """Finish or undo an operation that was cut short, if there is one."""
    try:
        # If the whole store cannot be read, the verb says so.
        if os.access(store.root, os.X_OK) and files.exists(store.journal):
            from clikae.store.transaction import recover

            output.warn(*recover(store))
    except (ClikaeError, OSError) as error:  # other tanks can still be used
        output.warn(str(explained(error)))
