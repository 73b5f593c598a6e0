"""The part of a sample that belongs to no class, as log odds for each row of its pool.

One row's residual from its likeliest class is mostly noise, but the rows of an unseen type share a
part of theirs. So each row is judged with its neighbours, against the limit of the training rows.

In another study every class passes that limit. It therefore rises with what the sample's other
classes show, and cells are also compared with each other: an unseen type lacks the markers of the
class that it is called, has a low logit for it, and lies apart from the cells that fit it best.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from imblogit.annotation.mixture.neighbours import SIZE
from imblogit.annotation.mixture.pool import Pool, product_deviation
from imblogit.core.arrays import Array, Numbers


class Signs(NamedTuple):
    """Of an unseen type among cells. Few rows make the others noisy, which `doubt` offsets."""

    lost_markers: Numbers
    lost_logit: Numbers
    distance: Numbers
    doubt: Numbers
    constant: Numbers


# benchmarks/novelty.py fits these.
WEIGHTS = Signs(lost_markers=3.0, lost_logit=4.6, distance=1.0, doubt=-10.8, constant=-1.8)
# Twice a limit has the odds 16 to 1. This only scales the score, and moves no flag.
_STEEPNESS = 4
# A limit from few rows, or for a mean of few, gains this many standard errors.
_CHANCE = 2
# The best-fitting share of a class's calls stands for the class. Chosen by hand.
_CORE = 0.15
# A class with this much evidence of other classes beside it trusts them by half.
_HALF_TRUSTED = 0.5


def log_odds_beyond(values: Numbers, limit: Numbers) -> Array:
    """0 at the limit. A value that has overflowed is far beyond it."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.maximum(values, 0) / limit
        return _STEEPNESS * np.log(np.where(np.isnan(values), np.inf, np.nan_to_num(ratios)))


class Evidence:
    """What a pool shows. `limit` is that of the shared residual, from a pool of `limit_rows`."""

    def __init__(self, pool: Pool, limit: float, limit_rows: int) -> None:
        self.pool = pool
        self.smoothed = pool.neighbourhoods.mean
        reference = pool.laws.reference
        calls = pool.calls
        residuals = reference.whitened(pool.rows - reference.means[calls], calls)
        self.shared = self._shared(residuals, reference.counts[calls])
        # Independent features of unit variance have √d, and any others more.
        self.deviation = max(product_deviation(residuals), np.sqrt(residuals.shape[1]))

        size = pool.neighbourhoods.near.shape[1]
        self.doubt = np.sqrt(self.smoothed(1 / reference.counts[calls]) + 1 / size - 1 / SIZE)
        error = self.deviation * np.hypot(np.sqrt(SIZE / limit_rows), self.doubt * np.sqrt(2))
        self.limit = (max(limit, 0) if np.isfinite(limit) else 0) + _CHANCE * error

    def log_odds(self, are_counts: bool) -> Array:
        shared = self.smoothed(self.shared)
        if not are_counts:
            # A few rows may miss a whole cluster of their class, which no residual of theirs shows.
            return log_odds_beyond(shared, self.limit * np.exp(_CHANCE * self.doubt))
        by_signs = sum(weight * sign for weight, sign in zip(WEIGHTS, self.signs(), strict=True))
        return np.maximum(by_signs, self._where_others_fit(shared))

    def signs(self) -> Signs:
        markers = self._markers_shown()
        return Signs(
            lost_markers=self._lost(markers),
            lost_logit=self._lost(self._logit_reached()),
            distance=self._distance_from_core(markers),
            doubt=self.doubt,
            constant=np.ones(len(markers)),
        )

    @cached_property
    def _others(self) -> Array:
        """Classes × classes: how far each other class is present, and apart from this one."""
        pool = self.pool
        return pool.presence * pool.neighbourhoods.separation(pool.log_odds) ** 2

    @cached_property
    def trust(self) -> Array:
        """By row: near 0 if its class is alone in the sample, and near 1 among several."""
        others = self._others.sum(axis=1)[self.pool.winners]
        return others / (others + _HALF_TRUSTED)

    def _where_others_fit(self, shared: Array) -> Array:
        """The training limit holds only while the other classes stay well within it."""
        winners = self.pool.winners
        levels = np.zeros(len(self._others))
        for k in np.unique(winners):
            levels[k] = np.quantile(np.maximum(self.shared[winners == k], 0), 0.25)
        of_others = self._others @ levels / np.maximum(self._others.sum(axis=1), 1e-300)
        discount = np.exp(-((2 * of_others[winners] / self.limit) ** 2))
        return log_odds_beyond(shared * discount * np.minimum(2 * self.trust, 1), self.limit)

    def _lost(self, kept: Array) -> Array:
        """Against what the sample usually keeps or, for a class that is alone, against all."""
        return self.trust * np.median(kept) + (1 - self.trust) - kept

    def _markers_shown(self) -> Array:
        """The share of its class's markers that a neighbourhood has at half their strength."""
        pool = self.pool
        reference = pool.laws.reference
        means = reference.means
        baseline = np.median(means, axis=0) if len(means) > 2 else means.min(axis=0)
        strengths = np.maximum(means - baseline, 1e-9)
        # The fourth power of Cohen's d leaves the say to a class's few best markers.
        weights = (strengths**2 / (reference.variances + reference.pooled())) ** 2
        weights /= weights.sum(axis=1, keepdims=True)
        levels = self.smoothed(pool.rows) - baseline - self.trust.mean() * pool.mean_residual
        shown = np.clip(2 * levels / strengths[pool.winners], 0, 1)
        return self.smoothed(np.einsum("ij,ij->i", weights[pool.winners], shown))

    def _logit_reached(self) -> Array:
        """A neighbourhood's centred logits for its calls, over those of the left-out rows."""
        pool = self.pool
        means = pool.laws.left_out.class_means()
        expected = means.diagonal() - means.mean(axis=1)
        reached = pool.logits[np.arange(len(pool.calls)), pool.calls] - pool.logits.mean(axis=1)
        # Below a logit of 1 the classes can hardly be told apart, and a ratio would be noise.
        return self.smoothed(
            self.smoothed(reached) / np.maximum(self.smoothed(expected[pool.calls]), 1)
        )

    def _distance_from_core(self, markers: Array) -> Array:
        """The log of the shared residual from a class's best rows here, over the usual one."""
        pool = self.pool
        misfit = np.log(np.maximum(self.shared, 0) + self.deviation) - 2 * markers
        cores = np.zeros(pool.laws.reference.means.shape)
        core_rows = np.empty(len(misfit))
        for k in np.unique(pool.calls):
            called = np.flatnonzero(pool.calls == k)
            best = called[np.argsort(misfit[called])[: max(SIZE, int(_CORE * len(called)))]]
            cores[k] = pool.rows[best].mean(axis=0)
            core_rows[called] = len(best)
            core_rows[best] = np.inf
        residuals = pool.laws.reference.whitened(pool.rows - cores[pool.calls], pool.calls)
        # A quarter of a deviation is as near as the mean of 16 rows can show.
        distances = np.maximum(self._shared(residuals, core_rows), 0) + self.deviation / 4
        return self.smoothed(np.log(distances / np.median(distances)))

    def _shared(self, residuals: Array, mean_rows: Array) -> Array:
        by_feature = self.pool.neighbourhoods.shared(residuals, self.pool.calls, mean_rows)
        return by_feature.sum(axis=1, dtype=float)
