"""Timing whole commands, side by side."""

import fcntl
import json
import os
import select
import shutil
import statistics
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

CLIKAE = str(Path(sys.executable).with_name("clikae"))
BARE = (sys.executable, "-c", "pass")


PARSE_EVERY_LINE = """
import json, pathlib
for path in pathlib.Path.home().glob(".clikae/profiles/**/*.jsonl"):
    with path.open("rb") as file:
        for line in file:
            json.loads(line)
"""


def report(work, figure, target, unit, detail=""):
    verdict = (
        "" if target is None else f"at most {target:g}" + ("" if figure <= target else ": MISSED")
    )
    print(f"| {work} | {figure:.3g} {unit} | {verdict} | {detail} |", flush=True)


def medians(rounds, **tasks):
    """Each task's median time. The tasks take turns, so that a busy moment slows them all alike."""
    times = {name: [] for name in tasks}
    for _ in range(rounds):
        for name, task in tasks.items():
            times[name].append(task())
    return {name: statistics.median(values) for name, values in times.items()}


def to_exit(*command, **options):
    started = time.perf_counter()
    subprocess.run(
        command,
        check=True,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | options,
    )
    return time.perf_counter() - started


def to_exit_on_terminal(*command):
    master, slave = os.openpty()
    try:
        return to_exit(*command, stdin=slave, stdout=slave)
    finally:
        os.close(master)
        os.close(slave)


class Screen:
    def __init__(self, master, child):
        self.master = master
        self.child = child

    def read_until(self, text, timeout=30):
        seen = b""
        deadline = time.monotonic() + timeout
        while text.encode() not in seen:
            if not select.select([self.master], [], [], max(0, deadline - time.monotonic()))[0]:
                raise TimeoutError(f"never saw {text!r}")
            seen = seen[-100:] + os.read(self.master, 65536)

    def press(self, keystroke, shown, rest=0.25):
        """The time from a key's byte to the redrawn line's."""
        self.drain(rest)
        started = time.perf_counter()
        os.write(self.master, keystroke.encode())
        self.read_until(shown)
        return time.perf_counter() - started

    def drain(self, quiet):
        while select.select([self.master], [], [], quiet)[0]:
            os.read(self.master, 65536)


@contextmanager
def on_screen(*command):
    master, slave = os.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
    child = subprocess.Popen(
        command, stdin=slave, stdout=slave, stderr=slave, start_new_session=True
    )
    try:
        yield Screen(master, child)
    finally:
        os.killpg(child.pid, 9)
        child.wait()
        os.close(master)
        os.close(slave)


def to_first_frame(text, *command):
    started = time.perf_counter()
    with on_screen(*command) as screen:
        screen.read_until(text)
        return time.perf_counter() - started


def peak_megabytes(child, until, combine=sum):
    """The most memory that a process and its children held together, sampled until `until()` is
    true. With `combine=max`, it is the most that any one of them held.
    """
    peak = 0
    process = psutil.Process(child.pid)
    while not until():
        try:
            peak = max(
                peak,
                combine(
                    one.memory_info().rss for one in [process, *process.children(recursive=True)]
                ),
            )
        except psutil.Error:
            continue
        time.sleep(0.01)
    return peak / 1e6


def against(base_name, base, work, seconds, target):
    report(
        work, seconds / base, target, base_name, f"{seconds * 1000:.0f} ms / {base * 1000:.0f} ms"
    )


def forget_cache():
    """The usage history goes too, so that the next command does all of a first run's work."""
    shutil.rmtree(Path.home() / ".cache", ignore_errors=True)
    shutil.rmtree(
        Path(os.environ.get("CLIKAE_HOME", Path.home() / ".clikae"), "usage"), ignore_errors=True
    )


def output_of(*words):
    return json.loads(
        subprocess.run([CLIKAE, *words, "--json"], check=True, capture_output=True).stdout
    )


def merged_home():
    """The rivals read one home, so they get links to every tank's sessions in one."""
    home = Path.home() / "merged"
    if home.exists():
        return home
    for tank in Path.home().glob(".clikae/profiles/*/*"):
        for path in tank.rglob("*.jsonl"):
            link = home / f".{tank.parent.name}" / path.relative_to(tank)
            link.parent.mkdir(parents=True, exist_ok=True)
            os.link(path, link)
    return home
