"""A stand-in for agy, written from public reports of it. It is not the real program.

It takes its login from the Secret Service, or else from the token file. `~/../agy.json` maps an
account's name to `dry`, `dry-after-tool` or `dry-in-silence`, or to an ending: an object with the
result's `fields`, and what goes to `stderr`.

Lines of the prompt script the run: `WRITE path`, `SAY text`, `DENY` and `SLEEP seconds`. Every
start is recorded in `~/../agy.calls`.
"""

import json
import os
import re
import sqlite3
import subprocess
import sys
import time
import uuid
from pathlib import Path

ROOT = Path.home().parent
HOME = Path.home() / ".gemini/antigravity-cli"
LIMIT = (
    "RESOURCE_EXHAUSTED (code 429): Individual quota reached. Please upgrade. Resets in 3h24m48s."
)
RULES = json.loads((ROOT / "agy.json").read_text()) if (ROOT / "agy.json").exists() else {}


def option(name):
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else None


def append(path, line):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        print(line, file=file)


def account():
    if "DBUS_SESSION_BUS_ADDRESS" in os.environ:
        lookup = ["secret-tool", "lookup", "service", "gemini", "username", "antigravity"]
        login = subprocess.run(lookup, capture_output=True, text=True).stdout
    else:
        token = HOME / "antigravity-oauth-token"
        login = token.read_text() if token.exists() else ""
    return json.loads(login)["token"]["access_token"] if login else None


def log(message):
    path = Path(option("--log-file") or HOME / time.strftime("log/cli-%Y%m%d_%H%M%S.log"))
    append(path, time.strftime("I%m%d %H:%M:%S.000000 1 run.go:1] ") + message)


def step(kind, source="MODEL", **fields):
    record = {
        "source": source,
        "type": kind,
        "created_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        **fields,
    }
    append(
        HOME / f"brain/{conversation}/.system_generated/logs/transcript.jsonl", json.dumps(record)
    )


def end(response="", error=None, **fields):
    status = {"status": "ERROR", "error": error} if error else {"status": "SUCCESS"}
    print(json.dumps({"conversation_id": conversation, "response": response, **status, **fields}))
    sys.exit(3 if error else 0)


if sys.argv[1:] == ["--version"]:
    sys.exit(print(RULES.get("version", "1.5.18")))
who = account()
prompt = option("-p") or option("-i")
conversation = option("--conversation") or str(uuid.uuid4())
database = HOME / f"conversations/{conversation}.db"
history = (
    [row[0] for row in sqlite3.connect(database).execute("SELECT * FROM steps")]
    if database.exists()
    else []
)
append(ROOT / "agy.calls", json.dumps({"argv": sys.argv[1:], "account": who, "history": history}))
if who is None:
    sys.exit("Authentication required. Please visit https://accounts.google.com/o/oauth2/auth?x")
if prompt == "/usage":
    sys.exit(print((ROOT / "usage.json").read_text()))
if prompt is None:
    sys.exit(0)
if option("--conversation") and not history:
    sys.exit("error: conversation not found")
log(f"applyAuthResult: email={who}@example.com, authMethod=consumer")
database.parent.mkdir(parents=True, exist_ok=True)
with sqlite3.connect(database) as steps:
    steps.execute("CREATE TABLE IF NOT EXISTS steps (text)")
    steps.execute("INSERT INTO steps VALUES (?)", [prompt])
(HOME / "cache").mkdir(exist_ok=True)
(HOME / "cache/last_conversations.json").write_text(json.dumps({os.getcwd(): conversation}))
step("USER_INPUT", "USER_EXPLICIT", content=f"<USER_REQUEST>\n{prompt}\n</USER_REQUEST>")
rule = RULES.get(who)
if isinstance(rule, dict):
    print(rule.get("stderr", ""), file=sys.stderr)
    end(**rule["fields"])
if rule:
    if rule == "dry-after-tool":
        step("PLANNER_RESPONSE", tool_calls=[{"name": "view_file", "args": {}}])
    log(f"agent executor error: calling model: {LIMIT}")
    if rule == "dry-in-silence":
        sys.exit(0)
    step("ERROR_MESSAGE", "SYSTEM", error=f"API error (attempt 1): {LIMIT}")
    end(error=LIMIT)
answer = f"Answered by {who}."
for verb, rest in re.findall(r"^(WRITE|SAY|DENY|SLEEP) ?(.*)$", prompt, re.M):
    if verb == "SLEEP":
        time.sleep(float(rest))
    elif verb == "SAY":
        answer = rest
    elif verb == "WRITE" and "--dangerously-skip-permissions" in sys.argv:
        Path(rest).write_text(f"Written by {who}.")
    else:
        end(denied_actions=[{"action": "write_file"}])
step("PLANNER_RESPONSE", content=answer)
end(answer)
