"""The entry point of the `clikae` command."""

import gc
import sys


def main(argv: list[str] | None = None) -> int:
    # Imports and parsed records set off many collections, and leave few cycles. So this comes
    # before the first import.
    gc.set_threshold(100_000)
    from clikae.cli import dispatch

    return dispatch.run(sys.argv[1:] if argv is None else argv)


if __name__ == "__main__":
    sys.exit(main())
