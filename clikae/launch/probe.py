"""Starting an engine out of sight, for a short exchange that calls no model."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from clikae.launch.plan import plan_launch
from clikae.launch.start import program_of
from clikae.model.tank import Tank
from clikae.store.fleet import Fleet
from clikae.system.stdio_rpc import Exchange, StartEngine


@contextmanager
def starter(fleet: Fleet, tank: Tank, timeout: float) -> Iterator[StartEngine]:
    program = program_of(fleet, tank.engine)
    # An empty directory, so that no project's settings or hooks take part.
    with tempfile.TemporaryDirectory(prefix="clikae-") as nowhere:

        def start(args: Sequence[str]) -> Exchange:
            plan = plan_launch(fleet, tank, args, nowhere, bare=True)
            return Exchange([program, *plan.argv[1:]], plan.environment, nowhere, timeout)

        yield start
