"""Finding what else names a folder, and would break if it moved."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from clikae.adapters.registry import ENGINES
from clikae.model.formatting import place
from clikae.model.tank import Tank
from clikae.system import files, platforms, shellrc, trees
from clikae.text.errors import UnreadableError

LINK_DEPTH = 2  # how deep a tank is searched for links: as far as projects/SLUG/memory

_MAX_SCRIPT_BYTES = 256 * 1024
_PROJECT_FILES = (".envrc", ".env", "mise.toml", ".mise.toml", ".vscode/settings.json")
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
    cwd: str | None,
    folder: Path,
    start_up: Mapping[Path, str],
    neighbours: Iterable[Tank],
    skipped: trees.Skipped,
) -> Iterator[str]:
    """Each such place.

    `start_up` has the text of each start-up file. What cannot be read goes in `skipped`.
    """
    others = [tank for tank in neighbours if files.real(tank.path) != files.real(folder)]
    configs = [tank.path / name for tank in others for name in ENGINES[tank.engine].path_files]
    # These are only guesses, and macOS closes many folders of ~/Library, so one that is closed is
    # passed over.
    scripts = [path for pattern in _USUAL_PLACES for path in sorted(Path.home().glob(pattern))]
    pattern = _pattern(folder)
    for path, text in (
        *start_up.items(),
        *_small_texts([*scripts, *_project_files(cwd, skipped), *configs], skipped),
    ):
        # Quotes may stand anywhere in a shell word.
        bare = re.sub(r"""(?m)^[ \t]*#.*|["'\\]""", "", text)
        found = pattern.search(bare) or _computed(bare, folder)
        if found:
            yield f"{place(path)}:{shellrc.line_at(bare, found.start())}"
    links = [
        *trees.links(Path.home(), 0, skipped),
        *trees.links(Path.home() / ".config", 0, skipped),
    ]
    links += [path for path in scripts if path.is_symlink()]
    links = [link for link in links if _leads_into(link, folder)]
    yield from map(place, [*links, *links_into(folder, others, skipped)])


def links_into(folder: Path, tanks: Iterable[Tank], skipped: trees.Skipped) -> list[Path]:
    links = (link for tank in tanks for link in trees.links(tank.path, LINK_DEPTH, skipped))
    return [link for link in links if _leads_into(link, folder)]


def _project_files(here: str | None, skipped: trees.Skipped) -> list[Path]:
    """The files that set a project's variables.

    direnv and mise list those that they load, and this directory may have more.
    """
    data = platforms.data_home()
    state = platforms.state_home()
    allowed = [Path(entry.path) for entry in trees.walk(data / "direnv/allow", 0, skipped)]
    found = [Path(text.strip()) for _, text in _small_texts(allowed, skipped)]
    found += map(files.real, trees.links(state / "mise/tracked-configs", 0, skipped))
    if here:
        found += (
            folder / name for folder in (Path(here), *Path(here).parents) for name in _PROJECT_FILES
        )
    return sorted(set(found))


def _computed(text: str, folder: Path) -> re.Match[str] | None:
    """A setting such as `CODEX_HOME=~/.codex-$1`, which may come to this folder."""
    variables = "|".join(engine.variable for engine in ENGINES.values() if engine.variable)
    for found in re.finditer(
        rf"(?:{variables})[= ](?:~|\$HOME|\$\{{HOME\}})/([^\s;]*\$[^\s;]*)", text
    ):
        if folder.match(
            f"{Path.home()}/" + re.sub(r"(?:\$(?:\w+(?:\[\d\])?|\{[^}]*\}))+", "*", found[1])
        ):
            return found
    return None


def _pattern(folder: Path) -> re.Pattern[str]:
    def bare(path: object) -> str:
        return re.escape(re.sub(r"""["'\\]""", "", str(path)))

    ending = bare(str(folder).removeprefix(str(Path.home()).rstrip("/")))
    under_variable = rf"\$\{{?(?!HOME\b)\w+\}}?/{bare(folder.name)}"
    return re.compile(rf"(?:{ending}|{bare(files.real(folder))}|{under_variable})(?![\w.-])")


def _small_texts(paths: list[Path], skipped: trees.Skipped) -> Iterator[tuple[Path, str]]:
    for path in dict.fromkeys(paths):
        try:
            if (
                files.exists(path)
                and os.path.isfile(path)
                and os.path.getsize(path) <= _MAX_SCRIPT_BYTES
            ):
                text = files.read_exactly(path) or ""
                if "\0" not in text:  # or else it is a program
                    yield path, text
        except UnreadableError as error:
            skipped.append(error)


def _leads_into(link: Path, folder: Path) -> bool:
    target = Path(os.path.normpath(link.parent / os.readlink(link)))
    return target.is_relative_to(folder) or (
        not folder.is_symlink() and files.real(link).is_relative_to(files.real(folder))
    )
