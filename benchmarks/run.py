"""Measure clikae on a generated fleet, as ratios from one run. Start it with `scripts/bench`."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from board import board, keys
from fleet import MB, Generator, Session, Tank
from hosts import hosts
from lab import lab
from measure import (
    BARE,
    CLIKAE,
    PARSE_EVERY_LINE,
    against,
    forget_cache,
    medians,
    merged_home,
    output_of,
    peak_megabytes,
    report,
    to_exit,
    to_exit_on_terminal,
)
from opencode_sessions import opencode
from queue_of_jobs import queue
from redaction import redaction
from scale import scale
from usage import usage

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
RARE = "(#7)"
PARSE_ONE_FILE = """
import json, sys
for line in open(sys.argv[1], "rb"):
    json.loads(line)
"""
TRUE = shutil.which("true")
HEADLESS_ENGINE = f"""#!/bin/sh
PATH={os.defpath}
read -r prompt
[ "$prompt" = slow ] && sleep 2
[ "$prompt" = loud ] && yes '{{"type": "user", "text": "{"x" * 1000}"}}' | head -n 100000
echo $$ > out
echo '{{"type": "result", "result": "Done."}}'
"""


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
    settings = Path.home() / ".clikae/profiles/claude/personal/settings.json"
    settings.write_text('{"theme": "dark"}')
    to_exit(CLIKAE, "share", "settings", "claude", "personal")
    to_exit(CLIKAE, "memory", "share", "mine", "claude", "work")
    to_exit(CLIKAE, "bind", "claude", "work")
    sharing = medians(
        41, bare=lambda: to_exit(*BARE), launch=lambda: to_exit_on_terminal(CLIKAE, "claude")
    )
    against(
        "bare starts",
        sharing["bare"],
        "The same, bound, sharing memory and settings",
        sharing["launch"],
        4,
    )
    against("bare starts", times["bare"], "Warm `fuel --json`", times["fuel"], 13)
    against("bare starts", times["bare"], "Warm `statusline`", times["statusline"], None)


def integration(key):
    """What the shell's functions add to an engine that exits at once."""
    bash = shutil.which("bash", path=os.defpath)
    settings = Path.home() / ".clikae/config.toml"
    before = settings.read_text() if settings.exists() else ""
    settings.write_text("[launch]\nkeep_env = []\n")
    (Path.home() / "bin/clikae").symlink_to(CLIKAE)
    script = Path.home() / "init.bash"
    script.write_bytes(subprocess.check_output([CLIKAE, "shell-init", "bash"]))
    states = {row["tank"]: row["state"] for row in output_of("fuel") if row["engine"] == "claude"}
    dry = next(name for name, state in states.items() if state == "dry")
    ready = next(name for name, state in states.items() if state == "ready")
    output_of("sessions")

    def in_bash(line):
        return lambda: to_exit_on_terminal(bash, "-c", line)

    pin = f"CLAUDE_CONFIG_DIR={Path.home()}/.clikae/profiles/claude/{ready}"
    for work, use, line, target in (
        ("Plain `claude`, pinned", "--off", f"{pin} claude", 4.5),
        ("The same, on the tank set by `use`", ready, "claude", 9),
        ("The same, when that tank is dry", dry, "claude", 9),
        (f"The same, on the best of {len(states)} tanks", "--best", "claude", 9),
        ("Plain `claude -c`", "--off", "claude -c", 9),
    ):
        to_exit(CLIKAE, "use", "claude", use)
        times = medians(
            41,
            bare=lambda: to_exit(*BARE),
            direct=in_bash(f". {script}; command claude; :"),
            through=in_bash(f". {script}; {line}; :"),
        )
        against("bare starts", times["bare"], work, times["through"] - times["direct"], target)
    times = medians(
        41,
        bare=lambda: to_exit(*BARE),
        nothing=in_bash(":"),
        installed=in_bash(f". {script}"),
        evaluated=in_bash('eval "$(clikae shell-init bash)"'),
    )
    for work, name in (
        ("Loading the integration, as `setup` installs it", "installed"),
        ("The same, by `eval`", "evaluated"),
    ):
        against("bare starts", times["bare"], work, times[name] - times["nothing"], 3)
    (Path.home() / "bin/clikae").unlink()
    settings.write_text(before)


def sessions(key):
    def cold(*words):
        forget_cache()
        return to_exit(CLIKAE, *words)

    found = output_of("sessions", RARE, "--limit", "10000")
    assert len(found) == 1, "a fast wrong answer is worth nothing"
    times = medians(
        21,
        bare=lambda: to_exit(*BARE),
        listing=lambda: to_exit(CLIKAE, "sessions", "--json"),
        rare=lambda: to_exit(CLIKAE, "sessions", RARE),
        command=lambda: to_exit(CLIKAE, "sessions", "cmd:pytest"),
        common=lambda: to_exit(CLIKAE, "sessions", "webhook", "retries"),
    )
    against("bare starts", times["bare"], "Warm `sessions --json`", times["listing"], 13)
    against("bare starts", times["bare"], "Warm search, one match", times["rare"], 10)
    against("bare starts", times["bare"], "Warm search, 50 matches", times["common"], 10)

    against("bare starts", times["bare"], "Warm search for a command", times["command"], 10)
    tasks = {
        "parse": lambda: to_exit(sys.executable, "-c", PARSE_EVERY_LINE),
        "cold_clean": lambda: cold("clean", "--dry-run"),
        "search": lambda: cold("sessions", RARE),
        "clean": lambda: to_exit(CLIKAE, "clean", "--dry-run"),
    }
    rival = os.environ.get("BENCH_FAST_RESUME")
    if rival:
        home = merged_home()
        tasks["rival"] = lambda: first_search_of(rival, home)
    times = medians(3, **tasks)
    against("full parses", times["parse"], "First search, empty cache", times["search"], 0.5)
    against("full parses", times["parse"], "`clean --dry-run`", times["clean"], 0.15)
    against(
        "full parses", times["parse"], "`clean --dry-run`, empty cache", times["cold_clean"], 0.15
    )
    if rival:
        against("of fast-resume's", times["rival"], "First search, empty cache", times["search"], 1)
    for work, combine, target in (("all processes", sum, 300), ("the largest process", max, 150)):
        forget_cache()
        child = subprocess.Popen([CLIKAE, "sessions", RARE], stdout=subprocess.DEVNULL)
        peak = peak_megabytes(child, lambda child=child: child.poll() is not None, combine)
        report(f"Indexing's memory, {work}", peak, target, "MB")


def first_search_of(program, home):
    shutil.rmtree(home / ".cache", ignore_errors=True)
    started = time.perf_counter()
    done = subprocess.run(
        [program, "--list", "webhook"], env=os.environ | {"HOME": str(home)}, capture_output=True
    )
    assert b"webhook" in done.stdout, done.stderr
    return time.perf_counter() - started


def steps_in(session_id):
    return output_of("diff", session_id, session_id)["a"]["steps"]


def carrying(key):
    store = Path.home() / "giant"
    generator = Generator(Path.home(), 2, int(time.time()))
    os.environ["CLIKAE_HOME"] = str(store)
    for engine in ("claude", "codex"):
        tank = Tank(engine, "work", "dev@example.com", store / "profiles" / engine / "work")
        session = Session(
            tank, generator.new_id(), Path.cwd(), "Fix the redirect", 250 * 10**6, generator.now
        )
        generator.write_session(session)
        command = (CLIKAE, "handoff", engine, "work")
        assert (
            b"Fix the redirect" in subprocess.run(command, check=True, capture_output=True).stdout
        )
        times = medians(
            5,
            parse=partial(to_exit, sys.executable, "-c", PARSE_ONE_FILE, session.path),
            cold=lambda command=command: forget_cache() or to_exit(*command),
            warm=partial(to_exit, *command),
        )
        against(
            "parses of it",
            times["parse"],
            f"A brief of a 250 MB {engine} session",
            times["warm"],
            1,
        )
        against("parses of it", times["parse"], "The same, empty cache", times["cold"], 1)
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        report(
            "Its memory",
            peak_megabytes(child, lambda child=child: child.poll() is not None),
            300,
            "MB",
        )
        for work, words in (
            ("Branching it", ["branch", session.id, "--at", str(steps_in(session.id))]),
            ("Exporting it as a page", ["export", session.id, "--format", "html"]),
            ("Exporting it, redacted", ["export", session.id, "--redact"]),
        ):
            started = time.perf_counter()
            child = subprocess.Popen([CLIKAE, *words], **QUIET)
            peak = peak_megabytes(child, lambda child=child: child.poll() is not None)
            assert child.returncode == 0
            report(
                work,
                peak,
                300,
                "MB",
                f"{(time.perf_counter() - started) / times['parse']:.1f} parses of it",
            )
        shutil.rmtree(store)
    del os.environ["CLIKAE_HOME"]


def jobs(key):
    engine = Path.home() / "bin/claude"
    out = Path.cwd() / "out"
    engine.unlink()
    engine.write_text(HEADLESS_ENGINE)
    engine.chmod(0o755)
    burn = (CLIKAE, "burn", "claude", "personal", "--artifact", out, "--prompt")
    from_dry_tank = (CLIKAE, "burn", "claude", "work", "--artifact", out, "--prompt", "quick")
    for number in range(8):
        to_exit(CLIKAE, "init", "claude", f"leg{number}")
        (Path.home() / f".clikae/profiles/claude/leg{number}/.claude.json").write_text(
            '{"primaryApiKey": ""}'
        )
    legs = [f"--leg=claude/leg{number}" for number in range(8)]
    times = medians(
        21,
        alone=lambda: to_exit(engine),
        burn=lambda: to_exit(*burn, "quick"),
        moved=lambda: to_exit(*from_dry_tank),
    )
    added = times["burn"] - times["alone"]
    report(
        "What a burn adds to a run",
        added,
        0.3,
        "s",
        f"{times['burn'] * 1000:.0f} ms - {times['alone'] * 1000:.0f} ms",
    )
    report(
        "The same, from a tank that is known to be dry", times["moved"] - times["alone"], None, "s"
    )
    conduct = (CLIKAE, "conduct", "--out-dir", Path.home() / "answers", "--prompt", "slow")
    times = medians(
        3, one=lambda: to_exit(*conduct, legs[0]), eight=lambda: to_exit(*conduct, *legs)
    )
    against("of one leg", times["one"], "Eight legs that each wait 2 s", times["eight"], None)
    child = subprocess.Popen([*burn, "loud"], stdout=subprocess.DEVNULL)
    report(
        "A burn's memory, with 100 MB of output",
        peak_megabytes(child, lambda: child.poll() is not None),
        None,
        "MB",
    )
    assert child.returncode == 0
    engine.unlink()
    engine.symlink_to(TRUE)


SUITES = {
    suite.__name__: suite
    for suite in (
        commands,
        integration,
        board,
        sessions,
        usage,
        keys,
        carrying,
        redaction,
        jobs,
        queue,
        lab,
        hosts,
        opencode,
        scale,
    )
}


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
        (home / "bin/claude").symlink_to(TRUE)
        kept = {name: value for name, value in os.environ.items() if name.startswith("BENCH_")}
        os.environ.clear()
        os.environ.update(
            kept, HOME=str(home), PATH=str(home / "bin"), TERM="xterm-256color", LANG="C.UTF-8"
        )
        key = Generator(home, 1, int(time.time())).build(
            options.tanks, options.sessions, options.mb * MB
        )
        os.chdir(key["busiest_project"])
        print(f"{options.tanks} tanks, {key['sessions']} sessions, {key['bytes'] / 1e9:.2f} GB\n")
        print("| Work | Measured | Target | Times |\n|---|---|---|---|")
        for name in options.suites or SUITES:
            SUITES[name](key)


if __name__ == "__main__":
    main()
