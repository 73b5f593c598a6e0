"""The table of views, and the error of the best one once its having been picked is allowed for.

A view's gap to the best one is measured on the same rows. In a class of n rows, let b be the share
that only the view gets wrong and c the share that only the best one does. Then b − c has the
variance (b + c − (b − c)²) / n, with half a row added to each cell as by Agresti and Min (2005).
Any view might have come out best, so Bonferroni's rule makes the intervals hold for all the pairs.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from imblogit import metrics
from imblogit.core.arrays import Array, Numbers
from imblogit.estimators.intervals import left_out_errors, tuning_among
from imblogit.estimators.linear import margins_of
from imblogit.rebalanced.blending import Merits
from imblogit.rebalanced.candidates.families import Effort
from imblogit.rebalanced.decisions import Request
from imblogit.rebalanced.fitting import Average, averaged, with_offsets
from imblogit.rebalanced.scores import RECALL_AT_RATE, class_errors, rankings
from imblogit.rebalanced.training_set import TrainingSet


@dataclass(frozen=True)
class Scored:
    """One view's classifier, without the view's features.

    The `offsets` make the largest of the average's scores decide. `left_out` and `training` are
    the rows' margins, `n_eff` the classes' effective sizes, and
    `line` the view's own entries in the table.
    """

    average: Average
    offsets: Array
    left_out: Array
    training: Array
    n_eff: Array
    line: dict[str, Numbers]

    @classmethod
    def of(cls, data: TrainingSet, request: Request, sought: int | None, effort: Effort) -> Self:
        """The AUC and the recall are those of the class that is `sought`, or else means."""
        average = averaged(data, effort)
        offsets, left_out = with_offsets(data, average, request)
        training = average.training + offsets
        errors = class_errors(data, training, left_out)
        n_eff = errors.n_eff.to_numpy()
        by_class = enumerate(rankings(data, left_out, n_eff, request.shares))
        measures = [
            (each.auc().value, *each.recall_at_rate())
            for k, each in by_class
            if sought in (k, None)
        ]
        table = pd.DataFrame(measures, columns=["auc", "error", "low", "high"])
        # A mean of recalls has its interval as a mean of errors does.
        recall = metrics.balanced_error(table)
        training, left_out = (margins_of(scores, data.codes) for scores in (training, left_out))
        line = metrics.balanced_error(errors) | {
            "auc": table.auc.mean(),
            RECALL_AT_RATE: recall["error"],
            f"{RECALL_AT_RATE}_low": recall["low"],
            f"{RECALL_AT_RATE}_high": recall["high"],
            "training_error": np.mean(
                np.bincount(data.codes, training < 0) / np.bincount(data.codes)
            ),
        }
        return cls(average, offsets, left_out, training, n_eff, line)


@dataclass(frozen=True)
class Comparison:
    """`single` has the classes' errors for picking the `best` view, and using it alone.

    The views `are_given` by the user, or else are transforms. `rules` has each one's own slopes
    and intercepts.
    """

    table: pd.DataFrame
    best: Hashable
    single: pd.DataFrame
    are_given: bool
    rules: dict[Hashable, tuple[Array, Array]]

    @classmethod
    def of(cls, scored: dict[Hashable, Scored], merits: Merits, *, are_given: bool) -> Self:
        data = merits.data
        views = list(scored.values())
        left_out = np.array([view.left_out for view in views])
        best, chances = merits.choice(left_out < 0)
        margins = views[best].left_out, views[best].training
        tuning = tuning_among(merits.unrelated_views)
        n_eff = left_out_errors(data.codes, *margins, data.groups, tuning, data.counted).n_eff
        codes = data.codes[data.counted]
        single = metrics.class_errors(codes, chances[data.counted], n_eff.to_numpy())
        single["n_eff"] = n_eff
        wrong = left_out[:, data.counted] < 0
        gaps = _gaps(wrong, best, codes, np.array([view.n_eff for view in views]))
        table = pd.DataFrame([view.line for view in views]).join(gaps)
        table = table.assign(weight=merits.weights())
        table.index = pd.Index(list(scored), name="view", tupleize_cols=False)
        rules = {
            name: (view.average.slopes, view.average.intercepts + view.offsets)
            for name, view in scored.items()
        }
        return cls(table, list(scored)[best], single, are_given, rules)

    def of_all(self, views: pd.Index) -> Self:
        """With a line of NaN for each of the `views` that could not be fitted."""
        table = self.table.reindex(views)
        return replace(
            self, table=table.assign(weight=table.weight.fillna(0), worse=table.worse.ne(False))
        )


def _gaps(wrong: Array, best: int, codes: Array, n_eff: Array) -> pd.DataFrame:
    """The formula at the top of this module. `wrong` and `n_eff` have a line for each view."""
    counts = np.bincount(codes)
    b = np.array([np.bincount(codes, own & ~wrong[best]) for own in wrong]) / counts
    c = np.array([np.bincount(codes, ~own & wrong[best]) for own in wrong]) / counts
    gap = np.mean(b - c, axis=1)

    n = np.minimum(n_eff, n_eff[best])
    b, c = ((share * n + 0.5) / (n + 2) for share in (b, c))
    deviation = np.sqrt(np.sum((b + c - (b - c) ** 2) / (n + 2), axis=1)) / len(counts)
    pairs = max(len(wrong) * (len(wrong) - 1) / 2, 1)
    reach = -ndtri(0.025 / pairs) * deviation
    reach[best] = 0
    return pd.DataFrame(
        {"gap": gap, "gap_low": gap - reach, "gap_high": gap + reach, "worse": gap > reach}
    )
