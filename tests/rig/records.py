"""Sessions of codex, grok and agy, written a record at a time.

claude's is `tests.harness.Transcript`.
"""

import time
import uuid
from collections import Counter

from tests.harness import HOUR, append, iso, write


class Rollout:
    """A codex thread. With `marked` it is in today's format, which says who wrote each message."""

    def __init__(self, tank, cwd, marked=True, at=None, **header):
        self.id = str(uuid.uuid4())
        self.at = at or time.time() - HOUR
        self.total = Counter()
        self.marked = marked
        self.ordinal = 0
        self.path = write(
            tank / f"sessions/2026/12/25/rollout-2026-12-25T17-00-00-{self.id}.jsonl", ""
        )
        self.add("session_meta", id=self.id, cwd=str(cwd), **header)

    def add(self, kind, **payload):
        self.at += 1
        ordinal = {"ordinal": self.ordinal} if self.marked else {}
        append(
            self.path, [{"timestamp": iso(self.at), **ordinal, "type": kind, "payload": payload}]
        )
        self.ordinal += 1
        return self

    def for_model(self, role, *parts, origin=None):
        marks = {"content_item_kinds": [origin] * len(parts)}
        marks = (
            {"internal_chat_message_metadata_passthrough": marks} if origin and self.marked else {}
        )
        content = [{"type": "input_text", "text": part} for part in parts]
        return self.add("response_item", type="message", role=role, content=content, **marks)

    def for_screen(self, speaker, *parts):
        if not self.marked:
            return self.add(
                "event_msg", type=f"{speaker.lower()}_message", message="\n".join(parts)
            )
        item = {
            "type": f"{speaker}Message",
            "content": [{"type": "text", "text": part} for part in parts],
        }
        return self.add("event_msg", type="item_completed", item=item)

    def prompt(self, *parts):
        return self.for_model("user", *parts, origin="user.text").for_screen("User", *parts)

    def reply(self, text, shown=None):
        return self.for_screen("Agent", shown or text).for_model("assistant", text)

    def counts(self, sent, received=10, cached=0, *, recorded=False, turn=None):
        """A request's tokens. With `recorded`, the event comes after a record that has an id."""
        self.last = {
            "input_tokens": sent,
            "output_tokens": received,
            "cached_input_tokens": cached,
            "reasoning_output_tokens": received // 2,
        }
        self.total.update(self.last)
        if recorded:
            self.add(
                "token_usage_record", response_id=str(uuid.uuid4()), turn_id=turn, usage=self.last
            )
        return self.counts_again()

    def counts_again(self):
        info = {"total_token_usage": self.total, "last_token_usage": self.last}
        return self.add("event_msg", type="token_count", info=info)

    def call(self, command):
        name = f"call_{self.ordinal}"
        self.add(
            "response_item", type="function_call", name="shell", arguments=command, call_id=name
        )
        return self.add("response_item", type="function_call_output", call_id=name, output="ok")


class GrokSession:
    def __init__(self, tank, cwd):
        self.id = str(uuid.uuid4())
        self.at = 1_798_000_000_000
        self.prompts = 0
        self.events = 0
        self.path = write(tank / f"sessions/group/{self.id}/updates.jsonl", "")
        write(self.path.with_name("summary.json"), {"info": {"id": self.id, "cwd": str(cwd)}})

    def add(self, name, **update):
        self.at = self.at + 1
        self.events = self.events + 1
        marks = {"eventId": f"{self.id}-{self.events}", "agentTimestampMs": self.at}
        append(
            self.path, [{"params": {"update": {"sessionUpdate": name, **update}, "_meta": marks}}]
        )
        return self

    def prompt(self, *parts):
        self.events = 0  # as when each turn is a process of its own
        for part in parts:
            self.add(
                "user_message_chunk", content={"text": part}, _meta={"promptIndex": self.prompts}
            )
        self.prompts += 1
        return self

    def reply(self, text):
        return self.add("agent_message_chunk", content={"text": text}).add("turn_completed")

    def call(self, command):
        name = f"call_{self.at}"
        self.add("tool_call", toolCallId=name, title="shell", rawInput=command)
        return self.add("tool_call_update", toolCallId=name, status="completed")


class AgyConversation:
    def __init__(self, tank):
        self.id = str(uuid.uuid4())
        self.steps = 0
        self.path = write(
            tank / f"antigravity-cli/brain/{self.id}/.system_generated/logs/transcript.jsonl", ""
        )

    def add(self, source, kind, **fields):
        append(
            self.path,
            [
                {
                    "step_index": self.steps,
                    "source": source,
                    "type": kind,
                    "status": "DONE",
                    **fields,
                }
            ],
        )
        self.steps += 1
        return self

    def prompt(self, text):
        return self.add(
            "USER_EXPLICIT", "USER_INPUT", content=f"<USER_REQUEST>\n{text}\n</USER_REQUEST>"
        )

    def reply(self, text):
        return self.add("MODEL", "PLANNER_RESPONSE", content=text)

    def calls(self, *names):
        return self.add(
            "MODEL", "PLANNER_RESPONSE", tool_calls=[{"name": name, "args": {}} for name in names]
        )


def steps_of(clikae, session_id):
    return clikae("show", session_id, "--json").json["steps"]


def texts_of(clikae, session_id):
    """Each step's text, or a call's input."""
    return [
        step["tool"]["input"] if step["tool"] else step["text"]
        for step in steps_of(clikae, session_id)
    ]


def row_of(clikae, session_id):
    return next(
        row for row in clikae("sessions", "--all", "--json").json if row["id"] == session_id
    )


def is_found(clikae, session_id, word):
    return session_id in [row["id"] for row in clikae("sessions", word, "--json").json]


def imported(clikae, session_id, engine):
    """The id of the session that a full carry to that engine makes."""
    getattr(clikae, engine)("target")
    return clikae(
        "to", engine, "target", "--session", session_id, "--full", "--no-launch", "--json"
    ).json["session"]
