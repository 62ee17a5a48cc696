"""Masking what is likely to be a secret. It goes by shape and by label, so it can miss some."""

from __future__ import annotations

import re
from collections.abc import Iterator

MASK = "[masked]"

_LABEL = r"(?i:passw(?:or)?d|passphrase|secret|token|(?:api|access|private|secret)[_-]?key|key[_-]base|client-key-data)"
# These label ordinary things too, so the value has to look random.
_WEAK_LABEL = r"(?i:[_-]key|(?<![a-z])auth)"
_RANDOM = r"(?=[\w+/-]{0,60}\d[A-Za-z](?![a-z]{4}))[\w+/=.-]{12,}"
_TELLING_WORDS = (
    r"passw(?:or)?d|secret|credential|cookie|"
    r"\b(?:(?:api)?key|token|pass|pwd|pat|dsn|o?auth|login|providers?|oidc|base url|headers?|profile|config dir|home)\b"
)
_OPAQUE = r"(?<![\w-])(?=[\w-]*\d)(?=[\w-]*[A-Za-z])(?:\w{24,}|[0-9a-f-]{36}|(?=[\w-]*[A-Z])[\w-]{24,})"
_IS = r"""\\?["']? ?(?:=>|[=:]) ?"""
# As code has it: after a subscript or a type, or lined up.
_ASSIGNED = (
    r"""\\?["']?\]?(?::? [\w&\[]{0,20}[Ss]tr(?:ing)?\]?(?: \| None)?(?= ?=))?"""
    r"[ \t]{0,40}(?:=>|:=|[=:])[ \t]{0,40}"
)
_CODE = r"[$<{\[(]|[\w.]+[(\[]|[A-Za-z_]\w*\.[A-Za-z_]|(?:\d+|string|boolean|number)\b(?!\S*\w)"

_LABEL_CUES = "passw passphrase secret token key"

# A pattern is only tried on text that has one of its cues, in any case: looking for those is far quicker.
# Where a pattern has a group, that is the label in front of the secret, and it stays.
_SHAPES = (
    (
        "-----begin",
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?s:.*?)"
        r"(?:-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|\Z)",
    ),
    (
        "sk- rk- xai- glpat- xox xapp- pypi- pplx- tskey-",
        r"\b(?:sk|rk|xai|glpat|xox[a-z]|xapp|pypi|pplx|tskey)-[\w-]{16,}",
    ),
    (
        "ghp_ gho_ ghu_ ghs_ ghr_ pat_ npm_ hf_ whsec_ gsk_ dop_ lin_api k_live k_test",
        r"\b(?:gh[pousr]|github_pat|npm|hf|whsec|gsk|dop_v1|shpat|lin_api|[sr]k_(?:live|test))_\w{16,}",
    ),
    ("akia asia aiza ya29.", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{30,}|\bya29\.[\w-]{20,}"),
    (
        "sg. hvs. gocspx- age-secret",
        r"\bSG\.[\w-]{16,}\.[\w-]{16,}|\bhvs\.[\w-]{20,}|\bGOCSPX-[\w-]{20,}|\bAGE-SECRET-KEY-1\w+",
    ),
    ("sbp_ r8_ ntn_", r"\b(?:sbp|r8|ntn)_[A-Za-z0-9]{30,}"),
    ("atatt sntrys_ dckr_pat_ 1//0", r"\b(?:ATATT|sntrys_|dckr_pat_|1//0)[\w+/=-]{20,}"),
    ("dapi sk key-", r"\b(?:dapi|SK|key-)[0-9a-f]{32}\b"),
    (":aa", r"\d{8,12}:AA[\w-]{30,}"),
    ("accountkey= sig=", r"(\bAccountKey=|[?&;]sig=)[\w%+/=]{20,}"),
    ("eyj", r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    ("slack.com discord", r"(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]+"),
    (
        "bearer authorization",
        r"""(?i)(\b(?:bearer|authorization\\?["']?: \\?["']?(?:basic|token)) )(?=[a-z]*[^a-z\s])[\w.~+/=-]{12,}""",
    ),
    ("cookie", r"""(?i)(\bcookie\\?["']?: \\?["']?)[\w.-]{1,100}=(?![$<{])[^\r\n"'\\]+"""),
    ("://", r"""(://[^\s/:@]{0,200}:)[^\s/@]{1,500}(?:@[^\s/@"',?]{0,100}){0,5}(?=@)"""),
    ("://", r"(://)(?=[A-Za-z_-]{0,60}\d)[\w-]{20,500}(?=@|:@|:x-oauth-basic@|:\[masked\]@)"),
    ("pwd=", r"""(; ?(?i:pwd)=|\bPwd=)(?![$<{/])[^;\s"']{3,}"""),
    ('auth" auth\\ _auth', r"""("auth\\?": ?\\?"|\b_auth ?= ?"?)(?=[a-z]{0,60}[A-Z\d])[A-Za-z\d+/]{12,}=*"""),
    ("aws_se", r"(\baws_(?:secret_access_key|session_token) )[\w+/=]{20,}"),
    ("machine", r"(\bmachine\s{1,9}\S{1,200}\s{1,9}login\s{1,9}\S{1,200}\s{1,9}password\s{1,9})(?![$<])\S+"),
    (_LABEL_CUES, rf"(<[\w:-]{{0,30}}{_LABEL}>)(?![${{\[\s])[^<\n]{{4,200}}(?=</)"),
    ("-u mysql", r"""((?: -u| --user) ["']?[\w.@-]{1,100}:|\bmysql\w{0,10} (?:[^\n]{0,100} )?-p)[^\s"'$]{3,}"""),
    (
        "key= key_ pass= pass_ password secret token",
        r"""(\b(?:[A-Z0-9]{1,30}_){0,5}(?:KEY|PASS|PASSWORD|SECRET|TOKEN)(?:_[A-Z]{1,30})?=["']?)(?![$<])[^\s"']{6,}""",
    ),
    (_LABEL_CUES, rf"""({_LABEL}{_ASSIGNED}\\?["'])(?![$<{{\[])[^"'\\\n]{{4,200}}"""),
    (_LABEL_CUES, rf"""({_LABEL}{_IS})(?!{_CODE}|>)[^\s"'\\]{{6,}}"""),
    (
        f"{_LABEL_CUES} auth",
        rf"""((?:{_LABEL}|{_WEAK_LABEL}){_ASSIGNED}(?:\\?["'])?|\bpassword )(?!{_CODE}){_RANDOM}""",
    ),
    (
        "password passphrase --token --api-key --secret",
        r"(?i)(--(?:password|token|api-key|secret) |\b(?:password|passphrase) is )(?=\S*[^a-z\s.,])[^\s$-]\S{5,}",
    ),
)


def _shapes_for(text: str) -> list[str]:
    lowered = text.lower()
    return [shape for cues, shape in _SHAPES if any(cue in lowered for cue in cues.split())]


def masked(text: str) -> str:
    for shape in _shapes_for(text):
        text = re.sub(shape, lambda found: "".join(found.groups()) + MASK, text)
    return text


def secrets_in(text: str) -> Iterator[tuple[int, int]]:
    """Where each begins and ends. They may overlap."""
    for shape in _shapes_for(text):
        yield from (
            (found.end(1) if found.lastindex else found.start(), found.end()) for found in re.finditer(shape, text)
        )


def labels_a_secret(name: str, value: str) -> bool:
    weak = f"|{_WEAK_LABEL}" if re.fullmatch(_RANDOM, value) else ""
    return bool(re.search(rf"(?:{_LABEL}|(?i:^authorization|^cookie){weak})$", name[-40:]))


def names_a_secret(name: str) -> bool:
    """Whether a setting or a flag by this name would hold a credential, or say where one is sent."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()
    return bool(re.search(_TELLING_WORDS, words))


def looks_secret(text: str) -> bool:
    """Wider than `masked`: it costs only a question, or a value left unshared."""
    labels = re.findall(r"""([A-Za-z][\w-]{0,60})["']?[=:](?!//)""", text)
    in_url = re.search(r"://[^/\s]*@|://\S*\?\S*=", text)
    return bool(in_url or re.search(_OPAQUE, text) or any(map(names_a_secret, labels)) or masked(text) != text)
