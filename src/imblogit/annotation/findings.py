"""From one sample's scored rows to its shares, its decisions and what there is to say of it."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import chdtri

from imblogit.annotation.mixture.drift import drift
from imblogit.annotation.mixture.sample import OUTLIER, SampleModel
from imblogit.annotation.mixture.shares import Shares, class_shares
from imblogit.annotation.mixture.unseen import Cluster
from imblogit.annotation.prediction import UNFAMILIAR, SampleFindings, UnseenGroup, decided
from imblogit.annotation.thinning import DETECTED, LEVELS
from imblogit.annotation.training_record import LeftOutRecord, errors_by_objective
from imblogit.core.arrays import Array
from imblogit.core.matrices import evenly
from imblogit.metrics.errors import jeffreys_interval
from imblogit.rebalanced.decisions import shifts_at
from imblogit.rebalanced.linear_model import LinearModel

# At most this share of ordinary rows is unfamiliar by chance.
BY_CHANCE = 0.03
# A smaller group than this share of a sample is flagged by chance too.
_LEAST_GROUP = BY_CHANCE / 2
# These decide what is said, and change no number. Two animals of one study differ by less than
# this shift. A drift of half a deviation turns an error of 5% into 13%.
_NOTABLE_SHIFT = 0.05
_NOTABLE_DRIFT = 0.5
# This many rows show a drift to a hundredth of a deviation.
_MOST_ROWS = 50_000


@dataclass(frozen=True)
class Scored:
    """For every row of the new data.

    `Examiner.decide` fills in the `predicted` class, and puts probabilities in place of `logits`.
    """

    logits: Array
    novelty: Array
    unfamiliar: Array
    nearest: Array
    predicted: Array


@dataclass(frozen=True)
class Examiner:
    """`prevalence` has the classes' shares, or says whose to take."""

    classes: Array
    features: Array
    are_counts: bool
    objective: str
    prevalence: Array | Literal["training", "estimate"]

    def decide(self, name: Any, model: SampleModel, rows: Array, scored: Scored) -> SampleFindings:
        nearest = scored.nearest[rows]
        is_flagged = scored.unfamiliar[rows]
        clusters = [
            each for each in model.clusters if np.isin(nearest, each.members).mean() > _LEAST_GROUP
        ]
        # Scattered flags are mostly on known rows, and to drop those would bias the shares.
        is_apart = np.isin(nearest, np.hstack([OUTLIER, *(each.members for each in clusters)]))
        familiar = rows[~is_apart]
        shares = class_shares(scored.logits, familiar, model.laws, model.shift.size)
        some_logits = scored.logits[familiar[evenly(len(familiar), _MOST_ROWS)]]
        moved = drift(some_logits, shares.share, model.laws) if len(familiar) else 0

        training = model.laws.linear.prevalence
        prevalence = self._prevalence(training, shares, len(familiar))
        linear, left_out = _at_prevalence(model, prevalence)
        precisions = _precisions(some_logits, linear, shares.share, self.objective)
        scored.predicted[rows] = decided(scored.logits, rows, linear, self.objective)

        calls = scored.predicted[rows]
        in_groups = calls[is_apart & (nearest != OUTLIER)]
        table = _shares_table(shares, calls[is_flagged & ~is_apart], in_groups, is_apart)
        called = np.bincount(calls[~is_flagged], minlength=len(self.classes))
        table["called"] = np.append(called, is_flagged.sum())
        table["precision"] = np.append(precisions, np.nan)
        no_class = f"{UNFAMILIAR} (no class)" if UNFAMILIAR in self.classes else UNFAMILIAR
        return SampleFindings(
            name=name,
            rows=len(rows),
            shares=table.set_axis(pd.Index([*self.classes, no_class], name="class")),
            outliers=int(np.sum(nearest == OUTLIER)),
            groups=self._groups(clusters, nearest),
            genes_detected=DETECTED**model.level,
            error=left_out.balanced_error(self.objective),
            of_counts=self.are_counts,
            too_shallow=model.level == LEVELS,
            shifted=self.are_counts and model.shift.size > _NOTABLE_SHIFT,
            recentred=model.shift.corrections is not None,
            drifted=moved > _NOTABLE_DRIFT,
            one_cluster=model.one_cluster,
            own_prevalence=isinstance(self.prevalence, str) and prevalence is not training,
        )

    def _prevalence(self, training: Array, shares: Shares, n: int) -> Array:
        if not isinstance(self.prevalence, str):
            return self.prevalence
        return _beyond_chance(training, shares, n) if self.prevalence == "estimate" else training

    def _groups(self, clusters: list[Cluster], nearest: Array) -> list[UnseenGroup]:
        return [
            UnseenGroup(
                rows=int(np.isin(nearest, cluster.members).sum()),
                nearest_class=self.classes[cluster.nearest_class],
                markers=self.features[cluster.markers].tolist(),
            )
            for cluster in clusters
        ]


def _beyond_chance(training: Array, shares: Shares, n: int) -> Array:
    """The estimate, shrunk to the training shares as by James and Stein.

    A sample that could have those shares keeps them exactly, so a few rows change nothing.
    """
    differences = shares.share - training
    reach = np.where(differences > 0, shares.share - shares.low, shares.high - shares.share)
    chi_square = np.sum((1.96 * differences / np.maximum(reach, 1e-12)) ** 2)
    by_chance = chdtri(len(training) - 1, 0.01)
    if chi_square <= by_chance:
        return training
    # Half a row of each class, as under Jeffreys's prior, leaves none impossible.
    estimate = (n * shares.share + 0.5) / (n + 0.5 * len(training))
    return estimate + by_chance / chi_square * (training - estimate)


def _at_prevalence(model: SampleModel, prevalence: Array) -> tuple[LinearModel, LeftOutRecord]:
    linear, left_out = model.laws.linear, model.laws.left_out
    shifts = linear.shifts | {"balanced": linear.shifts["balanced"] - model.handicaps}
    if prevalence is linear.prevalence:
        return replace(linear, shifts=shifts), left_out
    shifts |= shifts_at(prevalence, left_out.logits, left_out.codes, linear.floors)
    linear = replace(linear, prevalence=prevalence, shifts=shifts)
    errors = errors_by_objective(linear, left_out.logits, left_out.codes)
    # The balanced decisions are as they were, and their errors are from more rows.
    errors[0] = left_out.errors[0]
    return linear, replace(left_out, errors=errors)


def _precisions(logits: Array, linear: LinearModel, shares: Array, objective: str) -> Array:
    """By class, the mean probability that a call is right, at these `shares`."""
    calls = linear.decide(logits, objective)
    right = replace(linear, prevalence=shares).probabilities(logits)[np.arange(len(calls)), calls]
    return pd.Series(right).groupby(calls).mean().reindex(range(len(shares))).to_numpy()


def _shares_table(
    shares: Shares, doubtful_calls: Array, apart_calls: Array, is_apart: Array
) -> pd.DataFrame:
    """Of all rows, from the `shares` among those that are not set apart as of no class.

    The intervals allow that the doubtful rows are of no class either, and that some rows which were
    set apart with their neighbours belong to the class that they are called.
    """
    count = len(shares.share)
    n = len(is_apart)
    familiar = np.mean(~is_apart)
    fewest, most = jeffreys_interval(familiar, n)
    by_chance = np.minimum(np.bincount(apart_calls, minlength=count) / n, BY_CHANCE)
    doubtful = np.bincount(doubtful_calls, minlength=count) / n
    share = familiar * shares.share
    # Intervals of a product, added in quadrature.
    below = np.hypot(familiar * (shares.share - shares.low), shares.share * (familiar - fewest))
    above = np.hypot(familiar * (shares.high - shares.share), shares.share * (most - familiar))
    of_no_class = 1 - most - min(len(apart_calls) / n, BY_CHANCE)
    table = {
        "share": np.append(share, 1 - familiar),
        "low": np.maximum(np.append(share - below - doubtful, of_no_class), 0),
        "high": np.minimum(np.append(share + above + by_chance, 1 - fewest + doubtful.sum()), 1),
    }
    return pd.DataFrame(table)
