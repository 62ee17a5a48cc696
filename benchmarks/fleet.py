"""Build a realistic, fake ``~/.clikae`` tree for tests and benchmarks.

    fleet.py DEST_HOME --tanks 6 --sessions 300 --mb 150

Writes ``DEST_HOME/.clikae`` (claude and codex tanks), ``DEST_HOME/work`` (the
project directories the sessions ran in) and ``DEST_HOME/expected.json`` (the
answer key). The same arguments, ``--seed`` and ``--now`` give the same bytes.

One claude tank and one codex tank are dry with a reset days ahead. Two decoys
per engine must NOT read as dry: a limit followed by a later successful reply,
and a conversation that merely quotes the limit sentence. Every login is fake.
Each response records its tokens, and the key has the totals for each engine.
"""

from __future__ import annotations

import argparse
import base64
import json
import os
import random
import re
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from typing import Any, Literal

Engine = Literal["claude", "codex"]
Ending = Literal["normal", "dry", "recovered", "quoted"]
Record = dict[str, Any]

KB = 1024
MB = 1024 * 1024
MINUTE = 60
HOUR = 3600
DAY = 86400
MIN_SESSION_BYTES = 6 * KB
TOKYO = timezone(timedelta(hours=9))
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]

TANK_NAMES = [
    "work",
    "personal",
    "client-acme",
    "oss",
    "research",
    "client-globex",
    "spare",
    "night",
]
PROJECTS = ("api", "web", "infra", "mobile_app", "data.pipeline", "docs site", "cli", "billing")
VERBS = ["Fix", "Refactor", "Investigate", "Document", "Benchmark", "Test", "Migrate", "Review"]
TOPICS = (
    "the login redirect loop",
    "flaky payment webhook retries",
    'the "off-by-one" in pagination',
    "slow dashboard queries",
    "the release pipeline",
    "cache invalidation on deploy",
    "C:\\temp path handling",
    "検索インデックスの再構築",
    "訂單匯出的時區錯誤",
    "emoji reactions 🎉 in comments",
)
WORDS = [
    "def",
    "return",
    "import",
    "class",
    "self",
    "value",
    "error",
    "request",
    "response",
    "config",
    "cache",
    "index",
    "token",
    "session",
    "test",
    "assert",
    "await",
    "async",
    "handler",
    "parse",
    "render",
    "the",
    "a",
    "of",
    "to",
    "in",
    "with",
    "for",
    "is",
    "not",
]


@dataclass(frozen=True)
class Tank:
    engine: Engine
    name: str
    account: str
    path: Path

    @property
    def key(self) -> str:
        return f"{self.engine}/{self.name}"


@dataclass
class Session:
    tank: Tank
    id: str
    cwd: Path
    prompt: str
    size: int
    mtime: int
    ending: Ending = "normal"
    last_uuid: str | None = None
    tokens: Counter[str] = field(default_factory=Counter)

    @property
    def started(self) -> int:
        return self.mtime - min(6 * HOUR, 2 * MINUTE + self.size // KB)

    @property
    def path(self) -> Path:
        if self.tank.engine == "claude":
            slug = re.sub(r"[^A-Za-z0-9]", "-", str(self.cwd))
            return self.tank.path / "projects" / slug / f"{self.id}.jsonl"
        day = datetime.fromtimestamp(self.started, UTC)
        name = f"rollout-{day:%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl"
        return self.tank.path / "sessions" / f"{day:%Y/%m/%d}" / name


def iso(epoch: float) -> str:
    stamp = datetime.fromtimestamp(epoch, UTC)
    return stamp.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def encode(record: Record) -> bytes:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def write_json(path: Path, value: Record) -> None:
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def fake_jwt(claims: Record) -> str:
    parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims))
    return ".".join(base64.urlsafe_b64encode(p).decode().rstrip("=") for p in parts) + ".fake"


def reset_phrase(engine: Engine, epoch: int) -> str:
    """The vendor's wording for a reset that falls on a whole hour."""
    at = datetime.fromtimestamp(epoch, TOKYO if engine == "claude" else UTC)
    month = MONTHS[at.month - 1]
    hour = at.hour % 12 or 12
    half = "am" if at.hour < 12 else "pm"
    if engine == "claude":
        return f"resets {month} {at.day} at {hour}{half} (Asia/Tokyo)"
    suffix = "th" if 11 <= at.day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(at.day % 10, "th")
    return f"try again at {month} {at.day}{suffix}, {at.year} {hour}:00 {half.upper()}"


def limit_sentence(engine: Engine, reset: int) -> str:
    if engine == "claude":
        return f"You've hit your weekly limit · {reset_phrase(engine, reset)}"
    return f"You've hit your usage limit. Upgrade to Pro or {reset_phrase(engine, reset)}."


class Generator:
    def __init__(self, home: Path, seed: int, now: int) -> None:
        self.home = home
        self.store = home / ".clikae"
        self.now = now
        self.future_reset = (now // HOUR + 72) * HOUR
        self.rng = random.Random(seed)
        lines = (" ".join(self.rng.choices(WORDS, k=12)) for _ in range(64_000))
        self.corpus = "\n".join(lines)

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def text(self, length: int) -> str:
        start = self.rng.randrange(len(self.corpus) - length)
        return self.corpus[start : start + length]

    # Planning

    def make_tanks(self, count: int) -> list[Tank]:
        """Two thirds claude, one third codex, each on its own account."""
        codex = max(1, count // 3)
        shares: dict[Engine, int] = {"claude": count - codex, "codex": codex}
        tanks = []
        for engine, share in shares.items():
            for i in range(share):
                lap, slot = divmod(i, len(TANK_NAMES))
                name = TANK_NAMES[slot] + (str(lap + 1) if lap else "")
                path = self.store / "profiles" / engine / name
                tanks.append(Tank(engine, name, f"{name}@{engine}.example.com", path))
        return tanks

    def sizes(self, count: int, total: int) -> list[int]:
        """Log-normal sizes, plus three giants holding about a quarter of the bytes."""
        weights = [self.rng.lognormvariate(0, 1.5) for _ in range(count)]
        base = sum(weights)
        for index, share in zip(self.rng.sample(range(count), 3), (0.18, 0.10, 0.06), strict=True):
            weights[index] = base * share
        scale = max(0, total - count * MIN_SESSION_BYTES) / sum(weights)
        return [MIN_SESSION_BYTES + int(weight * scale) for weight in weights]

    def plan(self, tanks: list[Tank], count: int, total: int) -> list[Session]:
        projects = [self.home / "work" / name for name in PROJECTS]
        popularity = [1 / rank for rank in range(1, len(projects) + 1)]
        sessions = []
        for i, size in enumerate(self.sizes(count, total)):
            recent = self.rng.random() < 0.04
            age = self.rng.uniform(HOUR, 5 * HOUR if recent else 60 * DAY)
            sessions.append(
                Session(
                    tank=tanks[i % len(tanks)],
                    id=self.new_id(),
                    cwd=self.rng.choices(projects, popularity)[0],
                    prompt=f"{self.rng.choice(VERBS)} {self.rng.choice(TOPICS)} (#{i})",
                    size=size,
                    mtime=self.now - int(age),
                )
            )
        # Only these are under an hour old, so a dry ending is its tank's last event.
        for engine in ("claude", "codex"):
            own = [tank for tank in tanks if tank.engine == engine]
            roles: list[tuple[Tank, Ending, int]] = [(own[0], "dry", 10 * MINUTE)]
            if len(own) > 1:
                roles += [(own[1], "recovered", 40 * MINUTE), (own[-1], "quoted", 20 * MINUTE)]
            for tank, ending, age in roles:
                chosen = next(s for s in sessions if s.tank == tank and s.ending == "normal")
                chosen.ending = ending
                chosen.mtime = self.now - age
                chosen.cwd = projects[0]
        return sessions

    # Transcript records

    def claude_record(self, s: Session, at: float, role: str, body: Record) -> Record:
        parent = s.last_uuid
        s.last_uuid = self.new_id()
        return {
            "parentUuid": parent,
            "isSidechain": False,
            "userType": "external",
            "cwd": str(s.cwd),
            "sessionId": s.id,
            "version": "2.1.220",
            "gitBranch": "main",
            "type": role,
            "message": {"role": role, **body},
            "uuid": s.last_uuid,
            "timestamp": iso(at),
        }

    def spend(self, s: Session) -> Counter[str]:
        """The tokens of one response. `input` leaves out what was read from the cache."""
        draw = self.rng.randint
        used = Counter(
            requests=1, input=draw(1, 900), output=draw(20, 900), cache_read=draw(9_000, 90_000)
        )
        used["cache_write"] = draw(0, 4_000) if s.tank.engine == "claude" else 0
        s.tokens.update(used)
        return used

    def claude_response(self, s: Session, at: float, block: Record) -> Record:
        used = self.spend(s)
        number = f"{self.rng.getrandbits(96):024x}"
        usage = {
            "input_tokens": used["input"],
            "cache_creation_input_tokens": used["cache_write"],
            "cache_read_input_tokens": used["cache_read"],
            "output_tokens": used["output"],
        }
        body = {
            "id": f"msg_{number}",
            "model": "claude-opus-4-5",
            "content": [block],
            "usage": usage,
        }
        return {**self.claude_record(s, at, "assistant", body), "requestId": f"req_{number}"}

    def codex_count(self, s: Session, at: float) -> Record:
        def spelled(used: Counter[str]) -> Record:
            sent = used["input"] + used["cache_read"]
            return {
                "input_tokens": sent,
                "cached_input_tokens": used["cache_read"],
                "output_tokens": used["output"],
                "reasoning_output_tokens": 0,
                "total_tokens": sent + used["output"],
            }

        info = {"last_token_usage": spelled(self.spend(s)), "total_token_usage": spelled(s.tokens)}
        payload = {"type": "token_count", "info": info, "rate_limits": None}
        return {"timestamp": iso(at), "type": "event_msg", "payload": payload}

    def message(self, s: Session, at: float, role: str, text: str) -> list[Record]:
        if s.tank.engine == "claude":
            if role == "user":
                return [self.claude_record(s, at, role, {"content": text})]
            return [self.claude_response(s, at, {"type": "text", "text": text})]
        part, event = (
            ("input_text", "user_message") if role == "user" else ("output_text", "agent_message")
        )
        item = {"type": "message", "role": role, "content": [{"type": part, "text": text}]}
        return [
            {"timestamp": iso(at), "type": "response_item", "payload": item},
            {
                "timestamp": iso(at),
                "type": "event_msg",
                "payload": {"type": event, "message": text},
            },
            *([] if role == "user" else [self.codex_count(s, at)]),
        ]

    def tool_call(self, s: Session, at: float, output: str) -> list[Record]:
        call_id = f"call_{self.rng.getrandbits(64):016x}"
        args = {"command": "make test"}
        if s.tank.engine == "claude":
            use = {"type": "tool_use", "id": call_id, "name": "Bash", "input": args}
            result = {"tool_use_id": call_id, "type": "tool_result", "content": output}
            ask = self.claude_response(s, at, use)
            answer = self.claude_record(s, at, "user", {"content": [result]})
            return [ask, {**answer, "toolUseResult": {"interrupted": False}}]
        payloads = (
            {"type": "function_call", "name": "shell", "arguments": json.dumps(args)},
            {"type": "function_call_output", "output": output},
        )
        records = [
            {"timestamp": iso(at), "type": "response_item", "payload": {**p, "call_id": call_id}}
            for p in payloads
        ]
        return [*records, self.codex_count(s, at)]

    def limit(self, s: Session, at: float, reset: int) -> Record:
        sentence = limit_sentence(s.tank.engine, reset)
        if s.tank.engine == "claude":
            body = {"model": "<synthetic>", "content": [{"type": "text", "text": sentence}]}
            flags = {"error": "rate_limit", "isApiErrorMessage": True, "apiErrorStatus": 429}
            return {**self.claude_record(s, at, "assistant", body), **flags}
        error = {"message": sentence, "codex_error_info": "usage_limit_exceeded"}
        payload = {"type": "task_complete", "error": error}
        return {"timestamp": iso(at), "type": "event_msg", "payload": payload}

    def opening(self, s: Session) -> Iterator[Record]:
        if s.tank.engine == "codex":
            meta = {"id": s.id, "timestamp": iso(s.started), "cwd": str(s.cwd)}
            meta |= {"originator": "codex-tui", "cli_version": "0.130.0", "source": "cli"}
            yield {"timestamp": iso(s.started), "type": "session_meta", "payload": meta}
            context = {"cwd": str(s.cwd), "model": "gpt-5.1-codex"}
            yield {"timestamp": iso(s.started), "type": "turn_context", "payload": context}
        yield from self.message(s, s.started, "user", s.prompt)
        if s.tank.engine == "claude" and self.rng.random() < 0.8:
            yield {"type": "ai-title", "aiTitle": s.prompt, "sessionId": s.id}

    def closing(self, s: Session) -> Iterator[Record]:
        if s.ending == "recovered":
            yield self.limit(s, s.mtime - 30, reset=s.mtime // HOUR * HOUR)
        if s.ending == "quoted":
            quote = limit_sentence(s.tank.engine, self.future_reset)
            yield from self.message(s, s.mtime - 20, "user", f"What does this mean: {quote}")
        yield from self.message(s, s.mtime - 10, "assistant", "Done. The tests pass.")
        if s.tank.engine == "claude" and self.rng.random() < 0.1:
            yield {"type": "custom-title", "customTitle": f"renamed-{s.id[:4]}", "sessionId": s.id}
        if s.tank.engine == "claude" and self.rng.random() < 0.3:
            recap = f"Was working on: {s.prompt}. Next: open the pull request."
            yield {"type": "system", "subtype": "away_summary", "content": recap}
        if s.ending == "dry":
            yield self.limit(s, s.mtime, self.future_reset)

    # Writing

    def write_session(self, s: Session) -> int:
        s.path.parent.mkdir(parents=True, exist_ok=True)
        span = s.mtime - MINUTE - s.started
        with s.path.open("wb") as out:
            written = sum(out.write(encode(record)) for record in self.opening(s))
            needs_long_line = s.size > 4 * MB
            while (room := s.size - written - 3 * KB) > 0:
                at = s.started + span * written / s.size
                if room > 3 * MB and (needs_long_line or self.rng.random() < 0.001):
                    length = self.rng.randint(MB, 5 * MB // 2)
                    needs_long_line = False
                else:
                    length = min(room, 200 * KB, int(self.rng.lognormvariate(8.3, 1.2)))
                records = self.tool_call(s, at, self.text(length))
                if self.rng.random() < 0.3:
                    records += self.message(s, at, "assistant", self.text(300))
                if self.rng.random() < 0.1:
                    records += self.message(s, at, "user", self.text(80))
                written += sum(out.write(encode(record)) for record in records)
            written += sum(out.write(encode(record)) for record in self.closing(s))
        os.utime(s.path, (s.mtime, s.mtime))
        return written

    def write_account(self, tank: Tank) -> None:
        tank.path.mkdir(parents=True)
        if tank.engine == "claude":
            account = {"accountUuid": self.new_id(), "emailAddress": tank.account}
            projects: Record = {str(self.home / "work" / p): {"allowedTools": []} for p in PROJECTS}
            write_json(tank.path / ".claude.json", {"projects": projects, "oauthAccount": account})
            login = {"accessToken": f"fake-ok.{tank.name}", "subscriptionType": "max"}
            write_json(tank.path / ".credentials.json", {"claudeAiOauth": login})
        else:
            tokens = {"id_token": fake_jwt({"email": tank.account}), "access_token": "fake"}
            write_json(tank.path / "auth.json", {"OPENAI_API_KEY": None, "tokens": tokens})

    def build(self, tank_count: int, session_count: int, total_bytes: int) -> Record:
        """Write the whole tree and return the answer key."""
        tanks = self.make_tanks(tank_count)
        for name in PROJECTS:
            (self.home / "work" / name).mkdir(parents=True, exist_ok=True)
        for tank in tanks:
            self.write_account(tank)
        (self.store / "version").write_text("2\n")
        (self.store / "wake-on-reset").write_text("off\n")
        (self.store / "order").write_text("".join(f"{tank.key}\n" for tank in tanks))
        sessions = self.plan(tanks, session_count, total_bytes)
        sizes = [self.write_session(session) for session in sessions]
        return {
            "generated_at": iso(self.now),
            "tanks": {tank.key: tank.account for tank in tanks},
            "sessions": len(sessions),
            "bytes": sum(sizes),
            "largest_session_bytes": max(sizes),
            "tokens": {
                engine: sum((s.tokens for s in sessions if s.tank.engine == engine), Counter())
                for engine in ("claude", "codex")
            },
            "busiest_project": str(self.home / "work" / PROJECTS[0]),
            "dry": [
                {
                    "tank": s.tank.key,
                    "session": s.id,
                    "limited_at": iso(s.mtime),
                    "reset_phrase": reset_phrase(s.tank.engine, self.future_reset),
                    "reset_at": iso(self.future_reset),
                }
                for s in sessions
                if s.ending == "dry"
            ],
            "not_dry_decoys": [
                {"tank": s.tank.key, "session": s.id, "kind": s.ending}
                for s in sessions
                if s.ending in ("recovered", "quoted")
            ],
        }


def main() -> None:
    parser = argparse.ArgumentParser(description="Build a fake ~/.clikae tree.")
    parser.add_argument("dest_home", type=Path, metavar="DEST_HOME")
    parser.add_argument("--tanks", type=int, default=6)
    parser.add_argument("--sessions", type=int, default=300)
    parser.add_argument("--mb", type=float, default=150, help="total transcript size in MiB")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--now", type=int, default=int(time.time()), help="epoch seconds")
    args = parser.parse_args()

    home: Path = args.dest_home.resolve()
    if args.tanks < 2 or args.sessions < 2 * args.tanks:
        parser.error("need at least 2 tanks and 2 sessions per tank")
    if (home / ".clikae").exists():
        parser.error(f"{home / '.clikae'} already exists")
    key = Generator(home, args.seed, args.now).build(args.tanks, args.sessions, int(args.mb * MB))
    write_json(home / "expected.json", key)
    print(f"{home}: {args.tanks} tanks, {key['sessions']} sessions, {key['bytes'] / MB:.0f} MiB")


if __name__ == "__main__":
    main()
