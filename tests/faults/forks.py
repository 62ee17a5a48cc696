"""Running clikae in a fork of the tests, which can be killed, starved or watched, and starts in no
time.
"""

import importlib
import json
import os
import pkgutil
import signal
import sys
import tempfile
import threading
import traceback
from fnmatch import fnmatch
from itertools import count
from pathlib import Path

import clikae
from clikae.__main__ import main
from clikae.system import log
from tests.faults.full_home import words_of
from tests.harness import Result

# Once here, and not again in every fork.
for _module in pkgutil.walk_packages(clikae.__path__, "clikae."):
    importlib.import_module(_module.name)
for _library in ("psutil", "tomlkit", "tomllib"):
    importlib.import_module(_library)

CRASHED = 70
_CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.symlink", "os.chmod", "os.utime")
_WRITES = (
    "write",
    "writelines",
    "flush",
    "fsync",
    "sendfile",
    "execute",
    "executemany",
    "executescript",
    "sendall",
)


class Fork:
    def __init__(self, work):
        """`work` returns an exit code."""
        self._streams = [tempfile.TemporaryFile() for _ in range(3)]  # noqa: SIM115
        self.pid = os.fork()
        if self.pid:
            return
        code = CRASHED
        try:
            for number, stream in enumerate(self._streams):
                os.dup2(stream.fileno(), number)
            sys.stdin = os.fdopen(0, "r", closefd=False)
            sys.stdout = os.fdopen(1, "w", closefd=False)
            sys.stderr = os.fdopen(2, "w", closefd=False)
            code = work()
        except SystemExit as ending:
            code = ending.code
        except BaseException:
            traceback.print_exc()
        finally:
            try:
                sys.stderr.flush()
                sys.stdout.flush()
            finally:
                os._exit(code or 0)

    def result(self):
        code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        said = [
            os.pread(stream.fileno(), 2**24, 0).decode(errors="replace")
            for stream in self._streams[1:]
        ]
        for stream in self._streams:
            stream.close()
        return Result(code, *said)


def run(line, first=lambda: None):
    """`first` is called in the fork."""
    argv = words_of(line)
    return Fork(lambda: (first(), main(argv))[1]).result()


def at_each_write(notice):
    """From now on, call `notice` before each change to the file system, and each write to a file,
    database or bus.
    """

    def audit(event, details):
        creates = event == "open" and details[2] & os.O_CREAT
        if creates or event in _CHANGES:
            notice(event, details)

    def profile(frame, event, function):
        if event == "c_call" and function.__name__ in _WRITES:
            owner = function.__self__
            if owner not in (sys.stdout, sys.stderr) and type(owner).__name__ not in (
                "StringIO",
                "BytesIO",
            ):
                notice(function.__name__, ())

    sys.dont_write_bytecode = True
    log._last_logged.clear()  # or what the test's own process has logged would not be again
    sys.addaudithook(audit)
    sys.setprofile(profile)
    threading.setprofile(profile)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def count_writes(work):
    """Does the work, in a fork."""

    def counted():
        seen = count()
        at_each_write(lambda *_: next(seen))
        assert not work()
        print(next(seen), file=sys.stderr)

    done = Fork(counted).result()
    assert done.code == 0, done
    return int(done.err.split()[-1])


def killed_at(point, work):
    seen = count()
    done = Fork(
        lambda: (at_each_write(lambda *_: next(seen) == point and die()), work())[1]
    ).result()
    assert done.code == -signal.SIGKILL, done


def killed_before(name, argv):
    """Before a file whose path ends in that pattern is put in place."""

    def notice(event, paths):
        if event == "os.rename" and fnmatch(str(paths[1]), f"*{name}"):
            die()

    assert Fork(lambda: (at_each_write(notice), main(argv))[1]).result().code == -signal.SIGKILL


def watching(line, events):
    """A command's result, and the arguments of those of its audit events."""
    with tempfile.TemporaryFile("w+", buffering=1) as notes:

        def note(event, details):
            if event in events:
                print(json.dumps(details[: events[event]], default=str), file=notes)

        result = run(line, lambda: sys.addaudithook(note))
        notes.seek(0)
        return result, list(map(json.loads, notes))


def files_opened_by(line):
    return {Path(str(path)) for (path,) in watching(line, {"open": 1, "sqlite3.connect": 1})[1]}


def is_orderly(result):
    """It worked, or else it said in one line why not."""
    failures = result.err.count("[ FAIL ]")
    return "Traceback" not in result.err and (result.code, failures) in ((0, 0), (1, 1), (127, 1))
