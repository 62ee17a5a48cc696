"""A message for the user, made from a code and its parameters."""

from __future__ import annotations

from clikae.text.phrase import Phrase


class Message(Phrase):
    """A sentence from the catalogue. It keeps its code, so that code can tell what it is."""

    code: str

    def __new__(cls, code: str, /, **parameters: object) -> Message:
        template, _ = words_for(code)
        message = str.__new__(cls, template.format(**parameters))
        message.code = code
        message.template = template
        message.parameters = parameters
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, object]]:
        """Lets `copy` and `pickle` make one."""
        return (self.code,), self.parameters


def words_for(code: str) -> tuple[str, str]:
    """The templates for a code: its text, and its next step or an empty string."""
    from clikae.text.catalogue import look_up  # most launches have nothing to say

    words = look_up(code)
    return (words, "") if isinstance(words, str) else words
