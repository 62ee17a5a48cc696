"""Finding what else names a folder, and would break if it moved."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.model.errors import UnreadableError
from clikae.model.phrases import place
from clikae.model.tank import Tank
from clikae.system import files, shellrc, trees

LINK_DEPTH = 2  # how deep a tank is searched for links: as far as projects/SLUG/memory

_MAX_SCRIPT_BYTES = 256 * 1024
_USUAL_PLACES = (
    "bin/*",
    ".local/bin/*",
    ".envrc",
    ".tmux.conf",
    ".config/tmux/tmux.conf",
    ".config/environment.d/*.conf",
    ".config/systemd/user/*.service",
    ".config/*/User/settings.json",  # VS Code and its forks
    ".config/zed/settings.json",
    "Library/Application Support/*/User/settings.json",
    "Library/LaunchAgents/*.plist",
)


def of(
    folder: Path, start_up: Mapping[Path, str], neighbours: Iterable[Tank], exempt: Container[Path] = ()
) -> Iterator[str]:
    """Each such place. `start_up` is the text to search in each start-up file, and `exempt` are links to pass over."""
    others = [tank for tank in neighbours if files.real(tank.path) != files.real(folder)]
    configs = [tank.path / name for tank in others for name in ENGINES[tank.engine].path_files]
    scripts = [path for pattern in _USUAL_PLACES for path in sorted(Path.home().glob(pattern))]
    pattern = _pattern(folder)
    for path, text in (*start_up.items(), *_small_texts([*scripts, *configs])):
        # Quotes may stand anywhere in a shell word.
        bare = re.sub(r"""(?m)^[ \t]*#.*|["'\\]""", "", text)
        if found := pattern.search(bare) or _computed(bare, folder):
            yield f"{place(path)}:{shellrc.line_at(bare, found.start())}"
    links = [*trees.links(Path.home(), depth=0), *trees.links(Path.home() / ".config", depth=0)]
    links += [path for path in scripts if path.is_symlink()]
    links = [link for link in links if link not in exempt and _leads_into(link, folder)]
    yield from map(place, [*links, *links_into(folder, others)])


def links_into(folder: Path, tanks: Iterable[Tank]) -> list[Path]:
    return [link for tank in tanks for link in trees.links(tank.path, LINK_DEPTH) if _leads_into(link, folder)]


def _computed(text: str, folder: Path) -> re.Match[str] | None:
    """A setting such as `CODEX_HOME=~/.codex-$1`, which may come to this folder."""
    variables = "|".join(engine.variable for engine in ENGINES.values() if engine.variable)
    for found in re.finditer(rf"(?:{variables})[= ](?:~|\$HOME|\$\{{HOME\}})/([^\s;]*\$[^\s;]*)", text):
        if folder.match(f"{Path.home()}/" + re.sub(r"(?:\$(?:\w+(?:\[\d\])?|\{[^}]*\}))+", "*", found[1])):
            return found
    return None


def _pattern(folder: Path) -> re.Pattern[str]:
    def bare(path: object) -> str:
        return re.escape(re.sub(r"""["'\\]""", "", str(path)))

    ending = bare(str(folder).removeprefix(str(Path.home()).rstrip("/")))
    under_variable = rf"\$\{{?(?!HOME\b)\w+\}}?/{bare(folder.name)}"
    return re.compile(rf"(?:{ending}|{bare(files.real(folder))}|{under_variable})(?![\w.-])")


def _small_texts(paths: list[Path]) -> Iterator[tuple[Path, str]]:
    for path in paths:
        with suppress(UnreadableError, OSError):
            if path.is_file() and path.stat().st_size <= _MAX_SCRIPT_BYTES:
                yield path, files.read_text(path) or ""


def _leads_into(link: Path, folder: Path) -> bool:
    target = Path(os.path.normpath(link.parent / os.readlink(link)))
    return target.is_relative_to(folder) or (
        not folder.is_symlink() and files.real(link).is_relative_to(files.real(folder))
    )
