"""Fit one sample's model to some of its rows, and score all of them with it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from imblogit.annotation.mixture import depth
from imblogit.annotation.mixture.laws import Laws, LawsByDepth
from imblogit.annotation.mixture.neighbours import SIZE, Neighbourhoods, pool_size
from imblogit.annotation.mixture.novelty import Evidence, log_odds_beyond
from imblogit.annotation.mixture.pool import Pool
from imblogit.annotation.mixture.shift import Shift, shift_size
from imblogit.annotation.mixture.unseen import Cluster, clusters
from imblogit.core.arrays import Array, Matrix
from imblogit.core.matrices import dense, fingerprints, nonzero_counts
from imblogit.rebalanced.linear_model import LinearModel

# The `nearest` row of the pool, for a row that is unfamiliar by itself.
OUTLIER = -1
# Another protocol's cells lie at most this many times as far from their classes as the limit
# allows. Beyond that, the values are more likely wrong. Chosen by hand.
_MOST_NOISE = 4


@dataclass(frozen=True)
class Outliers:
    """Rows that are far from their class by themselves, or have too few genes to be cells."""

    laws: Laws
    furthest: float
    fewest_genes: float

    @classmethod
    def of(cls, X: Matrix, by_depth: LawsByDepth, level: float) -> Self:
        present = by_depth.present
        laws = by_depth.at(level)
        # A sum over fewer features strays further from its mean.
        furthest = by_depth.record.novelty.own_limit @ present / present.mean() ** 0.25
        fewest = depth.fewest_genes(by_depth, level)
        cells = X[nonzero_counts(X) >= fewest]
        if by_depth.are_counts and cells.shape[0]:
            calls = laws.linear.likeliest(laws.linear.logits(cells))
            distances = laws.reference.squared_distances(cells, calls)
            # In training, each feature adds about 1.
            furthest *= np.clip(np.median(distances) / present.sum(), 1, _MOST_NOISE)
        return cls(laws, furthest, fewest)

    def log_odds(self, X: Matrix, logits: Array) -> Array:
        distances = self.laws.reference.squared_distances(X, self.laws.linear.likeliest(logits))
        log_odds = log_odds_beyond(distances, self.furthest)
        if not self.fewest_genes:
            return log_odds
        return np.maximum(log_odds, -log_odds_beyond(nonzero_counts(X), self.fewest_genes))


@dataclass(frozen=True)
class SampleModel:
    """`novelty` has the log odds of each row of the pool, and `clusters` their groups.

    There are no `neighbourhoods` if every row is an outlier. `handicaps` are `depth.handicaps`.
    """

    laws: Laws
    level: float
    outliers: Outliers
    neighbourhoods: Neighbourhoods | None
    novelty: Array
    clusters: list[Cluster]
    shift: Shift
    handicaps: Array
    one_cluster: bool

    @classmethod
    def fit(cls, X: Matrix, by_depth: LawsByDepth, unadapted: LinearModel | None) -> Self:
        """`unadapted` is the model that adapting should beat.

        If there is none, the depth is left alone and the shift is only measured.
        """
        adapt = unadapted is not None
        level = depth.depth_level(X, by_depth) if adapt else 0.0
        laws = by_depth.at(level)
        outliers = Outliers.of(X, by_depth, level)
        pool = ordinary_pool(X, outliers, _pool_rows(by_depth))
        handicaps = np.zeros(len(laws.linear.slopes))
        if pool is None:
            return cls(laws, level, outliers, None, np.empty(0), [], Shift(0), handicaps, False)

        evidence = evidence_of(pool, by_depth)
        novelty = evidence.log_odds(by_depth.are_counts)
        familiar = novelty <= 0
        size = shift_size(pool, familiar)
        shift = Shift.fit(size, pool, familiar) if adapt else Shift(size)
        if unadapted and unadapted is not laws.linear:
            handicaps = depth.handicaps(pool, unadapted.logits(pool.rows))
        return cls(
            laws=laws,
            level=level,
            outliers=outliers,
            neighbourhoods=pool.neighbourhoods,
            novelty=novelty,
            clusters=clusters(pool, ~familiar),
            shift=shift,
            handicaps=handicaps,
            one_cluster=evidence.trust.mean() < 0.5,
        )

    def scored(self, X: Matrix) -> tuple[Array, Array, Array]:
        """Each row's logits without the shift, its novelty, and its nearest row of the pool."""
        logits = self.laws.linear.logits(X)
        log_odds = self.outliers.log_odds(X, logits)
        nearest = np.full(len(logits), OUTLIER, np.int16)
        ordinary = log_odds <= 0
        if self.neighbourhoods and ordinary.any():
            nearest[ordinary] = self.neighbourhoods.nearest(X if ordinary.all() else X[ordinary])
            log_odds[ordinary] = np.maximum(log_odds[ordinary], self.novelty[nearest[ordinary]])
        return self.shift.removed(logits), expit(log_odds), nearest


def _pool_rows(by_depth: LawsByDepth) -> int:
    """Among more rows neighbours are closer, and share more than the training limit allows for.

    So a pool is no larger than the training set, but for cells, which are judged by other signs.
    """
    most = pool_size(by_depth.present.sum())
    return most if by_depth.are_counts else min(most, max(2 * by_depth.record.novelty.pool, SIZE))


def ordinary_pool(X: Matrix, outliers: Outliers, most: int) -> Pool | None:
    """Without wild rows, which would make their neighbours look wild too.

    Copies share all of their residual, as a new type's rows share some, so only one is kept.
    """
    laws = outliers.laws
    ordinary = np.flatnonzero(outliers.log_odds(X, laws.linear.logits(X)) <= 0)
    if not len(ordinary):
        return None
    chosen = np.random.default_rng(0).permutation(ordinary)[:most]
    rows = dense(X[chosen])
    _, firsts = np.unique(fingerprints(rows), return_index=True)
    return Pool.of(rows[np.sort(firsts)], laws)


def evidence_of(pool: Pool, by_depth: LawsByDepth) -> Evidence:
    limits = by_depth.record.novelty
    return Evidence(pool, limits.shared_limit[by_depth.present].sum(), limits.pool)
