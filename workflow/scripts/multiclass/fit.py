"""Softmax regression on three separable classes."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import lambertw

from common.dataset import Dataset
from common.tables import stacked
from imblogit.core.arrays import Array
from multiclass.softmax import fit_softmax
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

_LOAD = 50


def multiclass_gmm(
    rng: Generator, *, n: int, d: int, shares: list[float], mu: float, C: float
) -> pd.DataFrame:
    counts = np.round(n * np.array(shares) / sum(shares)).astype(int)
    codes = np.repeat(np.arange(3), counts)
    means = rng.standard_normal((3, d))
    means *= mu / np.linalg.norm(means, axis=1, keepdims=True)
    X = rng.standard_normal((len(codes), d), np.float32)
    for members, mean in zip(np.split(X, np.cumsum(counts)[:-1]), means, strict=True):
        members += mean
    slopes, intercepts = fit_softmax(X, codes, C)
    # A new row's three logits are jointly Gaussian, so they can be drawn directly.
    noise = rng.standard_normal((len(codes), 3)) @ np.linalg.qr(slopes.T, mode="r")
    training, test = X @ slopes.T.astype(np.float32), (means @ slopes.T)[codes] + noise
    rows, corner = np.arange(len(codes)), _corner(slopes, C, len(codes))
    return stacked(
        _leads(training + intercepts, codes, rows="training", row=rows),
        _leads(test + intercepts, codes, rows="test", row=len(rows) + rows),
        source="Simulated Gaussian mixture",
        classes=["class 1", "class 2", "class 3"],
        counts=counts.tolist(),
        n=len(codes),
        means=np.transpose(np.linalg.qr(means.T, mode="r")).tolist(),
    ).assign(split=0, corner=corner)


def multiclass_cifar(rng: Generator, data: Dataset, *, C: float, splits: int) -> pd.DataFrame:
    """Whitens by the covariance of the training and test rows together, without their labels."""
    whitened = np.linalg.svd(data.X - data.X.mean(axis=0, dtype=float), full_matrices=False)
    X = whitened.U[:, whitened.S > 1e-6 * whitened.S[0]] * np.sqrt(len(data.X))
    parts = []
    for number, split in enumerate(data.splits(rng, splits, data.counts())):
        slopes, intercepts = fit_softmax(X[split["training"]], data.codes[split["training"]], C)
        fit = {"split": number, "corner": _corner(slopes, C, len(split["training"]))}
        parts += [
            _leads(X[rows] @ slopes.T + intercepts, data.codes[rows], rows=kind, row=rows, **fit)
            for kind, rows in split.items()
        ]
    return stacked(*parts, **data.facts())


def _corner(slopes: Array, C: float, n: int) -> float:
    """The lead below which the fit leaves next to no training row, found without their logits.

    At the optimum ‖W‖² = Σ C·lead·exp(−lead), over rows and rival classes. The corner is the lead
    whose term is `_LOAD` times a row's average, so at most one row in `_LOAD` can fall short of it.
    """
    term = min(_LOAD * np.sum(slopes**2) / (n * C), 0.36)
    return -lambertw(-term, k=-1).real


def _leads(logits: Array, codes: Array, **labels: object) -> pd.DataFrame:
    """How far each row's own logit is above those of the other two classes, in their order."""
    own = codes[:, None] == np.arange(3)
    leads = logits[own][:, None] - logits[~own].reshape(-1, 2)
    return pd.DataFrame(labels | {"code": codes, "lead1": leads[:, 0], "lead2": leads[:, 1]})


FITS: run.Functions = {
    "multiclass_gmm": multiclass_gmm,
    "multiclass_cifar": multiclass_cifar,
}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
