"""The check that a tank's folder is really there, before anything is written into it."""

import os
import stat

from clikae.model.tank import Tank
from clikae.system import files
from clikae.text.errors import CodedError


def require_folder(tank: Tank, *, may_be_empty: bool = False) -> None:
    """Refuse a tank whose folder is gone.

    Writing to it would make a new, signed-out one where its disk belongs.

    An adopted folder that is itself a mount point is left empty when its disk goes. So an empty one
    is refused too, except for a launch (`may_be_empty`), which is how the user signs in to a new
    folder.
    """
    try:
        is_there = stat.S_ISDIR(os.stat(tank.path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        is_there = False
    except OSError as error:
        raise files.unreadable(tank.path, error) from None
    if not is_there:
        raise CodedError("tank_folder_gone", tank=tank.key, path=tank.path)
    if tank.adopted_as and not may_be_empty and not files.entries(tank.path):
        raise CodedError("tank_folder_empty", tank=tank.key, path=tank.path)
