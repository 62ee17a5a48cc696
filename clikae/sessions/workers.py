"""Sharing a long build of the index with other processes, each of which runs this module.

ProcessPoolExecutor will not do. It either forks, which is unsafe beside the board's threads, or
imports the main module again, which would rerun a script that calls the Python API.
"""

from __future__ import annotations

import gc
import json
import os
import selectors
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from clikae.model.session import SessionRef
from clikae.sessions.job import Job


class Workers:
    """Some processes that take jobs from one list, in its order, until none is left.

    What one of them fails to do is simply not yet in the index.
    """

    def __init__(self, jobs: Sequence[Job], list_file: int, pipes: selectors.BaseSelector) -> None:
        self._jobs = jobs
        self._list_file = list_file
        self._pipes = pipes

    def take_jobs(self) -> Iterator[Job]:
        """Jobs for this process to do, which the workers then leave alone."""
        return _untaken(self._jobs, self._list_file)

    @property
    def are_running(self) -> bool:
        return bool(self._pipes.get_map())

    def bytes_done(self, timeout: float | None) -> int:
        """How much they have read since this was last asked. It waits that long for any news."""
        done = 0
        while self.are_running and (events := self._pipes.select(timeout)):
            for ready, _ in events:
                line = ready.data.readline()
                if line:
                    done += int(line)
                else:
                    self._pipes.unregister(ready.fileobj)
            timeout = 0
        return done


@contextmanager
def started(count: int, index_path: Path, jobs: Sequence[Job]) -> Iterator[Workers]:
    """Start that many workers. Any that still run at the end are killed."""
    with ExitStack() as stack:
        pipes = stack.enter_context(selectors.DefaultSelector())
        list_file = stack.enter_context(tempfile.TemporaryFile("w+", dir=index_path.parent))
        list_file.write(json.dumps(jobs))
        list_file.seek(0)
        command = [sys.executable, "-P", "-m", __name__, str(index_path)]
        for _ in range(count):
            worker = subprocess.Popen(
                command, 0, stdin=list_file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            stack.enter_context(worker)
            stack.callback(worker.kill)
            assert worker.stdout
            pipes.register(worker.stdout, selectors.EVENT_READ, worker.stdout)
        yield Workers(jobs, list_file.fileno(), pipes)


def _untaken(jobs: Sequence[Job], list_file: int) -> Iterator[Job]:
    """Each next job that no other process has taken.

    Processes that inherit an open file share its position, so that serves as a counter.
    """
    while (taken := os.lseek(list_file, 1, os.SEEK_CUR)) <= len(jobs):
        yield jobs[taken - 1]


def _work(index_path: Path, list_file: int, report: Callable[[int], None]) -> None:
    gc.disable()  # parsing makes many objects, and no cycles
    from clikae.sessions import database, indexer  # slow, and not needed to start a worker

    listed = json.loads(os.pread(list_file, os.fstat(list_file).st_size, 0))
    jobs = [Job(tank, SessionRef(*file), *rest) for tank, file, *rest in listed]
    indexer.build(database.connect(index_path), _untaken(jobs, list_file), report)
    gc.freeze()  # the parent waits for this process to end, and a last collection would delay that


if __name__ == "__main__":
    _work(Path(sys.argv[1]), sys.stdin.fileno(), lambda done: print(done, flush=True))
