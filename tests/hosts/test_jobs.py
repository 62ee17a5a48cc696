import json

import pytest

from tests.jobs.stand_in import CLAUDE, kill_runner


@pytest.fixture
def box(clikae, machines):
    clikae.stand_in("claude", script=CLAUDE)
    machine = machines.add("box")
    machine.claude("work")
    yield machine
    kill_runner(machine)


def test_a_job_is_queued_in_the_same_project_there(clikae, box):
    [job] = clikae("jobs", "add", "open('made', 'w')", "--host", "box", "--json").json
    assert (job["host"], job["cwd"]) == ("box", str(box.project))
    assert box("jobs", "wait", str(job["id"]), "--json").json[0]["state"] == "done"
    assert (box.project / "made").exists()
    assert clikae("jobs", "--json").json == []
    assert [row["state"] for row in clikae("jobs", "--hosts", "--json").json] == ["done"]
    assert "box" in clikae("jobs", "--hosts").out


def test_a_bound_projects_prompt_does_not_leave_its_accounts_unasked(clikae, box):
    clikae.claude("client")
    clikae("bind", "claude", "client", clikae.project)
    words = ["jobs", "add", "pass", "--host", "box"]
    clikae(*words, check=False).refuses("is bound", "--yes")
    assert box("jobs", "--json").json == []
    assert "Queued on box" in clikae(*words, "--yes").out


def test_an_unlisted_host_is_refused_with_a_guess(clikae, box):
    clikae("jobs", "add", "pass", "--host", "boxx", check=False).refuses("boxx", "box")


def test_a_model_gains_nothing_by_speaking_as_another_machine(clikae):
    clikae.stand_in("claude", script=CLAUDE)
    clikae.claude("a")

    def serve(asks, details):
        request = {"protocol": 1, "asks": asks, "sender": "x", "details": details}
        return clikae.spawn("hosts", "serve", stdin=json.dumps(request), CLAUDE_CODE_SESSION_ID="1")

    serve("add_jobs", {"jobs": [[{"prompt": "pass", "cwd": str(clikae.project)}, None]]})
    assert [job["waiting_for"] for job in clikae("jobs", "--json").json] == ["approval"]
    arrival = {"engine": "claude", "tank": "a", "account": None, "cwd": "/", "root": "/"}
    fetch = {"reference": "any", "arrival": arrival | {"is_whole": True}}
    assert "host_carry_needs_the_user" in serve("fetch", fetch).out
