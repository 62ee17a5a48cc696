"""What a failed request to a model says about the account.

These rules are the same for every vendor.

The ways to word a limit or a refusal are an open set. The ways to word a failure that is *not*
about the account (a throttle, a bad request) are few. So the status code gives the default, and the
lists of words make the exceptions.
"""

from __future__ import annotations

import re
from typing import Literal

from clikae.model.fuel import Observation

# limit: out of quota. account: the account itself is turned down. login: only its token is.
# unexplained: the service said no, and it is not clear why.
Cause = Literal["limit", "account", "login", "unexplained"]

_ABOUT_THE_REQUEST = (404, 408, 409, 413)

# The patterns are compiled on first use, since most readings meet no failure.
_NOT_THE_QUOTA = r"(?i)not your usage limit|temporarily limiting|(?:1M|long)[ _]context"
_OTHER_LIMITS = (
    r"(?i)(?:context|tokens?|(?<!daily )(?<!weekly )(?<!monthly )rate|retry|size|length|image|page)"
    r"[ _-]limit|e\.g\. check quota"
)
_QUOTA = (
    r"(?i)(?:hit|reached|exceeded|exhausted) (?:your|its) [\w'’ "
    r"-]{0,40}(?:limit|budget|quota|capacity)"
    r"|(?:usage|spend(?:ing)?|hour|session|daily|weekly|monthly|opus|sonnet)(?: rate)?[ "
    r"_-]limit|limit will reset"
    r"|(?:usage|balance|quota|budget|credits?)[ _-](?:has been |is "
    r")?(?:exhausted|exceeded|reached|depleted|insufficient|too low)"
    r"|out of (?:extra )?(?:usage|credits)|insufficient[ _](?:quota|balance|credits?)"
)
_ACCOUNT = (
    r"(?i)\b(?:account|organi[sz]ation|workspace|team|subscription|plan|seat|payment)\b(?:(?!token|session)[^.]){0,60}"
    r"(?:disabled|deactivated|suspended|banned|blocked|on hold|not eligible|has ended|past "
    r"due|failed|expired|lapsed"
    r"|deleted|terminated|cancell?ed|inactive)"
    r"|(?:disabled|deactivated)[ _](?:account|organi[sz]ation|workspace)|verify your "
    r"(?:account|identity)"
    r"|your access (?:was|has been|is) revoked|with your ChatGPT plan, upgrade|consumer "
    r"terms|terms of service"
)
_LOGIN = (
    r"(?i)please run /login|invalid api key|oauth token (?:has )?(?:expired|revoked)"
    r"|authentication (?:required|expired|failed|timed out)|please (?:sign|log) ?(?:back )?in"
)
_THROTTLE = (
    r"(?i)rate[ _-]?limit|too many (?:concurrent |requests|tokens)|slow "
    r"down|throttl|concurren|per (?:second|minute)"
    r"|overloaded|capacity|high (?:load|demand|traffic)|temporar|try again (?:shortly|in a "
    r"(?:moment|few))"
    r"|context limit|wait a (?:few|moment)|(?:retry|try again) (?:in|after) [\d.]+ "
    r"?(?:ms|s|seconds?)\b"
)
# What an engine or a service puts around the words of any 429. It says nothing of the cause.
_WRAPPER = (
    r"(?i)request rejected|rate_limit_error|api error|status code|no body|\berror\b"
    r'|"(?:type|message|request_id)"|req_\w+'
)
_ON_THE_WAY = r"(?i)cloudflare|<html|<!doctype|proxy error|allowlist"
# A fault in this one request.
_REQUEST = (
    r"(?i)\b(?:messages|input|tools|system)[.\[]\d|\b(?:content|prompt|context|model|image|pdf|thinking|schema)\b"
    r"|tool[ _](?:use|result|call)|max_tokens|encrypted|signature|invalid "
    r"(?:request\.|value|argument|param)"
    r"|too (?:long|large)|safety"
)


def cause_of(status: int | None, words: str) -> Cause | None:
    """Why a request failed, or None if the failure says nothing about the account.

    `status` is the HTTP status, if the service answered. `words` should leave out that status's
    standard name.
    """
    if (status is not None and not 400 <= status < 500) or re.search(_NOT_THE_QUOTA, words):
        return None
    if (
        status != 401
        and re.search(_QUOTA, re.sub(_OTHER_LIMITS, "", words))
        and status not in _ABOUT_THE_REQUEST
    ):
        return "limit"
    if re.search(_ACCOUNT, words) and status != 429:
        return "account"
    if status in _ABOUT_THE_REQUEST:
        return None
    if status == 401 or re.search(_LOGIN, words):
        return "login"
    if status == 402:
        return "limit"
    if status == 429:
        return None if _is_throttle(words) else "limit"
    if status is None or re.search(_ON_THE_WAY, words):
        return None
    if re.search(_REQUEST, words):
        # One model may be closed to the account, or all of them.
        return "unexplained" if status == 403 and "model" in words.lower() else None
    return "account" if status == 403 else "unexplained"


def _is_throttle(words: str) -> bool:
    """Whether a 429 will pass by itself. One that gives no reason at all is taken to."""
    reason = re.sub(_WRAPPER, "", words)
    return not re.search(r"[^\W\d_]", reason) or re.search(_THROTTLE, reason) is not None


def observation(cause: Cause, at: float, source: str, words: str) -> Observation:
    """The observation for a failure.

    An adapter adds what it knows of a limit's reset, window and model.
    """
    if cause == "limit":
        return Observation("limit", at, source, words=words)
    if cause == "unexplained":
        return Observation("failed", at, source, words=words)
    return Observation("refused", at, source, words=words, whole_account=cause == "account")
