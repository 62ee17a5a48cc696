import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest

from clikae.lab import stats
from clikae.lab.stats import Score
from tests.harness import Transcript, snapshot, write
from tests.lab.conftest import ARMS
from tests.lab.test_replay import git
from tests.rig.terminal import eventually


def runs(clikae, tank="*"):
    return [
        json.loads(line)
        for path in clikae.store.glob(f"profiles/claude/{tank}/runs")
        for line in path.read_text().splitlines()
    ]


def counts(done):
    return [
        [arm[key] for key in ("passed", "failed", "crashed")]
        for arm in json.loads(done.out)["arms"]
    ]


def test_it_reports_as_a_table_and_a_page_and_repeats_nothing(clikae, plan):
    done = clikae("experiment", plan(), "-y", "--html", "page.html")
    assert re.search(
        r"<b>good</b> +4 of 4 +100% +51% to 100% +\+100 points \(\+31 to \+100\)", done.out
    ), done
    assert "passes more often than 'plain' (p = 0.029)" in done.out
    page = (clikae.project / "page.html").read_text()
    assert "<b>" not in page
    assert page.count("<circle") == 2
    assert counts(clikae("experiment", plan(), "--json")) == [[0, 4, 0], [4, 0, 0]]
    assert len(runs(clikae)) == 8
    assert counts(clikae("experiment", plan("repeats = 5"), "-y", "--json")) == [
        [0, 5, 0],
        [5, 0, 0],
    ]
    assert [run["files"] for run in runs(clikae)] == [[]] * 10
    assert counts(clikae("experiment", plan("repeats = 1"), "-y", "--json", "--fresh")) == [
        [0, 1, 0],
        [1, 0, 0],
    ]
    assert runs(clikae)[-1]["files"] == ["page.html"]


def test_it_says_when_the_trials_cannot_tell(clikae, plan):
    assert (
        "cannot tell '<b>good</b>' and 'plain' apart"
        in clikae("experiment", plan(check="true"), "-y").out
    )


def test_it_shows_the_reserve_within_the_binding_and_asks_first(clikae, plan, terminal):
    clikae.claude("b")
    clikae.claude("unbound")
    clikae.claude("dry")
    clikae.codex("other")
    clikae.session(clikae.tank("claude/dry")).limit()
    write(
        clikae.store / "config.toml",
        f'[bindings]\n"{clikae.project}" = ["claude/b", "claude/dry", "codex/other"]',
    )
    done = clikae("experiment", plan(), check=False)
    assert done.code == 1
    assert runs(clikae) == []
    assert all(
        words in done.err
        for words in ("Tanks: claude/a, claude/b\n", "8 runs", "claude/dry is dry", "--yes")
    )
    shell = terminal()
    shell.run(f"clikae experiment {plan()}")
    shell.wait_for("Spend the fuel?")
    shell.run("y")
    shell.wait_for("Press Enter")
    shell.run("")
    shell.wait_for("8/8", "passes more often")
    assert len(runs(clikae, "[ab]")) == 8
    assert bool(runs(clikae, "b"))


def test_the_cap_holds_across_runs(clikae, plan):
    for _ in range(2):
        done = clikae("experiment", plan("max_runs = 3"), "-y", "--json", check=False)
        assert done.code == 1
        assert counts(done) == [[0, 2, 0], [1, 0, 0]]
        assert len(runs(clikae)) == 3
        assert "cap of 3 runs" in done.err


def test_a_crash_is_no_failure_and_stops_it_in_the_end(clikae, plan):
    done = clikae(
        "experiment",
        plan("[stop]\ncrashes = 2", ARMS.replace("Be good", "crash")),
        "-y",
        "--json",
        check=False,
    )
    assert done.code == 1
    assert counts(done) == [[0, 2, 0], [0, 0, 2]]


@pytest.mark.parametrize(
    "check",
    [
        "exit 126",
        "./not-written.sh",
        "A=1 nothing",
        "f () { nothing; }; f",
        "if :; then nothing; fi",
    ],
)
def test_a_check_that_cannot_run_has_failed(clikae, plan, check):
    assert (
        counts(clikae("experiment", plan("repeats = 1", check=check), "-y", "--json"))
        == [[0, 1, 0]] * 2
    )


def test_a_check_with_no_such_program_is_refused_before_anything_is_spent(
    clikae, plan, monkeypatch
):
    before = snapshot(clikae.store)
    clikae("experiment", plan(check="pytset -q"), "-y", check=False).refuses(
        "pytset, is not on PATH"
    )
    assert snapshot(clikae.store) == before
    git(clikae.project, "init")
    git(clikae.project, "commit", "--allow-empty", "-m", "x")
    write(clikae.project / "bin/pytset", "#!/bin/sh\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{clikae.project}/bin:{os.environ['PATH']}")
    done = clikae("experiment", plan("commit = 'HEAD'", check="pytset"), "-y", check=False)
    assert "not on PATH in a copy of the files of commit" in done.err
    assert runs(clikae) == []


@pytest.mark.parametrize("store", ["store", "my store"])
def test_the_projects_virtualenv_runs_the_copys_code(clikae, plan, monkeypatch, store):
    clikae.store = clikae.store.rename(clikae.home / store)
    project = clikae.project
    venv = clikae.project / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    site = next(venv.glob("lib/*/site-packages"))
    write(project / "src/calc.py", "")
    write(site / "calc.pth", f"{project}/src\n")
    write(site / "__editable___calc_finder.py", f"PLACE = '{project}/src'\n")
    script = "import calc, os, sys, __editable___calc_finder as finder\n"
    script += "print(calc.__file__, finder.PLACE, sys.prefix, os.environ['VIRTUAL_ENV'], sep='\\n')"
    write(venv / "bin/where", f"#!{venv}/bin/python\n{script}").chmod(0o755)
    for name, value in {
        "CLIKAE_HOME": clikae.store,
        "VIRTUAL_ENV": venv,
        "PATH": f"{venv}/bin:{os.environ['PATH']}",
    }.items():
        monkeypatch.setenv(name, str(value))
    before = snapshot(project)
    report = clikae(
        "experiment",
        plan("repeats = 1\ntools = 'live'", "[[arm]]\nname = 'a'", "where"),
        "-y",
        "--json",
    ).json
    copy = report["trials"][0]["cwd"]
    log = next(clikae.store.rglob("check.log")).read_text()
    assert log.splitlines() == [
        f"{copy}/{name}" for name in ("src/calc.py", "src", ".venv", ".venv")
    ]
    assert runs(clikae)[0]["path"].split(":")[0] == f"{copy}/.venv/bin"
    assert snapshot(project) == before


def test_a_timeout_makes_a_new_experiment_and_fewer_repeats_do_not(clikae, plan):
    assert counts(clikae("experiment", plan("repeats = 2"), "-y", "--json")) == [
        [0, 2, 0],
        [2, 0, 0],
    ]
    assert counts(clikae("experiment", plan("repeats = 1"), "--json")) == [[0, 2, 0], [2, 0, 0]]
    assert counts(clikae("experiment", plan("repeats = 1\ntimeout = 9"), "-y", "--json")) == [
        [0, 1, 0],
        [1, 0, 0],
    ]


def test_fresh_changes_nothing_when_nothing_can_run(clikae, plan):
    done = clikae(
        "experiment", plan("max_runs = 1\ntanks = ['Claude/a']"), "-y", "--fresh", check=False
    )
    assert "leaves 1 run for 10 trials" in done.err
    assert "without --fresh goes on" in done.err
    Transcript(clikae.tank("claude/a"), clikae.project, at=time.time() - 9).limit()
    before = snapshot(clikae.store / "lab")
    done = clikae("experiment", plan(), "--fresh", check=False)
    assert done.code == 1
    assert "changed nothing" in done.err
    assert snapshot(clikae.store / "lab") == before


def test_a_paused_experiment_says_how_to_go_on_and_keeps_its_files(clikae, plan):
    def frozen():
        return [
            (one["ticked"], one["reason"])
            for one in clikae("clean", "--json").json
            if "Frozen" in one["title"]
        ]

    path = plan("repeats = 1", check=f"test -e {clikae.root}/go || sleep 60")
    words = [clikae.bin / "clikae", "experiment", path, "-y", "--fresh"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as first:
        eventually(lambda: list(clikae.store.rglob("check.log")))
        first.send_signal(signal.SIGTERM)
        assert "the same command without --fresh" in first.communicate()[1]
    assert frozen() == [(False, "it is paused, and goes on from these")]
    write(clikae.root / "go", "")
    assert counts(clikae("experiment", path, "-y", "--json")) == [[1, 0, 0]] * 2
    assert frozen() == [(True, "it is over")]


def test_a_check_that_hangs_has_failed(clikae, plan):
    assert counts(
        clikae(
            "experiment",
            plan("repeats = 1\ntimeout = 1", check="grep good || sleep 99"),
            "-y",
            "--json",
        )
    ) == [[0, 1, 0], [1, 0, 0]]


def test_it_can_stop_once_the_answer_is_plain(clikae, plan):
    done = clikae("experiment", plan("repeats = 50\n[stop]\ndecided = true"), "-y", "--json")
    assert done.code == 0
    assert counts(done) == [[0, 7, 0], [6, 0, 0]]


@pytest.mark.parametrize(
    ("top", "arms", "words"),
    [
        ("repeat = 2", ARMS, "unknown key, 'repeat'. Did you mean 'repeats'?"),
        ("", ARMS + "colour = 1", "arm 2 of plan.toml has an unknown key, 'colour'"),
        ("[stop]\nafter = 1", ARMS, "[stop] of plan.toml has an unknown key"),
        ("repeats = true", ARMS, "whole number"),
        ("repeats = 501", ARMS, "from 1 to 500"),
        ("tools = 'some'", ARMS, "recorded or live"),
        ("tanks = ['claude/none']", ARMS, "no claude tank"),
        ("fixture = '~nobody9/x'", ARMS, "There is no file"),
        ("commit = 'Recorded'", ARMS, "does not record its commit"),
        ("", ARMS + "reply = 'x'", 'reply.K = "…"'),
        ("", "", "[[arm]]"),
        ("", ARMS * 2, "one name"),
        ("", ARMS + "reply.4 = 'x'", "Step 4 is not in the branch"),
        ("", ARMS + "result.1 = 'x'", "is a prompt"),
        ("", ARMS + "engine = 'codex'", "no codex tank"),
        ("=", ARMS, "not valid TOML"),
    ],
)
def test_a_bad_plan_is_refused_before_anything_is_spent(clikae, plan, top, arms, words):
    before = snapshot(clikae.store)
    clikae("experiment", plan(top, arms), "-y", check=False).refuses(words)
    assert snapshot(clikae.store) == before


def test_the_statistics_match_published_examples():
    # Newcombe, Statistics in Medicine 17 (1998), and Fisher's tea tasting.
    assert stats.pass_rate(Score(81, 182))[1:] == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert stats.difference(Score(56, 14), Score(48, 32))[1:] == pytest.approx(
        (0.0524, 0.3339), abs=1e-4
    )
    assert stats.p_value(Score(3, 1), Score(1, 3)) == pytest.approx(34 / 70)
