"""Simulation follows the limit, whose three phases sharpen as d grows."""

import numpy as np
import pandas as pd

from common.judging import ERRORS, Claim, Claims, Judges, above, error_allowance, near
from common.tables import where

_BANDS = 5


def high_imbalance_tau(table: pd.DataFrame, *, d: int, **_: object) -> Claims:
    for name, rows in where(table, series="simulation", quantity=ERRORS).groupby("quantity"):
        yield _follows(f"The {name} error", rows, "r", d)
    yield from _sharpening(table)


def high_imbalance_phases(table: pd.DataFrame, *, d: int, **_: object) -> Claims:
    for margin, rows in where(table, series="simulation", quantity="minority").groupby("margin"):
        yield _follows(f"The {margin} minority error", rows, "scarcity", d)
    yield from _sharpening(table)


def _follows(subject: str, rows: pd.DataFrame, line: str, d: int) -> Claim:
    """Cells that share the value of `line` and a band of a − c stand in for replicates.

    One cell has too few runs for a standard error, and these are all but independent.
    """
    cells = rows.assign(gap=rows.value - rows.limit, rare=d ** (1 - rows.scarcity))
    bands = cells.groupby([line, pd.cut(cells.scarcity, _BANDS).rename("band")], observed=True)
    return near(
        f"{subject} follows the limit at the same π, ‖μ‖ and δ (mean gap over neighbouring cells)",
        bands.gap.mean(),
        0,
        se=bands.gap.sem(),
        runs=bands.size(),
        allowance=error_allowance(d, bands.rare.mean()),
        resolution=0.1,
    )


def _sharpening(table: pd.DataFrame) -> Claims:
    for name, rows in where(table, series="check").groupby("quantity"):
        span = f"from d = {rows.d.min():g} to {rows.d.max():g}"
        yield above(f"The limit's mean {name} shrinks at each step {span}", -np.diff(rows.value))


CLAIMS: Judges = {
    "high_imbalance_tau": high_imbalance_tau,
    "high_imbalance_phases": high_imbalance_phases,
}
