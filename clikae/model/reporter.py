"""The one interface through which the core speaks while it works."""


class Reporter:
    """Receives news of work under way. This one drops it; each front end has its own."""

    def warn(self, message: str) -> None:
        """Something that the user should know, though the work goes on."""

    def done(self, message: str) -> None:
        """A step that has been completed."""

    def note(self, message: str) -> None:
        """A plain remark."""

    def progress(self, message: str) -> None:
        """A passing line that the next one replaces. An empty one clears it."""

    def alert(self) -> None:
        """Get the attention of a user who may be looking elsewhere."""
