"""Softmax regression on three separable classes."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from imblogit.arrays import Array
from imblogit.experiments.rows import with_facts
from imblogit.solvers.softmax import fit_softmax
from imblogit.sources.dataset import Dataset


def multiclass_gmm(
    rng: Generator, *, n: int, d: int, shares: list[float], mu: float, C: float
) -> pd.DataFrame:
    counts = np.round(n * np.array(shares) / sum(shares)).astype(int)
    codes = np.repeat(np.arange(3), counts)
    means = rng.standard_normal((3, d))
    means *= mu / np.linalg.norm(means, axis=1, keepdims=True)
    X = rng.standard_normal((len(codes), d), np.float32)
    for rows, mean in zip(np.split(X, np.cumsum(counts)[:-1]), means, strict=True):
        rows += mean
    slopes, intercepts = fit_softmax(X, codes, C)
    # A new row's three logits are jointly Gaussian, so they can be drawn directly.
    noise = rng.standard_normal((len(codes), 3)) @ np.linalg.qr(slopes.T, mode="r")
    training, test = X @ slopes.T.astype(np.float32), (means @ slopes.T)[codes] + noise
    table = pd.concat(
        [_leads(training + intercepts, codes, "training"), _leads(test + intercepts, codes, "test")]
    )
    facts = {"source": "Simulated Gaussian mixture", "counts": counts.tolist(), "n": len(codes)}
    return with_facts(table, facts | {"classes": ["class 1", "class 2", "class 3"], "d": d})


def multiclass_real(rng: Generator, data: Dataset, *, C: float) -> pd.DataFrame:
    """Whitens by the covariance of the training and test rows together, without their labels."""
    whitened = np.linalg.svd(data.X - data.X.mean(axis=0, dtype=float), full_matrices=False)
    X = whitened.U[:, whitened.S > 1e-6 * whitened.S[0]] * np.sqrt(len(data.X))
    slopes, intercepts = fit_softmax(X[data.training], data.codes[data.training], C)
    logits = X @ slopes.T + intercepts
    table = pd.concat(
        _leads(logits[mask], data.codes[mask], rows)
        for rows, mask in (("training", data.training), ("test", ~data.training))
    )
    return with_facts(table, data.facts())


def _leads(logits: Array, codes: Array, rows: str) -> pd.DataFrame:
    """How far each row's own logit is above those of the other two classes, in their order."""
    own = codes[:, None] == np.arange(3)
    leads = logits[own][:, None] - logits[~own].reshape(-1, 2)
    return pd.DataFrame({"rows": rows, "code": codes, "lead1": leads[:, 0], "lead2": leads[:, 1]})
