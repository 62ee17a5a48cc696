"""Tokens that a model was paid for, in a form that is the same for every engine."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta, Struct

MAX_TOKENS = 50_000_000  # of one kind, in one request. No model comes near it
Count = Annotated[int, Meta(ge=0, le=MAX_TOKENS)]  # for decoding: any other value is refused


class Response(Struct, gc=False):
    """One answer of a model, as a session records it. No token is in two of the counts."""

    id: str  # the same in every copy of the record
    at: float
    model: str
    input: int  # neither read from the cache nor written to it
    output: int  # with the reasoning
    cache_read: int = 0
    cache_write: int = 0  # kept for five minutes, or for as long as the vendor chooses
    cache_write_1h: int = 0
    requests: int = 1  # more, where the engine adds up a whole turn
    variant: str = ""  # what changes the price besides the model, as in "speed=fast"
    organisation: str | None = None  # who served it, where the record says
    is_copy: bool = False  # the file shows that it came from another session

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write + self.cache_write_1h

    def raise_to(self, other: Response) -> None:
        """Take each count of another record of this response, where that is the larger."""
        self.input = max(self.input, other.input)
        self.output = max(self.output, other.output)
        self.cache_read = max(self.cache_read, other.cache_read)
        written = max(
            self.cache_write + self.cache_write_1h, other.cache_write + other.cache_write_1h
        )
        # One record may say for how long the cache was written, and the other not.
        self.cache_write_1h = max(self.cache_write_1h, other.cache_write_1h)
        self.cache_write = written - self.cache_write_1h
        self.variant = self.variant or other.variant
