"""Masking what is likely to be a secret. It goes by shape, so it can miss some."""

from __future__ import annotations

import re

MASK = "[masked]"

# Where a pattern has a group, that is the label in front of the secret, and it stays.
_SHAPES = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)",
    r"\b(?:sk|rk|xai|glpat|xox[a-z]|xapp|pypi)-[\w-]{16,}",
    r"\b(?:gh[pousr]|github_pat|npm|hf|whsec|[sr]k_(?:live|test))_\w{16,}",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{30,}|\bya29\.[\w-]{20,}",
    r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"(?i)(\b(?:bearer|authorization: basic) )(?=[a-z]*[^a-z\s])[\w.~+/=-]{12,}",
    r"(://[^\s/:@]{0,200}:)[^\s/@]{1,500}(?=@)",
    r"""(?i)((?:passw(?:or)?d|passphrase|secret|token|(?:api|access|private|secret)[_-]?key)\\?["']?\s?[=:]\s?\\?["']?)"""
    r"""(?![$<{\[(]|[\w.]+[(\[])[^\s"'\\,;&]{6,}""",
    r"(?i)(--(?:password|token|api-key|secret) |\b(?:password|passphrase) is )(?=\S*[^a-z\s.,])[^\s$-]\S{5,}",
)


def masked(text: str) -> str:
    for shape in _SHAPES:
        text = re.sub(shape, lambda found: "".join(found.groups()) + MASK, text)
    return text
