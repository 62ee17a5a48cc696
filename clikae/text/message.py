"""A message for the user, made from a code and its parameters."""

from __future__ import annotations


class Message(str):
    """A sentence from the catalogue.

    As a string it is the English text, which is what JSON and stored files hold. It also keeps its
    code and parameters, so that code can tell what it is, and a front end can reword it.
    """

    code: str
    parameters: dict[str, object]

    def __new__(cls, code: str, /, **parameters: object) -> Message:
        text, _ = words_for(code)
        message = super().__new__(cls, text.format(**parameters))
        message.code = code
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
