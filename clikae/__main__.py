"""The entry point of the `clikae` command."""

import gc
import sys


def main(argv: list[str] | None = None) -> int:
    # Collect garbage less often: imports and parsing allocate many objects but make few cycles.
    # This comes before the first import, so that imports gain from it too.
    gc.set_threshold(100_000)
    from clikae.cli import dispatch

    if argv is not None:
        return dispatch.run(argv)
    exit_code = dispatch.run(sys.argv[1:])
    gc.freeze()  # the process ends now, so Python need not look through every object for cycles
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
