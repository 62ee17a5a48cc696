"""What an arm can vary, what the report says of it, and experiments in the job queue."""

import json
import re
import time
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import psutil
import pytest

import clikae as api
from clikae.sessions import clean
from clikae.sessions.index import Index
from clikae.sessions.sweep import sweep
from tests.harness import this_fleet, write
from tests.jobs.stand_in import kill_runner
from tests.lab.conftest import ENGINE
from tests.lab.editing import Editing
from tests.lab.test_experiment import runs
from tests.rig.terminal import eventually

# It also takes its time on one tank, logs its arguments, and is refused a tool if asked to be.
MORE = """
import time
time.sleep(0.4 if tank.name == "slow" else 60 if "wait" in prompt else 0)
(tank / "argv").write_text(json.dumps(sys.argv))
denials = [{"tool_name": "Bash"}] * ("refused" in prompt)
print(json.dumps({"type": "result", "result": prompt, "permission_denials": denials}))
"""


@pytest.fixture(autouse=True)
def engine(clikae, source):
    clikae.stand_in("claude", script=ENGINE.rpartition("print(")[0] + MORE)
    yield
    kill_runner(clikae)


def arms(**settings):
    return "".join(f'[[arm]]\nname = "{name}"\n{more}\n' for name, more in settings.items())


def test_an_arm_can_vary_its_step_files_and_flags(clikae):
    session = Editing(clikae, {"a.txt": "one\n"})
    step = session.edit("a.txt", "one", "two")
    session.edit("a.txt", "two", "three")
    write(clikae.root / "mine.txt", "mine\n")
    varied = arms(
        first="",
        later=f"at = {step}",
        today='files = "today"',
        replaced='replace."a.txt" = "mine.txt"\nargs = ["--effort", "high"]',
    )
    top = f'session = "{session.id}"\nat = 1\nfiles = "then"\ntools = "live"\ncheck = "cat a.txt"'
    path = write(clikae.root / "plan.toml", f"{top}\nrepeats = 1\n{varied}")

    def seen(found):
        return {(one["arm"], Path(one["check_log"]).read_text()) for one in found["trials"]}

    found = api.experiment(path)
    expected = {"first": "one", "later": "two", "today": "three", "replaced": "mine"}
    assert seen(found) == {(name, f"{text}\n") for name, text in expected.items()}
    assert "high" in json.loads((clikae.tank("claude/a") / "argv").read_text())
    assert found["arms"][1]["changes"][0] == f"from step {step}"
    assert found["arms"][3]["changes"][-2:] == ["a.txt from mine.txt", "flags --effort high"]
    write(clikae.project / "a.txt", "rewritten\n")
    path.write_text(path.read_text().replace("repeats = 1", "repeats = 2"))
    again = api.experiment(path)
    assert (again["runs"], seen(again)) == (8, seen(found))
    write(clikae.root / "mine.txt", "other\n")
    assert api.experiment(path, dry_run=True)["id"] != found["id"]


@pytest.mark.parametrize(
    ("arm", "words"),
    [
        ('replace."../x" = "plan.toml"', "not a path inside the project"),
        ('replace."/etc/x" = "plan.toml"', "not a path inside the project"),
        ('replace.".git/config" = "plan.toml"', "not a path inside the project"),
        ('replace.a.txt = "plan.toml"', 'replace."path/in/project"'),
        ('instructions = "missing.md"', "missing.md"),
        ('args = ["--x"]', 'tools = "live"'),
        ('files = "soon"', "today or then"),
        ("at = 99", "no step 99"),
    ],
)
def test_a_mistake_in_an_arm_is_refused(clikae, plan, arm, words):
    clikae("experiment", plan(arms=arms(only=arm)), "-y", check=False).refuses(words)


def test_each_arm_runs_as_often_on_a_slow_tank_as_on_a_quick_one(clikae, plan):
    clikae.claude("slow")
    found = clikae("experiment", plan(), "-y", "--json").json
    assert set(Counter((one["arm"], one["tank"]) for one in found["trials"]).values()) == {2}
    assert [one["trials"] for one in found["arms"][0]["tanks"]] == [2, 2]


def test_no_verdict_is_given_that_refused_tools_could_explain(clikae, plan):
    path = plan("repeats = 5", arms(good='prompt.3 = "good"', other='prompt.3 = "refused"'))
    said = clikae("experiment", path, "-y").out
    assert "No verdict on 'other' against 'good'" in said
    assert "In 'other', 5 trials met a refused or unrecorded tool (Bash)." in said
    arm = clikae("experiment", path, "--json").json["arms"][1]
    assert arm["p_value"] < 0.05
    assert (arm["verdict"], arm["met_refusals"]) == ("cannot_tell", 5)
    # Refusals that the failing arm did not meet, and its rival passed without, explain nothing.
    path = plan("repeats = 5", arms(good='prompt.3 = "good"', other='prompt.3 = "bad"'))
    assert clikae("experiment", path, "-y", "--json").json["arms"][1]["verdict"] == "worse"


def test_each_trial_links_to_pages_that_outlast_its_copy(clikae, plan):
    found = clikae("experiment", plan("repeats = 1"), "-y", "--json").json
    fleet = this_fleet()
    sweep(fleet, clean.Criteria(), clean.candidates(fleet, Index(fleet), clean.Criteria()))
    links = re.findall(r'href="file://([^"]+)"', Path(found["html"]).read_text())
    assert len(links) == 4
    assert "Be good.\n" in [Path(unquote(link)).read_text() for link in links]
    assert not any(Path(trial["cwd"]).exists() for trial in found["trials"])


def test_past_experiments_are_listed(clikae, plan):
    assert clikae("experiment", "--list", "--json").json == []
    found = clikae("experiment", plan(), "-y", "--json").json
    [past] = api.list_experiments()
    assert (past["id"], past["html"], past["pending"]) == (found["id"], found["html"], 0)
    assert re.search(r"<b>good</b> +4 of 4 +better", clikae("experiment", "--list").out)
    (Path(found["html"]).parent / "summary.json").unlink()  # as the first release left it
    assert re.search(r"<b>good</b> +4 of 4", clikae("experiment", "--list").out)
    clikae("experiment", check=False).refuses("--list")


def test_a_detached_experiment_runs_in_the_queue_on_every_free_tank(clikae, plan):
    clikae.claude("b")
    write(clikae.project / "before.txt", "")
    queued = clikae("experiment", plan(), "-y", "--detach", "--json").json
    write(clikae.project / "after.txt", "")
    [job] = clikae("jobs", "wait", queued["job"], "--json").json
    assert (job["kind"], job["state"]) == ("experiment", "done")
    assert "passes more often" in job["reply"]
    assert [len(runs(clikae, tank)) for tank in "ab"] == [4, 4]
    assert {tuple(run["files"]) for run in runs(clikae)} == {("before.txt",)}
    assert Path(api.list_experiments()[0]["html"]).exists()
    clikae("experiment", plan(), "-y", "--detach", check=False)
    assert len(clikae("jobs", "--json").json) == 1


def test_a_detached_experiment_waits_for_fuel_and_keeps_to_its_plan(clikae, source, plan):
    source.limit()
    path = plan()
    job = clikae("experiment", path, "-y", "--detach", "--json").json["job"]
    eventually(lambda: api.get_job(job)["waiting_for"] == "fuel")
    again = clikae("experiment", path, "-y", "--detach", check=False)
    assert "already job 1" in again.err
    plan("repeats = 400")
    source.at = time.time()
    source.turn("Back again.")
    assert api.wait_for_jobs([job])[0]["code"] == "plan_has_changed"
    assert runs(clikae) == []


def test_a_detached_experiment_follows_its_tank_through_a_rename(clikae, source, plan):
    source.limit()
    job = clikae("experiment", plan("repeats = 1"), "-y", "--detach", "--json").json["job"]
    eventually(lambda: api.get_job(job)["waiting_for"] == "fuel")
    clikae("rename", "claude", "a", "z", "--force")
    source.path = Path(str(source.path).replace("/claude/a/", "/claude/z/"))
    source.at = time.time()
    source.turn("Back again.")
    assert api.wait_for_jobs([job])[0]["state"] == "done"
    assert len(runs(clikae, "z")) == 2


def test_cancelling_a_detached_experiment_ends_its_engines(clikae, plan):
    def engines():
        commands = (one.info["cmdline"] or [] for one in psutil.process_iter(["cmdline"]))
        return [words for words in commands if str(clikae.bin / "claude") in words]

    path = plan(arms=arms(only='prompt.3 = "wait"'))
    job = clikae("experiment", path, "-y", "--detach", "--json").json["job"]
    eventually(engines)
    assert api.cancel_jobs([job])[0]["state"] == "cancelled"
    eventually(lambda: not engines())
