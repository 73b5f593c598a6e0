"""Max-margin fits at π = d⁻ᵃ, ‖μ‖ = C·d^(b/2) and n = d^(c+1). `scarcity` is a − c."""

from typing import TYPE_CHECKING

import pandas as pd
from numpy.random import Generator

from common.simulation import Noise, labels
from common.tables import Grid, crossed, even
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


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
    noise, fits = Noise(rng, n, d), []
    for b, scarcity in zip(cells.b, cells.scarcity, strict=True):
        # With minority rows and noise along μ of their own, cells can stand in for replicates.
        noise.redraw(rng)
        y = rng.permutation(labels(n, d ** -(scarcity + c)))
        fits.append(noise.max_margin(y, C * d ** (b / 2)))
    return cells.join(pd.DataFrame(fits))


FITS: run.Functions = {
    "high_imbalance_tau": high_imbalance_tau,
    "high_imbalance_phases": high_imbalance_phases,
}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
