"""The two margins of a two-dimensional fit."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from imblogit.errors import NotSeparableError
from imblogit.estimators.max_margin import MaxMarginClassifier
from imblogit.experiments.rows import with_facts
from imblogit.simulation import labels, sample, spread_mean


def margin_geometry(
    rng: Generator, *, n: int, pi: float, mu: float, tau: list[float]
) -> pd.DataFrame:
    """Fits the first sample that is separable."""
    y = labels(n, pi)
    for _ in range(1000):
        X = sample(rng, y, spread_mean(2, mu))
        try:
            models = [MaxMarginClassifier(tau=ratio).fit(X, y) for ratio in tau]
        except NotSeparableError:
            continue
        points = pd.concat(
            pd.DataFrame(X, columns=["x1", "x2"]).assign(
                y=y, tau=model.tau, logit=model.decision_function(X)
            )
            for model in models
        )
        lines = [np.append(model.coef_, model.intercept_).tolist() for model in models]
        return with_facts(points, {"lines": lines})
    raise ValueError(f"No sample of {n} rows was separable at mu = {mu:g}; raise mu or lower n.")
