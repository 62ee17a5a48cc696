"""Reading claude's screen to tell whether a paste is safe.

Its status file also says idle in shell mode, in a search and in the transcript view.
"""

from __future__ import annotations

import re
from typing import Literal

from clikae.model.plain_text import printable

# Dim text, perhaps under the cursor.
_HINT = re.compile(r"(?:\x1b\[7m.)?(?:\x1b\[[0-9;]*m)*?\x1b\[(?:0;)?2m.*")


def state(cursor_row: int, lines: list[str]) -> Literal["empty", "draft", "elsewhere"]:
    rules = [row for row, line in enumerate(lines) if printable(line).startswith("──")]
    if len(rules) < 2 or not rules[-2] < cursor_row < rules[-1]:
        return "elsewhere"
    text = "".join(
        printable(_HINT.sub("", line)) for line in lines[rules[-2] + 1 : rules[-1]]
    ).strip()
    return "empty" if text == "❯" else "draft" if len(text) > 1 and text[0] in "❯!" else "elsewhere"
