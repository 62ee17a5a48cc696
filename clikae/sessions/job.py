"""One file that is to be read into the index."""

from __future__ import annotations

from typing import NamedTuple

from clikae.model.session import SessionRef

OUTLINE = "outline"  # in place of its labels, so that the next update reads the file whole


class Job(NamedTuple):
    """A session, or another log, and how to read it."""

    tank: str
    file: SessionRef
    name: str | None = None  # the user's own title for it
    is_outline: bool = False  # read only its start and its end
    is_new: bool = False  # the index has no earlier reading to go on from

    @property
    def engine(self) -> str:
        return self.tank.partition("/")[0]

    @property
    def labels(self) -> str:
        """What is known from outside the file, in a form that shows when it has changed."""
        file = self.file
        if file.title or file.cwd or self.name or not file.is_session:
            return ascii((file.title, file.cwd, self.name, file.is_session))
        return ""
