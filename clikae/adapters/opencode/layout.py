"""Where opencode keeps a tank's files. A session's location is the database's path, "#", its id."""

from __future__ import annotations

from pathlib import Path

from clikae.model.tank import Tank

FREE_PROVIDER = "opencode"  # the one whose models answer with no login
# These two are in the tank's top folder. opencode reads them only when clikae names them to it.
CONFIG = "opencode.json"
INSTRUCTIONS = "AGENTS.md"


def data_folder(tank: Tank) -> Path:
    """A default tank is this folder itself. Any other is what XDG_DATA_HOME is set to."""
    return tank.path if tank.is_default else tank.path / "opencode"


def database_of(tank: Tank) -> Path:
    return data_folder(tank) / "opencode.db"


def log_of(tank: Tank) -> Path:
    return data_folder(tank) / "log/opencode.log"


def location_of(database: Path | str, session_id: str) -> str:
    return f"{database}#{session_id}"


def split(location: str) -> tuple[Path, str]:
    """The database and the id."""
    database, _, session_id = location.rpartition("#")
    return Path(database), session_id
