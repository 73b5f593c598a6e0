"""Forecasts for `RebalancedClassifier`, from how its ridge discriminant would change.

With the metric Q held fixed, more rows leave the gap between two classes' scores as it is. They
only take noise from the slope, so class k's lead over class l has the variance

    V(n) = [V(N) + Σ_{j = k, l} T_kj·(1 / n_j − 1 / N_j)] · (1 − η) / (1 − η·ΣN / Σn)

where N are the pilot's counts, T_kj = tr(QΣ_k·QΣ_j), and 1 / (1 − η) is the price of having
estimated Q. The classifier's own left-out leads are narrowed or widened in the same ratio, so they
keep their shape: a cluster that lies among another class stays there.
"""

from typing import Any

import numpy as np
from scipy.special import ndtr, softmax

from imblogit.core.arrays import Array
from imblogit.estimators.linear import decide, per_class
from imblogit.estimators.training import TrainingSet
from imblogit.solvers.blending import penalty_handicaps
from imblogit.solvers.candidates import PENALTIES, chosen_scales
from imblogit.solvers.caution import CAUTION
from imblogit.solvers.classes import Classes
from imblogit.solvers.discriminant import pair_traces
from imblogit.solvers.matrices import evenly
from imblogit.solvers.moments import Leads, tamed
from imblogit.solvers.robust import row_weights
from imblogit.solvers.sample import thinned

# V and T come from this many rows, and a class's errors from this many of its leads.
SAMPLE_ROWS, _LEADS = 1200, 4000
# The noise in a slope has moved no row by more than this many of its deviations.
_NOISE_FENCE = 2
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(12)

ONLY_BALANCED = (
    "Forecasts are for the balanced objective, with no requested recall or false positive rate."
)


def is_balanced(model: Any) -> bool:
    """Any other threshold would itself move with the counts."""
    return model.objective == "balanced" and not (model.recall or model.false_positive_rate)


class BlendForecast:
    """`model` is fitted to `data`."""

    misfit = 1.0

    def __init__(self, model: Any, data: TrainingSet) -> None:
        self.rows, self.n_eff = model.class_errors_.n.to_numpy(), model.effective_rows_
        self.left_out, count = model.class_errors_.error.to_numpy(), len(self.rows)
        distinct = np.flatnonzero(data.original == np.arange(len(data.original)))
        members = (distinct[data.codes == k] for k in range(count))
        self.leads, self.rivalry = [], np.empty((count, count))
        for k, own in enumerate(members):
            scores = per_class(model.loo_decision_[own[evenly(len(own), _LEADS)]])
            self.leads.append(np.delete(scores[:, [k]] - scores, k, axis=1))
            scores[:, k] = -np.inf
            self.rivalry[k] = np.bincount(decide(scores), minlength=count) / len(scores)

        codes, units = data.codes[data.sample.held], data.sample.units
        rows = thinned(codes, SAMPLE_ROWS, least=10)
        Z, codes = data.sample.Z[rows], codes[rows]
        classes, self.sampled = Classes(Z, codes, row_weights(Z, codes)), np.bincount(codes)
        paths = [pair_traces(classes, scale, PENALTIES) for scale in chosen_scales(classes, units)]
        held_out, self.T, self.eta = (np.concatenate(each) for each in zip(*paths, strict=True))
        pairs = Leads(tamed(held_out, codes), codes).pairs()
        self.V = pairs.squares / pairs.freedom + 1e-300
        self.gaps = np.maximum(pairs.gap, 1e-3 * self._spreads(self.sampled))
        self.handicaps = penalty_handicaps(np.tile(PENALTIES, len(paths)))[:, None, None]

    def errors(self, counts: Array) -> tuple[Array, str]:
        return np.array([self.error(counts, k) for k in range(len(counts))]), ""

    def error(self, counts: Array, k: int) -> float:
        if np.array_equal(counts, self.rows):
            return self.left_out[k]
        gains = self._merits(counts) / self._merits(self.rows)
        leads = self.leads[k]
        change = _error(leads, np.delete(gains[k], k) ** -2) - np.mean(leads.min(axis=1) < 0)
        return np.clip(self.left_out[k] + change, 0, 1)

    def _merits(self, counts: Array) -> Array:
        """K × K: each pair's gap over its spread, with the penalties weighed as in the blend.

        For more rows than the sample has the weights stay, or they would seek out its luck.
        """
        fewer = np.minimum(counts, self.sampled)
        evidence = 2 / np.sqrt(np.add.outer(1 / fewer, 1 / fewer)) / CAUTION.within_family
        weights = softmax(evidence * self.gaps / self._spreads(fewer) - self.handicaps, axis=0)
        return np.sum(weights * self.gaps / self._spreads(counts), axis=0)

    def _spreads(self, counts: Array) -> Array:
        """Penalties × K × K: the sum of a pair's two √V(n)."""
        change, own = 1 / counts - 1 / self.sampled, np.einsum("ckk->ck", self.T)
        V = self.V + (own * change)[..., None] + self.T * change
        # V is known to this share of itself, so at least that much of it is taken to last.
        lasting = np.sqrt(2 / np.maximum(np.minimum.outer(self.sampled, self.sampled), 3))
        price = (1 - self.eta) / np.maximum(1 - self.eta * self.sampled.sum() / counts.sum(), 0.05)
        deviations = np.sqrt(np.maximum(V, lasting * self.V) * price[:, None, None])
        return deviations + deviations.mT


def _error(leads: Array, ratios: Array) -> float:
    """The share of rows with a negative lead (rows × rivals), were the variances in these ratios.

    Given a lead with more noise, one with less is Gaussian about a point nearer to the mean. Half
    of that variance is the class's own, and so is shared by all its rivals.
    """
    deviations, removed = leads.std(axis=0), np.maximum(1 - ratios, 0)
    fence = _NOISE_FENCE * np.sqrt(removed) * deviations
    centres = leads - np.clip(removed * (leads - leads.mean(axis=0)), -fence, fence)
    z = centres / (deviations * np.sqrt(np.abs(1 - ratios) * np.minimum(ratios, 1)) + 1e-300)
    near = z[z.min(axis=1) < 6]
    right = ndtr(np.sqrt(2) * near + _NODES[:, None, None]).prod(axis=2)
    return np.average(1 - right, axis=0, weights=_NODE_WEIGHTS).sum() / len(leads)
