"""Precision, F1, AUC and average precision from left-out decisions, with 95% intervals.

A class with the share π, the recall r and the false positive rate q has

    precision = πr / (πr + (1 − π)q)        F1 = 2πr / (π + πr + (1 − π)q)

Their intervals carry Jeffreys's posteriors of r and q, on effective sample sizes, through these.
"""

import numpy as np
import pandas as pd
from scipy.special import betaincinv
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score

from imblogit.core.arrays import Array
from imblogit.estimators.intervals import effective_rows_in_groups
from imblogit.estimators.linear import decide, per_class
from imblogit.metrics.errors import jeffreys_interval

# Evenly spread quantiles stand in for random draws from a posterior.
_LEVELS = (np.arange(100) + 0.5) / 100


def class_scores(
    decision: Array, codes: Array, n_eff: Array, shares: Array, groups: Array | None
) -> pd.DataFrame:
    """A row for each class. `n_eff` are the effective sizes of the classes' own errors."""
    scores, called, counts = per_class(decision), decide(decision), np.bincount(codes)
    weights, (second, best) = (shares / counts)[codes], np.sort(scores, axis=1)[:, -2:].T
    rows: list[dict] = []
    for k, pi in enumerate(shares):
        own, rest = codes == k, np.arange(len(shares)) != k
        lead = scores[:, k] - np.where(called == k, second, best)
        n_rest = (1 - pi) ** 2 / np.sum(shares[rest] ** 2 / n_eff[rest])
        if groups is not None:
            # The rest's rows that matter are those nearest to the class, about as many as it has.
            nearest = min(own.mean(), 0.25)
            n_rest = min(n_rest, effective_rows_in_groups(-lead[~own], groups[~own], nearest))
        r, q = np.mean(called[own] == k), np.average(called[~own] == k, weights=weights[~own])
        point = _precision_and_f1(pi, r, q)
        draws = _precision_and_f1(pi, _posterior(r, n_eff[k])[:, None], _posterior(q, n_rest))
        found = {name: (point[name], *np.quantile(draws[name], [0.025, 0.975])) for name in point}
        if len(shares) == 2:
            found["auc"] = _auc(lead, own, n_eff[k], n_rest)
            average = average_precision_score(own, lead, sample_weight=weights)
            found["average_precision"] = average, *jeffreys_interval(average, n_eff.min())
        rows.append({})
        for name, (value, low, high) in found.items():
            ends = {f"{name}_low": np.fmin(low, value), f"{name}_high": np.fmax(high, value)}
            rows[-1] |= {name: value} | ends
    return pd.DataFrame(rows, dtype=float)


def _posterior(rate: float, n: float) -> Array:
    return betaincinv(rate * n + 0.5, (1 - rate) * n + 0.5, _LEVELS)


def _precision_and_f1(pi: float, r: Array, q: Array) -> dict[str, Array]:
    called = pi * r + (1 - pi) * q
    # A class that is never called has no precision.
    with np.errstate(invalid="ignore"):
        return {"precision": pi * r / called, "f1": 2 * pi * r / (pi + called)}


def _auc(lead: Array, own: Array, n_own: float, n_rest: float) -> tuple[Array, ...]:
    """Jeffreys's interval, on as many rows as would give DeLong's variance.

    That is at most twice the rarer class, as for well separated scores with exponential tails.
    """
    ranks = rankdata(lead)
    above, below = ((ranks[side] - rankdata(lead[side])) / np.sum(~side) for side in (own, ~own))
    auc, variance = above.mean(), above.var(ddof=1) / n_own + below.var(ddof=1) / n_rest
    n = min(auc * (1 - auc) / variance if variance else np.inf, 2 * min(n_own, n_rest))
    return auc, *jeffreys_interval(auc, n)
