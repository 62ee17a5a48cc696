"""What a name, such as DB_PASSWORD or apiKey, says about the value that it is given."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal

# password: nearly any value is a secret.
# token: parsers and language models have tokens too, so a word or a count is not one.
# key: tables and caches have keys too, so only a random value is one.
Kind = Literal["password", "token", "key"]

CUES = (
    "pass",
    "pw",
    "psk",
    "secret",
    "token",
    "key",
    "auth",
    "credential",
)  # every name that has a kind holds one
LONGEST_NAME = 80

# Each is searched for in a name's words, in lower case and joined by spaces. The first that is
# found decides.
_KINDS: tuple[tuple[Kind, str], ...] = (
    (
        "password",
        (
            r"pass "
            r"?(?:wor[dt]|wd|phrase|code)|secret|\bpsk|(?:api|access|private|secret|master|client) "
            r"?key"
        ),
    ),
    ("password", r"(?<=\w )(?:pass|pwd?)|(?:db|pg|ssh|user|admin|root|store|key|require)pass"),
    ("token", r"token|\b(?:pass|pwd?)"),
    ("key", r"key|\bauth|credentials?"),
)
# A later word that makes the value a fact about a secret, as in password_file.
_FACTS = set(
    """algorithm count dir endpoint env expires expiry field file header id label length
    limit max min mode name path policy prefix prompt ref size ttl type uri url""".split()
)
_TELLING_WORDS = (
    r"passw(?:or)?d|secret|credential|cookie|"
    r"\b(?:(?:api)?key|token|pass|pwd|pat|dsn|o?auth|login|providers?|oidc|base "
    r"url|headers?|profile|config dir|home)\b"
)


def words_of(name: str) -> str:
    """The words of a name in any style, in lower case and joined by spaces."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip()


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind | None:
    """The kind of secret that a name labels, if any."""
    words = words_of(name)
    for kind, pattern in _KINDS:
        found = re.search(rf"(?:{pattern})\d*\b", words)
        if found:
            later_words = words[found.end() :].split()
            if _FACTS.intersection(later_words):
                return None
            # DB_PASSWORD_PROD holds a password, but password_hint need not.
            return "token" if kind == "password" and later_words else kind
    return None


def names_a_secret(name: str) -> bool:
    """Whether a setting or a flag by this name would hold a credential, or say where one is
    sent.
    """
    return bool(re.search(_TELLING_WORDS, words_of(name)))
