"""A throwaway home with made-up tanks, and ways to run clikae in it."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from clikae.__main__ import main
from clikae.launch import statusline_recorder
from clikae.store.fleet import Fleet
from clikae.store.store import Store
from clikae.store.this_process import context_of_this_process
from tests.rig.openai import fake_tokens

SAMPLES = Path(__file__).parent / "samples"
NOW = datetime(2026, 12, 25, 17, 30, tzinfo=UTC).timestamp()
HOUR = 3600
DAY = 86400
LONG_AGO = 1_700_000_000
GROK_CLIENT = "b1a00492-073a-47ea-816f-4c329264a828"  # grok's public OAuth client, not a secret

KIMI_CONFIG = """default_model = "kimi-code/kimi-for-coding"

[providers."managed:kimi-code"]
type = "kimi"
api_key = ""
base_url = "{service}/coding/v1"
oauth = {{ storage = "file", key = "oauth/{slot}", oauth_host = "{service}" }}

[models."kimi-code/kimi-for-coding"]
provider = "managed:kimi-code"
model = "kimi-for-coding"
max_context_size = 262144
capabilities = ["thinking", "tool_use"]
"""

STAND_IN = f"""#!{sys.executable} -I
import json, os, sys
print(json.dumps({{"argv": sys.argv[1:], "env": dict(os.environ), "cwd": os.getcwd()}}))
sys.exit(int(os.environ.get("EXIT_WITH", 0)))
"""


def iso(epoch):
    return (
        datetime.fromtimestamp(epoch, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    )


def write(path, content, *, at=None):
    """Text, bytes, a JSON object, or a list of records."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list):
        content = lines(content)
    elif isinstance(content, dict):
        content = json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    if at:
        os.utime(path, (at, at))
    return path


def lines(records):
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def append(path, records):
    with path.open("a") as file:
        file.write(records if isinstance(records, str) else lines(records))


def snapshot(folder):
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def refuses(self, *words):
        assert self.code == 1, self
        if self.out:  # with --json
            assert list(json.loads(self.out)) == ["error"], self
        assert self.err.count("\n") == 1, self.err
        assert all(word in self.err for word in words), self.err


def _checked(result, argv, check):
    """A set-up command that fails must fail its test, and not leave it to pass by accident."""
    assert not (check and result.code), f"clikae {' '.join(map(str, argv))}: {result}"
    return result


class Transcript:
    """A claude session, written a turn at a time."""

    def __init__(self, tank, cwd, session_id=None, at=None):
        self.id = session_id or str(uuid.uuid4())
        self.cwd = str(cwd)
        self.at = at or time.time() - HOUR
        slug = "".join(
            letter if letter.isascii() and letter.isalnum() else "-" for letter in self.cwd
        )
        self.path = write(tank / "projects" / slug[-200:] / f"{self.id}.jsonl", "")
        self.leaf = None

    def add(self, kind, **fields):
        self.at += 1
        chain = {
            "parentUuid": self.leaf,
            "type": kind,
            "uuid": str(uuid.uuid4()),
            "timestamp": iso(self.at),
        }
        record = {**chain, **fields, "cwd": self.cwd, "sessionId": self.id}
        self.leaf = record["uuid"]
        append(self.path, [record])
        return self

    def prompt(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def reply(self, content, model="claude-opus-5", message_id=None, usage=None, **fields):
        content = [{"type": "text", "text": content}] if isinstance(content, str) else content
        message = {"id": message_id, "role": "assistant", "model": model, "content": content}
        return self.add(
            "assistant", message=message | ({"usage": usage} if usage else {}), **fields
        )

    def paid(
        self,
        sent=100,
        received=10,
        *,
        content="Done.",
        message_id=None,
        model="claude-opus-5",
        **usage,
    ):
        """A reply that records its tokens."""
        usage = {"input_tokens": sent, "output_tokens": received, **usage}
        return self.reply(content, model, message_id or f"msg_{uuid.uuid4().hex}", usage)

    def uses(self, tool, **arguments):
        """A tool call, and its result."""
        call = f"toolu_{uuid.uuid4().hex}"
        self.paid(content=[{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        return self.prompt([{"tool_use_id": call, "type": "tool_result", "content": "ok"}])

    def served_by(self, tank):
        """The record with which claude notes whose account answers from here on."""
        account = json.loads((tank / ".claude.json").read_text())["oauthAccount"]
        attachment = {"type": "credential_org", "organizationUuid": account["organizationUuid"]}
        return self.add("attachment", attachment=attachment)

    def turn(self, prompt, reply="Done."):
        return self.prompt(prompt).reply(reply)

    def error(self, text, **fields):
        message = {"model": "<synthetic>", "content": [{"type": "text", "text": text}]}
        return self.add("assistant", message=message, isApiErrorMessage=True, **fields)

    def limit(self, resets_in=2 * HOUR, window="five_hour"):
        quota = {
            "status": "rejected",
            "resetsAt": int(time.time() + resets_in),
            "rateLimitType": window,
        }
        return self.error(
            "You've hit your limit", apiError="usage_limit_reached", quotaLimits=quota
        )

    def note(self, kind, **fields):
        append(self.path, [{"type": kind, **fields, "sessionId": self.id}])
        return self

    def continued_in(self, tank):
        """The copy of this session that is in another tank, ready for more turns."""
        other = object.__new__(Transcript)
        vars(other).update(
            vars(self), path=tank / "projects" / self.path.parent.name / self.path.name
        )
        return other

    def copied_to(self, tank):
        other = self.continued_in(tank)
        write(other.path, self.path.read_bytes())
        return other


class Harness:
    def __init__(self, root, capfd):
        self.root = root
        self._capfd = capfd
        self.home = root / "home"
        self.bin = root / "bin"
        self.store = self.home / ".clikae"
        self.project = self.home / "project"
        for folder in (self.project, self.bin, root / "tmp"):
            folder.mkdir(parents=True)
        (self.bin / "clikae").symlink_to(Path(sys.executable).with_name("clikae"))

    def __call__(self, *argv, check=True):
        """Run a command that starts no engine, in this process. With `check`, it must succeed."""
        self._capfd.readouterr()
        code = main([str(word) for word in argv])
        return _checked(Result(code, *self._capfd.readouterr()), argv, check)

    def spawn(self, *argv, stdin="", via=(), check=True, **variables):
        """Run the installed command, as a user would."""
        command = [*via, self.bin / "clikae", *argv]
        done = subprocess.run(
            command, input=stdin, capture_output=True, text=True, env=os.environ | variables
        )
        return _checked(Result(done.returncode, done.stdout, done.stderr), argv, check)

    def spawn_unprivileged(self, *argv, check=True):
        """Like `spawn`, with file modes binding even on root."""
        return self.spawn(
            *argv, via=["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else [], check=check
        )

    def stand_in(self, *names, script=STAND_IN):
        """Programs that print how they were started."""
        for name in names:
            write(self.bin / name, script).chmod(0o755)

    @property
    def log(self):
        path = self.home / ".local/state/clikae/clikae.log"
        return path.read_text() if path.exists() else ""

    def fuel(self, *flags):
        return {
            f"{row['engine']}/{row['tank']}": row for row in self("fuel", "--json", *flags).json
        }

    def usage(self, by, *flags, figure="input"):
        """One figure for each group."""
        rows = self("usage", "--by", by, "--json", *flags).json["rows"]
        return {row[by]: row[figure] for row in rows}

    def forget_cache(self):
        shutil.rmtree(self.home / ".cache")

    def states(self):
        return {key: row["state"] for key, row in self.fuel().items()}

    def tank(self, key):
        path = self.store / "profiles" / key
        path.mkdir(parents=True, exist_ok=True)
        return path

    def claude(self, name, account=None, organisation=None, *, path=None):
        tank = path or self.tank(f"claude/{name}")
        account = account or name
        profile = {
            "emailAddress": f"{account}@example.com",
            "accountUuid": str(uuid.uuid5(uuid.NAMESPACE_DNS, account)),
            "organizationUuid": organisation or str(uuid.uuid5(uuid.NAMESPACE_URL, account)),
        }
        trust = {str(self.home): {"hasTrustDialogAccepted": True}}
        state = {"hasCompletedOnboarding": True, "oauthAccount": profile, "projects": trust}
        write((self.home if path else tank) / ".claude.json", state)
        token = {
            "accessToken": f"fake-ok.{name}",
            "refreshToken": "fake-refresh",
            "expiresAt": 4102444800000,
            "scopes": ["user:inference", "user:profile"],
            "subscriptionType": "max",
            "rateLimitTier": "default_claude_max_20x",
        }
        write(tank / ".credentials.json", {"claudeAiOauth": token}, at=LONG_AGO).chmod(0o600)
        return tank

    def codex(self, name, account=None):
        tank = self.tank(f"codex/{name}")
        account = account or name
        tokens = {**fake_tokens(account), "account_id": f"acct-{account}"}
        auth = {
            "auth_mode": "chatgpt",
            "OPENAI_API_KEY": None,
            "tokens": tokens,
            "last_refresh": iso(time.time()),
        }
        write(tank / "auth.json", auth, at=LONG_AGO)
        return tank

    def grok(self, name, token=None):
        tank = self.tank(f"grok/{name}")
        login = {
            "key": token or f"fake.{name}",
            "auth_mode": "oidc",
            "user_id": f"user-{name}",
            "email": f"{name}@example.com",
            "create_time": "2026-01-01T00:00:00Z",
            "expires_at": "2099-01-01T00:00:00Z",
            "oidc_issuer": "https://auth.x.ai",
            "oidc_client_id": GROK_CLIENT,
        }
        write(tank / "auth.json", {f"https://auth.x.ai::{GROK_CLIENT}": login}, at=LONG_AGO)
        return tank

    def opencode(self, name, **logins):
        tank = self.tank(f"opencode/{name}")
        logins = logins or {"opencode-go": {"type": "api", "key": f"fake.{name}"}}
        write(tank / "opencode/auth.json", logins, at=LONG_AGO)
        return tank

    def kimi(self, name, service="https://api.kimi.com"):
        tank = self.tank(f"kimi/{name}")
        addresses = {"oauthHost": service, "baseUrl": f"{service}/coding/v1"}
        digest = hashlib.sha256(json.dumps(addresses, separators=(",", ":")).encode()).hexdigest()
        slot = f"kimi-code-env-{digest[:16]}"
        write(tank / "config.toml", KIMI_CONFIG.format(service=service, slot=slot))
        tokens = {
            "access_token": f"fake.{name}",
            "refresh_token": "fake-refresh",
            "expires_at": 4102444800,
            "expires_in": 900,
            "scope": "kimi-code",
            "token_type": "Bearer",
        }
        write(tank / f"credentials/{slot}.json", tokens, at=LONG_AGO)
        return tank

    def session(
        self, tank, prompt="Remember the word walnut.", reply="Done.", *, cwd=None, **options
    ):
        return Transcript(tank, cwd or self.project, **options).turn(prompt, reply)

    def figures(self, key, *, five_hours=0, week=0, hours_left=100):
        """Give a claude tank the figures that its status line would."""
        now = time.time()
        limits = {
            "five_hour": {"used_percentage": five_hours, "resets_at": now + 2 * HOUR},
            "seven_day": {"used_percentage": week, "resets_at": now + hours_left * HOUR},
        }
        fleet = this_fleet()
        payload = {"session_id": str(uuid.uuid4()), "rate_limits": limits}
        statusline_recorder.record(fleet.store, fleet.named(key), payload, now)

    def open_session(self, session, status="idle", pid=None, **facts):
        """Make a claude session look open, in this process unless another is given."""
        pid = pid or os.getpid()
        record = {"pid": pid, "sessionId": session.id, "cwd": session.cwd, "status": status}
        return write(session.path.parents[2] / f"sessions/{pid}.json", record | facts)

    def claude_sample(self, tank, name):
        source = SAMPLES / "claude/transcripts" / name
        folder = tank / "projects/-home-dev-proj"
        if source.is_dir():
            return shutil.copytree(
                source, folder, dirs_exist_ok=True, copy_function=_copy_as_of_now
            )
        return write(folder / f"{name}.jsonl", source.with_suffix(".jsonl").read_bytes(), at=NOW)

    def codex_sample(self, tank, name):
        content = (SAMPLES / f"codex/{name}.jsonl").read_bytes()
        thread = json.loads(content.partition(b"\n")[0])["payload"]["id"]
        return write(
            tank / f"sessions/2026/12/25/rollout-2026-12-25T17-00-00-{thread}.jsonl",
            content,
            at=NOW,
        )

    def grok_sample(self, name, into=None):
        tank = into or self.tank(f"grok/{name}")
        return shutil.copytree(
            SAMPLES / "grok" / name, tank, dirs_exist_ok=True, copy_function=_copy_as_of_now
        )


def _copy_as_of_now(source, destination):
    write(Path(destination), Path(source).read_bytes(), at=NOW)


def this_fleet():
    """The fleet of the throwaway home, for a test that reaches below the front ends."""
    return Fleet(context_of_this_process())


def this_store():
    return Store(context_of_this_process())


def git(*words, cwd):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", *identity, *map(str, words)], cwd=cwd, check=True, capture_output=True)


def repository(path, *worktrees):
    """A git repository with one commit, and those linked worktrees."""
    path.mkdir(parents=True, exist_ok=True)
    git("init", cwd=path)
    git("commit", "--allow-empty", "-m", "First", cwd=path)
    for worktree in worktrees:
        git("worktree", "add", "--detach", worktree, cwd=path)
    return path
