"""Loopback mock of the ChatGPT backend that the Codex CLI talks to (stdlib only).

`server.rules` maps an account name to its behaviour:

    mode       "ok" (default), a key of http_failure() or STREAM_FAILURES, or "drop"
    primary    used percent of the 5 h window; null leaves the window out
    secondary  used percent of the weekly window; null leaves the window out
    resets_at  epoch seconds at which the 5 h window resets; null leaves it out
    headers    extra response headers, e.g. a second limit family or credits
    strict     true: reject encrypted items that another account produced

The last user message scripts the reply: "RUN: cmd" calls the shell tool,
"ESCALATE: cmd" does so asking for approval, "CALL: {item}" emits a raw output
item, "SAY: text" answers with that text ("BACKWARDS:" reverses it),
"SLOW: n" waits n seconds first.
"""

import base64
import json
import re
import time
import uuid

from tests.rig.server import Handler

STREAM_FAILURES = {
    "context": ("context_length_exceeded", "Your input exceeds the context window of this model."),
    "stream_rate": ("rate_limit_exceeded", "Rate limit reached. Please try again in 0.1s."),
    "quota": ("insufficient_quota", "You exceeded your current quota."),
}
CONFIG = """\
openai_base_url = "http://127.0.0.1:{port}/v1"
chatgpt_base_url = "http://localhost:{port}/backend-api"
check_for_update_on_startup = false

[notice]
hide_rate_limit_model_nudge = true  # a dialog that opens whenever codex next polls a dry account

[analytics]
enabled = false

[features]
enable_request_compression = false  # request bodies are zstd otherwise
apps = false
plugins = false
"""


def http_failure(mode, resets_at):
    """(status, error body) for a mode that fails before streaming, else None."""
    return {
        "limit": (
            429,
            {
                "type": "usage_limit_reached",
                "message": "The usage limit has been reached",
                "plan_type": "plus",
                "resets_at": resets_at,
            },
        ),
        "not_included": (429, {"type": "usage_not_included", "message": "Usage not included"}),
        "lapsed": (402, {"code": "deactivated_workspace"}),
        "spendcap": (
            429,
            {"code": "organization_spend_limit_exceeded", "message": "Spend limit reached"},
        ),
        "unheardof": (400, {"message": "Please get in touch with support."}),
        "badrequest": (
            400,
            {"message": "The 'x' model is not supported when using Codex with a ChatGPT account."},
        ),
        "429": (429, {"type": "rate_limit_error", "message": "Too many requests"}),
        "500": (500, {"type": "server_error", "message": "Internal error"}),
        "overloaded": (503, {"code": "server_is_overloaded", "message": "Overloaded"}),
        "401": (401, {"code": "token_expired", "message": "Token is expired"}),
    }.get(mode)


def fake_tokens(name, generation=0, lifetime=10 * 86400):
    """Unsigned JWTs carrying the claims that Codex reads."""
    claims = {
        "email": f"{name}@example.com",
        "exp": int(time.time()) + lifetime,
        "https://api.openai.com/auth": {
            "chatgpt_account_id": f"acct-{name}",
            "chatgpt_user_id": f"user-{name}",
            "chatgpt_plan_type": "plus",
        },
    }
    parts = [json.dumps(part).encode() for part in ({"alg": "none"}, claims)] + [b"fake"]
    jwt = ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
    return {"id_token": jwt, "access_token": jwt, "refresh_token": f"fake.{name}.{generation}"}


def usage_of(charge):
    """A charge as the Responses API spells it: the input includes the cached tokens."""
    sent = charge.input + charge.cache_read + charge.cache_write
    cached = {"cached_tokens": charge.cache_read, "cache_write_tokens": charge.cache_write}
    return {
        "input_tokens": sent,
        "input_tokens_details": cached,
        "output_tokens": charge.output,
        "output_tokens_details": {"reasoning_tokens": charge.output // 4},
        "total_tokens": sent + charge.output,
    }


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def last_user_turn(items):
    """The last user text, and whether a tool result already follows it."""
    answered = False
    for item in reversed(items):
        answered |= item.get("type", "").endswith("_output")
        if item.get("role") == "user":
            return "".join(part.get("text", "") for part in item["content"]), answered
    return "", answered


def reply_items(account, body):
    items = body.get("input", [])
    sealed = f"fake-cipher:{account}:{uuid.uuid4().hex[:8]}"
    if items and items[-1].get("type") == "compaction_trigger":
        return [{"type": "compaction", "id": new_id("cmp"), "encrypted_content": sealed}]
    prompt, answered = last_user_turn(items)
    reasoning = {
        "type": "reasoning",
        "id": new_id("rs"),
        "summary": [],
        "encrypted_content": sealed,
    }
    match = re.search(r"\b(RUN|ESCALATE|CALL|SAY|BACKWARDS|SLOW): (.*)", prompt)
    verb, argument = match.groups() if match else (None, None)
    text = argument if verb == "SAY" else f"Reply from {account} to: {prompt[:60]}"
    text = argument[::-1] if verb == "BACKWARDS" else text
    if body.get("text", {}).get("format"):  # the TUI asks for a thread title this way
        verb = None
        text = json.dumps({"title": "Mock generated title"})
    if verb == "SLOW":
        time.sleep(float(argument.split()[0]))
    if verb == "CALL" and not answered:
        return [reasoning, {"call_id": new_id("call"), **json.loads(argument)}]
    if verb in ("RUN", "ESCALATE") and not answered:
        arguments = {"cmd": argument}
        if verb == "ESCALATE":
            arguments.update(sandbox_permissions="require_escalated", justification="mock")
        script = f"text(await tools.exec_command({json.dumps(arguments)}))"
        call = {"type": "custom_tool_call", "id": new_id("ctc"), "name": "exec", "input": script}
        if body.get("tools"):  # older models get plain function tools instead of code mode
            call = {
                "type": "function_call",
                "id": new_id("fc"),
                "name": "exec_command",
                "arguments": json.dumps(arguments),
            }
        return [reasoning, {**call, "call_id": new_id("call")}]
    return [
        reasoning,
        {
            "type": "message",
            "id": new_id("msg"),
            "role": "assistant",
            "phase": "final_answer",
            "content": [{"type": "output_text", "text": text}],
        },
    ]


class OpenAI(Handler):
    def route(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        try:
            body = json.loads(raw)
        except ValueError:
            body = {}
        self.account = self.headers.get("chatgpt-account-id", "acct-none").removeprefix("acct-")
        self.server.record(self.account, self.path, body)
        self.rules = self.server.rules.get(self.account, {})
        self.mode = self.rules.get("mode", "ok")
        self.resets_at = self.rules.get("resets_at", self.server.started + 3 * 3600)
        path = self.path.split("?")[0]
        if self.headers.get("upgrade"):
            self.send(426, {})  # Codex then falls back from WebSocket to SSE at once
        elif path.endswith("/responses"):
            self.answer(body)
        elif path.endswith("/accounts/check"):
            # Must be https. Never dialled, since openai_base_url names a different origin.
            origin = f"https://localhost:{self.server.server_port}"
            self.send(
                200,
                {
                    "accounts": [
                        {
                            "id": f"acct-{self.account}",
                            "workspace_backend_origin": origin,
                            "account_routing_override": "NO_CONSTRAINT",
                        }
                    ]
                },
            )
        elif path.endswith("/models"):
            self.send(200, {"models": []})  # Codex keeps its bundled catalogue
        elif path.endswith("/usage"):
            self.usage()
        else:
            self.send(404, {"detail": "not mocked"})

    do_GET = do_POST = route

    def send(self, status, body, headers=(), content_type="application/json"):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", len(data))
        for name, value in dict(headers).items():
            self.send_header(name, value)
        try:
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # the turn was interrupted

    def windows(self):
        """(name, used percent, minutes, reset epoch) of each window that is reported."""
        primary = self.rules.get("primary", 100 if self.mode == "limit" else 12)
        rows = [
            ("primary", primary, 300, self.resets_at),
            ("secondary", self.rules.get("secondary", 34), 10080, self.server.started + 5 * 86400),
        ]
        return [row for row in rows if row[1] is not None]

    def limit_headers(self):
        headers = {}
        for name, used, minutes, reset in self.windows():
            headers[f"x-codex-{name}-used-percent"] = used
            headers[f"x-codex-{name}-window-minutes"] = minutes
            if reset:
                headers[f"x-codex-{name}-reset-at"] = reset
        return {**headers, **self.rules.get("headers", {})}

    def answer(self, body):
        failure = http_failure(self.mode, self.resets_at)
        if failure:
            headers = self.limit_headers() if self.mode == "limit" else {}
            return self.send(failure[0], {"error": failure[1]}, headers)
        owners = set(re.findall(r"fake-cipher:([\w-]+):", json.dumps(body)))
        if self.rules.get("strict") and owners - {self.account}:
            return self.send(
                400,
                {
                    "error": {
                        "type": "invalid_request_error",
                        "code": "invalid_encrypted_content",
                        "message": "The encrypted content could not be verified.",
                    }
                },
            )
        response = {"id": new_id("resp")}
        events = [{"type": "response.created", "response": response}]
        if self.mode in STREAM_FAILURES:
            error = dict(zip(("code", "message"), STREAM_FAILURES[self.mode], strict=True))
            events.append({"type": "response.failed", "response": {**response, "error": error}})
        elif self.mode != "drop":
            events += [
                {"type": "response.output_item.done", "item": item}
                for item in reply_items(self.account, body)
            ]
            usage = usage_of(self.server.charge(self.account, body, 1000, 40, 200, 0))
            events.append({"type": "response.completed", "response": {**response, "usage": usage}})
        stream = "".join(
            f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events
        )
        self.send(200, stream, self.limit_headers(), "text/event-stream")

    def usage(self):
        limit = {"allowed": self.mode != "limit", "limit_reached": self.mode == "limit"}
        for name, used, minutes, reset in self.windows():
            limit[f"{name}_window"] = {
                "used_percent": int(used),
                "limit_window_seconds": minutes * 60,
                "reset_at": reset or 0,
                "reset_after_seconds": max(0, (reset or 0) - int(time.time())),
            }
        self.send(200, {"plan_type": "plus", "rate_limit": limit})
