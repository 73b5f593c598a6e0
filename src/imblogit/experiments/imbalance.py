"""Max-margin fits at π = d⁻ᵃ, ‖μ‖ = C·d^(b/2) and n = d^(c+1). `scarcity` is a − c."""

import pandas as pd
from numpy.random import Generator

from imblogit.grids import Grid, crossed, even
from imblogit.simulation import Noise, labels


def high_imbalance_tau(
    rng: Generator, *, b: float, c: float, d: int, C: float, scarcity: Grid
) -> pd.DataFrame:
    return _fits(rng, crossed(b=b, scarcity=even(scarcity)), c, d, C)


def high_imbalance_phases(
    rng: Generator, *, b: Grid, c: float, d: int, C: float, scarcity: Grid
) -> pd.DataFrame:
    return _fits(rng, crossed(b=even(b), scarcity=even(scarcity)), c, d, C)


def _fits(rng: Generator, cells: pd.DataFrame, c: float, d: int, C: float) -> pd.DataFrame:
    n = round(d ** (c + 1))
    noise = Noise(rng, n, d)
    # Each cell has minority rows of its own, and they are what its errors depend on.
    fits = [
        noise.max_margin(rng.permutation(labels(n, d ** -(scarcity + c))), C * d ** (b / 2))
        for b, scarcity in zip(cells.b, cells.scarcity, strict=True)
    ]
    return cells.join(pd.DataFrame(fits))
