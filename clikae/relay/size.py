"""How many tokens a carry sends, and what a brief would send instead."""

from __future__ import annotations

from typing import NamedTuple

from clikae.model import formatting
from clikae.model.session import Session
from clikae.store.fleet import Fleet
from clikae.system import log
from clikae.text.errors import ClikaeError
from clikae.text.message import Message
from clikae.text.phrase import joined

_BYTES_IN_A_TOKEN = 4  # about, for English and for code


class CarrySize(NamedTuple):
    """Estimates, in tokens. Each is None if it is not known."""

    context: int | None = None  # the whole conversation
    brief: int | None = None
    most_imported: int = 0

    def in_words(self, mechanism: str) -> str:
        """Empty if there is nothing to say."""
        context = formatting.tokens(self.context or 0)
        brief = formatting.tokens(self.brief or 0)
        if mechanism == "brief" and self.brief and self.context:
            return Message("brief_sends_instead", brief=brief, context=context)
        if mechanism == "brief" and self.brief:
            return Message("brief_sends", brief=brief)
        if not self.context or mechanism not in ("resume", "import"):
            return ""
        if mechanism == "import":
            context = formatting.tokens(min(self.context, self.most_imported))
        again = Message("sends_again", context=context)
        if not self.brief:
            return again
        return joined(" ", (again, Message("brief_would_send", brief=brief)))


def of(fleet: Fleet, session: Session) -> CarrySize:
    from clikae.relay import brief, brief_delivery

    size = CarrySize(session.context_tokens, None, fleet.settings.import_bytes // _BYTES_IN_A_TOKEN)
    with log.ignoring(ClikaeError, OSError):  # a carry that needs the brief says what is wrong
        text = brief.brief_of(session, brief_delivery.budget(fleet))
        return size._replace(brief=len(text.encode()) // _BYTES_IN_A_TOKEN)
    return size
