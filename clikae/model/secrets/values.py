"""Reading the value after a label, and telling a secret from code, prose and placeholders."""

from __future__ import annotations

import re
from typing import NamedTuple

from clikae.model.secrets.labels import Kind, kind_of

Span = tuple[int, int]

# Only this many characters of a value are examined. Scanning every rejected value to its end would
# take quadratic time.
_JUDGED_LENGTH = 200
_SHORTEST_VALUE = 4

_OPENING_QUOTE = re.compile(r"""(?:N'|\\?["'`]|[“‘「])(?![\s,;)+])""")
_CLOSING_QUOTES = {"N'": "'", "“": "”", "‘": "’", "「": "」"}
# Up to a space, a quote, a closing tag, the next field of a query or connection string, or Chinese
# or Japanese text.
_BARE_VALUE = re.compile(
    r"""(?:(?!</|%26|[&;][A-Za-z][\w ]{0,30}=)[^\s"'`\\\u3000-\u9fff\uff00-\uffef])++"""
)
_PLACEHOLDER = re.compile(
    r"""
      \$(?:[{(]|[A-Z_][A-Z\d_]*\b|[a-z_][A-Za-z_]*\b)   # $NAME, ${name} or $(command)
    | [<\[][\w /.-]*(?:[>\]]|$) | \#?\{[{\w\ ]          # <your key>, [masked], {name} or {{ name }}
    | %(?:\(\w+\)s|\w+%)                                # %(name)s or %NAME%
    | (?i:your|insert|replace)[ _-]                     # your-key-here
    | [\w-]{0,12}?(?:\*{3,}|\.{3}|…|•+|[xX]{4,})$       # ****, sk-... or xxxx
    | (?i:password|secret|token)$
    | !(?:secret|vault|ref|env)$                        # a YAML tag
    | [\^~]\d+\.\d+\.\d+                                # a package's version
    """,
    re.VERBOSE,
)
_CALL_OR_INDEX = re.compile(
    r"[(\[{!*&]*(?:[A-Za-z_][\w.:]*+(?:[(\[]|<[A-Za-z]|->|\?\.))|[(\[{][A-Za-z_]*(?:,|$)"
)
_FILE_PATH = re.compile(r"(?:~|\.{0,2})/[\w.-]+/|~/|\./")
_DOTTED_NAME = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+")
_COMMON_VARIABLE_NAMES = set(
    """args body cfg cls conf config creds ctx data env event form input local options
    opts os params payload process props req request self settings state this url user
    var""".split()
)
_NON_SECRET_WORDS = set(
    """async await boolean bool bytes changed correct empty expired false hidden
    incorrect invalid missing none null number optional required string text true
    undefined unknown unset valid value wrong""".split()
)


class Value(NamedTuple):
    """The value that follows a label, and where it stands in the text."""

    start: int
    end: int
    text: str
    is_quoted: bool


def value_at(text: str, position: int) -> Value | None:
    """The quoted or bare value that begins there. A long bare one is cut short: see `full_span`."""
    quote = _OPENING_QUOTE.match(text, position)
    if quote:
        position = quote.end()
        line = text[position : position + _JUDGED_LENGTH].partition("\n")[0]
        # Inside plain quotes, \" does not close the value. Blank out escapes, keeping the length.
        if not quote[0].startswith("\\"):
            line = line.replace("\\\\", "__").replace("\\" + quote[0], "__")
        length = line.find(_CLOSING_QUOTES.get(quote[0], quote[0]))
        if length >= 0:
            return Value(position, position + length, text[position : position + length], True)
    bare = _BARE_VALUE.match(text, position, position + _JUDGED_LENGTH)
    if not bare:
        return None
    word = bare[0] if bare[0].endswith("...") else bare[0].rstrip(".,;:)}")
    return Value(position, position + len(word), word, False)


def full_span(text: str, value: Value) -> Span:
    """Where a value lies, however long it is."""
    if (
        not value.is_quoted
        and len(value.text) > _JUDGED_LENGTH // 2
        and (rest := _BARE_VALUE.match(text, value.start))
    ):
        return rest.span()
    return value.start, value.end


def looks_random(word: str) -> bool:
    """Whether it changes between digits, capitals and small letters far more often than a name or a
    word does.
    """
    word = word[:_JUDGED_LENGTH]
    if len(word) < 12 or not re.fullmatch(r"[\w+/=.~%-]+", word, re.ASCII):
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", word)
    # Count the changes inside a run of letters and digits, not those at a separator.
    changes = len(pieces) - len(re.findall(r"[A-Za-z\d]+", word))
    # Random text also breaks into short pieces: under 3.5 characters on average.
    return changes >= 4 and sum(map(len, pieces)) < 3.5 * len(pieces)


def is_placeholder(value: str) -> bool:
    """Whether it only stands for a secret."""
    return _PLACEHOLDER.match(value[:_JUDGED_LENGTH]) is not None


def is_secret_literal(value: str, kind: Kind) -> bool:
    """Whether a value that cannot be code, such as a quoted one, is a secret of that kind."""
    if len(value) < _SHORTEST_VALUE or is_placeholder(value):
        return False
    return kind != "key" or looks_random(value)


def is_secret_word(word: str, kind: Kind, *, may_be_prose: bool) -> bool:
    """Whether an unquoted value is a secret of that kind.

    It may also be code, or the next word of a sentence.
    """
    if not is_secret_literal(word, kind) or word.lower() in _NON_SECRET_WORDS:
        return False
    if looks_random(word):
        return True
    if _CALL_OR_INDEX.match(word) or _FILE_PATH.match(word) or not re.search(r"[A-Za-z\d]", word):
        return False
    if _DOTTED_NAME.fullmatch(word):
        first, *_, last = word.split(".")
        names_a_field = first in _COMMON_VARIABLE_NAMES or (word.count(".") == 1 and kind_of(last))
        return kind == "password" and not names_a_field
    if word.isdigit():
        return kind == "password" or len(word) > 8
    if re.fullmatch(r"[A-Za-z_-]+", word):
        is_variable = not word.islower() or "_" in word
        if may_be_prose or (is_variable and kind_of(word)):  # as in password=new_password
            return False
        return kind == "password" or (len(word) >= 10 and not is_variable)
    return kind == "password" or len(word) >= 6
