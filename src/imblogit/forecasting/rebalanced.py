"""Forecasts for `RebalancedClassifier`, from how its ridge discriminant would change.

With the metric Q held fixed, more rows leave the gap between two classes' scores as it is. They
only take noise from the slope, so class k's margin over class l has the variance

    V(n) = [V(N) + Σ_{j = k, l} T_kj·(1 / n_j − 1 / N_j)] · (1 − η) / (1 − η·ΣN / Σn)

where N are the pilot's counts, T_kj = tr(QΣ_k·QΣ_j), and 1 / (1 − η) is the price of having
estimated Q. The classifier's own left-out margins are narrowed or widened in the same ratio, so
they keep their shape: a cluster that lies among another class stays there.
"""

import numpy as np
from scipy.special import ndtr, softmax

from imblogit.core.arrays import Array
from imblogit.core.matrices import evenly, rows_of
from imblogit.estimators.robust import row_weights
from imblogit.rebalanced.candidates.class_means import Classes
from imblogit.rebalanced.candidates.discriminants import PENALTIES, pair_traces
from imblogit.rebalanced.candidates.families import chosen_scales
from imblogit.rebalanced.classifier import RebalancedClassifier
from imblogit.rebalanced.ensemble import penalty_handicaps
from imblogit.rebalanced.fitting import Fit
from imblogit.rebalanced.hyperparameters import HYPERPARAMETERS
from imblogit.rebalanced.moments import MarginMoments, winsorised
from imblogit.rebalanced.sample import thinned

# V and T come from this many rows, whose Gram matrix is factorised in a fraction of a second.
SAMPLE_ROWS = 1200
# The sample has at least this many rows of each class, which show a variance to about a half.
FEWEST_SAMPLED = 10
# A class's errors come from this many of its margins, which show a rate to within 0.008.
_MOST_MARGINS = 4000
# The noise in a slope is taken to have moved no row by more than this many of its deviations,
# which holds for 95% of Gaussian noise.
_NOISE_FENCE = 2
# A row this many deviations inside every boundary is wrong with a chance of 1e-9, and is skipped.
_CERTAIN = 6
# A gap is at least this share of its spread, so that a ratio of two gaps is defined.
_SMALLEST_GAP = 1e-3
# The price of estimating Q has a pole where rows equal its degrees of freedom. This cuts it off.
_NEAREST_TO_POLE = 0.05
# The error is also tried at these shares of the way to a variance, and the least is kept.
_ON_THE_WAY = 0.1, 0.4, 1
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(12)

ONLY_BALANCED = (
    "Forecasts are for the balanced objective, with no requested recall or false positive rate."
)


def is_balanced(classifier: RebalancedClassifier) -> bool:
    """Any other threshold would itself move with the counts."""
    has_rate = classifier.recall or classifier.false_positive_rate
    return classifier.objective == "balanced" and not has_rate


class RebalancedForecast:
    """A `Forecaster` from a classifier and the details of its fit."""

    misfit = 1.0
    unevenness = 0.0

    def __init__(self, classifier: RebalancedClassifier, fit: Fit) -> None:
        self.rows = classifier.class_errors_.n.to_numpy()
        self.left_out = classifier.class_errors_.error.to_numpy()
        self.n_eff = classifier.effective_rows_
        self.margins, self.rivalry = _margins_and_rivals(fit)

        sample = fit.data.sample
        held_codes = fit.data.codes[sample.held]
        rows = thinned(held_codes, SAMPLE_ROWS, FEWEST_SAMPLED)
        Z = rows_of(sample.Z, rows)
        codes = held_codes[rows]
        self.sampled = np.bincount(codes)

        classes = Classes(Z, codes, row_weights(Z, codes))
        scales = chosen_scales(classes, sample.units)
        paths = [pair_traces(classes, scale, PENALTIES) for scale in scales]
        left_out, self.T, self.eta = (np.concatenate(each) for each in zip(*paths, strict=True))
        pairs = MarginMoments(winsorised(left_out, codes), codes).pairs()
        self.V = pairs.squares / pairs.freedom + 1e-300
        self.gaps = np.maximum(pairs.gap, _SMALLEST_GAP * self._spreads(self.sampled))
        self.handicaps = penalty_handicaps(np.tile(PENALTIES, len(paths)))[:, None, None]

    def errors(self, counts: Array) -> tuple[Array, str]:
        return np.array([self.error(counts, k) for k in range(len(counts))]), ""

    def error(self, counts: Array, k: int) -> float:
        """Away from the pilot's counts, its bad luck is not carried forward.

        No forecast is then worse than guessing, and less noise in a slope never adds mistakes.
        """
        if np.array_equal(counts, self.rows):
            return self.left_out[k]
        gains = self._separations(counts) / self._separations(self.rows)
        variance_ratios = np.delete(gains[k], k) ** -2
        margins = self.margins[k]
        now = np.mean(margins.min(axis=1) < 0)
        if np.all(counts >= self.rows):
            variance_ratios = np.minimum(variance_ratios, 1)
            then = min(now, *(_error(margins, variance_ratios**share) for share in _ON_THE_WAY))
        else:
            then = _error(margins, variance_ratios)
        return np.clip(self.left_out[k] + then - now, 0, 1 - 1 / len(counts))

    def _separations(self, counts: Array) -> Array:
        """K × K: each pair's gap over its spread, with the penalties weighed as in the ensemble.

        For more rows than the sample has the weights stay, or they would seek out its luck.
        """
        fewer = np.minimum(counts, self.sampled)
        standard_errors = np.sqrt(np.add.outer(1 / fewer, 1 / fewer))
        evidence = 2 / standard_errors / HYPERPARAMETERS.within_family
        weights = softmax(evidence * self.gaps / self._spreads(fewer) - self.handicaps, axis=0)
        return np.sum(weights * self.gaps / self._spreads(counts), axis=0)

    def _spreads(self, counts: Array) -> Array:
        """Penalties × K × K: the sum of a pair's two √V(n)."""
        change = 1 / counts - 1 / self.sampled
        own_traces = np.einsum("ckk->ck", self.T)
        V = self.V + (own_traces * change)[..., None] + self.T * change
        # V is known to the share √(2 / n) of itself, so at least that much of it is taken to last.
        smaller_class = np.minimum.outer(self.sampled, self.sampled)
        lasting = np.sqrt(2 / np.maximum(smaller_class, 3))
        room = 1 - self.eta * self.sampled.sum() / counts.sum()
        price = (1 - self.eta) / np.maximum(room, _NEAREST_TO_POLE)
        deviations = np.sqrt(np.maximum(V, lasting * self.V) * price[:, None, None])
        return deviations + deviations.mT


def _margins_and_rivals(fit: Fit) -> tuple[list[Array], Array]:
    """Each class's left-out margins (rows × rivals), and how often each rival is the nearest."""
    count = fit.left_out.shape[1]
    margins = []
    rivalry = np.empty((count, count))
    for k in range(count):
        own = np.flatnonzero(fit.data.codes == k)
        scores = fit.left_out[own[evenly(len(own), _MOST_MARGINS)]]
        margins.append(np.delete(scores[:, [k]] - scores, k, axis=1))
        scores[:, k] = -np.inf
        rivalry[k] = np.bincount(scores.argmax(axis=1), minlength=count) / len(scores)
    return margins, rivalry


def _error(margins: Array, ratios: Array) -> float:
    """The share of rows with a negative margin (rows × rivals), were the variances in these ratios.

    Given a margin with more noise, one with less is Gaussian about a point nearer to the mean. Half
    of that variance is the class's own, and so is shared by all its rivals.
    """
    deviations = margins.std(axis=0)
    removed = np.maximum(1 - ratios, 0)
    fence = _NOISE_FENCE * np.sqrt(removed) * deviations
    centres = margins - np.clip(removed * (margins - margins.mean(axis=0)), -fence, fence)
    spreads = deviations * np.sqrt(np.abs(1 - ratios) * np.minimum(ratios, 1))
    z = centres / (spreads + 1e-300)
    uncertain = z[z.min(axis=1) < _CERTAIN]
    right = ndtr(np.sqrt(2) * uncertain + _NODES[:, None, None]).prod(axis=2)
    return np.average(1 - right, axis=0, weights=_NODE_WEIGHTS).sum() / len(margins)
