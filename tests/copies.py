"""One made-up session, in the format of any engine that can be carried, which can go on in any
tank.
"""

import json
import os
import time
from pathlib import Path
from urllib.parse import quote

from tests.harness import HOUR, Transcript, append, iso, write

ENGINES = ("claude", "codex", "grok", "agy")
# Each worker has its own, because `clean` spares a session whose id is in the command line of any
# process.
ID = f"01a2ae2a-7d49-79f1-8263-{os.getpid():012x}"


class Recorded:
    def __init__(self, harness, engine, session_id=ID, cwd=None, at=None):
        self.harness = harness
        self.engine = engine
        self.id = session_id
        self.cwd = str(cwd or harness.project)
        self.at = at or time.time() - HOUR
        self._homes = {name: self._make_tank(name) for name in "ab"}
        harness.stand_in(engine)

    def _make_tank(self, name):
        return (
            self.harness.tank(f"antigravity/{name}")
            if self.engine == "agy"
            else getattr(self.harness, self.engine)(name)
        )

    def home(self, name):
        return self._homes[name]

    def root(self, name):
        """The folder of all the tank's sessions."""
        return self.home(name) / {"claude": "projects", "agy": "antigravity-cli/brain"}.get(
            self.engine, "sessions"
        )

    def path(self, name):
        found = [path for path in self.root(name).rglob("*.jsonl") if self.id in str(path)]
        return max(found, default=None)

    def turn(self, name, prompt, at=None):
        """Begin the session in that tank, or add a turn to the copy that is there."""
        self.at = at or self.at + 10
        getattr(self, f"_{self.engine}")(name, prompt)
        if self.at > time.time():  # a fast clock dates the file too
            os.utime(self.path(name), (self.at, self.at))
        return self

    def carry(self, source, target):
        words = ("relay", self.engine, source, target, "--session", self.id, "--no-launch")
        done = self.harness(*words)
        assert done.code == 0, done.err
        return self

    def _claude(self, name, prompt):
        path = self.path(name)
        before = path.read_text() if path else ""
        transcript = Transcript(self.home(name), self.cwd, self.id, self.at)
        write(transcript.path, before)
        chain = [
            record["uuid"] for record in map(json.loads, before.splitlines()) if "uuid" in record
        ]
        transcript.leaf = chain[-1] if chain else None
        transcript.turn(prompt, f"About {prompt}")

    def _codex(self, name, prompt):
        path = self.path(name)
        if path is None:
            header = {
                "id": self.id,
                "cwd": self.cwd,
                "timestamp": iso(self.at),
                "creator_account_id": f"acct-{name}",
            }
            path = self.root(name) / f"2026/12/25/rollout-2026-12-25T17-00-00-{self.id}.jsonl"
            write(path, [{"timestamp": iso(self.at), "type": "session_meta", "payload": header}])
        for kind, text in (("user_message", prompt), ("agent_message", f"About {prompt}")):
            append(
                path,
                [
                    {
                        "timestamp": iso(self.at),
                        "type": "event_msg",
                        "payload": {"type": kind, "message": text},
                    }
                ],
            )

    def _grok(self, name, prompt):
        path = self.path(name) or write(
            self.root(name) / quote(self.cwd, safe="") / self.id / "updates.jsonl", ""
        )
        for kind, text in (
            ("user_message_chunk", prompt),
            ("agent_message_chunk", f"About {prompt}"),
        ):
            append(
                path,
                [
                    {
                        "params": {
                            "update": {
                                "sessionUpdate": kind,
                                "content": {"type": "text", "text": text},
                            }
                        }
                    }
                ],
            )
        summary = path.with_name("summary.json")
        first = {"info": {"id": self.id, "cwd": self.cwd}, "grok_home": str(self.home(name))}
        write(
            summary,
            (json.loads(summary.read_text()) if summary.exists() else first)
            | {"updated_at": iso(self.at)},
        )

    def _agy(self, name, prompt):
        path = self.path(name)
        if path is None:
            path = write(self.root(name) / self.id / ".system_generated/logs/transcript.jsonl", "")
            write(self.root(name).with_name("conversations") / f"{self.id}.db", "opaque")
            history = self.root(name).with_name("history.jsonl")
            history.touch()
            append(history, [{"conversationId": self.id, "workspace": self.cwd}])
        for kind, text in (("USER_INPUT", prompt), ("PLANNER_RESPONSE", f"About {prompt}")):
            append(path, [{"type": kind, "content": text, "created_at": iso(self.at)}])


def listed(harness, *words):
    return harness("sessions", *words, "--json").json


def prompts(harness, reference):
    return [
        step["text"]
        for step in harness("show", reference, "--json").json["steps"]
        if step["kind"] == "prompt"
    ]


def offered(harness, *flags):
    return [
        (row["tank"], row["section"], row["ticked"])
        for row in harness("clean", "--json", *flags).json
    ]


def share_sessions_folder(owner: Path, other: Path):
    owner.mkdir(parents=True, exist_ok=True)
    other.parent.mkdir(parents=True, exist_ok=True)
    other.symlink_to(owner)
