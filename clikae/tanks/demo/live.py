"""The demo's live sessions, their mail and its jobs. No process stands behind them."""

from __future__ import annotations

import time

from clikae.mail import mailbox
from clikae.model.agent import Mail, Request
from clikae.model.fuel import MINUTE, Observation
from clikae.model.open_session import OpenSession
from clikae.store.fleet import Fleet
from clikae.tanks.demo.fleet import LOGIN, SEARCH, TAX_TABLE, WEBHOOKS, id_of
from clikae.tanks.demo.jobs import add_jobs

# How many minutes ago, from whom, to whom, and what.
_MAIL = (
    (75, "user", "reindex", "Rebuild the index beside the old one. Do not switch over yet."),
    (58, "reindex", "user", "A third is done:\n\n- 410,000 orders indexed\n- no errors so far"),
    (52, "user", "reindex", "Good. Compare the top 100 queries before you finish."),
    (48, "user", "retries", "When the retries work, tell `reindex` which events were dropped."),
    (31, "retries", "reindex", "213 `order.updated` events were dropped since Monday."),
    (29, "reindex", "retries", "Thanks. The rebuild reads the orders table, so it has them all."),
    (26, "reindex", "user", "The new index is complete. Shall I switch the alias now?"),
    (9, "retries", "user", "Retries are in. I am checking that none can charge twice."),
    (6, "user", "tax", "Keep the old rate on invoices that were already sent."),
)


def open_sessions(fleet: Fleet) -> list[OpenSession]:
    now = time.time()

    def found(tank: str, title: str, minutes: float) -> OpenSession:
        return OpenSession(fleet.named(tank), id_of(title), "idle", since=now - minutes * MINUTE)

    request = Request("tax:1", "tax", "permission", "Bash", {"command": "alembic upgrade head"})
    limit = Observation("limit", now - 12 * MINUTE, "transcript")
    return [
        found("claude/acme", TAX_TABLE, 4)._replace(
            activity="waiting", waiting_for="permission", agent="tax", request=request
        ),
        found("claude/work", LOGIN, 12)._replace(limit=limit),
        found("codex/work", WEBHOOKS, 1)._replace(activity="busy", agent="retries"),
        found("claude/personal", SEARCH, 25)._replace(agent="reindex"),
    ]


def add_mail_and_jobs(fleet: Fleet) -> None:
    add_jobs(fleet, fleet.context.require_cwd())
    with mailbox.opened(fleet.store) as box:
        for minutes, sender, to, text in _MAIL:
            mail = Mail(0, sender, to, time.time() - minutes * MINUTE, text, key=str(minutes))
            box.add(mail, {to: "read"})
