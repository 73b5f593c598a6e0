"""Claims about one large fit to the mixture."""

from collections.abc import Iterator

import pandas as pd

from imblogit.claims.judging import Claim, matches
from imblogit.selection import where


def gmm_logits(table: pd.DataFrame) -> Iterator[Claim]:
    allowance = 4 / table.attrs["d"]
    for name, symbol in {"rho": "ρ", "beta0": "β₀", "kappa": "κ"}.items():
        yield matches(
            f"The fit's {symbol} is its limit", where(table, quantity=name), allowance, 0.25
        )
    for name, rows in where(table, quantity="truncation").groupby("class"):
        claim = (
            f"The {name}'s training logits are its test law truncated at κ (Kolmogorov distance)"
        )
        yield matches(claim, rows, allowance, 0.25)
