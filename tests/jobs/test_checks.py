"""A burn with no tank or artifact named, and with a check."""

import json

import pytest

import clikae as api
from tests.harness import git, repository, write

pytestmark = pytest.mark.usefixtures("queue")
MENDS_IT = "save('out', 'good' if resumed and 'is not good' in prompt else 'bad')"
CHECK = "grep -q good out || { echo it is not good; exit 3; }"


def burn(clikae, prompt, *flags):
    result = clikae("burn", "--json", "--prompt", prompt, *flags, check=False)
    report = json.loads(result.out)
    assert result.code == (0 if report["ok"] else 1)
    return report


def test_with_nothing_named_it_works_here_on_the_best_tank(clikae, queue):
    repository(clikae.project)
    for name in ("changed", "deleted", "same"):
        write(clikae.project / name, "old")
    write(clikae.project / ".gitignore", "ignored\n")
    git("add", ".", cwd=clikae.project)
    clikae.figures("claude/a", week=70)
    clikae.figures("claude/b", week=10)
    report = burn(clikae, "os.remove('deleted'); Path('ignored').touch(); save('changed'); save()")
    assert (report["tank"], report["code"], report["reply"]) == ("b", "done", "Done.")
    assert report["changed_files"] == ["changed", "deleted", "out"]
    assert report["tokens"] == {"input": 200, "output": 20, "cache_read": 0, "cache_write": 0}
    assert report["cost"] > 0
    assert (report["artifact"], report["check_passed"]) == (None, None)
    assert "acceptEdits" in queue.calls[0]["argv"]


@pytest.mark.parametrize("words", [["claude"], ["claude", "b"], ["claude/b"], ["b"]])
def test_each_way_to_name_where_it_runs(clikae, words):
    clikae("bind", "claude", "b")
    assert burn(clikae, "say()", *words)["tank"] == "b"


def test_it_never_chooses_a_tank_that_costs_money(clikae, queue):
    for key in ("claude/a", "claude/b"):
        clikae.figures(key, five_hours=100)
    assert burn(clikae, "say()")["code"] == "no_fuel"
    assert queue.calls == []


def test_without_an_artifact_the_reply_is_on_stdout(clikae):
    result = clikae("burn", "--prompt", "Path('x').touch(); say('Forty-two')")
    assert result.out == "Forty-two\n"
    assert "1 file changed, by claude/a" in result.err


def test_a_failed_check_fails_the_burn_though_the_artifact_is_fresh(clikae):
    report = burn(clikae, MENDS_IT, "--artifact", "out", "--check", CHECK)
    assert (report["code"], report["check_passed"], report["attempts"]) == (
        "check_failed",
        False,
        1,
    )
    assert report["check_output"] == "it is not good\n(the check exited with 3)"


def test_a_retry_gets_the_checks_output_in_the_same_session(clikae, queue):
    report = burn(clikae, MENDS_IT, "--check", CHECK, "--retries", 3)
    assert (report["code"], report["check_passed"], report["attempts"]) == ("done", True, 2)
    first, second = queue.calls
    assert first["session"] == second["session"]
    assert report["tokens"]["input"] == 200


def test_retries_run_out(clikae):
    report = burn(clikae, "say()", "--check", "exit 1", "--retries", 2)
    assert (report["code"], report["attempts"]) == ("check_failed", 3)


def test_a_limit_during_a_retry_takes_the_checks_output_along(clikae, queue):
    write(clikae.tank("claude/a") / "script", "dry() if resumed else save('out', 'bad')")
    report = burn(clikae, MENDS_IT, "claude/a", "--check", CHECK, "--retries", 1)
    assert (report["tank"], report["check_passed"]) == ("b", True)
    assert report["tokens"]["input"] == 200


def test_a_check_is_ended_at_the_timeout_and_its_secrets_are_masked(clikae):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    report = burn(clikae, "say()", "--check", f"echo {key}; sleep 60", "--timeout", 1)
    assert report["code"] == "check_failed"
    assert "timed out" in report["check_output"]
    assert key not in report["check_output"]


def test_no_check_runs_after_an_engine_that_failed(clikae):
    report = burn(clikae, "sys.exit(2)", "--check", "touch checked")
    assert (report["code"], report["check_passed"]) == ("failed", None)
    assert not (clikae.project / "checked").exists()


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (["--retries", "1"], "retries_without_check"),
        (["--check", " "], "empty_check"),
        (["--fresh"], "fresh_without_artifact"),
        (["--", "--model", "x"], "arguments_need_an_engine"),
        (["gh"], "not_an_ai_engine"),
    ],
)
def test_a_flag_that_cannot_apply_is_refused(clikae, queue, flags, code):
    assert burn(clikae, "say()", *flags)["code"] == code
    assert queue.calls == []


def test_python_has_the_same():
    result = api.burn(MENDS_IT, engine="claude", check=CHECK, retries=1)
    assert (result["ok"], result["changed_files"]) == (True, ["out"])


@pytest.mark.parametrize(("required", "code"), [(1, 0), (2, 1)])
def test_conduct_can_require_several_answers(clikae, required, code):
    write(clikae.tank("claude/b") / "script", "dry()")
    legs = ["--leg", "claude/a", "--leg", "claude/b", "--prompt", "say()"]
    result = clikae("conduct", *legs, "--require", required, "--json", check=False)
    assert (result.code, json.loads(result.out)["ok"]) == (code, not code)


def test_conduct_refuses_to_require_more_than_it_asks(clikae, queue):
    words = ["--leg", "claude/a", "--prompt", "say()", "--require", 2]
    clikae("conduct", *words, check=False).refuses("2 cannot be required")
    assert queue.calls == []


@pytest.mark.parametrize("engine", [[], ["claude"]])
def test_a_prompt_without_its_flag_is_pointed_to_it(clikae, engine):
    clikae("burn", *engine, "Mend the tests", check=False).refuses("Put --prompt before")


def test_python_takes_a_tanks_key_together_with_its_engine():
    assert api.burn("say()", tank="claude/b", engine="claude")["tank"] == "b"
    with pytest.raises(api.ClikaeError) as refusal:
        api.burn("say()", tank="claude/b", engine="codex")
    assert refusal.value.code == "tank_not_of_engine"
