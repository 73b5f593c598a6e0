"""The minority's share of a new sample, by counting calls and by correcting for the mistakes."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.random import Generator

import imblogit
from common.dataset import Dataset
from common.simulation import mixture_dataset
from common.tables import stacked
from imblogit.core.arrays import Array
from imblogit.estimators.leave_one_out import loo_logits
from imblogit.estimators.max_margin import MaxMarginClassifier
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def class_shares(
    rng: Generator, cells: Dataset, *, n: int, d: int, pi: float, mu: float, shares: list[float]
) -> pd.DataFrame:
    sources = {"mixture": mixture_dataset(rng, n, d, pi, mu), "PBMC": cells.halved(rng)}
    parts = [_estimates(data, shares).assign(panel=panel) for panel, data in sources.items()]
    return stacked(*parts, cells=cells.facts())


def _estimates(data: Dataset, shares: list[float]) -> pd.DataFrame:
    X, y = data.train()
    X_test, y_test = data.test()
    classifier = MaxMarginClassifier().fit(X, y)
    training = classifier.decision_function(X)
    left_out = loo_logits(classifier, X, y)
    model = imblogit.diagnose(X, labels=y, normalise=False, transforms=False).model

    estimates = []
    for share in shares:
        rows = _sample(y_test, share)
        logits = classifier.decision_function(X_test[rows])
        ours = model.shares(X_test[rows]).set_index("class").loc[1]
        estimates.append(
            {
                "share": share,
                "truth": y_test[rows].mean(),
                "counting": np.mean(logits > 0),
                "training": _matched(logits, training, y),
                "left-out": _matched(logits, left_out, y),
                "model": ours.share,
                "low": ours.low,
                "high": ours.high,
            }
        )
    return pd.DataFrame(estimates)


def _sample(y: Array, share: float) -> Array:
    """As many test rows as can have this share of the minority, with none of them twice."""
    majority, minority = np.flatnonzero(y == 0), np.flatnonzero(y == 1)
    size = min(len(minority) / share, len(majority) / (1 - share))
    return np.append(minority[: round(size * share)], majority[: round(size * (1 - share))])


def _matched(logits: Array, known: Array, y: Array) -> float:
    """The q at which the sample's mean logit is q·m₊ + (1 − q)·m₋, for the `known` means m."""
    majority, minority = np.bincount(y, known) / np.bincount(y)
    return float((logits.mean() - majority) / (minority - majority))


FITS: run.Functions = {"class_shares": class_shares}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
