"""Precision, F1 and measures of ranking from left-out scores, with 95% intervals.

A class with the share π, the recall r and the false positive rate q has

    precision = πr / (πr + (1 − π)q)        F1 = 2πr / (π + πr + (1 − π)q)

Their intervals carry Jeffreys's posteriors of r and q, on effective sample sizes, through these.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score

from imblogit.core.arrays import Array, Numbers
from imblogit.core.matrices import evenly
from imblogit.estimators.intervals import (
    LOWEST_SHARE,
    effective_rows_in_groups,
    left_out_errors,
    tuning_among,
)
from imblogit.estimators.linear import margins_by_class, margins_of
from imblogit.metrics.errors import jeffreys_interval
from imblogit.rebalanced.training_set import Labelling

# Evenly spread quantiles stand in for random draws from a posterior.
_LEVELS = (np.arange(100) + 0.5) / 100
# Work on probes and monitors reports the recall at this false positive rate.
FIXED_RATE = 0.01
RECALL_AT_RATE = "recall_at_1pct_fpr"
# The classes share this many sorted scores, which takes a tenth of a second.
_MOST_SORTED = 2_000_000
# So many of the highest scores give the scale of a tail to a third of itself.
_TAIL_ROWS = 10


class Estimate(NamedTuple):
    value: Numbers
    low: Numbers
    high: Numbers


def class_errors(
    data: Labelling, training: Array, left_out: Array, views: float = 1
) -> pd.DataFrame:
    """`left_out_errors`, from the rows' scores (rows × classes), in a blend of so many `views`."""
    left_out, training = (margins_of(scores, data.codes) for scores in (left_out, training))
    return left_out_errors(
        data.codes, left_out, training, data.groups, tuning_among(views), data.counted
    )


def class_scores(data: Labelling, scores: Array, n_eff: Array, shares: Array) -> pd.DataFrame:
    """A row for each class. `n_eff` are the effective sizes of the classes' own errors."""
    called = scores[data.counted].argmax(axis=1)
    rows = []
    for k, ranking in enumerate(rankings(data, scores, n_eff, shares)):
        estimates = ranking.precision_and_f1(called == k, shares[k])
        if len(shares) == 2:
            estimates["auc"] = ranking.auc()
            estimates["average_precision"] = ranking.average_precision(n_eff.min())
        estimates[RECALL_AT_RATE] = ranking.recall_at_rate(_MOST_SORTED // len(shares))
        rows.append(_columns(estimates))
    return pd.DataFrame(rows, dtype=float)


def rankings(data: Labelling, scores: Array, n_eff: Array, shares: Array) -> Iterator["Ranking"]:
    """For each class in turn."""
    codes = data.codes[data.counted]
    weights = (shares / np.bincount(codes))[codes]
    for k, margins in enumerate(margins_by_class(scores[data.counted])):
        own = codes == k
        n_rest = _effective_rest(k, shares, n_eff)
        if data.groups is not None:
            # The rest's rows that matter are those nearest to the class, about as many as it has.
            nearest = min(own.mean(), LOWEST_SHARE)
            groups = data.groups[data.counted][~own]
            n_rest = min(n_rest, effective_rows_in_groups(-margins[~own], groups, nearest))
        yield Ranking(margins, own, weights, n_eff[k], n_rest)


@dataclass(frozen=True)
class Ranking:
    """Every row's margin for one class, whose rows `own` marks. `weights` give the prevalence.

    `n_own` and `n_rest` are the effective sizes of the class and of the others.
    """

    margins: Array
    own: Array
    weights: Array
    n_own: float
    n_rest: float

    def precision_and_f1(self, is_called: Array, share: float) -> dict[str, Estimate]:
        recall = np.mean(is_called[self.own])
        false_positive_rate = np.average(is_called[~self.own], weights=self.weights[~self.own])
        values = _precision_and_f1(share, recall, false_positive_rate)
        draws = _precision_and_f1(
            share,
            _posterior(recall, self.n_own)[:, None],
            _posterior(false_positive_rate, self.n_rest),
        )
        return {
            name: Estimate(value, *np.quantile(draws[name], [0.025, 0.975]))
            for name, value in values.items()
        }

    def average_precision(self, rows: float) -> Estimate:
        average = average_precision_score(self.own, self.margins, sample_weight=self.weights)
        return Estimate(average, *jeffreys_interval(average, rows))

    def auc(self) -> Estimate:
        """Jeffreys's interval, on as many rows as would give the variance of DeLong et al. (1988).

        That is at most twice the rarer class, as for well separated scores with exponential tails.
        """
        ranks = rankdata(self.margins)

        def placements(side: Array) -> Array:
            """For each row of one side, the share of the other side that lies below it."""
            return (ranks[side] - rankdata(self.margins[side])) / np.sum(~side)

        of_own = placements(self.own)
        of_rest = placements(~self.own)
        auc = of_own.mean()
        variance = of_own.var(ddof=1) / self.n_own + of_rest.var(ddof=1) / self.n_rest
        equivalent_rows = auc * (1 - auc) / variance if variance else np.inf
        most = 2 * min(self.n_own, self.n_rest)
        return Estimate(auc, *jeffreys_interval(auc, min(equivalent_rows, most)))

    def recall_at_rate(self, most: int = _MOST_SORTED) -> Estimate:
        """The share of the class above the threshold that `FIXED_RATE` of the rest's new rows pass.

        The recall at a known threshold is in doubt, and so is the threshold, which at `most` so
        many rows set. The two doubts are added in quadrature, as by Zou and Donner (2008).
        """
        rest = np.flatnonzero(~self.own)
        rest = rest[evenly(len(rest), most)]
        rates = np.array([FIXED_RATE, *jeffreys_interval(FIXED_RATE, min(self.n_rest, len(rest)))])
        thresholds = _upper_quantiles(self.margins[rest], self.weights[rest], rates)
        recall, at_lowest, at_highest = np.mean(
            self.margins[self.own] > thresholds[:, None], axis=1
        )
        low, high = jeffreys_interval(recall, self.n_own)
        below = np.hypot(recall - low, recall - at_lowest)
        above = np.hypot(high - recall, at_highest - recall)
        return Estimate(recall, max(recall - below, 0), min(recall + above, 1))


def _effective_rest(k: int, shares: Array, n_eff: Array) -> float:
    """Kish's effective size of the other classes, when each is weighted by its share."""
    rest = np.arange(len(shares)) != k
    return (1 - shares[k]) ** 2 / np.sum(shares[rest] ** 2 / n_eff[rest])


def _columns(estimates: dict[str, Estimate]) -> dict[str, Numbers]:
    columns = {}
    for name, (value, low, high) in estimates.items():
        columns[name] = value
        columns[f"{name}_low"] = np.fmin(low, value)
        columns[f"{name}_high"] = np.fmax(high, value)
    return columns


def _posterior(rate: Numbers, n: float) -> Array:
    return betaincinv(rate * n + 0.5, (1 - rate) * n + 0.5, _LEVELS)


def _precision_and_f1(pi: float, r: Numbers, q: Numbers) -> dict[str, Numbers]:
    called = pi * r + (1 - pi) * q
    # A class that is never called has no precision.
    with np.errstate(invalid="ignore"):
        return {"precision": pi * r / called, "f1": 2 * pi * r / (pi + called)}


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
