"""Which tank a queued job gets, and when."""

import os
import time

import pytest
import time_machine

import clikae as api
from tests.harness import HOUR, write
from tests.jobs.stand_in import kill_runner
from tests.rig.terminal import eventually


def test_one_job_to_an_account_and_no_more_than_the_setting(clikae, queue):
    clikae.claude("twin", account="a")
    running = [queue.held(*queue.folder(name)) for name in "xy"]
    third = queue.add("say()", *queue.folder("z"))
    assert [queue.get(job)["tank"] for job in running] == ["a", "b"]
    assert "other jobs are running" in queue.until(third, waiting_for="tank")["reason"]
    queue.settings("[jobs]\nparallel = 2\nper_account = 2\n")
    queue.until(third, waiting_for="slot")
    queue.settings("[jobs]\nper_account = 2\n")
    assert queue.wait(third)[0]["state"] == "done"


@pytest.mark.parametrize("other", ["project", "project/below", "link", "."])
def test_two_jobs_never_write_in_one_directory(clikae, queue, other):
    (clikae.home / "link").symlink_to(clikae.project)
    queue.held()
    second = queue.add("say()", *queue.folder(other))
    queue.until(second, waiting_for="directory")
    assert len(queue.calls) == 1
    queue.release()
    assert queue.wait(second)[0]["state"] == "done"


def test_at_a_limit_the_session_moves_on(clikae, queue):
    write(clikae.tank("claude/a") / "script", "reply('Half done.'); dry()")
    job = queue.run("say('All done.')")
    assert (job["state"], job["tanks"], job["attempts"]) == ("done", ["claude/a", "claude/b"], 2)
    assert queue.calls[1]["session"] == queue.calls[0]["session"]
    assert "A usage limit cut you off" in queue.calls[1]["prompt"]
    assert {"dry", "moved"} <= set(queue.events(1))
    assert job["tokens"]["input"] == 200
    assert queue.run("say()")["tanks"] == ["claude/b"]


def test_a_named_tank_is_waited_for(clikae, queue):
    job = queue.add("say() if resumed else (reply('Half done.'), dry(3))", "--tank", "a")
    assert "claude/a is dry until" in queue.until(job, waiting_for="fuel")["reason"]
    assert queue.wait()[0]["state"] == "done"
    first, second = queue.calls
    assert (second["tank"], second["at"] > first["at"] + 3) == ("a", True)


def test_a_tank_that_a_person_is_using_comes_last_even_in_a_burn_order(clikae, queue):
    queue.settings('[fuel]\nchoose_by = "order"\n')
    clikae.open_session(clikae.session(clikae.tank("claude/a")))
    assert [queue.get(queue.held(*queue.folder(name)))["tank"] for name in "xy"] == ["b", "a"]


def test_what_is_kept_back_or_billed_is_not_used_until_a_setting_allows_it(clikae, queue):
    clikae.figures("claude/a", week=85)
    clikae.figures("claude/b", five_hours=100)
    queue.settings('[tanks."claude/a"]\nkeep_back = 20\n')
    job = queue.add("say()")
    reason = queue.until(job, waiting_for="fuel")["reason"]
    assert reason.startswith("claude/a has only what is kept back; claude/b is past its quota")
    queue.settings('[tanks."claude/a"]\nkeep_back = 20\n[tanks."claude/b"]\nallow_billed = true\n')
    assert queue.wait()[0]["tank"] == "b"


def test_a_running_job_leaves_a_tank_that_goes_onto_extra_usage(clikae, queue):
    write(clikae.tank("claude/a") / "script", "figures(1.0); hold()")
    job = queue.run("say()")
    assert (job["state"], job["tanks"]) == ("done", ["claude/a", "claude/b"])
    assert "claude/a is past its quota" in clikae("jobs", "events").out


def test_it_stays_within_a_binding(clikae, queue):
    clikae("bind", "claude", "b")
    assert queue.run("say()", *queue.folder("elsewhere"))["tank"] == "a"
    job = queue.add("reply('Half done.'); dry()")
    assert queue.until(job, waiting_for="fuel")["tanks"] == ["claude/b"]


def test_a_solo_mark_that_is_made_while_it_runs_keeps_it_there(clikae, queue):
    job = queue.add("hold(); dry()")
    eventually(lambda: queue.calls)
    clikae("solo", "claude", "a")
    queue.release()
    assert "claude/b is across a boundary" in queue.until(job, waiting_for="tank")["reason"]
    assert len(queue.calls) == 1


def test_a_shell_that_is_pinned_to_a_solo_tank_keeps_its_job_there(clikae, queue, monkeypatch):
    clikae("solo", "claude", "b")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(clikae.tank("claude/b")))
    assert queue.run("say()")["tank"] == "b"


def test_the_terms_are_shown_before_a_job_may_change_account(clikae, queue):
    write(clikae.tank("claude/a") / "script", "reply('Half done.'); dry()")
    job = api.add_job("say()")["id"]
    assert "another account" in queue.until(job, waiting_for="fuel")["reason"]
    assert "vendor's terms" in clikae("jobs", "add", "say()").err
    assert [one["tank"] for one in queue.wait()] == ["b", "b"]


def test_a_job_follows_its_tank_through_a_rename_and_not_to_a_new_one(clikae, queue):
    renamed = queue.add("say()", "--tank", "a", "--at", "3s")
    removed = queue.add("say()", "--tank", "b", "--at", "3s")
    kill_runner(clikae)
    clikae("rename", "claude", "a", "z", "-f")
    clikae("remove", "claude", "b", "-f")
    clikae.claude("b", account="someone-else")
    queue.wait()
    assert (queue.get(renamed)["tank"], queue.get(removed)["code"]) == ("z", "jobs_tank_is_gone")


def test_a_waiting_job_leaves_its_session_to_whoever_has_opened_it(clikae, queue):
    job = queue.held()
    clikae("jobs", "cancel", job)
    status = {"pid": os.getpid(), "sessionId": queue.get(job)["session"]}
    write(clikae.tank("claude/a") / f"sessions/{status['pid']}.json", status)
    clikae("jobs", "retry", job)
    queue.until(job, waiting_for="session")
    assert len(queue.calls) == 1


@pytest.mark.parametrize(
    ("figures", "reason"),
    [
        ({"week": 10, "hours_left": 100}, "has nothing to spare before"),
        ({"week": 90, "hours_left": 3}, "has only 10% of its week left"),
        ({"week": 10, "hours_left": 3, "five_hours": 85}, "is low in its short window"),
    ],
)
def test_a_spare_job_waits_for_quota_that_would_lapse(clikae, queue, figures, reason):
    clikae.figures("claude/a", **figures)
    job = queue.add("say()", "--spare")
    assert f"claude/a {reason}" in queue.until(job, waiting_for="spare")["reason"]
    clikae.figures("claude/b", week=10, hours_left=3)
    assert queue.wait()[0]["tank"] == "b"


def test_a_spare_job_needs_a_fresh_reading_and_asks_for_one(clikae, queue):
    with time_machine.travel(time.time() - HOUR):
        clikae.figures("claude/a", week=10, hours_left=4)
    job = queue.add("say()", "--spare", "--tank", "a")
    assert queue.until(job, waiting_for="spare")["reason"] == "claude/a has no fresh reading"
    eventually((clikae.home / "asked-a").exists)
    assert queue.calls == []


def test_a_spare_job_stops_at_the_reset(clikae, queue):
    clikae.figures("claude/a", week=10, hours_left=5 / HOUR)
    job = queue.held("--spare")
    queue.until(job, waiting_for="spare")
    assert "no longer spare" in clikae("jobs", "events").out
    assert len(queue.calls) == 1


def test_a_mistake_in_the_settings_is_named_before_anything_is_queued(clikae, queue):
    queue.settings("[jobs]\nparallel = 0\n")
    clikae("jobs", "add", "say()", check=False).refuses("jobs.parallel", "from 1 to 64")
