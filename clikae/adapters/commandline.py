"""Telling an engine's flags from its prompt."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from clikae.text.message import Message

_MAX_ARGUMENT_BYTES = 2**17 - 1  # Linux takes no longer one
# grok's -p also stands alone when clikae is to add the prompt.
_VALUE_IS_OPTIONAL = ("-r", "--resume", "-p", "--single")


class Words(NamedTuple):
    """A command line, split into its flags and its other words."""

    flags: list[list[str]]  # each with its values
    positionals: list[str]

    def has(self, names: Collection[str]) -> bool:
        """Whether any of these flags is given."""
        return any(flag[0].partition("=")[0] in names for flag in self.flags)

    def value(self, names: Collection[str]) -> str | None:
        """The value of the last of these flags. It is empty if the flag has none."""
        for flag in reversed(self.flags):
            name, _, joined_value = flag[0].partition("=")
            if name in names:
                return flag[1] if len(flag) > 1 else joined_value
            if flag[0][:2] in names:  # a short flag with its value attached
                return flag[0][2:]
        return None

    def without(self, names: Collection[str] = ()) -> list[str]:
        """The flags, in order, less these."""
        kept = (
            flag
            for flag in self.flags
            if {flag[0].partition("=")[0], flag[0][:2]}.isdisjoint(names)
        )
        return [word for flag in kept for word in flag]


def split(
    args: Sequence[str],
    switches: Collection[str],
    texts: Collection[str] = (),
    lists: Collection[str] = (),
) -> Words:
    """`switches` take no value, `texts` take any, and `lists` take all up to the next flag.

    Any other flag takes the next word unless that looks like prose, so that newer flags work too.
    """
    words = Words([], [])
    rest = list(args)
    while rest:
        word = rest.pop(0)
        if word == "--":
            return Words(words.flags, words.positionals + rest)
        if not word.startswith("-") or word == "-":
            words.positionals.append(word)
            continue
        flag = [word]
        words.flags.append(flag)
        if word in texts and word not in _VALUE_IS_OPTIONAL and rest:
            flag.append(rest.pop(0))  # even if it starts with a dash
            continue
        if word[:2] in texts and len(word) > 2:  # its value is attached
            continue
        while rest and not rest[0].startswith("-") and word not in switches and "=" not in word:
            if word not in lists and (
                len(flag) > 1 or (word not in texts and len(rest[0].split()) > 1)
            ):
                break
            flag.append(rest.pop(0))
    return words


def joined(prompt: str, additions: Sequence[str]) -> str:
    """clikae's prompt, followed by any that the user gave as well."""
    return "\n\n".join([prompt, *(f"The user adds: {text}" for text in additions)])


def why_no_argument(engine: str, word: str) -> str | None:
    """The limit on a prompt that must be an argument, if this one is past it."""
    if "\0" in word or len(os.fsencode(word)) > _MAX_ARGUMENT_BYTES:
        return Message("prompt_is_an_argument", engine=engine, max_bytes=_MAX_ARGUMENT_BYTES)
    return None
