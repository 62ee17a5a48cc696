"""Masking what is likely to be a secret. It goes by shape and by label, so it can miss some."""

from __future__ import annotations

import re
from collections.abc import Iterator

MASK = "[masked]"

_LABEL = r"(?i:passw(?:or)?d|passphrase|secret|token|(?:api|access|private|secret)[_-]?key)"
_TELLING_WORDS = (
    r"passw(?:or)?d|secret|credential|cookie|"
    r"\b(?:(?:api)?key|token|pass|pwd|pat|dsn|o?auth|login|providers?|oidc|base url|headers?|profile|config dir|home)\b"
)
_OPAQUE = r"(?<![\w-])(?=[\w-]*\d)(?=[\w-]*[A-Za-z])(?:\w{24,}|[0-9a-f-]{36}|(?=[\w-]*[A-Z])[\w-]{24,})"
_IS = r"""\\?["']? ?(?:=>|[=:]) ?"""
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
    ("sk- rk- xai- glpat- xox xapp- pypi-", r"\b(?:sk|rk|xai|glpat|xox[a-z]|xapp|pypi)-[\w-]{16,}"),
    (
        "ghp_ gho_ ghu_ ghs_ ghr_ pat_ npm_ hf_ whsec_ gsk_ dop_ lin_api k_live k_test",
        r"\b(?:gh[pousr]|github_pat|npm|hf|whsec|gsk|dop_v1|shpat|lin_api|[sr]k_(?:live|test))_\w{16,}",
    ),
    ("akia asia aiza ya29.", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{30,}|\bya29\.[\w-]{20,}"),
    (
        "sg. hvs. gocspx- age-secret",
        r"\bSG\.[\w-]{16,}\.[\w-]{16,}|\bhvs\.[\w-]{20,}|\bGOCSPX-[\w-]{20,}|\bAGE-SECRET-KEY-1\w+",
    ),
    ("accountkey=", r"(\bAccountKey=)[\w+/=]{20,}"),
    ("eyj", r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    ("slack.com discord.com", r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w/-]+"),
    ("bearer authorization:", r"(?i)(\b(?:bearer|authorization: basic) )(?=[a-z]*[^a-z\s])[\w.~+/=-]{12,}"),
    ("://", r"(://[^\s/:@]{0,200}:)[^\s/@]{1,500}(?=@)"),
    ("-u mysql", r"""((?: -u| --user) ["']?[\w.@-]{1,100}:|\bmysql\w{0,10} (?:[^\n]{0,100} )?-p)[^\s"'$]{3,}"""),
    (
        "key= key_ pass= pass_ password secret token",
        r"""(\b(?:[A-Z0-9]{1,30}_){0,5}(?:KEY|PASS|PASSWORD|SECRET|TOKEN)(?:_[A-Z]{1,30})?=["']?)(?![$<])[^\s"']{6,}""",
    ),
    (_LABEL_CUES, rf"""({_LABEL}{_IS}\\?["'])(?![$<{{\[])[^"'\\\n]{{4,200}}"""),
    (_LABEL_CUES, rf"""({_LABEL}{_IS})(?!{_CODE}|>)[^\s"'\\]{{6,}}"""),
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


def labels_a_secret(name: str) -> bool:
    return bool(re.search(rf"(?:{_LABEL}|(?i:^authorization|^cookie))$", name[-40:]))


def names_a_secret(name: str) -> bool:
    """Whether a setting or a flag by this name would hold a credential, or say where one is sent."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()
    return bool(re.search(_TELLING_WORDS, words))


def looks_secret(text: str) -> bool:
    """Wider than `masked`: it costs only a question, or a value left unshared."""
    labels = re.findall(r"""([A-Za-z][\w-]{0,60})["']?[=:](?!//)""", text)
    in_url = re.search(r"://[^/\s]*@|://\S*\?\S*=", text)
    return bool(in_url or re.search(_OPAQUE, text) or any(map(names_a_secret, labels)) or masked(text) != text)
