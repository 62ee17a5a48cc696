"""A loopback stand-in for a Chat Completions service, enough for opencode's Go plan and for kimi.

A made-up token is `fake.NAME`. `server.rules[token]` names an entry of FAILURES, with which every
model call then fails. Lines of the newest prompt choose the reply, or it is "Mock reply.":

    SAY TEXT                answer with that text
    THINK                   begin with reasoning
    TOOL NAME {...}         call that tool, then answer
    SLEEP SECONDS           wait before answering

For kimi it also serves the account's name and figures, and a sign-in that is approved at once.
"""

import json
import re
import time
import uuid
from urllib.parse import parse_qsl

from tests.harness import DAY, HOUR, iso
from tests.rig.server import Handler

_KIMI_LIMIT = "access_terminated_error"
# The status, the error's type, its message, and the seconds in retry-after.
FAILURES = {
    "go5h": (429, "GoUsageLimitError", "5-hour usage limit reached. Resets in 2hr.", 2 * HOUR),
    "go7d": (429, "GoUsageLimitError", "Go usage limit exceeded", 3 * DAY),
    "gocredits": (401, "CreditsError", "Insufficient balance.", None),
    "kimi5h": (403, _KIMI_LIMIT, "You've reached your 5-hour usage limit.", None),
    "kimi7d": (403, _KIMI_LIMIT, "You've reached your weekly (7-day) usage limit.", None),
    "expired": (401, "AuthError", "Invalid API key.", None),
}


def newest_prompt(body):
    """The user's messages since the last reply. It is empty when a tool has just answered."""
    texts = []
    for message in reversed(body.get("messages", [])):
        if message["role"] in ("assistant", "tool"):
            break
        if message["role"] == "user":
            content = message["content"]
            parts = [{"text": content}] if isinstance(content, str) else content
            texts[:0] = [part.get("text", "") for part in parts]
    return "\n".join(texts)


def deltas_for(body):
    if not body.get("tools"):  # it wants a title or a summary
        return [{"content": "Mock title"}]
    deltas = []
    for verb, rest in re.findall(r"^(SAY|THINK|TOOL|SLEEP)\b ?(.*)$", newest_prompt(body), re.M):
        if verb == "SAY":
            deltas.append({"content": rest.strip()})
        elif verb == "THINK":
            deltas.append({"reasoning_content": "Mock thought."})
        elif verb == "SLEEP":
            time.sleep(float(rest))
        else:
            name, _, arguments = rest.strip().partition(" ")
            call = {
                "index": sum("tool_calls" in delta for delta in deltas),
                "id": f"call_{uuid.uuid4().hex[:12]}",
                "type": "function",
                "function": {"name": name, "arguments": arguments or "{}"},
            }
            deltas.append({"tool_calls": [call]})
    if all("reasoning_content" in delta for delta in deltas):
        deltas.append({"content": "Mock reply."})
    return deltas


def as_one_message(deltas):
    message = {"role": "assistant", "content": None}
    for delta in deltas:
        for key, value in delta.items():
            message[key] = message[key] + value if message.get(key) else value
    return message


class Chat(Handler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length") or 0)).decode()
        body = json.loads(raw) if raw.startswith("{") else dict(parse_qsl(raw))
        token = self.headers.get("authorization", "").removeprefix("Bearer ")
        path = self.path.partition("?")[0]
        self.server.record(token, path, body)
        if path.endswith("/chat/completions"):
            self.complete(token, body)
        else:
            answer = self.about_the_account(path.rpartition("/")[2], token)
            self.send(200 if answer else 404, json.dumps(answer))

    do_GET = do_POST

    def about_the_account(self, name, token):
        def window(failure, ratio, seconds):
            is_full = self.server.rules.get(token) == failure
            resets_at = iso(self.server.started + seconds)
            return {"used_ratio": 1 if is_full else ratio, "reset_time": resets_at}

        page = f"{self.server.url}/device"
        return {
            "device_authorization": {
                "user_code": "MOCK-CODE",
                "device_code": "mock",
                "interval": 1,
                "expires_in": 600,
                "verification_uri": page,
                "verification_uri_complete": page,
            },
            "token": {
                "access_token": "fake.new",
                "refresh_token": "fake-refresh",
                "expires_in": 900,
                "scope": "kimi-code",
                "token_type": "Bearer",
            },
            "models": {"data": [{"id": "kimi-for-coding", "context_length": 262144}]},
            "me": {"user_id": token, "nickname": "dev", "user_level_name": "Moderato"},
            "usages": {
                "usages": {
                    "limit_5h": window("kimi5h", 0.42, 2 * HOUR),
                    "limit_7d": window("kimi7d", 0.17, 3 * DAY),
                }
            },
        }.get(name)

    def complete(self, token, body):
        if token in self.server.rules:
            status, kind, message, wait = FAILURES[self.server.rules[token]]
            error = {"type": "error", "error": {"type": kind, "message": message}}
            self.send(status, json.dumps(error), **({"retry-after": wait} if wait else {}))
            return
        deltas = deltas_for(body)
        charge = self.server.charge(token, body, 1000, 40, 200, 0)
        usage = {
            "prompt_tokens": charge.input + charge.cache_read,
            "completion_tokens": charge.output,
            "total_tokens": charge.input + charge.cache_read + charge.output,
            "prompt_tokens_details": {"cached_tokens": charge.cache_read},
            "completion_tokens_details": {"reasoning_tokens": 10},
        }
        finish = "tool_calls" if any("tool_calls" in delta for delta in deltas) else "stop"
        head = {"id": f"chatcmpl-{uuid.uuid4().hex[:12]}", "model": body.get("model")}
        if not body.get("stream"):
            choice = {"index": 0, "message": as_one_message(deltas), "finish_reason": finish}
            whole = {"object": "chat.completion", "created": int(time.time()), "choices": [choice]}
            self.send(200, json.dumps({**head, **whole, "usage": usage}))
            return
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        ending = {"index": 0, "delta": {}, "finish_reason": finish}
        chunks.append({"choices": [ending], "usage": usage})
        events = [*(json.dumps(head | chunk) for chunk in chunks), "[DONE]"]
        stream = "".join(f"data: {event}\n\n" for event in events)
        self.send(200, stream, **{"content-type": "text/event-stream"})

    def send(self, status, text, **headers):
        data = text.encode()
        self.send_response(status)
        usual = {"content-type": "application/json", "content-length": len(data)}
        for name, value in (usual | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


def opencode_settings(url):
    models = {"mock": {"name": "Mock", "limit": {"context": 200_000, "output": 8000}}}
    served = {"options": {"baseURL": f"{url}/v1"}}
    return {
        "model": "opencode-go/mock",
        "small_model": "opencode-go/mock",
        # The second is the free public one, so that a test can see whether anything went there.
        "provider": {"opencode-go": {**served, "models": models}, "opencode": served},
    }


def tool(name, **arguments):
    """The line of a prompt that has the model call a tool."""
    return f"TOOL {name} {json.dumps(arguments)}"


def runs(engine, command):
    return tool("bash" if engine == "opencode" else "Bash", command=command)
