import json
import re

import pytest

from clikae.lab import odds
from clikae.lab.odds import Score
from tests.world import snapshot, write

ARMS = '[[arm]]\nname = "plain"\n[[arm]]\nname = "<b>good</b>"\nprompt.3 = "Be good."\n'


@pytest.fixture
def plan(clikae, source):
    def written(top="repeats = 4", arms=ARMS, check="grep good"):
        return write(clikae.root / "plan.toml", f'session = "{source.id}"\nat = 3\ncheck = "{check}"\n{top}\n{arms}')

    return written


def runs(clikae, tank="*"):
    return [
        json.loads(line)
        for path in clikae.store.glob(f"profiles/claude/{tank}/runs")
        for line in path.read_text().splitlines()
    ]


def counts(done):
    return [[arm[key] for key in ("passed", "failed", "crashed")] for arm in json.loads(done.out)["arms"]]


def test_it_reports_as_a_table_and_a_page_and_repeats_nothing(clikae, plan):
    done = clikae("experiment", plan(), "-y", "--html", "page.html")
    assert re.search(r"<b>good</b> +4 of 4 +100% +51% to 100% +\+100 points \(\+31 to \+100\)", done.out), done
    assert "passes more often than 'plain' (p = 0.029)" in done.out
    page = (clikae.project / "page.html").read_text()
    assert ("<b>" in page, page.count("<circle")) == (False, 2)
    assert (counts(clikae("experiment", plan(), "--json")), len(runs(clikae))) == ([[0, 4, 0], [4, 0, 0]], 8)
    assert counts(clikae("experiment", plan("repeats = 5"), "-y", "--json")) == [[0, 5, 0], [5, 0, 0]]
    assert [run["files"] for run in runs(clikae)] == [[]] * 10
    assert counts(clikae("experiment", plan("repeats = 1"), "-y", "--json", "--fresh")) == [[0, 1, 0], [1, 0, 0]]
    assert runs(clikae)[-1]["files"] == ["page.html"]


def test_it_says_when_the_trials_cannot_tell(clikae, plan):
    assert "cannot tell '<b>good</b>' and 'plain' apart" in clikae("experiment", plan(check="true"), "-y").out


def test_it_shows_the_reserve_within_the_binding_and_asks_first(clikae, plan, terminal):
    clikae.claude("b"), clikae.claude("unbound"), clikae.claude("dry"), clikae.codex("other")
    clikae.session(clikae.tank("claude/dry")).limit()
    write(clikae.store / "config.toml", f'[bindings]\n"{clikae.project}" = ["claude/b", "claude/dry", "codex/other"]')
    done = clikae("experiment", plan())
    assert (done.code, runs(clikae)) == (1, [])
    assert all(words in done.err for words in ("Tanks: claude/a, claude/b\n", "8 runs", "claude/dry is dry", "--yes"))
    shell = terminal()
    shell.run(f"clikae experiment {plan()}")
    shell.wait_for("Spend the fuel?"), shell.run("y"), shell.wait_for("Press Enter"), shell.run("")
    shell.wait_for("8/8", "passes more often")
    assert (len(runs(clikae, "[ab]")), bool(runs(clikae, "b"))) == (8, True)


def test_the_cap_holds_across_runs(clikae, plan):
    for _ in range(2):
        done = clikae("experiment", plan("max_runs = 3"), "-y", "--json")
        assert (done.code, counts(done), len(runs(clikae))) == (1, [[0, 2, 0], [1, 0, 0]], 3)
        assert "cap of 3 runs" in done.err


def test_a_crash_is_no_failure_and_stops_it_in_the_end(clikae, plan):
    done = clikae("experiment", plan("[stop]\ncrashes = 2", ARMS.replace("Be good", "crash")), "-y", "--json")
    assert (done.code, counts(done)) == (1, [[0, 2, 0], [0, 0, 2]])
    assert counts(clikae("experiment", plan(check="no-such-program"), "-y", "--json")) == [[0, 0, 3], [0, 0, 2]]


def test_a_check_that_hangs_has_failed(clikae, plan):
    assert counts(
        clikae("experiment", plan("repeats = 1\ntimeout = 1", check="grep good || sleep 99"), "-y", "--json")
    ) == [[0, 1, 0], [1, 0, 0]]


def test_it_can_stop_once_the_answer_is_plain(clikae, plan):
    done = clikae("experiment", plan("repeats = 50\n[stop]\ndecided = true"), "-y", "--json")
    assert (done.code, counts(done)) == (0, [[0, 7, 0], [6, 0, 0]])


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
    clikae("experiment", plan(top, arms), "-y").refuses(words)
    assert snapshot(clikae.store) == before


def test_the_statistics_match_published_examples():
    # Newcombe, Statistics in Medicine 17 (1998), and Fisher's tea tasting.
    assert odds.pass_rate(Score(81, 182))[1:] == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert odds.difference(Score(56, 14), Score(48, 32))[1:] == pytest.approx((0.0524, 0.3339), abs=1e-4)
    assert odds.p_value(Score(3, 1), Score(1, 3)) == pytest.approx(34 / 70)
