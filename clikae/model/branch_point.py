"""Where a branch leaves its source, in terms that an adapter can find in the records."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

from clikae.model.conversation import Step


class PathRewrite(NamedTuple):
    """Replaces one folder's path with another's, wherever text spells it out."""

    old: str
    new: str

    def applied(self, value: Any) -> Any:
        if isinstance(value, str) and self.old in value:
            # A path may follow an escaped line end, in JSON inside a string.
            whole_path = rf"(?:(?<![\w.-])|(?<=\\[nt])){re.escape(self.old)}(?![\w-]|\.\w)"
            return re.sub(whole_path, lambda _: self.new, value)
        if isinstance(value, list):
            return list(map(self.applied, value))
        if isinstance(value, dict) and "signature" not in value:
            # Signed reasoning must stay as it is.
            return {key: self.applied(item) for key, item in value.items()}
        return value


class BranchPoint(NamedTuple):
    """Where a branch is cut, and its patches, in terms of the source's records."""

    title: str
    cwd: str
    move: PathRewrite | None
    steps: Sequence[Step]  # those up to the cut, as they were recorded
    last: int  # the origin of the last of them
    following: float  # and of the first step after it
    rewound: Set[int]
    repeated: Set[int]
    # By origin: a prompt's or a reply's new text, or None to drop it.
    texts: Mapping[int, str | None]
    # By id: each call that is kept, with its new result if it has one.
    calls: Mapping[str | None, str | None]

    def moved(self, value: Any) -> Any:
        return self.move.applied(value) if self.move else value


class NotNativeError(Exception):
    """The engine's own records cannot be cut there. An import still can."""
