"""Secrets that are known by what comes before them: a label, a command's flag, a header or a URL.

A rule's cue and lead are matched on the text in lower case. The lead must have a bounded length,
and a reader that rejects a value must have looked at a bounded part of it. That keeps the search
linear.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from clikae.model.secrets import labels, values
from clikae.model.secrets.values import Span

# Given the text, where the cue begins, and where the lead ends.
Reader = Callable[[str, int, int], Span | None]


class Rule(NamedTuple):
    """One way in which the text before a secret gives it away."""

    example: str  # X is the secret. A test masks every example
    cues: Sequence[str]  # plain text, one of which begins a match
    lead: str  # a pattern for what lies between the cue and the secret
    read: Reader  # finds the secret after the lead, if there is one


# Readers

# "API key" is one name.
_NAME_BACKWARDS = re.compile(r"[\w-]*(?: (?i:ipa|ssecca|etavirp|terces|retsam)\b)?", re.ASCII)
_NAME_FORWARDS = re.compile(r"[\w-]*", re.ASCII)
_END_OF_PRIVATE_KEY = re.compile(r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_NEXT_WORD = re.compile(r" [a-z]+\b(?![=:])")


def _name_at(text: str, cue: int) -> str:
    """The whole name that a cue is part of."""
    reach = labels.LONGEST_NAME // 2
    before = _NAME_BACKWARDS.match(text[max(0, cue - reach) : cue][::-1])
    after = _NAME_FORWARDS.match(text, cue, cue + reach)
    return before[0][::-1] + after[0] if before and after else ""


def _labelled(text: str, cue: int, start: int) -> Span | None:
    """A value that is given to a name in code, in a settings file or in a note."""
    name = _name_at(text, cue)
    kind = labels.kind_of(name)
    if not kind or not (value := values.value_at(text, start)):
        return None
    is_shell_variable = name.isupper() and text[start - 1] == "=" and text[start - 2] != " "
    if is_shell_variable and name != "PWD" and (kind != "key" or name.endswith("KEY")):
        is_secret = values.is_secret_literal(value.text, "password") and not value.text.startswith(
            ("(", "os.")
        )
    elif value.is_quoted:
        is_secret = values.is_secret_literal(value.text, kind)
    else:
        is_in_sentence = (
            text[start - 1] != "=" and _NEXT_WORD.match(text, value.end, value.end + 30) is not None
        )
        is_secret = values.is_secret_word(value.text, kind, may_be_prose=is_in_sentence)
    return values.full_span(text, value) if is_secret else None


def _labelled_literal(text: str, cue: int, start: int) -> Span | None:
    """A value that is given to a name where code cannot stand, as after a flag."""
    kind = labels.kind_of(_name_at(text, cue))
    value = values.value_at(text, start) if kind else None
    if not (kind and value and values.is_secret_literal(value.text, kind)):
        return None
    return values.full_span(text, value)


def _labelled_in_prose(text: str, cue: int, start: int) -> Span | None:
    """What follows a name in a sentence or a table, unless it is an ordinary word."""
    kind = labels.kind_of(_name_at(text, cue))
    value = values.value_at(text, start) if kind else None
    if not (
        kind and value and values.is_secret_word(value.text, kind, may_be_prose=not value.is_quoted)
    ):
        return None
    return values.full_span(text, value)


def _labelled_random(text: str, cue: int, start: int) -> Span | None:
    """What merely stands after a name, if it is random."""
    value = values.value_at(text, start) if labels.kind_of(_name_at(text, cue)) else None
    return values.full_span(text, value) if value and values.looks_random(value.text) else None


def _password(text: str, cue: int, start: int) -> Span | None:
    """Whatever stands there, but for a placeholder."""
    value = values.value_at(text, start)
    return (
        values.full_span(text, value)
        if value and values.is_secret_literal(value.text, "password")
        else None
    )


def _password_before(text: str, cue: int, start: int) -> Span | None:
    """What lies between a colon and the cue, in one word."""
    _, colon, value = text[max(0, cue - 100) : cue].rpartition(":")
    is_secret = colon and " " not in value and values.is_secret_literal(value, "password")
    return (cue - len(value), cue) if is_secret else None


def _private_key(text: str, cue: int, start: int) -> Span:
    """From its first line to its last. One that was cut short is masked to the end of the text."""
    last_line = _END_OF_PRIVATE_KEY.search(text, start)
    return cue, last_line.end() if last_line else len(text)


def _matching(pattern: str) -> Reader:
    """A reader of what matches the pattern, in its true case, unless that is a placeholder."""

    def read(text: str, cue: int, start: int) -> Span | None:
        found = re.compile(pattern).match(text, start)
        # A long match is never rejected, so that no long stretch is read twice.
        is_secret = found and (len(found[0]) > 200 or not values.is_placeholder(found[0]))
        return found.span() if found and is_secret else None

    return read


# Parts of leads

_REST_OF_NAME = r"[a-z0-9_-]{0,40}+"
_QUOTE = r"""\\?["'`]"""
_GAP = r"[ \t]{0,40}+"
# As in `key: str =` or `var key string =`.
_TYPE = r"(?::? [\w&\[]{0,20}str(?:ing)?\]?(?: \| none)?(?= ?=))"
_GIVEN = (
    rf"(?:{_QUOTE}|\*\*)?\]?{_TYPE}?{_GAP}(?:=>|:=|=(?!=)|:(?![:/])|：|%3d)(?:\*\*(?= ))?{_GAP}"
)
# From one field of a record to the next. A tool that shows a file may number or mark its lines, and
# a title joins them.
_NEXT_FIELD = rf"(?:{_QUOTE}?,|{_QUOTE}|(?=[\s\\]))(?:[\s\d+>|→:-]|\\[nrt]){{0,80}}+{_QUOTE}?"
_NAME_FOLLOWS = r"[^\n]{1,200}+\n[ \t]{1,40}+name: [\w-]{0,40}?(?:password|secret|token|api_key)\b"
_SAME_COMMAND = r"(?:[^\n|;&]{0,200}? )??"
_BASE64 = r"[\w+/=%-]"

RULES = {
    # A name, and the value that it is given
    "assignment": Rule("db_password = X", labels.CUES, _REST_OF_NAME + _GIVEN, _labelled),
    "name and value as two fields": Rule(
        "- name: DB_PASSWORD\n  value: X",
        labels.CUES,
        rf"{_REST_OF_NAME}{_NEXT_FIELD}[a-z]{{0,12}}value{_GIVEN}",
        _labelled_literal,
    ),
    "value and name as two fields": Rule(
        "- value: X\n  name: DB_PASSWORD", ("value:",), rf" (?={_NAME_FOLLOWS})", _password
    ),
    "Terraform default": Rule(
        'variable "db_password" { default = "X"',
        labels.CUES,
        rf"""{_REST_OF_NAME}" \{{[^{{}}]{{0,200}}?default +=\ (?=")""",
        _labelled_literal,
    ),
    "YAML block": Rule(
        "password: |\n  X", labels.CUES, rf"{_REST_OF_NAME}: [|>]-?\r?\n {{1,40}}", _labelled
    ),
    "alone on the next line": Rule(
        "API key:\nX",
        labels.CUES,
        rf"{_REST_OF_NAME}: ?\r?\n{_GAP}(?=[^\s:]{{4,200}}+(?:\r?\n|$))",
        _labelled_in_prose,
    ),
    "property list": Rule(
        "<key>APIKey</key><string>X</string>",
        labels.CUES,
        rf"{_REST_OF_NAME}</key>\s{{0,40}}<string>",
        _labelled,
    ),
    "setter": Rule(
        'setPassword("X")',
        labels.CUES,
        r"""(?:word|)(?<!getpass)\((?=["'][^\s"']{0,60}\d)""",
        _labelled_literal,
    ),
    "keyword": Rule(':password "X"', ("pass",), r"""(?<=:pass)word (?=")""", _password),
    "user and password as a pair": Rule(
        "auth=('me', 'X')",
        ("auth",),
        r""" ?[=(]\ ?\(?["'][^\s"']{1,60}["'], ?(?=["'][^\s"']{1,100}["']\))""",
        _password,
    ),
    "name and value as two arguments": Rule(
        "define('DB_PASSWORD', 'X')",
        labels.CUES,
        rf"""{_REST_OF_NAME}["'], ?(?=["'][^\s"']{{0,60}}\d[^\s"']{{0,200}}["']\))""",
        _labelled_literal,
    ),
    "XML element": Rule(
        "<password>X</password>", labels.CUES, rf"{_REST_OF_NAME}>(?=[^<\n]{{1,200}}</)", _labelled
    ),
    "table row": Rule(
        "| password | X |", labels.CUES, rf"{_REST_OF_NAME} {{1,40}}\| {{1,40}}", _labelled_in_prose
    ),
    "sentence": Rule(
        "the password is X", labels.CUES, rf"{_REST_OF_NAME} (?:is:?|was|-) ", _labelled_in_prose
    ),
    "name and a random word": Rule(
        "ENV SECRET_KEY X",
        labels.CUES,
        rf"{_REST_OF_NAME} {{1,40}}(?={_QUOTE}?[a-z_+/-]{{0,40}}+\d)",
        _labelled_random,
    ),
    "Chinese, Japanese or Korean label": Rule(
        "密碼是X",
        (
            "密碼",
            "密码",
            "口令",
            "金鑰",
            "密鑰",
            "密钥",
            "令牌",
            "パスワード",
            "トークン",
            "비밀번호",
        ),
        r" ?[是為为はは는은:：=][:：]? ?(?=[!-~“「])",
        _password,
    ),
    # SQL
    "SQL password": Rule(
        "CREATE USER app PASSWORD 'X'", ("pass",), r"word +(?='[^\s'])", _password
    ),
    "SQL identification": Rule(
        "ALTER USER app IDENTIFIED BY 'X'",
        ("identified ",),
        r"""(?:with \w{1,40} )?by (?=["']|\w{1,60};)""",
        _password,
    ),
    "SQL password for a user": Rule(
        "SET PASSWORD FOR a = 'X'", ("pass",), r"word for \S{1,100} = (?=')", _password
    ),
    # Command lines
    "long flag": Rule(
        "tool --password X",
        ("--",),
        r"(?:[a-z]{1,20}-){0,2}(?:password|passphrase|token|api-key|secret) (?!-)",
        _password,
    ),
    "sshpass": Rule("sshpass -p X ssh db", ("pass",), r"(?<=sshpass) (?:-v )?-p ?", _password),
    "mysql": Rule(
        "mysql -u me -pX",
        ("mysql", "mariadb"),
        rf"[\w-]{{0,10}} {_SAME_COMMAND}-p(?![\s\d])",
        _password,
    ),
    "redis-cli": Rule("redis-cli -a X", ("redis-cli ",), rf"{_SAME_COMMAND}-a ", _password),
    "mongo and SQL Server": Rule(
        "mongosh -u me -p X",
        ("mongo", "sqlcmd"),
        rf"[a-z]{{0,10}} {_SAME_COMMAND}-p (?!-)",
        _password,
    ),
    "a word that takes a password": Rule(
        "keytool -storepass X",
        ("pass",),
        r"(?:(?<=-storepass)|(?<=-keypass)|(?<=requirepass)) ",
        _password,
    ),
    "htpasswd": Rule(
        "htpasswd -b file me X",
        ("pass",),
        r"(?<=htpass)wd -c?b[a-z]{0,3} \S{1,200} \S{1,60} ",
        _password,
    ),
    "sudo": Rule("echo X | sudo -S ls", ("echo ",), r"(?=\S{1,100} ?\| ?sudo -s )", _password),
    "chpasswd": Rule(
        "echo 'me:X' | chpasswd",
        ("echo ",),
        r"""["']?[\w-]{1,40}:(?=\S{1,100} ?\| ?(?:sudo )?chpasswd)""",
        _password,
    ),
    "login command": Rule(
        "docker login -u me -p X", (" login ",), rf"{_SAME_COMMAND}-p ", _password
    ),
    "curl's user": Rule(
        "curl -u me:X",
        (" -u", "--user"),
        r"""[ =]["']?(?!\d{1,10}:\d)[\w.@-]{1,100}:(?!/)""",
        _password,
    ),
    # HTTP
    "bearer token": Rule(
        "Bearer X",
        ("bearer ",),
        "",
        _matching(r"(?=[a-z]{0,40}+[^a-z\s]|[a-z]{20})[\w.~+/=-]{12,}"),
    ),
    "other authorisation": Rule(
        "Authorization: Basic X",
        ("auth",),
        rf"orization{_GIVEN}{_QUOTE}?(?:basic|token|bot|apikey) ",
        _matching(r"[\w.~+/=:-]{8,}"),
    ),
    "cookie": Rule(
        "Cookie: id=X",
        ("cookie",),
        rf"{_QUOTE}?: {_QUOTE}?(?=[\w.-]{{1,100}}=[^$<{{])",
        _matching(r"""[^\r\n"'\\]+"""),
    ),
    # The password may hold a / or an @, so it runs to the last @. A web address's :3000/@me is not
    # one.
    "password in a URL": Rule(
        "postgres://me:X@db",
        ("://",),
        r"(?:(?<=http://)|(?<=https://))[^\s/:]{0,200}+:(?!\d{1,5}/)|(?<!http://)(?<!https://)[^\s/:]{0,200}+:",
        _matching(r"""[^\s@"]{1,300}+(?:@[^\s/@"',?]{0,100}+){0,5}(?=@)"""),
    ),
    "Go's MySQL address": Rule("me:X@tcp(db)/shop", ("@tcp(",), "", _password_before),
    "token as a URL's user": Rule(
        "https://X@example.com/a.git",
        ("://",),
        r"(?=[a-z_-]{0,60}\d)",
        _matching(r"[\w-]{20,500}+(?=@|:[\w-]{0,20}@)"),
    ),
    "signed URL": Rule(
        "https://example.com/a?sig=X",
        ("sig=", "signature="),
        "",
        _matching(rf"(?=[^\d\s]{{0,40}}\d){_BASE64}{{20,}}"),
    ),
    "webhook": Rule(
        "https://hooks.slack.com/services/X",
        ("hooks",),
        r"(?:\.slack\.com/services|(?<=\.com/api/webhooks))/",
        _matching(r"[\w/-]+"),
    ),
    # Files of credentials
    ".netrc": Rule(
        "machine db login me password X",
        ("machine ",),
        r"\s{0,9}\S{1,200}\s{1,9}login\s{1,9}\S{1,200}\s{1,9}password\s{1,9}",
        _password,
    ),
    "private key": Rule(
        "-----BEGIN EC PRIVATE KEY-----\nX",
        ("-----begin ",),
        r"[a-z0-9 ]{0,30}private key(?: block)?-----",
        _private_key,
    ),
}


class _Search(NamedTuple):
    """The rules that share a cue.

    `any_lead` finds in one pass the places where some of them may apply.
    """

    any_lead: re.Pattern[str]
    leads: list[tuple[re.Pattern[str], Reader]]


_CUES = tuple(dict.fromkeys(cue for rule in RULES.values() for cue in rule.cues))
_ASCII_CUES = [(cue, cue.encode()) for cue in _CUES if cue.isascii()]
_OTHER_CUES = [cue for cue in _CUES if not cue.isascii()]


@cache
def _search_for(cue: str) -> _Search:
    rules = [rule for rule in RULES.values() if cue in rule.cues]
    any_lead = re.compile(f"{re.escape(cue)}(?={'|'.join(rule.lead for rule in rules)})")
    return _Search(any_lead, [(re.compile(rule.lead), rule.read) for rule in rules])


def secrets_in(text: str) -> Iterator[Span]:
    """Where each secret that a rule finds begins and ends."""
    # "İ" is the one letter that `lower` turns into two, which would shift every later position.
    lowered = text.replace("İ", "I").lower()
    # Bytes are searched faster than text with wide characters.
    narrow = lowered.encode("ascii", "replace")
    cues = [cue for cue, encoded in _ASCII_CUES if encoded in narrow]
    if not text.isascii():
        cues += [cue for cue in _OTHER_CUES if cue[0] in lowered]
    for cue in cues:
        search = _search_for(cue)
        position = 0
        while found := search.any_lead.search(lowered, position):
            position = found.end()
            for pattern, read in search.leads:
                lead = pattern.match(lowered, found.end())
                if lead and (span := read(text, found.start(), lead.end())):
                    position = max(position, span[1])
                    yield span
