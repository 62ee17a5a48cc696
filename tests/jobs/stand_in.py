"""A stand-in for claude that keeps sessions, for tests of the queue.

It runs the tank's file `script`, or else the session's first prompt, as Python.
"""

import json
import sys
from contextlib import suppress

import psutil
import pytest

from clikae.system.locks import is_locked
from tests.harness import write
from tests.rig.terminal import eventually

CLAUDE = f"""#!{sys.executable} -IS
import json, os, re, subprocess, sys, time, uuid
from datetime import datetime, timezone
from pathlib import Path
tank, home = Path(os.environ["CLAUDE_CONFIG_DIR"]), Path.home()
if "/usage" in sys.argv:
    sys.exit((home / f"asked-{{tank.name}}").touch())
prompt = sys.stdin.read()
resumed = "--resume" in sys.argv
session = sys.argv[sys.argv.index("--resume") + 1] if resumed else str(uuid.uuid4())
path = tank / "projects" / re.sub("[^A-Za-z0-9]", "-", os.getcwd())[-200:] / f"{{session}}.jsonl"
path.parent.mkdir(parents=True, exist_ok=True)
records = [json.loads(line) for line in path.open()] if resumed else []
def emit(kind, **fields):
    print(json.dumps(dict(type=kind, session_id=session, **fields)), flush=True)
def record(kind, message):
    parent = records[-1]["uuid"] if records else None
    now = datetime.now(timezone.utc).isoformat()
    records.append(dict(parentUuid=parent, type=kind, message=message, uuid=str(uuid.uuid4()),
                        timestamp=now, cwd=os.getcwd(), sessionId=session))
    with path.open("a") as file:
        print(json.dumps(records[-1], separators=(",", ":")), file=file)
def reply(text):
    message = dict(id=uuid.uuid4().hex, role="assistant", model="claude-opus-5",
                   content=[dict(type="text", text=text)],
                   usage=dict(input_tokens=100, output_tokens=10))
    record("assistant", message)
    emit("assistant", message=message)
def say(text="Done."):
    reply(text)
    emit("result", is_error=False, result=text)
def save(name="out", text="walnut"):
    Path(name).write_text(text)
    say()
def figures(used):
    window = dict(utilization=used, resetsAt=time.time() + 3600)
    emit("rate_limit_event", rate_limit_info=dict(unifiedWindows=dict(five_hour=window)))
def dry(seconds=3600):
    quota = dict(rate_limit_info=dict(resetsAt=time.time() + seconds))
    emit("assistant", api_error="usage_limit_reached", api_error_params=quota,
         message=dict(content="You've hit your limit"))
    emit("result", is_error=True, result="You've hit your limit")
    sys.exit(1)
def hold(name="go"):
    reply("Working.")
    while not (home / name).exists():
        time.sleep(0.02)
record("user", dict(role="user", content=prompt))
emit("system")
call = dict(tank=tank.name, prompt=prompt, argv=sys.argv[1:], cwd=os.getcwd(), at=time.time(),
            pid=os.getpid(), env=dict(os.environ), session=session)
with (home / "calls").open("a") as file:
    file.write(json.dumps(call) + "\\n")
task = records[0]["message"]["content"].rpartition("of you:\\n\\n")[2]
exec((tank / "script").read_text() if (tank / "script").exists() else task)
"""


class Queue:
    """The queue of a throwaway home, through the command line."""

    def __init__(self, clikae):
        self.clikae = clikae
        clikae.stand_in("claude", script=CLAUDE)

    def add(self, prompt, *flags):
        [job] = self.clikae("jobs", "add", "--json", prompt, *flags).json
        return job["id"]

    def get(self, job):
        return self.clikae("jobs", "show", job, "--json").json

    def until(self, job, **wanted):
        eventually(lambda: wanted.items() <= self.get(job).items(), lambda: self.get(job))
        return self.get(job)

    def wait(self, *jobs):
        done = self.clikae("jobs", "wait", "--timeout", 60, "--json", *jobs, check=False)
        rows = json.loads(done.out)
        assert done.code == (0 if all(row["state"] == "done" for row in rows) else 1), done
        return rows

    def run(self, prompt, *flags):
        job = self.add(prompt, *flags)
        self.wait(job)
        return self.get(job)

    def held(self, *flags, until="go"):
        """A job that is running, and that ends well once `release` is called."""
        job = self.add(f"hold({until!r}); say()", *flags)
        eventually(lambda: "Working." in self.clikae("jobs", "logs", job).out)
        eventually(lambda: self.get(job)["session"])
        return job

    def release(self, name="go"):
        write(self.clikae.home / name, "")

    def events(self, job):
        return [event["event"] for event in self.clikae("jobs", "events", job, "--json").json]

    def settings(self, text):
        write(self.clikae.store / "config.toml", text)

    def folder(self, name):
        (self.clikae.home / name).mkdir(exist_ok=True)
        return ["--cwd", self.clikae.home / name]

    @property
    def calls(self):
        path = self.clikae.home / "calls"
        return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []


def runners(clikae):
    """The runners of this test's own store."""
    found = []
    for process in psutil.process_iter(["cmdline", "environ"]):
        is_a_runner = "clikae.jobs.runner" in (process.info["cmdline"] or ())
        if is_a_runner and (process.info["environ"] or {}).get("CLIKAE_HOME") == str(clikae.store):
            found.append(process)
    return found


def kill_runner(clikae):
    for runner in runners(clikae):
        with suppress(psutil.NoSuchProcess):  # it ends by itself when it has no work
            runner.kill()
    # A dying process loses its command line a moment before it lets go of its locks.
    eventually(lambda: not (runners(clikae) or is_locked(clikae.store / "jobs/runner.lock")))


@pytest.fixture
def queue(clikae):
    """With the claude tanks `a` and `b`."""
    clikae.claude("a")
    clikae.claude("b")
    yield Queue(clikae)
    kill_runner(clikae)
