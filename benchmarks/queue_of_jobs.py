"""The queue: how soon a job starts, what running in parallel gains, and a long list."""

import json
import os
import shutil
import statistics
import sys
import time
from itertools import pairwise
from pathlib import Path

from measure import BARE, CLIKAE, against, medians, output_of, report, to_exit

from clikae.model.job import FileChange, Progress, Spending
from clikae.model.queued_job import Job, JobRequest
from clikae.store import job_queue
from clikae.store.store import Store
from clikae.store.this_process import context_of_this_process

JOBS = 16
TANKS = 4
SECONDS = 5
# It works for a while, and records a session, so that the job's tokens are counted too.
ENGINE = f"""#!{sys.executable} -IS
import json, os, sys, time, uuid
started = time.time()
time.sleep({SECONDS})
tank, session = os.environ["CLAUDE_CONFIG_DIR"], str(uuid.uuid4())
usage = dict(input_tokens=100, output_tokens=10)
message = dict(id=session, role="assistant", model="claude-opus-5", content="Done.", usage=usage)
now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
record = dict(type="assistant", message=message, uuid=session, timestamp=now, sessionId=session)
os.makedirs(tank + "/projects/p", exist_ok=True)
with open(f"{{tank}}/projects/p/{{session}}.jsonl", "w") as file:
    print(json.dumps(record, separators=(",", ":")), file=file)
open("out", "w").close()
print(json.dumps(dict(type="result", result="Done.", session_id=session)))
with open(os.path.expanduser("~/runs"), "a") as file:
    print(json.dumps([tank, started, time.time()]), file=file)
"""


def queue(key):
    """It has a store of its own, and real git."""
    home = Path.home()
    engine = home / "queue-bin/claude"
    engine.parent.mkdir()
    engine.write_text(ENGINE)
    engine.chmod(0o755)
    outside = dict(os.environ)
    os.environ.update(CLIKAE_HOME=str(home / "queue-store"), PATH=f"{engine.parent}:{os.defpath}")
    for number in range(TANKS):
        tank = home / f"queue-store/profiles/claude/t{number}"
        tank.mkdir(parents=True)
        account = {"accountUuid": str(number), "emailAddress": f"{number}@example.com"}
        (tank / ".claude.json").write_text(json.dumps({"oauthAccount": account}))
        (tank / ".credentials.json").write_text('{"claudeAiOauth": {"accessToken": "made-up"}}')
    _in_parallel(home, engine)
    _long_list()
    shutil.rmtree(home / "queue-store")
    os.environ.clear()
    os.environ.update(outside)


def _in_parallel(home, engine):
    project = home / "queue-project"
    to_exit("git", "init", project)
    author = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com")
    to_exit("git", *author, "commit", "--allow-empty", "-m", "First", cwd=project)
    tasks = home / "tasks.toml"
    tasks.write_text('[[job]]\nprompt = "Work."\nworktree = true\n' * JOBS)
    started = time.perf_counter()
    to_exit(CLIKAE, "jobs", "add", "--file", tasks, cwd=project)
    to_exit(CLIKAE, "jobs", "wait")
    together = time.perf_counter() - started
    assert all(job["tokens"] and job["changed_files"] for job in output_of("jobs"))
    runs = sorted(map(json.loads, (home / "runs").read_text().splitlines()))
    gaps = [later[1] - earlier[2] for earlier, later in pairwise(runs) if earlier[0] == later[0]]
    alone = {"cwd": project, "env": os.environ | {"CLAUDE_CONFIG_DIR": str(home / "queue-alone")}}
    serial = sum(to_exit(engine, **alone) for _ in range(JOBS))
    work = f"{JOBS} jobs of {SECONDS} s in worktrees, on {TANKS} tanks"
    against("of the engine's runs in a row", serial, work, together, 0.3)
    median = f"median {statistics.median(gaps):.2f} s, of {len(gaps)}"
    report(
        "From one job's engine ending to the next one's start, at most", max(gaps), 1, "s", median
    )


def _long_list():
    with job_queue.opened(Store(context_of_this_process())) as stored:
        first = stored.next_id()
        for number in range(first, 10_001):
            job = Job(number, f"task {number}", JobRequest("/work/api", ["claude"]), time.time())
            job.state = job.code = "done"
            job.progress = Progress([("claude/t0", "0" * 36)], 1, reply="All done. " * 30)
            job.changes = [FileChange(f"src/module_{n}.py", 10, 2) for n in range(3)]
            job.spending = Spending(100, 10, 1000, 0, 0.1)
            stored.add(job, "Work. " * 50, {})
    assert len(output_of("jobs")) == 10_000
    times = medians(
        21,
        bare=lambda: to_exit(*BARE),
        table=lambda: to_exit(CLIKAE, "jobs"),
        everything=lambda: to_exit(CLIKAE, "jobs", "--json"),
    )
    against("bare starts", times["bare"], "`jobs`, with 10,000 past jobs", times["table"], 12)
    against("bare starts", times["bare"], "The same, all as JSON", times["everything"], None)
