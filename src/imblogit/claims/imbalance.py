"""Claims about the high-imbalance phases."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from imblogit.claims.judging import ERRORS, Claim, above, near
from imblogit.selection import where


def high_imbalance_tau(table: pd.DataFrame, *, d: int) -> Iterator[Claim]:
    for name, rows in where(table, part="simulation", quantity=ERRORS).groupby("quantity"):
        # One fit serves every r, so only different values of a − c are independent.
        yield _follows(f"The {name} error", rows, ["scarcity"], d)
    yield from _sharpening(table)


def high_imbalance_phases(table: pd.DataFrame, *, d: int) -> Iterator[Claim]:
    for margin, rows in where(table, part="simulation", quantity="minority").groupby("margin"):
        yield _follows(f"The {margin} minority error", rows, ["b", "scarcity"], d)
    yield from _sharpening(table)


def _follows(subject: str, rows: pd.DataFrame, fits: list[str], d: int) -> Claim:
    """With a run or two to a cell, noise stays in the absolute gap; it is of order 1 / √d."""
    gaps = rows.assign(gap=(rows.value - rows.limit).abs()).groupby(fits).gap.mean()
    claim = f"{subject} follows the limit at the same π, ‖μ‖ and δ (mean absolute gap)"
    return near(
        claim,
        gaps.mean(),
        0,
        se=gaps.sem(),
        runs=len(gaps),
        allowance=0.5 / np.sqrt(d),
        resolution=0.1,
    )


def _sharpening(table: pd.DataFrame) -> Iterator[Claim]:
    for name, rows in where(table, part="trend").groupby("quantity"):
        claim = f"The limit's mean {name} shrinks at each step from d = {rows.d.min():g} to {rows.d.max():g}"
        yield above(claim, rows.value.to_numpy()[:-1], rows.value.to_numpy()[1:])
