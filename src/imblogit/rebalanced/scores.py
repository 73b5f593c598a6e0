"""Precision, F1, AUC and average precision from left-out scores, with 95% intervals.

A class with the share π, the recall r and the false positive rate q has

    precision = πr / (πr + (1 − π)q)        F1 = 2πr / (π + πr + (1 − π)q)

Their intervals carry Jeffreys's posteriors of r and q, on effective sample sizes, through these.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score

from imblogit.core.arrays import Array, Numbers
from imblogit.estimators.intervals import LOWEST_SHARE, effective_rows_in_groups
from imblogit.estimators.linear import margins_by_class
from imblogit.metrics.errors import jeffreys_interval

# Evenly spread quantiles stand in for random draws from a posterior.
_LEVELS = (np.arange(100) + 0.5) / 100


class _Estimate(NamedTuple):
    value: Numbers
    low: Numbers
    high: Numbers


def class_scores(
    scores: Array, codes: Array, n_eff: Array, shares: Array, groups: Array | None
) -> pd.DataFrame:
    """A row for each class. `n_eff` are the effective sizes of the classes' own errors."""
    called = scores.argmax(axis=1)
    weights = (shares / np.bincount(codes))[codes]
    rows = []
    for k, margins in enumerate(margins_by_class(scores)):
        own = codes == k
        n_rest = _effective_rest(k, shares, n_eff)
        if groups is not None:
            # The rest's rows that matter are those nearest to the class, about as many as it has.
            nearest = min(own.mean(), LOWEST_SHARE)
            n_rest = min(n_rest, effective_rows_in_groups(-margins[~own], groups[~own], nearest))

        recall = np.mean(called[own] == k)
        false_positive_rate = np.average(called[~own] == k, weights=weights[~own])
        values = _precision_and_f1(shares[k], recall, false_positive_rate)
        draws = _precision_and_f1(
            shares[k],
            _posterior(recall, n_eff[k])[:, None],
            _posterior(false_positive_rate, n_rest),
        )
        estimates = {
            name: _Estimate(value, *np.quantile(draws[name], [0.025, 0.975]))
            for name, value in values.items()
        }
        if len(shares) == 2:
            estimates["auc"] = _auc(margins, own, n_eff[k], n_rest)
            average = average_precision_score(own, margins, sample_weight=weights)
            interval = jeffreys_interval(average, n_eff.min())
            estimates["average_precision"] = _Estimate(average, *interval)
        rows.append(_columns(estimates))
    return pd.DataFrame(rows, dtype=float)


def _effective_rest(k: int, shares: Array, n_eff: Array) -> float:
    """Kish's effective size of the other classes, when each is weighted by its share."""
    rest = np.arange(len(shares)) != k
    return (1 - shares[k]) ** 2 / np.sum(shares[rest] ** 2 / n_eff[rest])


def _columns(estimates: dict[str, _Estimate]) -> dict[str, Numbers]:
    columns = {}
    for name, (value, low, high) in estimates.items():
        columns[name] = value
        columns[f"{name}_low"] = np.fmin(low, value)
        columns[f"{name}_high"] = np.fmax(high, value)
    return columns


def _posterior(rate: float, n: float) -> Array:
    return betaincinv(rate * n + 0.5, (1 - rate) * n + 0.5, _LEVELS)


def _precision_and_f1(pi: float, r: Numbers, q: Numbers) -> dict[str, Numbers]:
    called = pi * r + (1 - pi) * q
    # A class that is never called has no precision.
    with np.errstate(invalid="ignore"):
        return {"precision": pi * r / called, "f1": 2 * pi * r / (pi + called)}


def _auc(margins: Array, own: Array, n_own: float, n_rest: float) -> _Estimate:
    """Jeffreys's interval, on as many rows as would give the variance of DeLong et al. (1988).

    That is at most twice the rarer class, as for well separated scores with exponential tails.
    """
    ranks = rankdata(margins)

    def placements(side: Array) -> Array:
        """For each row of one side, the share of the other side that lies below it."""
        return (ranks[side] - rankdata(margins[side])) / np.sum(~side)

    of_own = placements(own)
    of_rest = placements(~own)
    auc = of_own.mean()
    variance = of_own.var(ddof=1) / n_own + of_rest.var(ddof=1) / n_rest
    equivalent_rows = auc * (1 - auc) / variance if variance else np.inf
    return _Estimate(auc, *jeffreys_interval(auc, min(equivalent_rows, 2 * min(n_own, n_rest))))
