"""Logistic regression and max-margin on real features."""

from contextlib import suppress

import pandas as pd
from numpy.random import Generator

from imblogit.arrays import Array
from imblogit.errors import NotSeparableError
from imblogit.experiments.rows import logit_rows, with_facts
from imblogit.simulation import max_margin
from imblogit.solvers.newton import logistic
from imblogit.sources.dataset import Dataset, Split


def real_logits(
    rng: Generator, data: Dataset, *, l2: float, splits: int, pi: float | None = None
) -> pd.DataFrame:
    """Logistic regression on the first split, and max-margin on each that is separable."""
    X, y = data.X.astype(float), 2.0 * data.codes - 1
    drawn = data.cut(pi) if pi else data
    parts, separable = [], []
    for number, split in enumerate(data.splits(rng, splits, drawn.counts())):
        training = X[split["training"]], y[split["training"]]
        if number == 0:
            slope, intercept = logistic(*training, l2)
            parts.append(_rows(X @ slope + intercept, y, split, 0, panel="logistic regression"))
        with suppress(NotSeparableError):
            slope, intercept, kappa = max_margin(*training)
            logits = X @ slope + intercept
            parts.append(_rows(logits, y, split, number, panel="max-margin", kappa=kappa))
            separable.append(number)
        if not separable:
            break
    return with_facts(pd.concat(parts), drawn.facts() | {"separable": bool(separable)})


def _rows(logits: Array, y: Array, split: Split, number: int, **labels: object) -> pd.DataFrame:
    return pd.concat(
        logit_rows(logits[rows], y[rows], kind, row=rows, split=number, **labels)
        for kind, rows in split.items()
    )
