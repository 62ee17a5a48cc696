import json
import re
from html.parser import HTMLParser
from urllib.parse import quote

import pytest
from markdown_it import MarkdownIt

from tests.harness import write
from tests.lab.conftest import call

HOSTILE = (
    '</pre></title><script>alert(1)</script><img src=x onerror="alert(2)">\n````\n# ![x](//x) '
    "\x1b[2J&amp;"
)
SECRETS = [
    "sk-ant-api03-" + "a1B2" * 8,
    "ghp_" + "x9" * 18,
    "AKIA" + "Q7" * 8,
    "xoxb-" + "12345-abcde" * 3,
    "eyJhbGciOiJI.eyJzdWIiOiIx.c2lnbmF0dXJl",
    "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXk\n-----END OPENSSH PRIVATE KEY-----",
    "someone@example.org",
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = set()
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_json_is_what_show_prints_and_markdown_is_the_default(clikae, source):
    exported = clikae("export", source.id, "--format", "json").json
    shown = clikae("show", source.id, "--json").json
    not_shared = ("origin", "mail", "model", "context_tokens", "cost", "pinned")
    assert exported | {key: shown[key] for key in not_shared} == shown
    assert re.findall(r"^## .*", clikae("export", source.id).out, re.M)[2:4] == [
        "## 3. You",
        "## 4. Tool: Bash",
    ]
    assert clikae("export", source.id, "-o", "out.html").out == ""
    assert (clikae.project / "out.html").read_text().startswith("<!doctype html>")
    clikae("export", source.id, "-o", source.path, check=False).refuses("own file")
    for stream in ("/dev/stdout", "/dev/fd/1"):
        clikae.spawn(
            "export",
            source.id,
            "-o",
            stream,
            via=["sh", "-c", '{ echo kept; "$@"; echo too; } >log', "-"],
        )
        assert (
            clikae.project / "log"
        ).read_text() == f"kept\n{clikae('export', source.id).out}too\n"


@pytest.mark.parametrize("form", ["md", "html"])
def test_a_sessions_text_stays_text(clikae, form):
    session = call(
        clikae.session(clikae.claude("a"), HOSTILE, HOSTILE, cwd="/<img src=y>"), HOSTILE, HOSTILE
    )
    out = clikae("export", session.id, "--format", form).out
    page = Page(MarkdownIt().render(out) if form == "md" else out)
    assert not page.tags & {"script", "img"}
    assert page.text.count(HOSTILE.replace("\x1b[2J", "")) == 3


@pytest.mark.parametrize("form", ["md", "json", "html"])
@pytest.mark.parametrize("flag", ["--redact", "--redact=hash", "--redact=drop"])
def test_redaction_reaches_every_part(clikae, form, flag):
    write(clikae.store / "config.toml", "[export]\npatterns = ['ACME-\\d+']")
    text = " ".join([*SECRETS, f"{clikae.home}/notes", "ACME-42", "Bluebird"])
    session = call(
        clikae.session(clikae.claude("a"), text, text),
        text,
        json.dumps("\n" + text.replace(" ", "\n", 5)),
    )
    session.reply(
        [
            {
                "type": "tool_use",
                "id": "t",
                "name": "login",
                "input": {"password": "hunter2", SECRETS[1]: 1},
            }
        ]
    )
    done = clikae("export", flag, session.id, "--format", form, "--pattern", "(?i)bluebird")
    leaks = [
        *(one[-12:] for one in SECRETS),
        "b3BlbnNz",
        str(clikae.home),
        "ACME-42",
        "Bluebird",
        "hunter2",
    ]
    assert [leak for leak in leaks if leak in done.out] == []
    assert "~/notes" in done.out
    assert re.search(
        (
            r"Redacted \d+: \d+ secrets, 4 emails, 5 home paths, 8 pattern hits. .*cannot find "
            r"everything"
        ),
        done.err,
    )


def test_equal_values_get_equal_digests_under_a_key(clikae, monkeypatch):
    session = clikae.session(
        clikae.claude("a"), "Hello.", "a@example.org b@example.org a@example.org"
    )

    def digests():
        return re.findall(r"\[email:(\w+)\]", clikae("export", session.id, "--redact", "hash").out)

    first = digests()
    assert first[0] == first[2] != first[1]
    assert digests() == first
    monkeypatch.setenv("XDG_CACHE_HOME", str(clikae.root / "another-users"))
    assert not {*digests()} & {*first}


def test_a_pattern_that_cannot_apply_is_refused(clikae, source):
    clikae("export", source.id, "--pattern", "x", check=False).refuses("--redact")
    clikae("export", source.id, "--redact", "--pattern", "(", check=False).refuses(
        "not a regular expression"
    )


def test_a_title_does_not_keep_half_a_secret(clikae):
    for padding in range(0, 220, 7):
        session = clikae.session(
            clikae.claude("a"), "x" * padding + " someone.private@example.org and more"
        )
        assert "someone" not in clikae("export", session.id, "--redact").out


def test_keys_stay_apart_and_the_home_is_found_in_any_spelling(clikae):
    paths = f"-I{clikae.home}/include ?dir={quote(str(clikae.home / 'notes'), safe='')}"
    given = {
        "a@example.org": "admin",
        "b@example.org": "guest",
        "STRIPE_KEY": "a1B2" * 6,
        "sort_key": "name",
        "x": paths,
    }
    session = clikae.session(clikae.claude("a")).reply(
        [{"type": "tool_use", "id": "t", "name": "x", "input": given}]
    )
    assert clikae("export", session.id, "--redact", "--format", "json").json["steps"][-1]["tool"][
        "input"
    ] == {
        "[email]": "admin",
        "[email] (2)": "guest",
        "STRIPE_KEY": "[secret]",
        "sort_key": "name",
        "x": "-I~/include ?dir=~%2Fnotes",
    }


def test_the_page_has_markdown_diffs_times_the_model_and_failures(clikae):
    session = clikae.session(clikae.claude("a"), "*Stars* stay.", "A **bold** [link](http://x).")
    session.uses("Edit", file_path="a.py", old_string="old <i>", new_string="new")
    session.reply([{"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "make"}}])
    session.prompt([{"type": "tool_result", "tool_use_id": "1", "content": "no", "is_error": True}])
    session.limit()
    page = clikae("export", session.id, "--format", "html").out
    for part in (
        "*Stars* stay.",
        "A <strong>bold</strong> [link](http://x).",
        '<span class="removed">-old &lt;i&gt;</span><span class="added">+new</span>',
        "claude/a · claude-opus-5",
        '<details class="tool broken" id="step-4" open>',
        "hit your limit",
    ):
        assert part in page
    assert page.count("<time ") == 4


def test_a_secret_that_markdown_hides_is_not_rendered_whole(clikae):
    token = "ghp_" + "aB3dE6gH9" * 4
    reply = token.replace("_", "\\_") + " and bob&#64;example.com"
    session = clikae.session(clikae.claude("a"), "Hello.", reply)
    page = clikae("export", session.id, "--format", "html", "--redact").out
    assert token not in page
    assert "bob@example.com" not in page


def test_a_pattern_does_not_reach_the_pages_own_words(clikae):
    session = clikae.session(clikae.claude("a"), "Hello.", "Hi.")
    session.limit()
    page = clikae("export", session.id, "--format", "html", "--redact", "--pattern", "limit").out
    assert 'class="event failed"' in page
