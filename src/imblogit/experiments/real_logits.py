"""Logistic regression and max-margin on real features."""

from contextlib import suppress

import pandas as pd
from numpy.random import Generator

from imblogit.errors import NotSeparableError
from imblogit.experiments.fitting import logistic
from imblogit.experiments.rows import logit_rows, with_facts
from imblogit.simulation import max_margin
from imblogit.sources.dataset import Dataset


def real_logits(
    rng: Generator, data: Dataset, *, l2: float, pi: float | None = None
) -> pd.DataFrame:
    data = data.cut(pi) if pi else data
    X, codes = data.train()
    fits = {"logistic regression": logistic(X, codes, l2)}
    with suppress(NotSeparableError):
        fits["max-margin"] = max_margin(X, 2.0 * codes - 1)[:2]
    table = pd.concat(
        logit_rows(X @ slope + intercept, codes, rows, panel=name)
        for name, (slope, intercept) in fits.items()
        for rows, (X, codes) in (("training", data.train()), ("test", data.test()))
    )
    return with_facts(table, data.facts() | {"separable": len(fits) == 2})
