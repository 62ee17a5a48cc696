"""A made-up fleet in a temporary home. It is read by the same code as a real one."""

from __future__ import annotations

import os
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.fuel import live_readings
from clikae.model.fuel import DAY, HOUR, MINUTE, Observation
from clikae.model.reporter import Reporter
from clikae.model.sample import Sample, SampleSession
from clikae.model.tank import Tank
from clikae.store.context import Context
from clikae.store.fleet import SOLO_FILE, Fleet
from clikae.store.logins import account_of
from clikae.store.store import Store, stored_key
from clikae.system import files, platforms

_LOGIN_TURNS = (
    (
        "After signing in, users land on /login again. Find out why.",
        "The callback redirects before it sets the session cookie.",
    ),
    (
        "Fix it, and add a test.",
        "The cookie is now set first, and test_callback_keeps_session covers it.",
    ),
    (
        "The callback test still fails on CI.",
        (
            "CI serves plain http, so the Secure cookie is dropped. I will make the test client "
            "use https."
        ),
    ),
)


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
        live_readings.add(store, tank, account_of(tank).identity, list(sample.usage))
        order.append(stored_key(tank))
        if name == "client":
            files.write_text(tank.path / SOLO_FILE, "billed to the client\n")
    store.save("order", "\n".join(order) + "\n")


def _samples(home: Path, now: float) -> dict[str, Sample]:
    def session(
        title: str,
        age: float,
        *turns: tuple[str, str],
        project: str = "api",
        recap: str | None = None,
    ) -> SampleSession:
        name = str(uuid.uuid5(uuid.NAMESPACE_URL, title))
        return SampleSession(name, title, str(home / "work" / project), now - age, turns, recap)

    def usage(
        age: float,
        source: str,
        short: float | None,
        weekly: float,
        plan: str | None = None,
        hours_left: float = 3,
    ) -> list[Observation]:
        """The week's figure climbing by day and resting by night, up to the newest readings."""
        at = now - age
        resets_at = now + 1.4 * DAY
        hours = [hour for hour in range(132, -1, -1) if hour % 24 < 14]
        week = [
            Observation(
                "usage",
                at - hour * HOUR,
                source,
                None,
                10080,
                round(weekly * (n + 1) / len(hours)),
                resets_at,
                plan=plan,
            )
            for n, hour in enumerate(hours)
        ]
        return (
            week
            if short is None
            else [
                *week,
                Observation("usage", at, source, None, 300, short, now + hours_left * HOUR),
            ]
        )

    recap = "The callback is fixed. Next, rerun its test on CI."
    return {
        "claude/work": Sample(
            "dev@example.com",
            "max",
            [
                session("Fix the login redirect", 12 * MINUTE, *_LOGIN_TURNS, recap=recap),
                session(
                    "Paginate the orders endpoint",
                    26 * HOUR,
                    (
                        "Add cursor pagination to /orders.",
                        "Done, with an index on (created_at, id).",
                    ),
                ),
                session(
                    "Dark mode for the settings page",
                    4 * DAY,
                    ("Add a dark theme.", "The colours are now CSS variables."),
                    project="web",
                ),
            ],
            usage(12 * MINUTE, "status line", 100, 61, hours_left=1.5),
            dry_until=now + 1.5 * HOUR,
        ),
        "claude/personal": Sample(
            "me@example.net",
            "pro",
            [
                session(
                    "検索インデックスの再構築",
                    5 * HOUR,
                    (
                        "検索インデックスを止めずに再構築したい。",
                        "新しいインデックスを作り、完成後にエイリアスを切り替えます。",
                    ),
                )
            ],
            usage(2 * MINUTE, "status line", 42, 17),
        ),
        "codex/work": Sample(
            "dev@example.com",
            "plus",
            [
                session(
                    "Retry flaky webhooks",
                    3 * HOUR,
                    (
                        "Webhooks fail now and then. Add retries.",
                        "They now back off exponentially, five times at most.",
                    ),
                )
            ],
            usage(HOUR, "rollout", 91, 34),
        ),
        "grok/main": Sample(
            "me@example.net",
            "SuperGrok",
            [
                session(
                    "Release checklist",
                    2 * DAY,
                    (
                        "Draft the checklist for 2.4.",
                        "It is in docs/release.md: migrations first, then the canary.",
                    ),
                )
            ],
            usage(9 * HOUR, "log", None, 48, plan="SuperGrok"),
        ),
        "agy/main": Sample("me@example.org", ""),
        "claude/client": Sample(
            "dev@client.example", "team", usage=usage(DAY, "status line", None, 8)
        ),
    }
