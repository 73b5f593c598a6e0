"""Precision, F1 and measures of ranking from left-out scores, with 95% intervals.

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
from imblogit.core.matrices import evenly
from imblogit.estimators.intervals import LOWEST_SHARE, effective_rows_in_groups, left_out_errors
from imblogit.estimators.linear import margins_by_class, margins_of
from imblogit.metrics.errors import jeffreys_interval
from imblogit.rebalanced.fitting import Fit

# Evenly spread quantiles stand in for random draws from a posterior.
_LEVELS = (np.arange(100) + 0.5) / 100
# Work on probes and monitors reports the recall at this false positive rate.
FIXED_RATE = 0.01
RECALL_AT_RATE = "recall_at_1pct_fpr"
# The classes share this many sorted scores, which takes a tenth of a second.
_MOST_SORTED = 2_000_000
# So many of the highest scores give the scale of a tail to a third of itself.
_TAIL_ROWS = 10


class _Estimate(NamedTuple):
    value: Numbers
    low: Numbers
    high: Numbers


def assessed(fit: Fit) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The fit's `left_out_errors` and its `class_scores`."""
    data = fit.data
    left_out = margins_of(fit.left_out, data.codes)
    training = margins_of(fit.training, data.codes)
    errors = left_out_errors(data.codes, left_out, training, data.groups, counted=data.counted)
    scores = class_scores(
        fit.left_out[data.counted],
        data.codes[data.counted],
        errors.n_eff.to_numpy(),
        fit.model.prevalence,
        None if data.groups is None else data.groups[data.counted],
    )
    return errors, scores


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
        rest = np.flatnonzero(~own)
        rest = rest[evenly(len(rest), _MOST_SORTED // len(shares))]
        estimates[RECALL_AT_RATE] = _recall_at_rate(
            margins[own], margins[rest], weights[rest], n_eff[k], min(n_rest, len(rest))
        )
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


def _recall_at_rate(
    own: Array, rest: Array, weights: Array, n_own: float, n_rest: float
) -> _Estimate:
    """The share of a class above the threshold that `FIXED_RATE` of the rest's new rows pass.

    The recall at a known threshold is in doubt, and so is the threshold. The two are added in
    quadrature, as by Zou and Donner (2008).
    """
    fewest, most = jeffreys_interval(FIXED_RATE, n_rest)
    thresholds = _upper_quantiles(rest, weights, np.array([FIXED_RATE, fewest, most]))
    recall, at_fewest, at_most = np.mean(own > thresholds[:, None], axis=1)
    low, high = jeffreys_interval(recall, n_own)
    below = np.hypot(recall - low, recall - at_fewest)
    above = np.hypot(high - recall, at_most - recall)
    return _Estimate(recall, max(recall - below, 0), min(recall + above, 1))


def _upper_quantiles(scores: Array, weights: Array, rates: Array) -> Array:
    """What a new score exceeds at these rates. Beyond the highest one, the tail is exponential.

    The i-th highest of n scores is exceeded at the rate i / (n + 1).
    """
    order = np.argsort(-scores, kind="stable")
    scores = scores[order]
    exceeded = np.cumsum(weights[order]) / (weights.sum() + weights.mean())
    tail = scores[: _TAIL_ROWS + 1]
    scale = np.mean(tail[:-1] - tail[-1])
    beyond = np.maximum(np.log(exceeded[0] / rates), 0)
    return np.interp(np.log(rates), np.log(exceeded), scores) + scale * beyond
