"""The entry point. A launch and a status line are served without loading click."""

from __future__ import annotations

import gc
import os
import sys

from clikae.cli import output
from clikae.cli.request import this_context
from clikae.cli.verbs import VERBS, run_verb
from clikae.store.store import Store
from clikae.system import files
from clikae.text.errors import ClikaeError, explained


def main(argv: list[str] | None = None) -> int:
    gc.set_threshold(100_000)  # imports and parsed records set off many collections, and leave few cycles
    output.replace_closed_streams()
    try:
        _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader left, as `head` does
        output.silence(sys.stdout)
        return 141
    except (ClikaeError, OSError, MemoryError) as error:
        try:
            sys.stdout.flush()
        except OSError:  # or Python would say so again as it ends
            output.silence(sys.stdout)
        output.fail(str(failure := explained(error)))
        return failure.exit_code
    except KeyboardInterrupt:
        return 130
    return 0


def _dispatch(argv: list[str]) -> None:
    first, *rest = argv or ["home"]
    # These three run at a prompt or a key press, or promise to change nothing.
    if first not in ("completion", "doctor", "statusline"):
        _recover(Store(this_context()))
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


if __name__ == "__main__":
    sys.exit(main())
