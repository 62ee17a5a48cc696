"""The steps of the demo's newest sessions, which are the ones that a visitor reads."""

from clikae.model.sample import Edit, Prompt, Reply, Run, SampleStep, Subagent, Summary

LOGIN: list[SampleStep] = [
    Prompt("After signing in, users land on /login again. Find out why."),
    Run("rg -n set_cookie auth/", "auth/callback.py:41:    response.set_cookie(SESSION, token)"),
    Subagent(
        "Trace the request through the middleware",
        "require_login runs before the cookie is stored, and redirects.",
    ),
    Reply(
        "The callback **redirects before it sets the session cookie**:\n\n"
        "1. `callback()` builds the redirect, and returns it early for `?next=` links.\n"
        "2. The cookie is set only on the other path.\n"
        "3. `require_login` sees no cookie, and sends the user back to `/login`."
    ),
    Prompt("Fix it, and add a test.", pause=300),
    Edit(
        "auth/callback.py",
        "    response = redirect(next_url or HOME)\n    if next_url:\n        return response\n"
        "    response.set_cookie(SESSION, token)\n    return response",
        "    response = redirect(next_url or HOME)\n"
        "    response.set_cookie(SESSION, token, secure=True)\n    return response",
    ),
    Run("pytest tests/test_auth.py -q", "..........\n10 passed in 1.42s"),
    Reply(
        "The cookie is now set on both paths. This test covers it:\n\n```python\n"
        "def test_callback_keeps_session(client):\n"
        '    response = client.get("/callback?code=ok&next=/orders")\n'
        "    assert SESSION in response.cookies  # it was lost here\n```"
    ),
    Summary("The redirect loop came from a cookie that was set too late. It is fixed and tested."),
    Prompt("The callback test still fails on CI.", pause=900),
    Run(
        "CI=1 pytest tests/test_auth.py -q",
        "FAILED tests/test_auth.py::test_callback_keeps_session\n"
        "AssertionError: assert 'session' in <Cookies[]>\n1 failed, 9 passed in 1.51s",
        failed=True,
    ),
    Reply(
        "CI serves plain http, so the `Secure` cookie is dropped. I will make the test client "
        "use https."
    ),
]

TAX_TABLE: list[SampleStep] = [
    Prompt("Invoices need a tax rate for each region. Add the table and migrate."),
    Run("ls migrations/versions | tail -2", "0041_invoice_lines.py\n0042_credit_notes.py"),
    Reply(
        "Rates change over time, so each row gets a start date:\n\n"
        "| Column | Type | Why |\n|---|---|---|\n| `region` | text | ISO 3166 code |\n"
        "| `rate` | numeric(5, 4) | never a float |\n"
        "| `valid_from` | date | old invoices keep their rate |"
    ),
    Edit(
        "models/tax.py",
        "DEFAULT_RATE = 0.2",
        'class TaxRate(Base):\n    __tablename__ = "tax_rates"\n\n'
        "    region = mapped_column(Text, primary_key=True)\n"
        "    valid_from = mapped_column(Date, primary_key=True)\n"
        "    rate = mapped_column(Numeric(5, 4), nullable=False)",
    ),
    Run("alembic revision --autogenerate -m 'tax rates'", "Generating 0043_tax_rates.py ... done"),
    Run("pytest tests/billing -q", "................\n16 passed in 2.08s"),
    Reply("The model and its migration are ready. Next I will apply it to the local database."),
    Run("alembic upgrade head", None),
]

WEBHOOKS: list[SampleStep] = [
    Prompt("Webhooks fail now and then. Add retries."),
    Run("rg -c 'timed out' logs/webhooks.log", "213"),
    Edit(
        "webhooks/send.py",
        "    return client.post(url, json=event)",
        "    for attempt in range(MAX_ATTEMPTS):\n        with suppress(Timeout):\n"
        "            return client.post(url, json=event)\n        sleep(2**attempt + random())\n"
        "    raise Undelivered(event.id)",
    ),
    Reply("They now back off exponentially, with jitter, five times at most."),
    Prompt("Make sure that a retry cannot charge anyone twice.", pause=200),
    Run("pytest tests/webhooks -q -k idempotent", None),
]

SEARCH: list[SampleStep] = [
    Prompt("検索インデックスを止めずに再構築したい。"),
    Run("curl -s localhost:9200/_cat/aliases", "orders orders-v3"),
    Reply("新しいインデックスを作り、完成後にエイリアスを切り替えます。"),
]
