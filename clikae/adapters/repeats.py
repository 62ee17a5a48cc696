"""Noticing a record that a file holds more than once."""

from __future__ import annotations

import hashlib

from clikae.model.json_access import Record
from clikae.system.sealed import canonical


def is_repeat(memo: Record, *identity: object) -> bool:
    """Whether a record with this identity was seen before.

    `memo` remembers it, in a form that JSON can keep.
    """
    key = hashlib.blake2b(canonical(identity), digest_size=8).hexdigest()
    seen = memo.setdefault("seen", {})
    if key in seen:
        return True
    seen[key] = 0
    return False
