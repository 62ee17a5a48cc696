"""A loopback stand-in for the service behind xAI's `grok` CLI (checked against 1.0.41).

The made-up bearer token chooses the account, so one server can play several tanks.
Its parts are separated by dots:

    fake.alice            healthy; the email is alice@example.com; 37.5% used
    fake.alice.used-80    healthy, 80% used (used-0 leaves the percentage out)
    fake.bob.pool-dry     every model call fails with that entry of FAILURES

`server.rules[token]` adds one more part, so a running session can go dry.
A directive in the newest prompt chooses one reply:

    MOCK:fail free-dry                       fail with that entry of FAILURES
    MOCK:backwards TEXT                      answer with that text, reversed
    MOCK:tool list_dir {"target_directory": "."}    call a tool, then answer
"""

import json
import re
import time
from datetime import UTC, datetime, timedelta

from tests.rig.openai import usage_of
from tests.rig.server import Handler

MODEL = "grok-4.6"

FAILURES = {
    # The account is out of quota.
    "pool-dry": (402, {"error": "Grok Build usage balance exhausted"}),
    "credits-dry": (403, {"error": "You have run out of credits or need a Grok subscription."}),
    "spend-dry": (
        429,
        {
            "code": 429,
            "error": "You ran out of credits. [WKE=personal-team-blocked:spending-limit]",
        },
    ),
    "free-dry": (
        429,
        {
            "code": "subscription:free-usage-exhausted",
            "error": f"You've used all the included free usage for model {MODEL} for now. Usage resets "  # noqa: E501
            "over a rolling 24-hour window \u2014 tokens (actual/limit): 601197/600000.",
        },
    ),
    "spendcap": (429, {"error": "This month's allowance is gone."}),
    # The account is turned down, or may be.
    "lapsed": (403, {"error": "Access to the chat endpoint is denied."}),
    "unheardof": (400, {"error": "Please get in touch with support."}),
    # The account still has quota.
    "throttled": (429, {"error": "Too many requests. Slow down."}),
    "forbidden": (403, {"error": "Content violates usage guidelines."}),
    "bad-request": (400, {"error": "Invalid request."}),
    "unauthorized": (401, {"error": "Invalid or expired credentials."}),
    "server-error": (500, {"error": "Internal server error."}),
}


def text_of(item):
    content = item.get("content") or ""
    if isinstance(content, str):
        return content
    return "".join(part.get("text", "") for part in content)


def newest_prompt(items):
    """Return the last typed prompt, and whether a tool has answered since."""
    answered = False
    for item in reversed(items):
        answered = answered or item.get("type") == "function_call_output"
        if item.get("role") == "user":
            text = text_of(item)
            match = re.search(r"<user_query>\s*(.*?)\s*</user_query>", text, re.S)
            if match:
                return match[1], answered
            if not text.lstrip().startswith("<"):
                return text, answered
    return "", answered


def waited_for_a_server(items):
    """Wait a moment if the last call found no tool and its MCP server is still connecting.

    grok gives a server two seconds before it starts the turn, which a busy machine can exceed.
    """
    answers = [item["output"] for item in items if item.get("type") == "function_call_output"]
    reminders = [text_of(item) for item in items if "<system-reminder>\nMCP s" in text_of(item)]
    is_missing = "Tool not found" in answers[-1]
    if is_missing and reminders and "currently connecting" in reminders[-1]:
        time.sleep(3)  # grok ends a turn after a dozen calls that are all the same
        return True
    return False


def message(text):
    return {
        "type": "message",
        "id": "msg_mock",
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": text, "annotations": []}],
    }


def tool_call(name, arguments):
    return {
        "type": "function_call",
        "id": "fc_mock",
        "call_id": f"call_{time.time_ns()}",
        "name": name,
        "arguments": arguments,
        "status": "completed",
    }


def stream_events(item, usage):
    """The shortest Responses API event stream that grok accepts for one output item."""
    response = {
        "id": "resp_mock",
        "object": "response",
        "created_at": int(time.time()),
        "model": MODEL,
    }
    yield {
        "type": "response.created",
        "response": {**response, "status": "in_progress", "output": []},
    }
    if item["type"] == "message":
        yield {
            "type": "response.output_text.delta",
            "item_id": item["id"],
            "output_index": 0,
            "content_index": 0,
            "delta": text_of(item),
        }
    yield {
        "type": "response.completed",
        "response": {**response, "status": "completed", "output": [item], "usage": usage},
    }


class XAI(Handler):
    def handle_request(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        try:
            body = json.loads(raw) if raw else None
        except ValueError:
            body = f"<{len(raw)} bytes, not JSON>"
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        self.server.record(token, self.path, body)

        self.token_parts = [*token.split("."), self.server.rules.get(token, "dev")]
        name = self.token_parts[1] if len(self.token_parts) > 1 else "dev"
        route = self.path.partition("?")[0].removeprefix("/v1")
        if route == "/responses":
            self.respond_as_model(token, body)
        elif route == "/models":
            self.send_json(
                200,
                {
                    "object": "list",
                    "data": [
                        {
                            "id": MODEL,
                            "object": "model",
                            "created": 0,
                            "owned_by": "mock",
                            "apiBackend": "responses",
                            "contextWindow": 500000,
                        }
                    ],
                },
            )
        elif route == "/settings":
            self.send_json(200, {"allow_access": True, "subscription_tier_display": "SuperGrok"})
        elif route == "/user":
            self.send_json(200, {"userId": f"user-{name}", "email": f"{name}@example.com"})
        elif route == "/billing":
            self.send_json(200, {"config": self.billing()})
        else:
            self.send_json(404, {"error": "not mocked"})

    do_GET = do_POST = do_PUT = handle_request

    def billing(self):
        used = 100.0 if "pool-dry" in self.token_parts else 37.5
        for part in self.token_parts:
            if part.startswith("used-"):
                used = float(part.removeprefix("used-"))
        today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        start, end = ((today + timedelta(days=days)).isoformat() for days in (-3, 4))
        config = {
            "currentPeriod": {"type": "USAGE_PERIOD_TYPE_WEEKLY", "start": start, "end": end},
            "onDemandCap": {},
            "onDemandUsed": {},
            "prepaidBalance": {},
            "isUnifiedBillingUser": True,
            "billingPeriodStart": start,
            "billingPeriodEnd": end,
        }
        if used:  # proto3 JSON drops zero values
            config["creditUsagePercent"] = used
        return config

    def respond_as_model(self, token, body):
        prompt, tool_answered = newest_prompt(body.get("input", []))
        wanted = self.token_parts + re.findall(r"MOCK:fail (\S+)", prompt)
        failure = next((FAILURES[key] for key in wanted if key in FAILURES), None)
        if failure:
            return self.send_json(*failure)
        tools = [tool.get("name") for tool in body.get("tools") or []]
        directive = re.search(r"MOCK:tool (\S+) (\{.*\})", prompt, re.S)
        if tools == ["session_title"]:
            item = tool_call("session_title", json.dumps({"session_title": "Mock Generated Title"}))
        elif directive and (not tool_answered or waited_for_a_server(body["input"])):
            item = tool_call(directive[1], directive[2])
        else:
            item = message(prompt.partition("MOCK:backwards ")[2][::-1] or "Mock reply.")
        usage = usage_of(self.server.charge(token, body, 120, 8, 0, 0))
        events = (
            json.dumps({**event, "sequence_number": number})
            for number, event in enumerate(stream_events(item, usage))
        )
        self.send_bytes(
            200, "text/event-stream", "".join(f"data: {e}\n\n" for e in events).encode()
        )

    def send_json(self, status, value):
        self.send_bytes(status, "application/json", json.dumps(value).encode())

    def send_bytes(self, status, content_type, payload):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)
