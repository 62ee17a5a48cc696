"""The same work on a fleet and on one ten times its size, taking turns."""

import os
import shutil
import statistics
import time
from functools import partial
from pathlib import Path

from fleet import MB, Generator
from measure import (
    CLIKAE,
    forget_cache,
    medians,
    on_screen,
    report,
    to_exit,
    to_exit_on_terminal,
    to_first_frame,
)

FLAT = 1.25
LINEAR = 10


def use(home):
    os.environ["HOME"] = str(home)
    os.chdir(home / "work/api")


def cold(work, *words):
    forget_cache()
    return work(*words)


def key_press():
    with on_screen(CLIKAE) as screen:
        screen.read_until("Continue")
        screen.drain(2)
        return statistics.median(screen.press("\x1b[B", "❯") for _ in range(15))


def there_and_back(there, back):
    return to_exit(CLIKAE, *there.split()) + to_exit(CLIKAE, *back.split())


def command(line):
    return partial(to_exit, CLIKAE, *line.split())


WORK = (
    ("The first search", 3, LINEAR, partial(cold, command("sessions webhook"))),
    ("The first `fuel`", 3, LINEAR, partial(cold, command("fuel"))),
    (
        "The board's first frame, empty cache",
        9,
        FLAT,
        partial(cold, to_first_frame, "personal", CLIKAE),
    ),
    (None, 1, None, partial(there_and_back, "sessions webhook", "fuel")),
    ("Launch", 31, FLAT, partial(to_exit_on_terminal, CLIKAE, "claude", "work")),
    ("A key press", 3, FLAT, key_press),
    *(
        (f"`{line}`", 5, LINEAR, command(line))
        for line in ("statusline", "fuel", "sessions", "doctor")
    ),
    ("`usage --json`", 9, 4, command("usage --json")),
    ("A search", 5, LINEAR, command("sessions (#7)")),
    ("`clean --dry-run`", 3, LINEAR, command("clean --dry-run")),
    ("A carry", 3, LINEAR, command("relay claude work oss --no-launch")),
    (
        "`rename`, twice",
        3,
        LINEAR,
        partial(there_and_back, "rename claude spare x -f", "rename claude x spare -f"),
    ),
    (
        "`share` and `unshare`",
        3,
        LINEAR,
        partial(there_and_back, "share settings claude work", "unshare settings"),
    ),
    ("The table of `share`", 3, LINEAR, command("share")),
)


def scale(key):
    """Sessions here are a tenth of their usual size, so that both fleets stay in the page cache."""
    usual = (os.environ["HOME"], Path.cwd())
    homes = [Path.home() / "small", Path.home() / "large"]
    for home, times in zip(homes, (1, 10), strict=True):
        Generator(home, 1, int(time.time())).build(12 * times, 3000 * times, 150 * MB * times)
        (home / ".clikae/profiles/claude/work/settings.json").write_text('{"theme": "dark"}')
    for name, rounds, target, work in WORK:
        times = medians(
            rounds,
            **{home.name: lambda home=home, work=work: use(home) or work() for home in homes},
        )
        if name:
            detail = f"{times['large'] * 1000:.0f} ms / {times['small'] * 1000:.0f} ms"
            report(
                f"{name}, at ten times", times["large"] / times["small"], target, "times", detail
            )
    os.environ["HOME"] = usual[0]
    os.chdir(usual[1])
    for home in homes:
        shutil.rmtree(home)
