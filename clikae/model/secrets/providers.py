"""Keys and tokens that are known by their own shape, whatever stands beside them.

A pattern may fail only within a fixed number of characters: what is unbounded in it comes last, and
always matches. That keeps the search linear. A key is at least `_SHORTEST_KEY` long, and is made of
`_KEY_CHARACTERS`.
"""

from __future__ import annotations

import re
import string
from collections.abc import Iterator
from functools import cache, lru_cache

from clikae.model.secrets.values import Span, looks_random

_ALNUM = "[A-Za-z0-9]"

# Each pattern is a key's beginning. The letters, digits, dashes and underscores that follow are
# masked with it.
KEYS = {
    # AI services
    "Anthropic, OpenAI and OpenRouter": r"sk-(?:ant|proj|svcacct|admin|or-v1)-[\w-]{12}",
    # Words such as "task" end like this prefix. After a letter, only an unbroken run is taken for a
    # key.
    "other sk- keys": rf"sk-(?:{_ALNUM}{{16}}|(?<![A-Za-z]sk-)(?=[\w-]{{0,24}}[A-Z\d])[\w-]{{16}})",
    "other rk- keys": rf"rk-{_ALNUM}{{20}}",
    "xAI and Perplexity": rf"(?:xai|pplx)-{_ALNUM}{{16}}",
    "Groq and Hugging Face": rf"(?:gsk|hf)_{_ALNUM}{{16}}",
    "Replicate": rf"r8_{_ALNUM}{{30}}",
    # Clouds
    "AWS access key": r"A[KS]IA[A-Z0-9]{16}",
    "Amazon Bedrock": r"ABSK[\w+/=]{60,}",
    "Google API key": r"AIza[\w-]{30}",
    "Google access token": r"ya29\.[\w.-]{19,}[\w-]",
    "Google API key, newer form": r"AQ\.Ab8[\w-]{30}",
    "Google client secret": r"GOCSPX-[\w-]{20}",
    "Google refresh token": r"1//0[\w-]{20}",
    "DigitalOcean": rf"do[opr]_v1_{_ALNUM}{{16}}",
    "Databricks": r"dapi[0-9a-f]{32}",
    "Supabase": rf"sbp_{_ALNUM}{{30}}|sb_secret_[\w-]{{20}}",
    "Fly.io": r"fm[12][ar]?_[\w+/=]{60,}",
    "HCP Terraform": r"\.atlasv1\.[\w-]{40}",
    "Pulumi": r"pul-[0-9a-f]{40}",
    "PlanetScale": r"pscale_(?:tkn|pw|oauth)_[\w.-]{30}",
    "New Relic": r"NR(?:AK|II|JS)-[\w-]{19}",
    "Netlify": rf"nfp_{_ALNUM}{{36}}",
    "Tailscale": r"tskey-[\w-]{16}",
    # Code and packages
    "GitHub": rf"gh[pousr]_{_ALNUM}{{16}}|github_pat_\w{{16}}",
    "GitLab": r"gl(?:pat|ptt|rt|dt|cbt|ft|imt|oas|soat|agent)-[\w-]{16}[\w.-]*[\w-]",
    "npm": rf"npm_{_ALNUM}{{16}}",
    "RubyGems": r"rubygems_[0-9a-f]{48}",
    "PyPI": r"pypi-Ag[\w-]{14}",
    "Docker Hub": r"dckr_pat_[\w-]{20}",
    "Sentry": r"sntry[su]_[\w+/=-]{20,}",
    "Atlassian": r"ATATT[\w+/=-]{20,}",
    "Grafana": rf"glsa_{_ALNUM}{{32}}",
    "Postman": r"PMAK-[0-9a-f]{24}",
    "Linear": rf"lin_api_{_ALNUM}{{16}}",
    "Notion": rf"ntn_{_ALNUM}{{30}}",
    # Messages and payments
    "Slack": r"xox(?:e\.xox)?[a-z]-[\w-]{16}|xapp-[\w-]{16}",
    "Telegram bot": r"\d{8,12}:AA[\w-]{30}",
    "SendGrid": r"SG\.[\w-]{16,40}\.[\w-]{16}",
    "Mailgun": r"key-[0-9a-f]{32}",
    "Twilio": r"SK[0-9a-f]{32}",
    "Stripe": rf"[sr]k_(?:live|test)_{_ALNUM}{{16}}|whsec_{_ALNUM}{{16}}",
    "Square": r"sq0(?:atp|csp)-[\w-]{22}",
    "Shopify": rf"shp(?:at|ss|ca|pa)_{_ALNUM}{{16}}",
    # Stores of secrets, and open formats
    "Vault": r"hv[sb]\.[\w-]{20}",
    "Doppler": rf"dp\.[a-z]{{2,5}}\.(?:[\w-]{{1,35}}\.)?{_ALNUM}{{40}}",
    "1Password": r"ops_eyJ[\w+/=]{40,}",
    "age": r"AGE-SECRET-KEY-1\w{8}",
    "JSON web token": r"eyJ[\w-]{8,600}+\.[\w-]{8,}+(?:\.[\w-]++){0,3}",
}
# These prefixes begin ids and digests, which look like keys and are not.
_NOT_KEYS = set(
    """acct call ch chatcmpl cmpl ctc cus evt fc file id item md5 msg org pi price prod
    proj req resp rs run sha1 sha256 sha384 sha512 srvtoolu sub thread tool toolu
    tooluse txn user ws""".split()
)
_SHORTEST_UNLISTED_KEY = 24

_SHORTEST_KEY = 19
_KEY_CHARACTERS = (string.ascii_letters + string.digits + "_-.:/+=").encode()
_AS_X_OR_SPACE = bytes(ord("x" if byte in _KEY_CHARACTERS else " ") for byte in range(256))


def keys_in(text: str) -> Iterator[Span]:
    """Where each key begins and ends."""
    for start, end in _long_words(text):
        # The same paths come up again and again. A very long word is not worth remembering.
        search = _keys_in_short_word if end - start < 200 else _keys_in_word
        for key_start, key_end in search(text[start:end]):
            yield start + key_start, start + key_end


def _keys_in_word(word: str) -> list[Span]:
    listed, sign_of_unlisted, name = _patterns()
    spans = [found.span() for found in listed.finditer(word)]
    if len(word) >= _SHORTEST_UNLISTED_KEY and sign_of_unlisted.search(word):
        spans += [found.span() for found in name.finditer(word) if _is_unlisted_key(found[0])]
    return spans


_keys_in_short_word = lru_cache(maxsize=1024)(_keys_in_word)


def _is_unlisted_key(word: str) -> bool:
    """No list of providers is complete.

    Most keys are a short prefix, a separator, and a long random run.
    """
    prefix, *parts = re.split("[_-]", word[:300].lstrip("_-"))
    if not (2 <= len(prefix) <= 12 and prefix[0].isalpha()) or prefix.lower() in _NOT_KEYS:
        return False
    for run in parts:
        # A run that is all lower or all upper case may be a hash in the name of a file or an image.
        # Those mostly follow a dash, so such a run must be longer, in a word with no dash.
        is_one_case = run.islower() or run.isupper()
        is_long = len(run) >= 32 and "-" not in word if is_one_case else len(run) >= 16
        if is_long and looks_random(run):
            return len(word) >= _SHORTEST_UNLISTED_KEY
    return False


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """For a listed key, for a sign of an unlisted one, and for a name that could be one."""
    listed = re.compile(rf"(?:{'|'.join(KEYS.values())})[\w-]*", re.ASCII)
    return listed, re.compile(rf"[_-]{_ALNUM}{{16}}"), re.compile(r"[\w-]+", re.ASCII)


def _long_words(text: str) -> Iterator[Span]:
    """The stretches that are long enough to hold a key.

    Finding them is many times quicker than any pattern.
    """
    # One byte for each character.
    outline = text.encode("ascii", "replace").translate(_AS_X_OR_SPACE) + b" "
    long_word = b"x" * _SHORTEST_KEY
    end = 0
    while (start := outline.find(long_word, end)) >= 0:
        end = outline.find(b" ", start)
        yield start, end
