"""The confidence of class-balanced logistic regression on real features."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

from imblogit import metrics
from imblogit.experiments.rows import with_facts
from imblogit.solvers.newton import logistic
from imblogit.sources.dataset import Dataset

# The test rows are dealt into this many parts, whose jackknife values give the sampling error.
_PARTS = 50


def real_reliability(rng: Generator, data: Dataset, *, pi: list[float], l2: float) -> pd.DataFrame:
    X_test, test_codes = data.test()
    majority, minority = np.flatnonzero(test_codes == 0), np.flatnonzero(test_codes == 1)
    parts = []
    for share in pi:
        X, codes = data.cut(share).train()
        slope, intercept = logistic(X, codes, l2, len(codes) / (2 * np.bincount(codes)[codes]))
        rows = np.append(
            majority, rng.permutation(minority)[: int(len(majority) * share / (1 - share))]
        )
        labels, confidence = test_codes[rows], expit(X_test[rows] @ slope + intercept)
        for part in range(_PARTS):
            mine = np.arange(len(rows)) % _PARTS == part
            whole, rest = (
                metrics.calibration(labels[kept], confidence[kept], bins=10)["calibration_error"]
                for kept in (slice(None), ~mine)
            )
            error = _PARTS * whole - (_PARTS - 1) * rest
            bins = metrics.reliability(labels[mine], confidence[mine])
            parts.append(
                bins.assign(pi=share, stage="rebalanced", calibration_error=error, fold=part)
            )
    return with_facts(pd.concat(parts), data.facts())
