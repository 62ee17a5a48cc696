"""agy's logs: one per run, in Google's glog format."""

from __future__ import annotations

import os
from collections.abc import Iterator

from clikae.adapters.reading import files_under
from clikae.model.session import SessionRef
from clikae.model.tank import Tank


def run_logs(tank: Tank) -> Iterator[SessionRef]:
    folder = tank.path / "antigravity-cli"
    # In early versions `log` is itself the file. `cli.log` is only a link to the newest.
    single = (
        file
        for file in files_under(folder, "log", depth=0)
        if os.path.basename(file.location) == "log"
    )
    yield from single
    yield from (
        file
        for file in files_under(folder / "log", "", depth=0)
        if not os.path.islink(file.location)
    )
