"""A made-up fleet in a temporary home. It is read by the same code as a real one."""

from __future__ import annotations

import os
import re
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.fuel import live_readings
from clikae.model.fuel import DAY, HOUR, MINUTE, WEEK, Observation
from clikae.model.reporter import Reporter
from clikae.model.sample import Sample, SampleSession, SampleStep
from clikae.model.tank import Tank
from clikae.store.context import Context
from clikae.store.fleet import Fleet
from clikae.store.logins import account_of
from clikae.store.store import Store, stored_key
from clikae.system import files, platforms
from clikae.tanks.demo import month, today

LOGIN = "Fix the login redirect"
TAX_TABLE = "Add the tax table"
WEBHOOKS = "Retry flaky webhooks"
SEARCH = "検索インデックスの再構築"
_SETTINGS = '[fuel]\nchoose_by = "quota"\n\n[bindings]\n"~/acme" = ["claude/acme"]\n'


@contextmanager
def demo_fleet(reporter: Reporter | None = None) -> Iterator[Fleet]:
    """A made-up fleet, in a temporary home. No engine can be found there, let alone started."""
    # Nothing in it is real, so a file that will not go is no reason to fail.
    with tempfile.TemporaryDirectory(prefix="clikae-demo-", ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        project = home / "work/api"
        project.mkdir(parents=True)
        context = Context({"PATH": str(home)}, str(project), reporter=reporter or Reporter())
        with platforms.pretending_home_is(home):
            _fill(Store(context), _samples(home, time.time()))
            yield Fleet(context)


def id_of(title: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, title))


def _fill(store: Store, samples: dict[str, Sample]) -> None:
    order = []
    for key, sample in samples.items():
        engine, name = key.split("/")
        tank = Tank(engine, name, store.profiles / ENGINES[engine].folder / name)
        ENGINES[engine].writer.write_sample(tank.path, sample)
        adapter = ENGINES[engine].sessions
        times = {session.id: session.at for session in sample.sessions}
        for file in adapter.list_sessions(tank):
            os.utime(file.location, (times[adapter.id_of(file.location)],) * 2)
        for session in sample.sessions:
            os.makedirs(session.cwd, exist_ok=True)
        live_readings.add(store, tank, account_of(tank).identity, list(sample.usage))
        order.append(stored_key(tank))
    store.save("order", "\n".join(order) + "\n")
    files.write_text(store.root / "config.toml", _SETTINGS)


def _samples(home: Path, now: float) -> dict[str, Sample]:
    def session(
        title: str, project: str, age: float, steps: Sequence[SampleStep], branch: str = ""
    ) -> SampleSession:
        words = [word for word in re.findall("[a-z]+", title.lower()) if len(word) > 3]
        branch = branch or ("-".join(words[-2:]) if len(title) % 3 else "main")
        is_light = len(title) % 4 == 0
        cwd = str(home / project)
        return SampleSession(id_of(title), title, cwd, branch, now - age, steps, is_light)

    def earlier(tank: str) -> list[SampleSession]:
        own = (task for task in month.tasks() if task.tank == tank)
        return [session(task.title, task.project, task.age, task.steps) for task in own]

    login = session(LOGIN, "work/api", 12 * MINUTE, today.LOGIN, "fix/login")
    login = login._replace(recap="The callback is fixed. Next, rerun its test on CI.")
    tax_table = session(TAX_TABLE, "acme/billing", 4 * MINUTE, today.TAX_TABLE, "tax-table")
    webhooks = session(WEBHOOKS, "work/api", 20, today.WEBHOOKS, "webhook-retries")
    search = session(SEARCH, "work/api", 25 * MINUTE, today.SEARCH, "reindex")
    return {
        "claude/work": Sample(
            "dev@example.com",
            "max",
            [login, *earlier("claude/work")],
            _week(now, 61, 2.2) + _hours(now - 12 * MINUTE, 100, now + 1.5 * HOUR),
            dry_until=now + 1.5 * HOUR,
        ),
        "claude/personal": Sample(
            "me@example.net",
            "pro",
            [search, *earlier("claude/personal")],
            _week(now, 17, 1.4) + _hours(now - 2 * MINUTE, 42, now + 0.7 * HOUR),
        ),
        "claude/acme": Sample(
            "dev@acme.example",
            "team",
            [tax_table, *earlier("claude/acme")],
            _week(now, 34, 4.1) + _hours(now - 4 * MINUTE, 86, now + 2.2 * HOUR),
        ),
        "codex/work": Sample(
            "dev@example.com",
            "plus",
            [webhooks, *earlier("codex/work")],
            _week(now, 45, 3.3) + _hours(now - MINUTE, 23, now + 3.1 * HOUR),
        ),
        "grok/main": Sample(
            "me@example.net", "SuperGrok", earlier("grok/main"), _week(now - 9 * HOUR, 28, 5.5)
        ),
        "agy/main": Sample("me@example.org", ""),
    }


def _week(now: float, percent: float, days_left: float) -> list[Observation]:
    """A weekly figure that climbs by day and rests by night."""
    resets_at = now + days_left * DAY
    since_reset = int((WEEK - days_left * DAY) / HOUR) - 1
    hours = [hour for hour in range(since_reset, -1, -1) if hour % 24 < 10]
    return [
        _used(now - hour * HOUR - 15 * MINUTE, WEEK, percent * (n + 1) / len(hours), resets_at)
        for n, hour in enumerate(hours)
    ]


def _hours(at: float, percent: float, resets_at: float) -> list[Observation]:
    """A five-hour figure that climbs evenly from the start of its window."""
    start = resets_at - 5 * HOUR
    return [
        _used(start + (at - start) * step / 8, 5 * HOUR, percent * step / 8, resets_at)
        for step in range(1, 9)
    ]


def _used(at: float, length: int, percent: float, resets_at: float) -> Observation:
    return Observation(
        "usage", at, "status line", None, length // MINUTE, round(percent), resets_at
    )
