"""Text that remembers how it was made, so that a screen can show it in another language."""

from __future__ import annotations

from collections.abc import Iterable


class Phrase(str):
    """A label, or a few words with no code of their own. A sentence is a `Message`.

    As a string it is the English text, which is what JSON, pipes and stored files get.
    """

    template: str
    parameters: dict[str, object]

    def __new__(cls, template: str, /, **parameters: object) -> Phrase:
        phrase = super().__new__(cls, template.format(**parameters))
        phrase.template = template
        phrase.parameters = parameters
        return phrase

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, object]]:
        """Lets `copy` and `pickle` make one."""
        return (self.template,), self.parameters


def joined(separator: str, parts: Iterable[str | None]) -> Phrase:
    """The parts that are not empty, joined in a way that lets each still be translated."""
    named = {f"part{number}": part for number, part in enumerate(filter(None, parts))}
    return Phrase(separator.join(f"{{{name}}}" for name in named), **named)
