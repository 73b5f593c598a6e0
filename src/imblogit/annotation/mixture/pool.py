"""Some of a sample's ordinary rows, from which its novelty and its shift are learnt."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtri

from imblogit.annotation.mixture.laws import Laws
from imblogit.annotation.mixture.neighbours import Neighbourhoods
from imblogit.core.arrays import Array


@dataclass(frozen=True)
class Pool:
    """The `rows` are dense, and in random order."""

    rows: Array
    logits: Array
    neighbourhoods: Neighbourhoods
    laws: Laws

    @classmethod
    def of(cls, rows: Array, laws: Laws) -> Self:
        return cls(rows, laws.linear.logits(rows), Neighbourhoods.of(rows, laws.reference), laws)

    @cached_property
    def log_odds(self) -> Array:
        return self.logits + np.log(self.laws.linear.prevalence)

    @cached_property
    def calls(self) -> Array:
        """Each row's likeliest class."""
        return self.log_odds.argmax(axis=1)

    @cached_property
    def winners(self) -> Array:
        """Each neighbourhood's likeliest class."""
        return self.neighbourhoods.winners(self.log_odds)

    @cached_property
    def presence(self) -> Array:
        return self.neighbourhoods.presence(self.log_odds)

    @cached_property
    def mean_residual(self) -> Array:
        """By feature. Each class that is present has the same say."""
        counts = np.bincount(self.calls, minlength=len(self.presence))
        weights = (self.presence / np.maximum(counts, 1))[self.calls]
        weights /= max(weights.sum(), 1e-300)
        by_class = np.bincount(self.calls, weights, len(counts))
        return weights @ self.rows - by_class @ self.laws.reference.means


def product_deviation(residuals: Array) -> float:
    """The standard deviation of rᵢ·rⱼ between two rows, which is √tr(Σ²)."""
    # These have 20,000 pairs, which show it to a few percent.
    few = residuals[:200] - residuals.mean(axis=0)
    products = (few @ few.T)[np.triu_indices(len(few), 1)]
    # By the median, so that a few wild rows or a group of no class leave it as it is.
    return float(np.median(np.abs(products)) / ndtri(0.75)) if len(products) else 0.0
