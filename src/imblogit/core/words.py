"""Numbers and names, as they appear in sentences."""

import math
from collections.abc import Iterable


def percent(share: float | None) -> str:
    """With enough digits to tell a share from none or all."""
    if share is None or math.isnan(share):
        return "–"
    gap = min(share, 1 - share)
    decimals = min(math.ceil(-math.log10(gap)) - 1, 4) if 0 < gap < 0.01 else 1
    return f"{share:.{decimals}%}"


def share(value: float) -> str:
    """An estimated share, whose digits below a hundredth of a percent mean nothing."""
    return f"{value:.2%}" if value < 0.01 else f"{value:.1%}"


def span(first: float, second: float) -> str:
    return f"{percent(first)} to {percent(second)}"


def visible(text: object) -> str:
    """Control characters are spelt out, since a page or a terminal would not show them."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(text))


def some(names: Iterable[object], most: int = 5) -> str:
    *first, last = map(str, names)
    if len(first) >= most:
        first, last = first[:most], f"{len(first) + 1 - most:,} more"
    return f"{', '.join(first)} and {last}" if first else last
