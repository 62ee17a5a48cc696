"""Measure clikae on a generated fleet, as ratios from one run. Start it with `scripts/bench`."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fleet import MB, Generator
from measure import medians, on_screen, peak_megabytes, to_exit, to_exit_on_terminal, to_first_frame

CLIKAE = str(Path(sys.executable).with_name("clikae"))
BARE = (sys.executable, "-c", "pass")
ONE_LABEL = """
from textual.app import App
from textual.widgets import Label
class One(App):
    def compose(self):
        yield Label("personal")
One().run()
"""


def report(work, figure, target, unit, detail=""):
    verdict = "" if target is None else f"at most {target:g}" + ("" if figure <= target else ": MISSED")
    print(f"| {work} | {figure:.3g} {unit} | {verdict} | {detail} |", flush=True)


def against(base_name, base, work, seconds, target):
    report(work, seconds / base, target, base_name, f"{seconds * 1000:.0f} ms / {base * 1000:.0f} ms")


def forget_cache():
    shutil.rmtree(Path.home() / ".cache", ignore_errors=True)


def output_of(*words):
    return json.loads(subprocess.run([CLIKAE, *words, "--json"], check=True, capture_output=True).stdout)


def commands(key):
    dry = {f"{row['engine']}/{row['tank']}" for row in output_of("fuel") if row["state"] == "dry"}
    assert dry == {row["tank"] for row in key["dry"]}, "a fast wrong answer is worth nothing"
    (Path.home() / ".clikae/config.toml").write_text("[launch]\nkeep_env = []\n")
    times = medians(
        41,
        bare=lambda: to_exit(*BARE),
        launch=lambda: to_exit_on_terminal(CLIKAE, "claude", "work"),
        fuel=lambda: to_exit(CLIKAE, "fuel", "--json"),
        statusline=lambda: to_exit(CLIKAE, "statusline"),
    )
    against("bare starts", times["bare"], "Launch, on a terminal", times["launch"], 4)
    against("bare starts", times["bare"], "Warm `fuel --json`", times["fuel"], 13)
    against("bare starts", times["bare"], "Warm `statusline`", times["statusline"], None)


def board(key):
    def cold():
        forget_cache()
        return to_first_frame("personal", CLIKAE)

    times = medians(11, label=lambda: to_first_frame("personal", sys.executable, "-c", ONE_LABEL), board=cold)
    against("one-label apps", times["label"], "The board's first frame, empty cache", times["board"], 1.5)
    forget_cache()
    with on_screen(CLIKAE) as screen:
        end = time.monotonic() + 10
        peak = peak_megabytes(screen.child, lambda: screen.drain(0) or time.monotonic() > end)
    report("The board's memory, with its indexers", peak, 150, "MB")


SUITES = {suite.__name__: suite for suite in (commands, board)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--tanks", type=int, default=12)
    parser.add_argument("--sessions", type=int, default=3000)
    parser.add_argument("--mb", type=int, default=1500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="clikae-bench-") as folder:
        home = Path(folder).resolve()
        (home / "bin").mkdir()
        (home / "bin/claude").symlink_to(shutil.which("true"))
        kept = {name: value for name, value in os.environ.items() if name.startswith("BENCH_")}
        os.environ.clear()
        os.environ.update(kept, HOME=str(home), PATH=str(home / "bin"), TERM="xterm-256color", LANG="C.UTF-8")
        key = Generator(home, 1, int(time.time())).build(options.tanks, options.sessions, options.mb * MB)
        os.chdir(key["busiest_project"])
        print(f"{options.tanks} tanks, {key['sessions']} sessions, {key['bytes'] / 1e9:.2f} GB\n")
        print("| Work | Measured | Target | Times |\n|---|---|---|---|")
        for name in options.suites or SUITES:
            SUITES[name](key)


if __name__ == "__main__":
    main()
