"""The board, on a terminal of 200 columns and 50 rows."""

import json
import os
import sys
import time
from pathlib import Path

import psutil
from fleet import TOPICS
from measure import (
    CLIKAE,
    against,
    forget_cache,
    medians,
    on_screen,
    output_of,
    peak_megabytes,
    report,
    to_exit,
    to_first_frame,
)

ONE_LABEL = """
from textual.app import App
from textual.widgets import Label
class One(App):
    def compose(self):
        yield Label("personal")
One().run()
"""
# Each screen's key, and words that only its finished form shows.
SCREENS = {
    "Sessions": ("R", "by time"),
    "Usage": ("U", "in 30 days"),
    "Agents": ("M", "No mail yet"),
    "Home": ("H", "Continue in"),
}
DOWN = "\x1b[B"
IDLE_SECONDS = 60


def board(key):
    first_frame()
    to_exit(CLIKAE, "usage")  # so that the index and the prices are warm
    with on_screen(CLIKAE) as screen:
        screen.read_until("Continue in")
        screen.drain(3)
        idle(screen, "An idle board")
        report_keys("A key press on Home", [screen.press(DOWN, "❯") for _ in range(60)])
        screens(screen)
        reader(screen)
        idle(screen, "An idle reader, with the largest session")


def first_frame():
    def cold():
        forget_cache()
        return to_first_frame("personal", CLIKAE)

    times = medians(
        21, label=lambda: to_first_frame("personal", sys.executable, "-c", ONE_LABEL), board=cold
    )
    work = "The board's first frame, empty cache"
    against("one-label apps", times["label"], work, times["board"], 1.3)
    forget_cache()
    with on_screen(CLIKAE) as screen:
        end = time.monotonic() + 10
        peak = peak_megabytes(screen.child, lambda: screen.drain(0) or time.monotonic() > end)
    report("The board's memory, with its indexers", peak, 150, "MB")


def report_keys(work, seconds):
    times = sorted(1000 * one for one in seconds)
    detail = f"median {times[len(times) // 2]:.0f} ms, worst {times[-1]:.0f} ms"
    report(f"{work}, 95th percentile", times[len(times) * 95 // 100], 50, "ms", detail)


def idle(screen, work):
    """The processor time includes that of the programs which it runs."""
    process = psutil.Process(screen.child.pid)
    before = sum(process.cpu_times()[:4])
    end = time.monotonic() + IDLE_SECONDS
    while time.monotonic() < end:
        screen.drain(1)
    report(work, 100 * (sum(process.cpu_times()[:4]) - before) / IDLE_SECONDS, 2, "% of a core")


def screens(screen):
    for name, (key, shown) in SCREENS.items():
        seconds = screen.press(key, shown)
        screen.drain(1)
        if name != "Home":
            report(f"The first visit to {name}", 1000 * seconds, 500, "ms")
    report_keys("A change of screen", [screen.press(*one) for one in [*SCREENS.values()] * 10])
    screen.press(*SCREENS["Usage"])
    report_keys("A key press on Usage", [screen.press(DOWN, "❯") for _ in range(25)])
    screen.press(*SCREENS["Home"])


def reader(screen):
    largest = max(output_of("sessions", "--all", "--limit", "10000"), key=lambda one: one["bytes"])
    screen.press("/" + largest["id"], "Found 1")
    screen.press("\t", "resume")
    screen.drain(1)
    size = f"{largest['bytes'] / 1e6:.0f} MB"
    report("The reader's first page of the largest session", screen.press(" ", "▌"), 1, "s", size)
    early = [screen.press("k", "▌", rest=0.05) for _ in range(20)]
    report_keys("Scrolling it while the rest is read", early)
    screen.drain(5)
    presses = ["k"] * 30 + ["\x1b[5~"] * 20 + ["["] * 10
    report_keys("Scrolling it", [screen.press(key, "▌") for key in presses])
    memory = psutil.Process(screen.child.pid).memory_info().rss / 1e6
    report("The board's memory then, after a visit to every screen", memory, 200, "MB")


def keys(key):
    """From a key's byte to the redrawn line's, on a terminal, with 50,000 sessions listed."""
    store = Path.home() / "many"
    for number in range(50_000):
        path = store / f"profiles/claude/t{number % 12}/projects/p{number % 40}/{number:08}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        message = {"content": f"{TOPICS[number % len(TOPICS)]} {number}"}
        path.write_text(json.dumps({"type": "user", "cwd": "/work", "message": message}) + "\n")
    os.environ["CLIKAE_HOME"] = str(store)
    to_exit(CLIKAE, "sessions", "--all")
    with on_screen(CLIKAE, "resume") as screen:
        screen.read_until("49999")

        moves = [screen.press(arrow, "❯") for arrow in ["\x1b[B"] * 40 + ["\x1b[6~"] * 10]
        query = "the release 4"
        # The search box's text comes right after a colour code, which ends in "m".
        presses = [(letter, f"m{query[: position + 1]}") for position, letter in enumerate(query)]
        presses.append(("\x15", "a phrase"))  # Ctrl-U brings the placeholder back
        typed = [screen.press(*press) for press in presses * 4]
    del os.environ["CLIKAE_HOME"]
    report_keys("A key press, 50,000 rows", moves)
    report_keys("A filter keystroke, 50,000 rows", typed)
