"""Finding the files that a start-up file sources, without running it.

Variables, loops and globs are followed. A path that depends on a command's output is not, unless
the command only lists a folder or gives the file's own.
"""

from __future__ import annotations

import glob
import os
import re
import stat
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice, product
from pathlib import Path

from clikae.system import files, log
from clikae.system.shellwords import MARK, Word, words
from clikae.text.errors import UnreadableError

_MAX_VALUES = 200  # of one word or variable
_MAX_DEPTH = 6  # of `**`
_MAX_NESTING = 30  # of files that source each other
_MAX_LINE = 4000

# Besides the shells' own two, people write helpers such as `source_if_exists`.
_SOURCES = re.compile(r"\.|[\w-]*(?:source|include)[\w-]*")
_WORTH_READING = re.compile(r"source|include|(?<![^\s;&|{])(?:\.|for|set)[ \t]|\w=")
_LEADING_WORDS = frozenset("! { and builtin command do elif else if or then zsh-defer".split())
_DECLARATIONS = frozenset("declare export local readonly typeset".split())
_ARRAY = re.compile(r"(?<=\w=)\(([^()]*)\)")
_VARIABLE = re.compile(
    r"\{?\$\{?(?:\(\w+\))?(\w+)(?:\[[@*]\])?(?::?[-=](?P<default>.*)|:#.*)?\}?", re.DOTALL
)
_OWN_FOLDER = re.compile(
    r"(?=.*(?:dirname|%/\*|:h\b)).*(?:BASH_SOURCE|\$\{?0|%[Nx]|\(status )", re.DOTALL
)
_LISTING = re.compile(r"(?:\$?\(|`)\s*(ls|find)\s(.*)[)`]", re.DOTALL)


class Reader:
    """Follows start-up files as a shell would, and remembers the variables that they set."""

    def __init__(self) -> None:
        self.files: dict[Path, Path] = {}  # by real path, each as it was first named
        self.patterns: list[str] = []  # every glob whose files are read
        self._variables: dict[str, list[str]] = {}  # each value is a glob

    def values(self, name: str) -> list[str]:
        if name in self._variables:
            return self._variables[name]
        return [glob.escape(os.environ[name])] if os.environ.get(name) else []

    def assume(self, name: str, folder: Path) -> None:
        """For a variable that the shell sets itself."""
        self._variables[name] = [glob.escape(str(folder))]

    def read(self, pattern: str, nesting: int = 0) -> None:
        """Add the files that match, and those that they source.

        A folder that cannot be listed is an error.
        """
        self.patterns.append(pattern)
        for path in matches(pattern):
            if (
                files.real(path) not in self.files
                and ".clikae.bak." not in path.name
                and _is_file(path)
            ):
                self.files[files.real(path)] = path
                if nesting < _MAX_NESTING:
                    self._follow(path, nesting + 1)

    def _follow(self, path: Path, nesting: int) -> None:
        try:
            text = files.read_exactly(path) or ""
        except (
            UnreadableError
        ) as error:  # it is still listed, so whatever needs its text reports this
            log.swallowed(error)
            return
        homes = tuple(glob.escape(f"{home}/") for home in (Path.home(), files.real(Path.home())))
        for command in _commands(text, path.suffix == ".fish"):
            verb, *operands = command
            if verb == "for" and operands:
                self._set(operands[0], [word for word in operands[1:] if word != "in"], path)
            elif verb == "set":
                name, *values = _without_options(operands) or [""]
                self._set(name, values, path)
            elif verb in _DECLARATIONS or "=" in verb:
                self._assign(_without_options(operands) if verb in _DECLARATIONS else command, path)
            elif _SOURCES.fullmatch(verb) and operands:
                for pattern in self._expand(operands[0], path):
                    if pattern.startswith(homes):
                        self.read(pattern, nesting)

    def _assign(self, assignments: list[str], path: Path) -> None:
        name, equals, value = assignments[0].partition("=") if assignments else ("", "", "")
        if equals and not value:  # an array, whose words follow
            self._set(name, assignments[1:], path)
            return
        for assignment in assignments:
            name, equals, value = assignment.partition("=")
            if equals:
                self._set(name, [value], path)

    def _set(self, name: str, values: list[str], path: Path) -> None:
        self._variables[name] = [
            expanded for value in values for expanded in self._expand(value, path)
        ][:_MAX_VALUES]

    def _expand(self, word: str, path: Path) -> list[str]:
        """Every glob that a word may come to. There is none if a part of it is unknown."""
        word = re.sub(r"^~(?=/|$)", f"{MARK}$HOME{MARK}", word)
        parts = [
            self._expansion(part, path) if odd % 2 else [part]
            for odd, part in enumerate(word.split(MARK))
        ]
        joined = ("".join(choice) for choice in product(*parts))
        expanded = (
            brace
            for text in islice(joined, _MAX_VALUES)
            if len(text) < _MAX_LINE
            for brace in _braces(text)
        )
        return list(islice(expanded, _MAX_VALUES))

    def _expansion(self, text: str, path: Path) -> list[str]:
        if _OWN_FOLDER.match(text):
            return [
                glob.escape(str(folder))
                for folder in dict.fromkeys([path.parent, files.real(path).parent])
            ]
        listing = _LISTING.fullmatch(text)
        if listing:
            return self._listed(listing[1], next(_commands_on(listing[2], fish=False), []), path)
        variable = _VARIABLE.fullmatch(text)
        if variable is None:
            return []
        if self.values(variable[1]) or not variable["default"]:
            return self.values(variable[1])
        default = next(_commands_on(variable["default"].removesuffix("}"), fish=False), [""])
        return self._expand(default[0], path)

    def _listed(self, program: str, arguments: list[str], path: Path) -> list[str]:
        """What `ls GLOB` or `find FOLDER -name GLOB` prints."""
        places = self._expand((_without_options(arguments) or [""])[0], path)
        if program == "ls":
            return places
        if "-name" not in arguments[:-1]:
            return []
        return [f"{folder}/**/{arguments[arguments.index('-name') + 1]}" for folder in places]


def _without_options(arguments: list[str]) -> list[str]:
    return [word for word in arguments if not word.startswith("-")]


def _commands(text: str, fish: bool) -> Iterator[list[str]]:
    """The simple commands that may set a variable or source a file."""
    text = re.sub(r"(?m)^[ \t]*#.*|\\\n", "", text.replace(MARK, "").removeprefix("\ufeff"))
    text = _ARRAY.sub(lambda array: " " + re.sub(r"(?:[ \t]#.*)?\n", " ", array[1]), text)
    for line in text.split("\n"):
        if len(line) < _MAX_LINE and _WORTH_READING.search(line):
            yield from _commands_on(line, fish)


def _commands_on(line: str, fish: bool) -> Iterator[list[str]]:
    try:
        found = list(words(line, fish))
    except ValueError:  # a quote that goes on to the next line, which no path does
        return
    command: list[str] = []
    depth = 0  # zsh puts a loop's words, and a glob's qualifiers, in brackets
    for word in [*found, Word("\n", 0, 0, is_operator=True)]:
        if not word.is_operator:
            if command or word.value not in _LEADING_WORDS:
                command.append(word.value)
        elif word.value == "(" and command[:1] == ["for"]:
            depth += 1
        elif word.value == ")" and depth and (depth > 1 or "in" in command):
            depth -= 1
        elif command:
            yield command
            command = []
            depth = 0


def _braces(text: str) -> Iterator[str]:
    found = re.search(r"\{([^{}]*,[^{}]*)\}", text)
    if found is None:
        yield text
        return
    for choice in found[1].split(","):
        yield from _braces(text[: found.start()] + choice + text[found.end() :])


def matches(pattern: str) -> list[Path]:
    """The paths that a full glob may name.

    Unlike `glob.glob`, this does not take a closed folder for an empty one.
    """
    found = [Path("/")]
    for part in Path(os.path.normpath(pattern)).parts[1:]:
        if part == "**":
            found = list(
                dict.fromkeys(
                    inner for folder in found for inner in _folders_from(folder, _MAX_DEPTH)
                )
            )
        elif re.search(r"[*?[]", part):
            found = [
                folder / name
                for folder in found
                for name in _names(folder)
                if name_matches(name, part)
            ]
        else:
            found = [folder / part for folder in found]
    return found


def name_matches(name: str, pattern: str) -> bool:
    """As in a shell, a wildcard does not match a leading dot."""
    return fnmatchcase(name, pattern) and (pattern.startswith(".") or not name.startswith("."))


def _names(folder: Path) -> list[str]:
    return sorted(entry.name for entry in files.entries(folder))


def _folders_from(folder: Path, depth: int) -> Iterator[Path]:
    yield folder
    for entry in sorted(files.entries(folder) if depth else [], key=lambda entry: entry.name):
        if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
            yield from _folders_from(Path(entry.path), depth - 1)


def _is_file(path: Path) -> bool:
    try:
        return stat.S_ISREG(os.stat(path).st_mode)
    except PermissionError as error:
        raise files.unreadable(path, error) from None
    except OSError:  # missing, a loop of links, or too long a name: no shell can read it either
        return False
