"""The synthetic mixture, as a data set."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from common.dataset import Dataset
from common.simulation import labels
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def gaussian_mixture(rng: Generator, *, n: int, d: int, pi: float, mu: float) -> Dataset:
    """With μ along the first axis. Test logits are known exactly, so every row is for training."""
    y = labels(n, pi)
    X = rng.standard_normal((n, d), np.float32)
    X[:, 0] += mu * y
    source = f"Simulated Gaussian mixture, ‖μ‖ = {mu:g}"
    return Dataset(X, (y > 0).astype(int), np.ones(n, bool), ["majority", "minority"], source)


if __name__ == "__main__":
    run.data(snakemake, gaussian_mixture)
