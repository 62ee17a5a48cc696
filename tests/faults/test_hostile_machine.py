"""Every command, on a machine where something is wrong.

Each works or says why not, and nothing is lost.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path

import pytest
import time_machine

from clikae.adapters.codex import rollouts
from clikae.fuel import live_readings
from clikae.launch import statusline_recorder
from clikae.relay import brief_delivery
from tests.conftest import LONG
from tests.faults import forks, full_home
from tests.faults.conftest import Scene, differences
from tests.faults.full_home import (
    CODEX,
    EVERY_COMMAND,
    JOBS,
    JOURNALLED,
    LAUNCHES,
    READERS,
    WRITERS,
    Holdings,
    conversations,
)
from tests.harness import DAY, append, this_fleet, this_store

PAGE = 4096
YEARS = 3650 * DAY


def survives(
    clikae, scene, lines, tally, spoil=lambda: None, in_fork=lambda: None, mend=lambda: None
):
    """Returns each line's result."""
    scene.restore()
    results = {}
    held = Holdings(clikae)
    for line in lines:
        scene.restore()
        spoil()
        results[line] = result = forks.run(line, in_fork)
        mend()
        assert forks.is_orderly(result), (line, result)
        held.check_after(line)
        tally("commands on a hostile machine")
    return results


def failed(results):
    return {line: result.err for line, result in results.items() if result.code}


@pytest.fixture
def on_a_small_disk(clikae, small_disk):
    full_home.move_in(clikae)
    return Scene(clikae)


def leave_room(clikae, resize, pages):
    resize(f"size={shutil.disk_usage(clikae.home).used + pages * PAGE}")


def test_with_nothing_wrong_every_command_works(clikae, home, tally):
    results = survives(clikae, home, [*READERS, *LAUNCHES, *JOBS, *WRITERS], lambda _: None)
    assert failed(results) == {}


@pytest.mark.parametrize("line", WRITERS if LONG else WRITERS[::3])
def test_a_disk_that_fills_up_at_any_point(clikae, small_disk, on_a_small_disk, line, some, tally):
    scene = on_a_small_disk
    before = scene.files()

    def run_with_room_for(pages):
        spoil = partial(leave_room, clikae, small_disk, pages)
        mend = partial(small_disk, "size=64m")
        result = survives(clikae, scene, [line], tally, spoil, mend=mend)[line]
        if result.code:
            assert "space" in result.err or "full" in result.err, result
            assert line not in JOURNALLED or not differences(scene.files(), before), pages
            assert clikae(*full_home.words_of(line)).code == 0
        return result.code

    for pages in range(1000) if LONG else some(range(4), 1):
        if not run_with_room_for(pages):
            break


@pytest.mark.parametrize("options", ["full", "ro"])
def test_a_full_or_read_only_home_can_still_be_read_and_launched(
    clikae, small_disk, on_a_small_disk, options, some, tally
):
    def spoil():
        shutil.rmtree(this_store().cache, ignore_errors=True)
        leave_room(clikae, small_disk, 0) if options == "full" else small_disk("ro")

    lines = [*READERS, *some([*LAUNCHES, *JOBS, *WRITERS], 10), "claude a -- -p hello"]
    results = survives(
        clikae, on_a_small_disk, lines, tally, spoil, mend=lambda: small_disk("rw,size=64m")
    )
    assert failed({line: results[line] for line in (*READERS, lines[-1])}) == {}


def test_a_read_only_cache_stops_only_jobs(clikae, small_disk, on_a_small_disk, some, tally):
    assert clikae("fuel").code == clikae("sessions").code == 0
    cache = clikae.home / ".cache"
    spoil = partial(subprocess.check_call, ["mount", "--bind", "-o", "ro", cache, cache])
    mend = partial(subprocess.check_call, ["umount", cache])
    lines = [
        "solo claude a",
        "rename claude a z -f",
        "claude a",
        *some([*READERS, *JOBS, *WRITERS], 10),
    ]
    refusals = failed(survives(clikae, Scene(clikae), lines, tally, spoil, mend=mend))
    assert {
        line: why for line, why in refusals.items() if line not in JOBS or "Read-only" not in why
    } == {}


def test_a_dangling_link_in_place_of_anything(clikae, home, some, tally):
    places = sorted(path for path in clikae.home.rglob("*") if path != clikae.project)
    for place, line in some(product(places, EVERY_COMMAND), 40, 2500):
        home.restore()
        shutil.rmtree(place) if place.is_dir() and not place.is_symlink() else place.unlink()
        place.symlink_to(clikae.root / "unmounted/disk")
        held = Holdings(clikae)
        result = forks.run(line)
        assert forks.is_orderly(result), (place, line, result)
        assert not (clikae.root / "unmounted").exists(), (place, line)
        held.check_after(line, place)
        tally("commands on a hostile machine")


def test_no_tmux_and_no_git(clikae, home, some, tally):
    (clikae.project / ".git").mkdir()
    for name in ("tmux", "git"):
        (clikae.bin / name).unlink()
    assert (
        failed(
            survives(clikae, Scene(clikae), some([*READERS, *LAUNCHES, *JOBS, *WRITERS], 30), tally)
        )
        == {}
    )
    clikae("agent", "start", "claude", "a", check=False).refuses("tmux is not on PATH")
    clikae("replay", full_home.CLAUDE, "--at", 1, "--commit", "HEAD", check=False).refuses("git")


@pytest.mark.parametrize("stream", [1, 2])
@pytest.mark.parametrize("how", ["nobody reads it", "closed"])
def test_an_output_that_leads_nowhere(clikae, home, stream, how, some, tally):
    def cut_off():
        reader, writer = os.pipe()
        os.close(reader)
        os.dup2(writer, stream)
        if how == "closed":  # as Python starts when the descriptor is closed
            setattr(sys, ("stdout", "stderr")[stream - 1], None)

    held = Holdings(clikae)
    for line in some([*READERS, *JOBS, *WRITERS], 25):
        home.restore()
        result = forks.run(line, cut_off)
        assert result.code in (0, 141), (line, result)
        held.check_after(line)
        tally("commands on a hostile machine")


def test_a_working_directory_that_has_been_deleted(clikae, home, some, tally):
    def lose_it():
        folder = tempfile.mkdtemp()
        os.chdir(folder)
        os.rmdir(folder)

    refusals = failed(
        survives(
            clikae, home, some([*READERS, *LAUNCHES, *JOBS, *WRITERS], 40), tally, in_fork=lose_it
        )
    )
    need_one = ("bind claude b", "bind --off", "import ", "jobs add ")
    need_none = {line for line in (*LAUNCHES, *WRITERS) if not line.startswith(need_one)}
    assert {
        line: why for line, why in refusals.items() if "deleted" not in why or line in need_none
    } == {}


def test_a_frozen_keyring_stops_only_what_needs_it(clikae, home, keyring, monkeypatch, some, tally):
    monkeypatch.setattr("clikae.system.keychain.secret_service.ANSWER_SECONDS", 0.2)
    keyring.freeze()
    lines = [*JOURNALLED, *some([*READERS, *LAUNCHES, *JOBS, *WRITERS], 15)]
    refusals = failed(survives(clikae, home, lines, tally))
    assert "agy b" in refusals
    assert {
        line: why
        for line, why in refusals.items()
        if "agy" not in line or "did not answer" not in why
    } == {}


@pytest.mark.parametrize("jump", [YEARS, -YEARS])
def test_a_clock_that_jumps_and_comes_back(clikae, home, jump, some, tally):
    def travel():
        time_machine.travel(time.time() + jump).start()

    def check():
        assert clikae.states()["claude/a"] == "dry"

    lines = [line for line in (*READERS, *JOBS, *WRITERS) if not line.startswith("rename claude")]
    assert failed(survives(clikae, home, some(lines, 25), tally, in_fork=travel, mend=check)) == {}


def test_what_a_wrong_clock_wrote_does_not_outrank_what_follows(clikae, home):
    def report(percent):
        figures = {"five_hour": {"used_percentage": percent, "resets_at": time.time() + 3600}}
        statusline_recorder.record(
            this_store(),
            this_fleet().named("claude/b"),
            {"session_id": str(percent), "rate_limits": figures},
            time.time(),
        )

    def go_on_in_codex(text, tank):
        append(
            Path(rollouts.current_files(clikae.tank(tank))[CODEX].location),
            [{"type": "event_msg", "payload": {"type": "user_message", "message": text}}],
        )

    def carry_to_codex_b():
        assert clikae("relay", "codex", "a", "b", "--session", CODEX, "--no-launch").code == 0

    def kept():
        return [
            seen.used_percent
            for seen in live_readings.load(
                this_store(), this_fleet().named("claude/b")
            ).observations
        ]

    for hours in (5, 3):
        with time_machine.travel(time.time() - hours * 3600):
            report(hours + 10)
    with time_machine.travel(time.time() - YEARS):
        report(70)
    carry_to_codex_b()
    with time_machine.travel(time.time() + YEARS):
        report(90)
        for _ in range(50):
            brief_delivery.keep(this_fleet(), "Ahead.")
        go_on_in_codex("One way.", "codex/b")
        go_on_in_codex("Another.", "codex/a")
        carry_to_codex_b()
    report(5)
    assert list(filter(None, kept())) == [15, 13, 5]
    assert clikae.fuel()["claude/b"]["windows"][0]["used_percent"] == 5
    assert brief_delivery.keep(this_fleet(), "Now.").exists()
    go_on_in_codex("Astray.", "codex/b")
    go_on_in_codex("The last.", "codex/a")
    carry_to_codex_b()
    assert {tank for tank, steps in conversations() if steps[-1][0] == "The last."} == {
        "codex/a",
        "codex/b",
    }
