"""A home in which every feature is in use, and a line for every command."""

import json
import os
import re
import shlex
import time
from contextlib import closing
from pathlib import Path

from benchmarks.opencode_database import Database
from clikae.adapters.kimi.layout import group_name
from clikae.adapters.registry import ENGINES
from clikae.jobs import output_log
from clikae.jobs.outcome import record_end
from clikae.model.conversation import Conversation
from clikae.model.job import FileChange, Progress, Spending
from clikae.model.queued_job import Job, JobRequest
from clikae.store import agent_records, job_queue
from tests.adapters import test_kimi as kimi
from tests.harness import DAY, SAMPLES, this_fleet, this_store, write
from tests.lab.conftest import call

MARKER = "MARKERTOKEN"
CLAUDE = "aaaaaaaa-0000-4000-8000-000000000001"
FORKED = "aaaaaaaa-0000-4000-8000-000000000002"
CODEX = json.loads((SAMPLES / "codex/normal-tui.jsonl").read_text().partition("\n")[0])["payload"][
    "id"
]
GROK = "01a2ae2b-fa46-7b73-9669-6f336239f72d"
AGY = "dddddddd-0000-4000-8000-000000000001"
KIMI = "session_eeeeeeee-0000-4000-8000-000000000001"
OPENCODE = "ses_000000000001MadeUpLetters1"
EACH_ENGINES = (CLAUDE, CODEX, GROK, KIMI, AGY)
_IS_SESSION = re.compile(r"/(projects|sessions|brain)/.*\.jsonl$")
_TOKEN = re.compile(rf"{MARKER}[\w-]+".encode())
_ID = re.compile(rb"[0-9a-f-]{36}")
ENGINE = """#!/bin/sh
read -r prompt
[ "$prompt" = work ] && echo done > "$HOME/project/out"
echo '{"type": "result", "result": "Done."}'
"""

READERS = (
    *(
        "home fuel tanks status info adapters version help doctor demo statusline solo bind share "
        "auto wake lang ps use"
    ).split(),
    *(
        f"{verb} --json"
        for verb in ("fuel", "tanks", "status", "doctor", "clean", "share", "sessions --all")
    ),
    *(f"{verb} {session}" for verb in ("show", "export") for session in (*EACH_ENGINES, OPENCODE)),
    "sessions walnut",
    "sessions cmd:ls file:a.py project:project model:opus branch:main tank:a",
    "show",
    "usage",
    "usage --by tank --by project --by session --by model --since 2026-01-01",
    "usage --by project --by model --csv",
    "usage --by week --json",
    "usage --window",
    f"mark {CLAUDE}",
    "sessions --project",
    "fuel --why",
    "ps --json",
    "use --json",
    "shell-init zsh",
    "resume",
    "clean --dry-run",
    f"export {CLAUDE} --redact --format html",
    f"diff {CLAUDE} {CODEX}",
    f"handoff claude --session {CLAUDE}",
    "experiment ~/plan.toml --dry-run",
    "experiment --list",
    "watch claude a --check",
    "migrate --dry-run",
    "env claude a",
    "git-id claude a",
    "completion --words show ''",
    "memory status",
    "mcp list",
    "agent ps",
    "agent pending",
    "agent events scout",
    "mail log",
    "mail rooms",
    "mail read --peek",
    *(f"jobs {words}" for words in ("list", "--json", "show 1", "logs 1", "events", "wait 1")),
    "jobs report",
)
# Each is planned, and then run under the journal.
JOURNALLED = (
    "init claude new --alias",
    "init claude kept --from ~/.claude-old",
    "init agy new",
    "rename claude a z -f",
    "rename codex a z -f",
    "rename agy default z -f",
    "rename kimi a z -f",
    "rename opencode a z -f",
    "remove opencode b -f",
    "remove claude b -f",
    "remove agy b -f",
    "migrate -f",
    "agy b",
    "agy --release",
    "alias codex b",
    "app claude b",
    "solo claude a",
    "solo gh a --off",
    "memory share team codex a --yes",
    "git-id claude b --name Dev --email dev@example.com",
    "bind codex a ~",
    "bind claude b",
    "bind --off",
)
# Each takes effect a file at a time, and running it again finishes it.
REPEATABLE = (
    f"to claude b --session {CLAUDE} --no-launch",
    f"relay claude a b --session {FORKED} --no-launch",
    f"to codex b --session {CODEX} --no-launch",
    f"to grok b --session {GROK} --no-launch",
    f"to agy b --session {AGY} --no-launch",
    f"to kimi b --session {KIMI} --no-launch",
    f"to codex a --session {CLAUDE} --no-launch",
    f"to codex a --session {CLAUDE} --no-launch --full",
    f"to grok a --session {CLAUDE} --no-launch --full",
    f"to claude a --session {CODEX} --no-launch --full",
    f"to kimi a --session {CLAUDE} --no-launch --full",
    f"to claude a --session {OPENCODE} --no-launch --full",
    *(f"branch {session} --at 2" for session in (CLAUDE, CODEX, GROK, KIMI)),
    "import ~/run.json --to codex/a",
    "share instructions claude a",
    "share agents claude a",
    "share settings claude a",
    "share settings grok a",
    "unshare skills claude",
    "mcp share extra claude a --yes",
    "mcp unshare docs --yes",
    "mail send scout hello",
    "mail read",
    "mail join night",
    "mail leave day",
    "mail mute",
    "agent stop scout",
    "use claude b",
    f"mark {CLAUDE} --name Mine --pin",
    "auto safe",
    "wake on",
    "lang de",
    "resume ask-tank dry-only",
    # None of these leaves work for a runner, which would go on while the home is put back.
    "jobs add work --tank claude/b --after 2",
    "jobs cancel 2",
    "jobs retry 3",
    "jobs clear 1",
    "mcp install",
    "setup --yes",
)
LAUNCHES = (
    *(f"{engine} a -- -p hello" for engine in ("claude", "codex", "grok", "kimi", "gh")),
    "opencode a -- run hello",
    *(f"{engine} a --ephemeral" for engine in ("claude", "codex", "grok")),
    "run claude b",
    "run --plain ~/marker claude -- -p hello",
    "login claude b",
    f"resume {CLAUDE}",
    "fuel --refresh --timeout 0.2",
    "mcp serve --tank claude/a",
)
JOBS = (
    "burn claude b --artifact ~/project/out --prompt work --json",
    "conduct --leg claude/b --leg codex/a --leg grok/a --prompt think --out-dir ~/answers",
    f"replay {CLAUDE} --at 1 --tank claude/b",
    "experiment ~/plan.toml --yes",
    f"bisect {CLAUDE} --check true",
)
# With no engine's interface here to drive, each of these ends in a refusal.
ON_A_LIVE_AGENT = (
    "agent start claude a --resume none",
    "agent ask nobody hello",
    *(f"agent {verb} scout" for verb in ("wait", "interrupt", "peek", "attach", "suspend")),
    *(f"agent {verb}" for verb in ("allow scout:1", "deny scout:1", "answer scout:1 yes")),
    "agent move nobody",
)
WRITERS = (*JOURNALLED, *REPEATABLE)
# These plan changes, so they fail where nothing could be written, though they write nothing.
PLANNERS = ("setup --dry-run", "setup --undo --dry-run")
# Commands that fit none of the kinds above: they leave the store of a full home as it is.
OTHERS = (
    "jobs approve 2",
    "mcp uninstall",
    "jobs report --html ~/jobs.html",
    "hosts check",
    "hosts serve",
    "hosts open none",
)
EVERY_COMMAND = (*READERS, *PLANNERS, *OTHERS, *LAUNCHES, *ON_A_LIVE_AGENT, *JOBS, *WRITERS)


def words_of(line):
    return [re.sub(r"^~", str(Path.home()), word) for word in shlex.split(line)]


def move_in(harness, text="walnut"):
    """`text` goes wherever a person, a model or another program chooses the words."""
    harness.stand_in("claude", "codex", "grok", "opencode", "kimi", "agy", "gh", script=ENGINE)
    _sign_in(harness, text)
    _talk(harness, text)
    a = harness.tank("claude/a")
    for name in (
        "CLAUDE.md",
        "skills/one/SKILL.md",
        "agents/one.md",
        "agents/two.md",
        "projects/p/memory/MEMORY.md",
    ):
        write(a / name, f"{text}\n")
    write(harness.tank("grok/a") / "config.toml", '[ui]\ntheme = "dark"\n')
    write(a / "settings.json", {"theme": "dark", "permissions": {"allow": ["Read"]}})
    servers = {name: {"command": "serve", "args": [text]} for name in ("docs", "extra")}
    write(
        a / ".claude.json", json.loads((a / ".claude.json").read_text()) | {"mcpServers": servers}
    )
    b_state = harness.tank("claude/b") / ".claude.json"
    # So that a carry has trust to pass on.
    write(b_state, json.loads(b_state.read_text()) | {"projects": {}})
    write(harness.home / ".bashrc", "alias claude-old='CLAUDE_CONFIG_DIR=~/.claude-old claude'\n")
    write(harness.store / "order", "claude/a\nclaude/b\n")
    arms = f"[[arm]]\nname = {json.dumps(text[:80])}\n"
    write(
        harness.home / "plan.toml",
        f'session = "{CLAUDE}"\nat = 1\ncheck = ":"\nrepeats = 1\n{arms}',
    )
    write(harness.home / "run.json", {"steps": [{"kind": "prompt", "text": text}]})
    agent_records.save(
        this_store(),
        agent_records.AgentRecord("scout", "claude/a", str(harness.project), ended="suspended"),
    )
    agent_records.log_event(this_store(), "scout", "tool", tool=text)
    for line in (
        "alias claude a",
        "share skills claude a",
        "mcp share docs claude a --yes",
        "memory share team claude a --yes",
        "git-id claude a --name Dev --email dev@example.com",
        f"bind --shared claude b {shlex.quote(str(harness.project))}",
        f"solo gh a {shlex.quote(text)}",
        f"mail send user {shlex.quote(text)} --as pen",
        "mail join day",
    ):
        done = harness(*words_of(line))
        assert done.code == 0, done
    _queue_jobs(harness, text)


def _queue_jobs(harness, text):
    """One that is done, one that waits for the user's yes, and one that was turned down."""
    store = this_store()
    done, waiting, declined = (
        Job(number, text[:80], JobRequest(str(harness.project), ["claude"], check=text), 1)
        for number in (1, 2, 3)
    )
    done.tank = "claude/b"
    done.started_at = 1
    done.progress = Progress([("claude/b", CLAUDE)], 1, reply=text, check_output=text)
    done.changes = [FileChange(text, 1, 0)]
    done.spending = Spending(1, 2, 3, 4, 0.5)
    output_log.add(store, done.id, text)
    with job_queue.opened(store) as queue:
        waiting.await_approval()
        declined.await_approval()
        record_end(queue, done, "done", "done", text)
        record_end(queue, declined, "cancelled", "cancelled", text)
        for job in (done, waiting, declined):
            queue.add(job, text, {})


def _sign_in(harness, text):
    def plant(path, table):
        login = json.loads(path.read_text())
        for key in (key for key in login[table] if key.lower().endswith("token")):
            login[table][key] += f".{MARKER}-{path.parent.parent.name}-{path.parent.name}-{key}"
        write(path, login)

    for name in ("a", "b", "old"):
        plant(harness.claude(name, f"{name} {text}") / ".credentials.json", "claudeAiOauth")
    harness.tank("claude/old").rename(harness.home / ".claude-old")
    harness.grok_sample("tank-tui", into=harness.tank("grok/a"))
    for name in "ab":
        plant(harness.codex(name) / "auth.json", "tokens")
        harness.grok(name, f"{MARKER}-grok-{name}")
        harness.opencode(name, zen={"type": "api", "key": f"{MARKER}-opencode-{name}"})
        [login] = harness.kimi(name).glob("credentials/*")
        write(login, json.loads(login.read_text()) | {"access_token": f"{MARKER}-kimi-{name}"})
    write(harness.tank("gh/a") / "hosts.yml", f"oauth_token: {MARKER}-gh-a\n")
    token = "antigravity-cli/antigravity-oauth-token"
    write(harness.home / ".gemini/GEMINI.md", "mine\n")
    assert harness("init", "agy", "b", "--yes").code == 0
    for name in ("default", "b"):
        write(
            harness.tank(f"antigravity/{name}") / token,
            {"token": {"access_token": f"{MARKER}-agy-{name}"}},
        )


def _talk(harness, text):
    a = harness.tank("claude/a")
    b = harness.tank("claude/b")
    agy = harness.tank("antigravity/default") / "antigravity-cli"
    session = call(
        harness.session(a, f"Remember {text}.", text, session_id=CLAUDE).prompt("Test it."),
        text,
        text,
    )
    session.paid(content="It passes.", model=text).note("custom-title", customTitle=text).limit()
    write(session.path.with_suffix("") / "tool-results/long.txt", text)
    forked = harness.session(
        a, "Go two ways.", cwd=harness.home / text.replace("/", "")[:200], session_id=FORKED
    )
    forked.copied_to(b).turn("This way.")
    forked.turn("That way.")
    old = harness.session(a, "Long ago.", at=time.time() - 90 * DAY)
    write(old.path.with_suffix("") / "tool-results/long.txt", "side file")
    write(old.path, old.path.read_bytes(), at=old.at)
    harness.session(a, "In both.").copied_to(b)
    harness.session(harness.home / ".claude-old", "By hand.")
    harness.codex_sample(harness.tank("codex/a"), "normal-tui")
    write(harness.tank("codex/a") / "session_index.jsonl", [{"id": CODEX, "thread_name": text}])
    write(
        agy / f"brain/{AGY}/.system_generated/logs/transcript.jsonl",
        (SAMPLES / "agy/transcript.jsonl").read_bytes(),
    )
    write(agy / f"conversations/{AGY}.db", "opaque")
    folder = harness.tank("kimi/a") / "sessions" / group_name(str(harness.project)) / KIMI
    write(folder / "state.json", {"cwd": str(harness.project), "title": text})
    said = [kimi.message(text), kimi.paid(50), kimi.reply(text), kimi.message("Go on.")]
    write(folder / "agents/main/wire.jsonl", [*said, kimi.reply("Done.")])
    database = Database(harness.tank("opencode/a"))
    with closing(database.connection):
        database.session(harness.project, text, session_id=OPENCODE).prompt(text).reply(text)


def files_under(folder):
    """Those that are no links. This runs thousands of times, and `rglob` is much slower."""
    for entry in os.scandir(folder):
        if entry.is_dir(follow_symlinks=False):
            yield from files_under(entry.path)
        elif entry.is_file(follow_symlinks=False):
            yield entry.path


def logins(home):
    """The name of each token, once for every file that holds it."""
    return sorted(name for path in files_under(home) for name in _TOKEN.findall(_bytes_of(path)))


def _bytes_of(path):
    with open(path, "rb", buffering=0) as file:
        return file.read()


def conversations():
    """What each tank's sessions say, read from the files and not from the index."""
    found = set()
    for tank in this_fleet().ai_tanks:
        adapter = ENGINES[tank.engine].sessions
        for file in adapter.list_sessions(tank):
            adapter.read(file.location, conversation := Conversation())
            said = ((step.text, step.tool and step.tool.output) for step in conversation.steps)
            found.add((tank.key, tuple(said)))
    return found


class Holdings:
    """Every token and every conversation, as they are now."""

    def __init__(self, harness):
        self._harness = harness
        self._held = self._now(harness)

    @staticmethod
    def _now(harness):
        sessions = filter(_IS_SESSION.search, files_under(harness.home))
        lines = {line for path in sessions for line in _bytes_of(path).split(b"\n")}
        return logins(harness.home), lines

    def check_after(self, line, *context):
        """The trash is in the home, so what was removed counts.

        A copy that is set aside has a new id, and a carry may complete a line that was cut short.
        """
        self._harness("tanks", check=False)
        tokens, said = self._held
        tokens_now, said_now = self._now(self._harness)
        lost = {_ID.sub(b"", one) for one in said - said_now}
        if lost:
            kept = {_ID.sub(b"", one) for one in said_now}
            lost = {one for one in lost - kept if not any(now.startswith(one) for now in kept)}
        assert tokens_now == tokens, (line, *context)
        assert lost == set(), (line, *context)
