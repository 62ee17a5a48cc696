"""The demo's month of everyday sessions. Each is made from one line of a table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from clikae.model.fuel import HOUR
from clikae.model.sample import Edit, Prompt, Reply, Run, SampleStep, Subagent

# Newest first: the tank, the project, the title, the file, a line of it, and what that became.
_TABLE = """
claude/work|work/api|Paginate the orders endpoint|orders/views.py|return query.all()|return page_after(query, cursor)
grok/main|work/api|Release checklist|docs/release.md|1. Deploy|1. Migrate, then deploy the canary
claude/personal|blog|Feed validates again|feed.xml.j2|{{ post.date }}|{{ post.date.isoformat() }}
claude/work|work/web|Dark mode for the settings page|settings.css|color: #222;|color: var(--text);
codex/work|work/api|Rate-limit the login form|auth/views.py|def login():|@limit("5/minute") def login():
claude/acme|acme/billing|Round credit notes by line|credit.py|round(total, 2)|sum(map(to_cents, lines))
claude/work|work/api|Speed up the customer export|export/csv.py|rows = list(query)|rows = query.yield_per(500)
codex/work|work/infra|Pin the base image|Dockerfile|FROM python:3|FROM python:3.13-slim
claude/personal|work/api|Drop the legacy v1 routes|app.py|mount(v1, v2)|mount(v2)
claude/work|work/web|Keyboard focus in the cart|Cart.tsx|<div onClick={pay}>|<button onClick={pay}>
claude/acme|acme/billing|Dunning emails go out twice|dunning.py|if overdue:|if overdue and not reminded:
codex/work|work/api|Index orders by customer|models/order.py|customer_id = Column()|customer_id = Column(index=True)
grok/main|work/infra|Alert on queue depth|alerts.yaml|threshold: 5000|threshold: 500
claude/work|work/api|Time zones in the daily report|reports/daily.py|date.today()|today_in(shop.zone)
claude/personal|blog|Lazy-load the gallery|gallery.html|<img src>|<img loading="lazy" src>
codex/work|work/web|Flaky checkout test|checkout.spec.ts|await sleep(500)|await page.waitForURL(DONE)
claude/work|work/api|Validate shipping addresses|orders/forms.py|postcode = Text()|postcode = Postcode(country)
claude/acme|acme/billing|PDF invoices lose accents|pdf.py|font = HELVETICA|font = NOTO_SANS
claude/work|work/infra|Rotate the database password|secrets.tf|rotation_days = 0|rotation_days = 30
codex/work|work/api|Typed settings|settings.py|os.environ["PORT"]|Settings().port
claude/personal|work/web|Smaller product images|images.ts|format: "png"|format: "avif"
claude/work|work/api|Refunds for partial orders|orders/refund.py|refund(order.total)|refund(returned.total)
grok/main|work/api|Document the error codes|docs/errors.md|TODO|409: the order has already shipped
claude/work|work/web|Empty state for search|Results.tsx|return null|return <NothingFound />
codex/work|work/infra|Cache dependencies in CI|ci.yaml|cache: false|cache: pip
claude/acme|acme/billing|Prorate plan changes|plans.py|charge(plan.price)|charge(plan.price * days_left / days)
claude/work|work/api|Remove the N+1 in /products|products/views.py|query(Product)|query(Product).options(with_prices)
claude/personal|blog|Move to the new theme|config.toml|theme = "plain"|theme = "paper"
codex/work|work/api|Health check for the workers|health.py|return OK|return OK if queue.ping() else DOWN
claude/work|work/web|Translate the checkout|Checkout.tsx|"Pay now"|t("checkout.pay")
claude/work|work/api|Soft-delete customers|models/customer.py|session.delete(self)|self.deleted_at = now()
codex/work|work/infra|Nightly backups to a second region|backup.tf|copies = 1|copies = 2
claude/acme|acme/billing|Import last year's ledger|ledger.py|encoding="ascii"|encoding="utf-8-sig"
claude/personal|work/api|Log slow queries|db.py|echo=False|slow_query_ms=200
claude/work|work/api|Stock goes negative under load|stock.py|item.count -= 1|item.take_one(for_update=True)
grok/main|work/web|Audit the bundle size|vite.config.ts|import lodash|import debounce
"""  # noqa: E501
_HOURS_APART = 17.5


class Task(NamedTuple):
    """One everyday session."""

    tank: str
    project: str
    title: str
    age: float
    steps: list[SampleStep]


def tasks() -> Iterator[Task]:
    for number, line in enumerate(_TABLE.strip().split("\n")):
        tank, project, title, path, old, new = line.split("|")
        steps = _first_turn(title, Edit(path, old, new))
        for follow_up in (_tests, _edge_cases, _review)[len(title) % 3 :]:
            steps += follow_up(path)
        yield Task(tank, project, title, (20 + number * _HOURS_APART) * HOUR, steps)


def _first_turn(title: str, edit: Edit) -> list[SampleStep]:
    return [
        Prompt(f"{title}. Start from {edit.path}."),
        Run(f"git log --oneline -1 -- {edit.path}", "3f9c2ab Tidy the imports"),
        edit,
        Run("make test", "All checks passed."),
        Reply(f"Done. In `{edit.path}`, `{edit.old}` is now `{edit.new}`, and the tests pass."),
    ]


def _tests(path: str) -> list[SampleStep]:
    return [
        Prompt("Add a test that fails without this change.", pause=27 * HOUR),
        Run(f"git stash push {path} && make test", "1 failed, 84 passed", failed=True),
        Run("git stash pop && make test", "85 passed"),
        Reply("The new test **fails** on the old code, and passes on the new."),
    ]


def _edge_cases(path: str) -> list[SampleStep]:
    return [
        Prompt("What else could this break?", pause=44 * HOUR),
        Subagent(f"Find every user of {path}", "There are three, and none depends on the old way."),
        Run("make lint", "No problems found."),
        Reply("Nothing that I can find. The three places that use it need no change."),
    ]


def _review(path: str) -> list[SampleStep]:
    return [
        Prompt("Review the diff once more, then commit.", pause=20 * HOUR),
        Run("git diff --stat", f" {path} | 2 +-\n 2 files changed, 14 insertions(+)"),
        Run("git commit -aq", "Committed."),
        Reply("Committed. I checked:\n\n- the callers\n- the empty case\n- the docs"),
    ]
