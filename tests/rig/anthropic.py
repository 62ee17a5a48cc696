"""Loopback mock of the Anthropic Messages API, enough to drive Claude Code.

The bearer token picks the behaviour: ``fake-<mode>`` or ``fake-<mode>.<label>``.
``server.rules[token]`` overrides it, so a running session can go dry and
recover. Anything else is ``ok``.

    ok              200, 42% of the 5-hour and 17% of the weekly window used
    warn            200, allowed_warning, 93% of the 5-hour window used
    overage         200, 5-hour window spent, extra usage is paying
    noheaders       200, no quota headers
    limit5h         429, 5-hour limit ("limit5h+90" resets in 90 s; any limit may)
    limit7d         429, weekly limit
    limitopus       429, weekly Opus limit; other models are served
    limitsonnet     429, weekly Sonnet limit; other models are served
    limitfable      429, weekly Fable limit; other models are served
    busy429         429 without quota headers
    busy429allowed  429 whose quota headers say "allowed" (Claude Code calls it a limit)
    overloaded      529
    expired         401
    lapsed          403, the plan has ended
    disabled        400, the organisation is disabled
    spendcap        400, a spend limit that names its reset
    unheardof       400, in words that no list knows
    badrequest      400, a fault in the request
    toolong         400, prompt is too long
    badsig          400 whenever the history holds a thinking block

Lines of the newest user message script the reply (default: "Mock reply."):

    SAY <text>            answer with that text (SAY-BACKWARDS reverses it)
    THINK                 start with a signed thinking block
    TOOL <name> <json>    call that tool
    SLEEP <seconds>       wait before answering

All tokens are made up; the log records them as sent.
"""

import json
import re
import time
import uuid

from tests.rig.server import Handler

HOUR = 3600
DAY = 86400
PREFIX = "anthropic-ratelimit-unified-"
# mode: (representative claim, spent window, default seconds to reset, model it applies to)
LIMITS = {
    "limit5h": ("five_hour", "5h", 2 * HOUR, ""),
    "limit7d": ("seven_day", "7d", 3 * DAY, ""),
    "limitopus": ("seven_day_opus", None, 3 * DAY, "opus"),
    "limitsonnet": ("seven_day_sonnet", None, 3 * DAY, "sonnet"),
    "limitfable": ("seven_day_overage_included", "7d_oi", 3 * DAY, "fable"),
}
ERRORS = {
    "busy429": (429, "rate_limit_error", "Rate limited"),
    "busy429allowed": (429, "rate_limit_error", "Rate limited"),
    "overloaded": (529, "overloaded_error", "Overloaded"),
    "expired": (401, "authentication_error", "OAuth token has expired."),
    "lapsed": (
        403,
        "permission_error",
        "OAuth authentication is currently not allowed for this organization.",
    ),
    "disabled": (400, "invalid_request_error", "This organization has been disabled."),
    "spendcap": (
        400,
        "invalid_request_error",
        (
            "You have reached your specified API usage limits. You will regain access on "
            "2099-01-01 at 00:00 UTC."
        ),
    ),
    "unheardof": (400, "invalid_request_error", "Please get in touch with support."),
    "badrequest": (
        400,
        "invalid_request_error",
        "messages.0: text content blocks must be non-empty",
    ),
    "toolong": (
        400,
        "invalid_request_error",
        "prompt is too long: 1200000 tokens > 1000000 maximum",
    ),
}
THIS_HOUR = int(time.time()) // HOUR * HOUR


def quota_headers(changes=None):
    """The quota headers of a healthy subscription, with `changes` applied."""
    fields = {
        "status": "allowed",
        "representative-claim": "five_hour",
        "reset": THIS_HOUR + 2 * HOUR,
        "5h-status": "allowed",
        "5h-utilization": 0.42,
        "5h-reset": THIS_HOUR + 2 * HOUR,
        "7d-status": "allowed",
        "7d-utilization": 0.17,
        "7d-reset": THIS_HOUR + 3 * DAY,
        "overage-status": "rejected",
        "overage-disabled-reason": "org_level_disabled",
        **(changes or {}),
    }
    return {PREFIX + name: value for name, value in fields.items() if value is not None}


def spent(window, reset):
    """Header changes that mark one window as used up."""
    if not window:
        return {}
    return {f"{window}-status": "rejected", f"{window}-utilization": 1.0, f"{window}-reset": reset}


def success_headers(mode):
    if mode == "noheaders":
        return {}
    if mode == "warn":
        return quota_headers(
            {
                "status": "allowed_warning",
                "5h-status": "allowed_warning",
                "5h-utilization": 0.93,
                "5h-surpassed-threshold": 0.9,
            }
        )
    if mode == "overage":
        return quota_headers(
            {
                "status": "rejected",
                "overage-status": "allowed",
                "overage-disabled-reason": None,
                **spent("5h", THIS_HOUR + 2 * HOUR),
            }
        )
    return quota_headers()


def usage_report():
    def window(percent, reset):
        return {
            "utilization": percent,
            "resets_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(reset)),
        }

    return {
        "five_hour": window(55, THIS_HOUR + 2 * HOUR),
        "seven_day": window(23, THIS_HOUR + 3 * DAY),
    }


def newest_prompt(body):
    """Last typed text of the newest user message; "" when it only answers a tool call."""
    users = [m for m in body.get("messages", []) if m.get("role") == "user"]
    content = users[-1]["content"] if users else ""
    if isinstance(content, str):
        return content
    texts = [b["text"] for b in content if b.get("type") == "text"]
    texts = [t for t in texts if not t.lstrip().startswith("<system-reminder>")]
    return texts[-1] if texts else ""


def has_thinking(body):
    contents = [m["content"] for m in body.get("messages", []) if isinstance(m["content"], list)]
    return any(block.get("type") == "thinking" for content in contents for block in content)


def reply_blocks(body):
    """The content blocks that the newest user message asks for."""
    schema = (body.get("output_config") or {}).get("format", {}).get("schema", {})
    if "title" in schema.get("properties", {}):
        return [{"type": "text", "text": json.dumps({"title": "Mock session title"})}]
    blocks = []
    for verb, rest in re.findall(
        r"^(SAY-BACKWARDS|SAY|THINK|TOOL|SLEEP)\b ?(.*)$", newest_prompt(body), re.M
    ):
        if verb.startswith("SAY"):
            blocks.append({"type": "text", "text": rest if verb == "SAY" else rest[::-1]})
        elif verb == "THINK":
            blocks.append(
                {"type": "thinking", "thinking": "Mock thought.", "signature": "bW9jay1zaWc="}
            )
        elif verb == "SLEEP":
            time.sleep(float(rest))
        elif body.get("tools"):
            name, _, args = rest.partition(" ")
            blocks.append(
                {
                    "type": "tool_use",
                    "id": "toolu_" + uuid.uuid4().hex[:24],
                    "name": name,
                    "input": json.loads(args or "{}"),
                }
            )
    if all(b["type"] == "thinking" for b in blocks):
        blocks.append({"type": "text", "text": "Mock reply."})
    return blocks


def stream_events(message):
    """A finished message as the sequence of server-sent events that builds it."""
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            start = {**block, "text": ""}
            deltas = [{"type": "text_delta", "text": block["text"]}]
        elif block["type"] == "thinking":
            start = {**block, "thinking": "", "signature": ""}
            deltas = [
                {"type": "thinking_delta", "thinking": block["thinking"]},
                {"type": "signature_delta", "signature": block["signature"]},
            ]
        else:
            start = {**block, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "usage": {"output_tokens": message["usage"]["output_tokens"]},
        "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
    }
    yield {"type": "message_stop"}


class Anthropic(Handler):
    def handle_request(self):
        raw = self.rfile.read(int(self.headers.get("content-length") or 0))
        try:
            body = json.loads(raw or "{}")
        except ValueError:
            body = {}
        bearer = self.headers.get("authorization", "").removeprefix("Bearer ")
        token = bearer or self.headers.get("x-api-key", "")
        self.server.record(token, self.path, body)
        mode = self.server.rules.get(token, token.removeprefix("fake-").partition(".")[0])
        path = self.path.partition("?")[0]
        if path == "/v1/messages":
            self.messages(token, mode, body)
        elif path == "/v1/messages/count_tokens":
            self.send(200, json.dumps({"input_tokens": 100}))
        elif path == "/api/oauth/usage":
            self.send(200, json.dumps(usage_report()))
        else:
            self.fail(404, "not_found_error", "Not found")

    do_GET = do_HEAD = do_POST = handle_request

    def messages(self, token, mode, body):
        name, _, seconds = mode.partition("+")
        if name in ERRORS:
            return self.fail(*ERRORS[name], quota_headers() if name == "busy429allowed" else None)
        if name == "badsig" and has_thinking(body):
            return self.fail(
                400,
                "invalid_request_error",
                "messages.1.content.0: Invalid `signature` in `thinking` block",
            )
        if name in LIMITS and LIMITS[name][3] in body.get("model", ""):
            claim, window, default, _ = LIMITS[name]
            now = int(time.time())
            reset = (
                self.server.memory.setdefault(mode, now + int(seconds))
                if seconds
                else THIS_HOUR + default
            )
            if now < reset:
                headers = quota_headers(
                    {
                        "status": "rejected",
                        "representative-claim": claim,
                        "reset": reset,
                        **spent(window, reset),
                    }
                )
                return self.fail(
                    429,
                    "rate_limit_error",
                    "This request would exceed your account's rate limit.",
                    {**headers, "retry-after": reset - now},
                )
        blocks = reply_blocks(body)
        charge = self.server.charge(token, body, 100, 12, 0, 0)
        message = {
            "id": "msg_" + uuid.uuid4().hex[:24],
            "type": "message",
            "role": "assistant",
            "model": body.get("model"),
            "content": blocks,
            "stop_sequence": None,
            "stop_reason": "tool_use"
            if any(b["type"] == "tool_use" for b in blocks)
            else "end_turn",
            "usage": {
                "input_tokens": charge.input,
                "output_tokens": charge.output,
                "cache_creation_input_tokens": charge.cache_write,
                "cache_read_input_tokens": charge.cache_read,
            },
        }
        if not body.get("stream"):
            return self.send(200, json.dumps(message), success_headers(name))
        text = "".join(
            f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in stream_events(message)
        )
        self.send(200, text, success_headers(name), "text/event-stream")

    def fail(self, status, kind, message, headers=None):
        self.send(
            status,
            json.dumps({"type": "error", "error": {"type": kind, "message": message}}),
            headers,
        )

    def send(self, status, text, headers=None, content_type="application/json"):
        data = text.encode()
        self.send_response(status)
        common = {
            "content-type": content_type,
            "content-length": len(data),
            "request-id": "req_" + uuid.uuid4().hex[:24],
        }
        for name, value in {**common, **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)
