"""The check that a tank's folder is really there, before anything is written into it."""

import os
import stat

from clikae.model.tank import Tank
from clikae.system import files
from clikae.text.errors import ClikaeError


def require_folder(tank: Tank, *, may_be_empty: bool = False) -> None:
    """Refuse a tank whose folder is gone. Writing to it would make a new, signed-out one where its disk belongs.

    An adopted folder that is itself a mount point is left empty when its disk goes. So an empty one is refused too,
    except for a launch (`may_be_empty`), which is how the user signs in to a new folder.
    """
    try:
        is_there = stat.S_ISDIR(os.stat(tank.path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        is_there = False
    except OSError as error:
        raise files.unreadable(tank.path, error) from None
    if not is_there:
        cause = f"The folder of {tank.key} is gone: {tank.path}"
        raise ClikaeError(cause, "If it is on another disk, mount that. Otherwise run `clikae doctor`.")
    if tank.adopted_as and not may_be_empty and not files.entries(tank.path):
        cause = f"The folder of {tank.key} is empty: {tank.path}"
        raise ClikaeError(cause, f"If a disk belongs there, mount it. Otherwise sign in with `clikae {tank.key}`.")
