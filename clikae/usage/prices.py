"""What tokens would cost through the vendors' APIs: the library's prices, and the user's own."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Sequence
from importlib.util import find_spec
from operator import mul

from clikae.store.fleet import Fleet
from clikae.system import files, log
from clikae.text.errors import UnreadableError
from clikae.usage.database import KINDS_OF_TOKEN

Rates = Sequence[float]  # dollars for a million of each of the `KINDS_OF_TOKEN`
_CACHE_FORMAT = 2


class Prices:
    """The prices of models. The library is slow to load, so its answers are kept in the cache."""

    def __init__(self, fleet: Fleet) -> None:
        self._own = fleet.settings.prices(KINDS_OF_TOKEN)
        self._path = fleet.store.cache / "prices"
        self._cached = self._load()
        self._has_news = False
        self._rates: dict[tuple[str, str, int, int], Rates | None] = {}

    def cost(
        self, model: str, variant: str, longer_than: int, day: int, tokens: Sequence[int]
    ) -> float | None:
        """In dollars, for so many of each kind of token. None if the model has no price."""
        key = (model, variant, longer_than, day)
        if key not in self._rates:
            self._rates[key] = _overridden(
                self._from_library(*key), self._own.get(model.casefold())
            )
        rates = self._rates[key]
        return None if rates is None else sum(map(mul, rates, tokens)) / 10**6

    def save(self) -> None:
        if self._has_news:
            body = json.dumps(self._cached, separators=(",", ":"))
            with log.ignoring(OSError), files.locked(self._path.with_name("prices.lock")):
                files.write_text(self._path, f"{_seal(body)}\n{body}", durable=False)

    def _from_library(self, model: str, variant: str, longer_than: int, day: int) -> Rates | None:
        """The library's rates, from the cache if they are there.

        Most hold for every day, and are cached once, so a new day need not load the library.
        """
        every_day = f"{model} {variant} {longer_than}"
        that_day = f"{every_day} {day}"
        for key in (every_day, that_day):
            if key in self._cached:
                return self._cached[key]
        from clikae.usage import price_library

        key = that_day if price_library.depends_on_day(model, variant) else every_day
        self._cached[key] = price_library.rates(model, variant, longer_than, day)
        self._has_news = True
        return self._cached[key]

    def _load(self) -> dict[str, Rates | None]:
        with log.ignoring(UnreadableError):
            seal, _, body = (files.read_text(self._path) or "").partition("\n")
            if seal == _seal(body):
                return dict(json.loads(body))
        return {}


def load_library() -> None:
    """Load the price library before it is needed."""
    from clikae.usage import price_library

    price_library.load()


def _seal(body: str) -> str:
    """A checksum that ties the cache to its exact bytes, and to this install of the library."""
    library = find_spec("genai_prices")
    installed = os.stat(library.origin).st_ctime_ns if library and library.origin else 0
    return f"{_CACHE_FORMAT} {installed} {zlib.crc32(body.encode())}"


def _overridden(rates: Rates | None, own: dict[str, float] | None) -> Rates | None:
    """The library's rates, with the user's in their place. A cache rate that neither gives is the
    input's.
    """
    if not own:
        return rates
    merged = dict(zip(KINDS_OF_TOKEN, rates or (), strict=False)) | own
    if "input" not in merged or "output" not in merged:
        return None
    merged.setdefault("cache_read", merged["input"])
    merged.setdefault("cache_write", merged["input"])
    merged.setdefault("cache_write_1h", merged["cache_write"])
    return [merged[kind] for kind in KINDS_OF_TOKEN]
