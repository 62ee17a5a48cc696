"""Asking the genai-prices library what a model costs. Its own data is used, and never updated."""

from __future__ import annotations

import re
from datetime import UTC, datetime

from genai_prices import Usage, calc_price
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import PriceCalculation

from clikae.model.fuel import DAY

_MILLION = 10**6
_known_rates: dict[tuple[str, int], list[float] | None] = {}  # by the library's prices, and a size


def load() -> None:
    """Have the library read its prices now, and not at the first question."""
    get_snapshot()


def depends_on_day(model: str, variant: str) -> bool:
    """Whether the library has the model's price changing on some day."""
    try:
        found = calc_price(Usage(input_tokens=1), _library_name(model)).model
    except (LookupError, ValueError):
        return False
    variants = found.price_variants if variant else None
    return isinstance(found.prices, list) or any(one.constraint for one in variants or ())


def _library_name(model: str) -> str:
    return model.removesuffix("[1m]")  # how claude asks for a long context


def rates(model: str, variant: str, longer_than: int, day: int) -> list[float] | None:
    """Dollars for a million of each kind of token. None if the model has no price.

    The request is just longer than `longer_than`, and `day` counts the days since 1970.
    """
    name = _library_name(model)
    setting, _, value = variant.partition("=")
    context = {setting: value} if variant else None
    noon = datetime.fromtimestamp((day + 0.5) * DAY, UTC)
    sent = longer_than + 1

    def price(name: str, **parts: int) -> PriceCalculation:
        usage = Usage(input_tokens=sent, **parts)
        return calc_price(usage, name, genai_request_timestamp=noon, price_context=context)

    try:
        plain = price(name)
        if _is_another_model(name, plain):
            return None
    except (LookupError, ValueError):
        return None
    key = (repr(plain.model_price), sent)
    if key not in _known_rates:
        # The library's input includes the cached tokens, and its writes include the hour-long ones.
        costs = [
            plain.total_price / sent,
            price(name, output_tokens=1).total_price - plain.total_price,
            price(name, cache_read_tokens=sent).total_price / sent,
            price(name, cache_write_tokens=sent).total_price / sent,
            price(name, cache_write_tokens=sent, cache_write_1h_tokens=sent).total_price / sent,
        ]
        _known_rates[key] = [float(cost * _MILLION) for cost in costs] if any(costs) else None
    return _known_rates[key]


def _is_another_model(name: str, found: PriceCalculation) -> bool:
    """Whether the library knew only a part of the name, and so priced what may be a relative."""
    is_loose = found.model.is_match(f"{name}-unheard-of")
    return is_loose and _without_date(name) != _without_date(found.model.id)


def _without_date(name: str) -> str:
    """So claude-sonnet-4-20250514 and claude-sonnet-4-0 are one model."""
    return re.sub(r"[-@](0|\d{8}|\d{4}-\d\d-\d\d|latest)$", "", name.lower().replace(".", "-"))
