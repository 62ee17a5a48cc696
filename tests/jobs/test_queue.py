"""The queue's commands, and its runner."""

import json
import subprocess
import sys
import time

import psutil
import pytest

import clikae as api
from clikae.jobs import runner, runner_process
from clikae.store import job_queue
from tests.harness import DAY, snapshot, this_fleet, this_store, write
from tests.jobs.stand_in import kill_runner, runners
from tests.rig.terminal import eventually


def test_a_job_runs_and_then_no_process_is_left(clikae, queue):
    job = queue.run("save()", "--name", "first", "--check", "cat out")
    assert {key: job[key] for key in ("state", "code", "engine", "tank", "reply", "attempts")} == {
        "state": "done",
        "code": "done",
        "engine": "claude",
        "tank": "a",
        "reply": "Done.",
        "attempts": 1,
    }
    assert (job["check_passed"], job["changed_files"], job["tokens"]["output"]) == (
        True,
        ["out"],
        10,
    )
    assert queue.events("FIRST") == ["queued", "started", "done"]
    assert (
        clikae("jobs", "logs", 1).out
        == "Done.\n▸ check cat out\nwalnut\n(the check exited with 0)\n"
    )
    assert f"clikae resume {job['session']}" in clikae("jobs", "show", 1).out
    assert clikae("show", job["session"], "--json").json["steps"][-1]["text"] == "Done."
    eventually(lambda: not runners(clikae))


def test_looking_at_an_empty_queue_makes_no_file(clikae, queue):
    before = snapshot(clikae.store)
    for line in ("jobs", "jobs wait", "jobs events -f", "jobs report", "jobs clear"):
        clikae(*line.split())
    assert clikae("jobs", "--json").json == []
    assert snapshot(clikae.store) == before


def test_wait_fails_if_any_job_did_even_before_it_was_called(clikae, queue):
    queue.run("sys.exit('no such model')")
    queue.add("say()")
    assert [job["state"] for job in queue.wait()] == ["failed", "done"]
    assert queue.get(1)["reason"] == "engine failed (no such model)"
    assert clikae("jobs", "wait", 2).code == 0


def test_wait_can_give_up(clikae, queue):
    job = queue.held()
    assert clikae("jobs", "wait", "--timeout", 0.2, check=False).code == 124
    assert queue.get(job)["state"] == "running"


def test_logs_and_events_can_be_followed_through_a_pipe(clikae, queue):
    job = queue.held()
    logs, events = (
        subprocess.Popen(
            ["clikae", "jobs", *words, str(job), "-f"], stdout=subprocess.PIPE, text=True
        )
        for words in (["logs"], ["events", "--json"])
    )
    assert logs.stdout.readline() == "Working.\n"
    assert json.loads(events.stdout.readline())["event"] == "queued"
    queue.release()
    assert logs.communicate()[0] == "Done.\n"
    with events:
        assert json.loads(events.stdout.readlines()[-1])["event"] == "done"


def test_each_job_has_the_environment_that_it_was_added_in(clikae, queue, monkeypatch):
    monkeypatch.setenv("FIRST", "made-up-secret")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-made-up")
    queue.held(*queue.folder("one"))
    monkeypatch.delenv("FIRST")
    result = clikae("jobs", "add", "say()", "--check", 'test -z "$FIRST"')
    assert "without ANTHROPIC_API_KEY" in result.err
    assert b"sk-made-up" not in job_queue.path_of(this_store()).read_bytes()
    queue.release()
    assert [job["state"] for job in queue.wait()] == ["done", "done"]
    assert [call["env"].get("FIRST") for call in queue.calls] == ["made-up-secret", None]
    assert b"made-up-secret" not in job_queue.path_of(this_store()).read_bytes()


def test_the_engines_own_arguments_are_passed_on(queue):
    queue.run("say()", "--engine", "Claude", "--", "--model", "haiku")
    assert queue.calls[0]["argv"][-2:] == ["--model", "haiku"]


def test_a_run_is_ended_at_its_timeout(queue):
    assert queue.run("hold()", "--timeout", 0.5)["code"] == "timed_out"
    assert not psutil.pid_exists(queue.calls[0]["pid"])


def test_cancel_ends_a_running_job_and_a_queued_one(clikae, queue):
    running = queue.held()
    queued = queue.add("say()", "--at", "2h")
    assert [job["state"] for job in clikae("jobs", "cancel", "--all", "--json").json] == [
        "cancelled"
    ] * 2
    assert [psutil.pid_exists(call["pid"]) for call in queue.calls] == [False]
    clikae("jobs", "cancel", queued, check=False).refuses("cancelled already")
    queue.release()
    clikae("jobs", "retry", running)
    assert queue.wait(running)[0]["state"] == "done"
    assert "You were interrupted" in queue.calls[-1]["prompt"]


def test_a_job_follows_another_and_shares_its_fate(clikae, queue):
    first = queue.add("hold(); say() if Path('mended').exists() else sys.exit(1)", "--name", "one")
    second = queue.add("say()", "--after", "one")
    third = queue.add("say()", "--after", second)
    assert "it follows 1 (one)" in queue.until(second, waiting_for="job")["reason"]
    queue.release()
    assert [job["code"] for job in queue.wait()] == ["failed", *["earlier_job_failed"] * 2]
    write(clikae.project / "mended", "")
    assert [job["id"] for job in clikae("jobs", "retry", first, "--json").json] == [1, 2, third]
    assert [job["state"] for job in queue.wait()] == ["done"] * 3


def test_a_retry_after_a_failed_check_checks_first(clikae, queue):
    assert queue.run("say()", "--check", "cat mended")["code"] == "check_failed"
    clikae("jobs", "retry", "--failed")
    assert queue.wait()[0]["attempts"] == 2
    assert "The check `cat mended` failed" in queue.calls[-1]["prompt"]
    write(clikae.project / "mended", "")
    clikae("jobs", "retry", 1)
    [job] = queue.wait()
    assert (job["state"], job["attempts"]) == ("done", 2)


def test_a_job_waits_for_its_time(queue):
    added_at = time.time()
    job = queue.add("say()", "--at", "+2s")
    queue.until(job, waiting_for="time")
    queue.wait()
    assert queue.calls[0]["at"] >= added_at + 2


@pytest.mark.parametrize(
    ("typed", "moment"),
    [
        ("23:00", "2026-12-25T23:00:00Z"),
        ("3 AM", "2026-12-26T03:00:00Z"),
        ("12:30am", "2026-12-26T00:30:00Z"),
        ("in 2 hours", "2026-12-25T19:30:00Z"),
        ("1h30m", "2026-12-25T19:00:00Z"),
        ("Tomorrow 18:00", "2026-12-26T18:00:00Z"),
        ("2027-01-31 22:00", "2027-01-31T22:00:00Z"),
    ],
)
def test_the_ways_to_write_a_time(queue, clock, monkeypatch, typed, moment):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "so that nothing starts")
    assert queue.get(queue.add("say()", "--at", typed))["at"] == moment


@pytest.mark.with_and_without_proc
def test_after_a_kill_the_next_command_goes_on_from_the_session(clikae, queue):
    job = queue.held()
    kill_runner(clikae)
    clikae("jobs")
    eventually(lambda: len(queue.calls) == 2)
    first, second = queue.calls
    assert not psutil.pid_exists(first["pid"]) or psutil.Process(first["pid"]).status() == "zombie"
    assert second["session"] == first["session"]
    queue.release()
    assert queue.wait()[0]["attempts"] == 2
    assert "interrupted" in queue.events(job)


def test_an_engine_that_outlived_its_runner_and_its_watchdog_is_ended_first(clikae, queue):
    queue.held()
    [runner] = runners(clikae)
    runner.suspend()
    for child in runner.children():
        if "clikae.system.run_tree" in child.cmdline():
            child.kill()
    kill_runner(clikae)
    orphan = psutil.Process(queue.calls[0]["pid"])
    assert orphan.is_running()
    clikae("jobs")
    eventually(lambda: len(queue.calls) == 2)
    assert not orphan.is_running() or orphan.status() == "zombie"


def test_a_kill_during_the_check_costs_no_further_turn(clikae, queue):
    queue.add("say()", "--check", "cat checked || { touch checked; sleep 60; }")
    eventually((clikae.project / "checked").exists)
    kill_runner(clikae)
    [job] = queue.wait()
    assert (job["state"], job["attempts"]) == ("done", 1)


def test_a_job_that_was_interrupted_over_a_day_ago_waits_for_retry(clikae, queue):
    job = queue.held()
    kill_runner(clikae)
    with job_queue.changing(this_store(), job) as (_, stored):
        stored.seen_at -= DAY + 1
    assert queue.get(job)["waiting_for"] == "retry"
    eventually(lambda: not runners(clikae))
    assert len(queue.calls) == 1
    queue.release()
    clikae("jobs", "retry", job)
    assert queue.wait()[0]["state"] == "done"


def test_many_commands_at_once_start_one_runner_and_run_each_job_once(clikae, queue):
    adding = [
        subprocess.Popen(
            ["clikae", "jobs", "add", f"hold(); say('{n}')"], stderr=subprocess.DEVNULL
        )
        for n in range(8)
    ]
    assert [one.wait() for one in adding] == [0] * 8
    eventually(lambda: queue.calls)
    assert len(runners(clikae)) == 1
    queue.release()
    assert sorted(job["reply"] for job in queue.wait()) == list("01234567")
    assert len(queue.calls) == 8


def test_a_jobs_end_is_notified(clikae, queue):
    script = f"import sys; open({str(clikae.home / 'told')!r}, 'a').write(sys.stdin.read())"
    queue.settings(f"[notify]\ncommand = {json.dumps([sys.executable, '-c', script])}\n")
    job = queue.run("say()", "--name", "tidy")
    eventually(lambda: (clikae.home / "told").exists() and (clikae.home / "told").read_text())
    assert json.loads((clikae.home / "told").read_text()) == {
        "event": "job_ended",
        "title": "tidy: done",
        "text": "engine finished",
        "tank": "claude/a",
        "session": job["session"],
    }


def test_a_mac_is_kept_awake_while_a_job_runs(clikae, queue, mac, monkeypatch):
    clikae.stand_in("caffeinate", script='#!/bin/sh\necho $$ "$@" >~/awake\nexec sleep 60\n')
    monkeypatch.setattr(runner_process, "_detach", lambda fleet, lock: None)
    queue.add("hold('awake'); os.kill(int((home / 'awake').read_text().split()[0]), 0); say()")
    assert runner.Runner(this_fleet()).run()
    pid, *flags = (clikae.home / "awake").read_text().split()
    assert flags == ["-i", "-w", str(psutil.Process().pid)]
    assert not psutil.pid_exists(int(pid))
    assert queue.get(1)["state"] == "done"


def test_from_inside_an_engine_a_job_waits_for_the_users_yes(clikae, queue, terminal, monkeypatch):
    shell = terminal()
    with monkeypatch.context() as inside:
        inside.setenv("CODEX_THREAD_ID", "some-thread")
        inside.setenv("PLANTED", "by the model")
        job = queue.add("say()", "--check", "touch ~/checked")
        clikae("jobs", "cancel", job)
    clikae("jobs", "retry", job)
    assert queue.get(job)["waiting_for"] == "approval"
    clikae("jobs", "approve", job, check=False).refuses("Only the user")
    shell.run("CODEX_THREAD_ID=some-thread clikae jobs approve")
    shell.wait_for("Only the user")
    assert not runners(clikae)
    shell.run("clikae jobs approve")
    shell.wait_for("outside any sandbox: touch ~/checked", "Approve it? [y/N]")
    shell.run("y")
    shell.wait_for("vendor's terms")
    shell.run("")
    assert queue.wait()[0]["state"] == "done"
    assert "PLANTED" not in queue.calls[0]["env"]


def test_an_engine_is_seen_even_if_its_variables_are_dropped(clikae, queue):
    command = ["clikae", "jobs", "add", "say()"]
    bare = "{name: os.environ[name] for name in ('HOME', 'PATH')}"
    queue.run(f"subprocess.run({command}, env={bare}, stdout=sys.stderr); say()")
    assert queue.get(2)["waiting_for"] == "approval"


def test_a_tank_named_jobs_still_starts(clikae):
    clikae.stand_in("claude")
    clikae.claude("jobs")
    assert clikae.spawn("jobs").json["env"]["CLAUDE_CONFIG_DIR"].endswith("/jobs")
    assert clikae("jobs", "list", "--json").json == []


def test_the_table_keeps_old_jobs_short_and_text_plain(clikae, queue, monkeypatch):
    with monkeypatch.context() as inside:
        inside.setenv("CODEX_THREAD_ID", "so that nothing starts")
        for _ in range(32):
            queue.add("say() # \x1b[31m")
    clikae("jobs", "cancel", "--all")
    result = clikae("jobs")
    assert (result.out.count("cancelled  -"), "\x1b" in result.out) == (30, False)
    assert "2 older" in result.err
    assert len(clikae("jobs", "--json").json) == clikae("jobs", "--all").out.count("\n") - 1 == 32
    assert len(clikae("jobs", "clear", "--json").json) == 32
    assert queue.add("say()") == 33


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "nothing to queue"),
        ([" "], "empty"),
        (["x", "--name", "12"], "not be a number"),
        (["x", "--engine", "cluade"], "claude"),
        (["x", "--engine", "codex"], "not on PATH"),
        (["x", "--tank", "z"], "z"),
        (["x", "--after", "nobody"], "no job 'nobody'"),
        (["x", "--at", "25:00"], "not a time"),
        (["x", "--at", "2020-01-01 10:00"], "has passed"),
        (["x", "--timeout", "30ms"], "30ms"),
        (["x", "--worktree"], "without a worktree"),
        (["x", "--cwd", "nowhere"], "nowhere"),
        (["x", "--retries", "2"], "no check"),
        (["x", "--", "--model", "y"], "one engine"),
        (["x", "--file", "tasks.toml"], "either"),
    ],
)
def test_a_bad_job_is_refused_and_nothing_is_queued(clikae, queue, words, cause):
    result = clikae("jobs", "add", *words, check=False)
    assert (result.code > 0, cause in result.err) == (True, True), result
    assert clikae("jobs", "--json").json == []


def test_python_has_the_same_operations(clikae, queue):
    first = api.add_job("hold(); save()", name="one", allow=["terms"])
    write(clikae.home / "tasks.toml", '[[job]]\nprompt = "say()"\nafter = "one"\n')
    [second] = api.add_jobs("~/tasks.toml")
    with pytest.raises(TimeoutError):
        api.wait_for_jobs(timeout=0.1)
    assert api.cancel_jobs(second["id"])[0]["state"] == "cancelled"
    api.retry_jobs([second["id"]])
    with pytest.raises(api.ClikaeError, match="Only the user"):
        api.approve_job(second["id"])
    queue.release()
    assert list(api.read_job_events("one", follow=True))[-1]["event"] == "done"
    assert api.wait_for_jobs() == api.list_jobs() == clikae("jobs", "--json").json
    assert api.read_job_log(first["id"]) == "Working.\nDone.\n"
    assert api.report_jobs(html="~/report.html")[0] == api.get_job("one")
    assert "<h1>Jobs</h1>" in (clikae.home / "report.html").read_text()
    assert len(api.clear_jobs()) == 2


def test_a_mistake_in_the_settings_does_not_keep_a_job_from_stopping(clikae, queue):
    cancelled = queue.held()
    spender = queue.add("hold('spend'); figures(0.95); hold()", *queue.folder("other"))
    queue.until(spender, state="running")
    queue.add("say()")
    queue.settings('[jobs]\nparallel = "x"\n[tanks."claude/b"]\nkeep_back = 20\n')
    assert clikae("jobs", "cancel", cancelled, "--json").json[0]["state"] == "cancelled"
    queue.release("spend")
    queue.until(spender, state="queued")
    assert len(queue.calls) == 2


def test_cancel_fails_if_the_job_has_not_stopped(clikae, queue, monkeypatch):
    job = queue.held()
    monkeypatch.setattr("clikae.ops.job_changes._CANCEL_SECONDS", 0.2)
    [stuck] = runners(clikae)
    with job_queue.opened(this_store()):  # so that it is not suspended with the queue locked
        stuck.suspend()
    clikae("jobs", "cancel", job, check=False).refuses("not stopped yet")
    stuck.resume()
    queue.until(job, state="cancelled")


def test_a_job_stays_while_one_that_follows_it_could_be_retried(clikae, queue):
    first = queue.add("hold(); sys.exit(1)")
    second = queue.add("say()", "--after", first)
    queue.release()
    queue.wait()
    assert "follows it" in clikae("jobs", "clear", first, check=False).err
    clikae("jobs", "retry", second)
    assert queue.wait(second)[0]["code"] == "earlier_job_failed"
    assert [job["id"] for job in clikae("jobs", "clear", "--json").json] == [first, second]


def test_a_command_inside_an_engine_neither_starts_the_runner_nor_holds_one_up(
    clikae, queue, monkeypatch
):
    queue.held()
    kill_runner(clikae)
    clikae.spawn("jobs", CODEX_THREAD_ID="some-thread")
    assert not runners(clikae)

    def is_inside_while_the_user_looks(fleet):
        clikae.spawn("jobs")
        return True

    monkeypatch.setattr(
        "clikae.sessions.enclosing.is_inside_an_engine", is_inside_while_the_user_looks
    )
    clikae("jobs")
    eventually(lambda: len(queue.calls) == 2)


def test_a_row_names_a_denied_tool_and_says_nothing_twice(clikae, queue):
    queue.run("emit('system', subtype='permission_denied', tool_name='Bash'); say()")
    clikae("jobs", "cancel", queue.add("say()", "--at", "2h"))
    _, denied, cancelled = clikae("jobs").out.splitlines()
    assert (denied.endswith("Bash denied"), cancelled.count("cancelled")) == (True, 1)


def test_naming_a_tank_across_a_binding_warns(clikae, queue):
    clikae("bind", "claude", "b", clikae.project)
    later = ["jobs", "add", "say()", "--at", "2h", "--tank"]
    assert "bound to claude/b" in clikae(*later, "a").err
    assert "claude/b is" in clikae(*later, "b", *queue.folder("other")).err
    assert "bound" not in clikae(*later, "b").err


def test_add_says_when_it_starts_and_takes_a_timeout_with_units(clikae, queue):
    added = clikae("jobs", "add", "say()", "--at", "2099-03-04 22:00", "--timeout", "1h 30m")
    assert "no sooner than Mar 4 22:00" in added.err
    tasks = write(clikae.home / "t.toml", '[[job]]\nprompt = "say()"\ntimeout = "2 mins"\n')
    clikae("jobs", "add", "--file", tasks)
    assert [queue.get(job)["timeout"] for job in (1, 2)] == [5400, 120]


def test_a_task_file_or_a_dash_is_not_taken_for_a_prompt(clikae, queue):
    write(clikae.project / "tasks.toml", "")
    clikae("jobs", "add", "tasks.toml", check=False).refuses("--file tasks.toml")
    clikae("jobs", "add", "-", check=False).refuses("--prompt-file -")
    assert queue.add("say() # and mend pyproject.toml") == 1


@pytest.mark.parametrize("rest", ["(Did you mean --model?)", "\nUsage: x\n\nFor more, try --help."])
def test_a_failure_names_the_bad_flag_and_not_the_hint_after_it(queue, rest):
    said = f"error: unknown option '--modle'\n{rest}"
    reason = queue.run(f"sys.exit({said!r})")["reason"]
    assert reason == "engine failed (error: unknown option '--modle')"


def test_completion_offers_subcommands_jobs_and_ai_engines(clikae, queue):
    queue.add("say()", "--name", "tidy", "--at", "2h")

    def offers(*words):
        lines = clikae("completion", "--words", "jobs", *words, "").out.splitlines()
        return {line.partition("\t")[0] for line in lines}

    assert {"add", "cancel", "retry", "approve", "clear", "show"} <= offers()
    assert offers("show") == offers("cancel", "1") == offers("add", "--after") == {"1", "tidy"}
    assert {"claude", "gh"} & offers("add", "--engine") == {"claude"}


def test_a_job_whose_tank_was_removed_is_not_retried(clikae, queue):
    for tank in "ab":
        queue.run("sys.exit(1)", "--tank", tank)
    clikae("remove", "claude", "b", "--force")
    clikae("jobs", "retry", 2, check=False).refuses("no tank claude/b")
    retried = clikae("jobs", "retry", "--failed", "--json")
    assert ([job["id"] for job in retried.json], "2 was not retried" in retried.err) == ([1], True)


def test_a_job_whose_directory_has_gone_says_how_to_go_on(clikae, queue):
    first = queue.held()
    second = queue.add("say()", "--after", first, *queue.folder("gone"))
    (clikae.home / "gone").rmdir()
    queue.release()
    assert "Bring it back, and run `clikae jobs retry 2`" in queue.wait(second)[0]["reason"]
