"""Running one command line, and turning how it ends into an exit code.

A launch and a status line are served without loading click, and `shell-init` without the store.
"""

from __future__ import annotations

import os
import sys

from clikae.cli import output
from clikae.cli.verbs import LAUNCH_FLAGS, TRANSLATED, VERBS, run_verb, split_at_dashes
from clikae.text import language
from clikae.text.errors import ClikaeError, CodedError, as_notice, explained
from clikae.text.message import Message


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
    output.fail(as_notice(error))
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
    # Finish or undo any interrupted operation first. Not for those that run at every key press,
    # prompt or new shell, nor for `doctor`, which promises to change nothing.
    if first not in ("completion", "doctor", "shell-init", "statusline"):
        _recover()
    is_verb = first in VERBS and not _means_a_tank(first, rest)
    if not is_verb or VERBS[first].name in TRANSLATED:
        _choose_language()
    if is_verb:
        run_verb(first, rest)
    else:
        from clikae.cli.launch import launch

        launch(argv)


def _means_a_tank(word: str, rest: list[str]) -> bool:
    """Whether a newer verb is also a tank's name, in a form that has always started that tank."""
    own_words, _ = split_at_dashes(rest)
    if not (VERBS[word].is_new and set(own_words) <= set(LAUNCH_FLAGS)):
        return False
    from clikae.cli.request import this_context
    from clikae.store.fleet import Fleet
    from clikae.system import log

    tanks = []
    with log.ignoring(ClikaeError):  # the verb says what is wrong with the store
        tanks = [tank for tank in Fleet(this_context()).tanks if tank.name == word]
    if tanks:
        output.warn(Message("verb_is_also_a_tank", word=word, tank=tanks[0].key))
    return bool(tanks)


def _choose_language() -> None:
    """Only a terminal is shown another language, so a script does not pay for looking it up."""
    if os.isatty(1) or os.isatty(2):
        from clikae.cli.request import this_store

        language.use(this_store().language)


def _recover() -> None:
    """Finish or undo an operation that was cut short, if there is one."""
    from clikae.cli.request import this_store
    from clikae.system import files

    store = this_store()
    try:
        # If the whole store cannot be read, the verb says so.
        if os.access(store.root, os.X_OK) and files.exists(store.journal):
            from clikae.store.transaction import recover

            output.warn(*recover(store))
    except (ClikaeError, OSError) as error:  # other tanks can still be used
        output.warn(str(explained(error)))
