"""The surroundings of one request: its environment, its directory and its terminal."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from clikae.model.reporter import Reporter
from clikae.system import programs
from clikae.text.errors import CodedError


class Context(NamedTuple):
    """What a front end hands to the core, which never looks at the process for these.

    The user's home folder is not among them: it is the same for every request that a process
    serves.
    """

    environment: Mapping[str, str]
    cwd: str | None  # None if it has been deleted
    has_terminal: bool = False  # whether an engine started now would get one
    reporter: Reporter = Reporter()

    def __repr__(self) -> str:  # the environment can hold secrets
        return f"Context(cwd={self.cwd!r})"

    @property
    def store_root(self) -> Path:
        # Links stay unresolved: on macOS, claude's login is keyed on the path's spelling.
        return self.absolute(self.environment.get("CLIKAE_HOME") or "~/.clikae")

    def require_cwd(self) -> Path:
        if self.cwd is None:
            raise CodedError("directory_deleted")
        return Path(self.cwd)

    def absolute(self, path: str | os.PathLike[str]) -> Path:
        """A path as the user gave it, with `~` expanded and from this directory."""
        named = os.path.expanduser(path)
        if not os.path.isabs(named):
            named = os.path.join(self.require_cwd(), named)
        return Path(os.path.normpath(named))

    def project_directory(self, path: str) -> str:
        """The directory that names a project. It may have gone, since its history stays."""
        if "\0" in path or not path.strip():
            raise CodedError("not_a_directory", directory=path)
        return str(self.absolute(path))

    def find_program(self, name: str) -> str | None:
        return programs.find_program(name, self.environment.get("PATH", os.defpath))

    def quiet(self) -> "Context":
        """The same surroundings, for work that must print nothing."""
        return self._replace(reporter=Reporter())
