"""The entry point. A launch and a status line are served without loading click."""

from __future__ import annotations

import gc
import os
import sys

from clikae.cli import output
from clikae.cli.verbs import VERBS, run_verb
from clikae.model.errors import ClikaeError, from_os


def main(argv: list[str] | None = None) -> int:
    gc.set_threshold(100_000)  # imports and parsed records set off many collections, and leave few cycles
    try:
        _dispatch(sys.argv[1:] if argv is None else argv)
        if sys.stdout:
            sys.stdout.flush()
    except BrokenPipeError:  # the reader left, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 141
    except (ClikaeError, OSError) as error:
        failure = error if isinstance(error, ClikaeError) else from_os(error)
        output.fail(str(failure))
        return failure.exit_code
    except KeyboardInterrupt:
        return 130
    return 0


def _dispatch(argv: list[str]) -> None:
    first, *rest = argv or ["home"]
    if first in VERBS:
        run_verb(first, rest)
    else:
        from clikae.cli.launch import launch

        launch(argv)


if __name__ == "__main__":
    sys.exit(main())
