"""What a model can set going, and what stands in its way."""

import shutil
from contextlib import suppress

import pytest

from clikae.model.consent import ConsentError, Consents
from clikae.ops import job_changes, live_move, model_acting
from clikae.ops import jobs as jobs_op
from clikae.ops.asker import identify
from clikae.relay import tos_notice
from clikae.sessions.index import Index
from clikae.store.fleet import Fleet
from clikae.text.errors import ClikaeError
from tests.harness import repository, this_fleet, write
from tests.jobs.stand_in import runners
from tests.rig.terminal import eventually

ALLOWED = '[mcp]\nallow = ["add_job", "ask_engine", "carry"]\n'


@pytest.fixture(autouse=True)
def _in_a_repository(clikae, queue):
    repository(clikae.project)


def test_a_job_waits_for_the_users_yes_and_then_runs_in_a_worktree(clikae, queue, model, terminal):
    write(clikae.store / "carry-notice-shown", "")
    ask = model()
    job = ask("add_job", prompt="save()", check="touch ~/checked", args=["--yolo"], worktree=False)
    assert (job["state"], job["waiting_for"]) == ("queued", "approval")
    assert (queue.calls, runners(clikae)) == ([], [])
    shell = terminal()
    shell.run("clikae jobs approve")
    shell.wait_for("A model on claude/a asks", "save()", "in a worktree", "Approve it?")
    shell.run("y")
    queue.wait()
    job = ask("get_job", id=job["id"])
    assert (job["state"], job["changed_files"], "branch" in job) == ("done", ["out"], True)
    [call] = queue.calls
    assert ("--strict-mcp-config" in call["argv"], "--yolo" in call["argv"]) == (True, False)
    assert not (clikae.project / "out").exists()
    assert not (clikae.home / "checked").exists()


def test_a_setting_lets_a_question_be_answered_at_once_and_read_only(queue, model):
    queue.settings('[mcp]\nallow = ["ask_engine"]\n')
    ask = model()
    assert ask("ask_engine", prompt="say('It is safe.')")["reply"] == "It is safe."
    assert "Read,Glob,Grep" in queue.calls[0]["argv"]
    assert ask("add_job", prompt="say()")["waiting_for"] == "approval"


def test_no_setting_sends_text_to_another_vendor_unasked(clikae, queue, model):
    clikae.stand_in("codex", "agy")
    clikae.codex("c")
    queue.settings(ALLOWED)
    ask = model()
    assert ask("ask_engine", prompt="x", engine="codex")["waiting_for"] == "approval"
    assert "no dependable read-only mode" in ask.refusal("ask_engine", prompt="x", engine="agy")


def test_a_directory_outside_its_project_is_refused(clikae, model):
    repository(clikae.home / "other")
    repository(clikae.project / "inner")
    (clikae.project / "link").symlink_to(clikae.home / "other")
    (clikae.project / "src").mkdir()
    ask = model()
    for directory in ("../other", "~/other", "link", "inner", "/"):
        assert "not a folder of this project" in ask.refusal(
            "add_job", prompt="x", directory=directory
        )
    assert ask("add_job", prompt="x", directory="src")["id"] == 1


def test_its_jobs_stay_on_its_side_of_a_solo_mark(clikae, queue, model):
    queue.settings(ALLOWED)
    clikae("solo", "claude", "b")
    for tank in ("a", "b"):
        job = model(f"claude/{tank}")("add_job", prompt="reply('Half done.'); dry()")
        assert queue.until(job["id"], waiting_for="fuel")["tanks"] == [f"claude/{tank}"]


def test_its_jobs_cannot_add_jobs(clikae, queue, model):
    queue.settings(ALLOWED)
    command = ["clikae", "jobs", "add", "say()"]
    prompt = f"say(subprocess.run({command}, capture_output=True, text=True).stderr)"
    ask = model()
    job = ask("add_job", prompt=prompt)
    assert "cannot ask for more" in ask("get_job", id=job["id"], wait_seconds=30)["reply"]
    assert "cannot ask for more" in model(CLIKAE_JOB="1").refusal("add_job", prompt="x")


def test_there_is_a_cap_per_hour_which_clearing_does_not_reset(clikae, queue, model):
    queue.settings("[mcp]\nper_hour = 2\n")
    ask = model()
    ask("add_job", prompt="x")
    ask("ask_engine", prompt="x")
    clikae("jobs", "cancel", "--all")
    clikae("jobs", "clear")
    assert "2 requests within the hour" in ask.refusal("add_job", prompt="x")


def test_a_script_has_no_session_to_carry(model):
    assert "which session" in model().refusal("carry")


def test_a_repository_that_was_made_during_the_session_is_refused(clikae, model):
    folder = clikae.project / "src"
    folder.mkdir()
    ask = model(cwd=folder)
    repository(folder)
    for arguments in ({}, {"directory": "."}):
        assert "not a folder of this project" in ask.refusal("add_job", prompt="x", **arguments)


def test_a_request_does_not_have_git_look_at_the_files(clikae, model):
    trace = clikae.home / "trace"
    model(GIT_TRACE=str(trace))("add_job", prompt="x")
    assert ("rev-parse" in trace.read_text(), " status" in trace.read_text()) == (True, False)


def test_an_approved_job_has_the_approvers_environment(clikae, queue, model, terminal):
    write(clikae.store / "carry-notice-shown", "")
    model()("add_job", prompt="say()")
    clikae("jobs", "cancel", 1)
    clikae.spawn("jobs", "retry", "1", CODEX_THREAD_ID="some-thread", PLANTED="by the model")
    shell = terminal()
    shell.run("MINE=1 clikae jobs approve")
    shell.wait_for("Approve it?")
    shell.run("y")
    queue.wait()
    assert {"MINE", "PLANTED"} & set(queue.calls[0]["env"]) == {"MINE"}


@pytest.mark.parametrize("link", ["kept", "lost"])
def test_a_cleared_jobs_session_stays_under_its_projects_binding(clikae, queue, model, link):
    clikae("bind", "claude", "b", clikae.project, "--shared")
    session = queue.run("say('The walnut plan.')", "--worktree")["session"]
    clikae("jobs", "clear")
    if link == "lost":
        shutil.rmtree(clikae.store / "jobs/projects")
    outsider = model(cwd=clikae.home)
    assert outsider.found("walnut") == []
    assert "may read" in outsider.refusal("read_session", id=session)
    clikae("bind", "claude", "a", clikae.project, "--shared")
    assert bool(outsider.found("walnut")) == (link == "kept")


def test_a_removed_solo_tanks_job_stays_hidden_when_its_name_is_taken(clikae, queue, model):
    clikae("solo", "claude", "b")
    hidden, shown = (queue.run("say()", "--tank", tank)["id"] for tank in "ba")
    clikae("remove", "claude", "b", "--force")
    clikae.claude("b")
    clikae("rename", "claude", "a", "c", "--force")
    ask = model("claude/b")
    assert "may see" in ask.refusal("get_job", id=hidden)
    assert ask("get_job", id=shown)["tank"] == "claude/c"


def test_a_limit_before_the_first_reply_moves_no_job_until_the_terms_were_shown(
    clikae, queue, model
):
    queue.settings(ALLOWED)
    write(clikae.tank("claude/a") / "script", "dry()")
    job = model()("add_job", prompt="say()")["id"]
    eventually(lambda: "is another account" in (queue.get(job)["reason"] or ""))
    assert [call["tank"] for call in queue.calls] == ["a"]
    write(clikae.store / "carry-notice-shown", "")
    assert queue.wait()[0]["tank"] == "b"


def test_an_allowed_job_runs_though_an_engine_has_started_the_server(clikae, queue, model):
    queue.settings(ALLOWED)
    ask = model(CLAUDE_CONFIG_DIR=str(clikae.tank("claude/a")), CLAUDE_CODE_SESSION_ID="some")
    job = ask("add_job", prompt="say()")
    assert ask("get_job", id=job["id"], wait_seconds=30)["state"] == "done"


def test_a_job_that_follows_an_unapproved_one_says_so(clikae, queue, model):
    first = model()("add_job", prompt="say()", name="one")["id"]
    second = queue.add("say()", "--after", first)
    assert queue.until(second, waiting_for="job")["reason"] == "it follows 1 (one)"
    eventually(lambda: not runners(clikae))


@pytest.fixture
def carry(clikae, monkeypatch):
    """Call it with what stands in for the session's supervisor, to ask for a carry to `b`."""
    session = clikae.session(clikae.tank("claude/a")).prompt("Hello").reply("Hi")

    def ask(mover):
        found = Index(this_fleet()).any_copy(session.id)
        monkeypatch.setattr(model_acting, "_own_session", lambda *_: found)
        monkeypatch.setattr(live_move, "mover_of", lambda *_, **__: mover)
        return model_acting.carry(identify(this_fleet(), "claude/a", None), "b", None)

    return ask


def test_a_carry_that_is_cancelled_while_the_user_is_asked_is_not_made(clikae, queue, carry):
    moves = []
    carry(lambda proposal, consents: moves.append(proposal))
    fleet = this_fleet()
    [job] = jobs_op.named(fleet, ["1"])
    consents = Consents((), lambda consent: clikae("jobs", "cancel", 1).code == 0)
    with pytest.raises(ClikaeError, match="is cancelled"):
        job_changes.approve(Fleet(fleet.context._replace(has_terminal=True)), job, consents)
    assert (moves, queue.get(1)["state"]) == ([], "cancelled")


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), ConsentError([tos_notice.consent()])])
def test_an_allowed_carry_that_is_cut_short_waits_for_the_user(clikae, queue, carry, stop):
    queue.settings(ALLOWED)
    write(clikae.store / "carry-notice-shown", "")

    def mover(proposal, consents):
        raise stop

    with suppress(KeyboardInterrupt):
        carry(mover)
    assert queue.get(1)["waiting_for"] == "approval"


def test_a_no_at_the_terms_notice_approves_nothing(queue, model, terminal):
    model()("add_job", prompt="say()")
    shell = terminal()
    shell.run("clikae jobs approve; echo ended-$?")
    shell.wait_for("Approve it?")
    shell.run("y")
    shell.wait_for("Press Enter")
    shell.run("n")
    shell.wait_for("ended-130")
    assert queue.get(1)["waiting_for"] == "approval"
