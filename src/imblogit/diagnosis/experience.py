"""What a model remembers of its training, in order to judge new data."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array, Matrix
from imblogit.diagnosis import missing
from imblogit.diagnosis.familiarity import Familiarity
from imblogit.diagnosis.reference import Reference
from imblogit.diagnosis.scorer import Scorer, left_out_logits
from imblogit.diagnosis.shift import MOST_ROWS, drift
from imblogit.diagnosis.words import Words
from imblogit.estimators.folds import deal, pack
from imblogit.estimators.rebalanced import RebalancedClassifier
from imblogit.estimators.training import TrainingSet
from imblogit.metrics.errors import balanced_error, jeffreys_interval
from imblogit.solvers.decisions import OBJECTIVES, Decisions, Request
from imblogit.solvers.matrices import evenly
from imblogit.solvers.robust import row_weights

_KEPT_PER_CLASS = 300
# With less of the signal than this, a discriminant of the present genes does better.
_MENDABLE = 0.7
# A gene is missed if new cells should have had this many counts of it, whatever their type.
_DUE = 5
# The stated errors do not apply if this share of the rows is unfamiliar, or if their scores have
# drifted by this many deviations: by half of one, an error of 5% becomes 13%.
_MUCH, _MOST_DRIFT = 0.15, 0.5


@dataclass(frozen=True)
class Experience:
    """Some rows' left-out `logits` and `codes`, and the `errors` of each objective and class."""

    reference: Reference
    familiarity: Familiarity
    logits: Array
    codes: Array
    errors: Array
    n_eff: Array
    risks: Array

    @classmethod
    def of(cls, fit: RebalancedClassifier, data: TrainingSet, genes: bool) -> Self:
        scorer, logits, codes = Scorer.of(fit), left_out_logits(fit), data.codes
        logits = logits[np.unique(data.original)] if len(logits) > len(codes) else logits
        X, held = data.sample.X, data.sample.held
        halves = deal(held, own := codes[held], 2)
        if data.groups is not None:
            halves = pack(np.unique(data.groups[held], return_inverse=True)[1], own, 2)
        likeliest = scorer.probabilities(logits[held]).argmax(axis=1)
        weights = row_weights(data.sample.Z, own)
        members = (np.flatnonzero(codes == k) for k in range(len(fit.classes_)))
        kept = np.concatenate([rows[evenly(len(rows), _KEPT_PER_CLASS)] for rows in members])
        return cls(
            Reference.of(X, own, weights, genes),
            Familiarity.of(X, own, weights, likeliest, halves, genes),
            logits[kept],
            codes[kept],
            np.array([scorer.errors(logits, codes, name) for name in OBJECTIVES]),
            fit.effective_rows_,
            np.array([risk or 0.0 for risk in fit.risks_]),
        )

    def with_only(self, present: Array, scorer: Scorer, genes: bool) -> tuple[Self, Scorer, float]:
        """Both as they are on the present features, and the share of the signal in those."""
        W, b = (a - a.mean(axis=0) for a in (scorer.slopes, scorer.intercepts))
        scores = self.logits - self.logits.mean(axis=1, keepdims=True) - b
        classes = [scores[self.codes == k] for k in range(len(W))]
        means = np.array([own.mean(axis=0) for own in classes])
        residuals = [own - mean for own, mean in zip(classes, means, strict=True)]

        def settled(slopes: Array, means: Array, least_errors: Array) -> tuple[Self, Scorer]:
            drawn, codes = missing.new_scores(W, residuals, slopes, means, self.reference)
            rule = Decisions.fit(drawn, codes, Request(scorer.prevalence, tuple(self.risks)))
            slopes, logits = rule.gain * slopes[:, present], rule.gain * drawn + rule.offsets
            new = Scorer(slopes, rule.offsets, rule.floors, scorer.prevalence, rule.shifts)
            own = np.array([new.errors(logits, codes, name) for name in OBJECTIVES])
            errors = max(own, least_errors, key=np.sum)
            return replace(self, logits=logits, codes=codes, errors=errors), new

        slopes, mended_means = missing.mended(W, self.reference, present, means)
        found: tuple[Self, Scorer] = settled(slopes, mended_means, self.errors)
        if (signal := missing.surviving_signal(W, slopes, self.reference)) < _MENDABLE and genes:
            # Its covariance has seen the training rows, so its own forecast is too hopeful.
            found = settled(*missing.discriminant(self.reference, present), found[0].errors)
        return *found, signal

    def expected(self, objective: str) -> dict[str, float]:
        """The balanced error, with its interval."""
        errors = self.errors[OBJECTIVES.index(objective)]
        low, high = jeffreys_interval(errors, self.n_eff)
        return balanced_error(pd.DataFrame({"error": errors, "low": low, "high": high}))

    def padding(self, X: Matrix, present: Array) -> Array:
        """Which of X's genes are zeros that stand for "not measured".

        A gene may be silent in one type, so the sign is silence in many that most types express.
        """
        silent, means = X.sum(axis=0) == 0, self.reference.means[:, present]
        due = X.shape[0] * np.expm1(np.minimum(np.quantile(means, 0.25, axis=0), 1)) / 3 > _DUE
        return silent & (due.sum() >= 10 and silent[due].mean() > 0.2)

    def judge(
        self, logits: Array, unfamiliar: Array, scorer: Scorer, words: Words
    ) -> tuple[list[str], list[str]]:
        """Any reasons why the stated errors do not apply to these rows, and other notes."""
        prior, cautions, notes = np.log(scorer.prevalence), [], []
        flagged, n = int(unfamiliar.sum()), len(unfamiliar)
        count = f"{flagged:,} of {n:,} {words.row}s are unlike any class of the training data"
        if flagged > _MUCH * n:
            cautions.append(count)
        elif flagged:
            notes.append(f"{count}. They are marked unfamiliar, as up to 3% are by chance.")
        weights = (scorer.prevalence / np.bincount(self.codes))[self.codes]
        rest = logits[np.flatnonzero(~unfamiliar)[evenly(n - flagged, MOST_ROWS)]]
        if flagged < n / 2 and drift(self.logits + prior, weights, rest + prior) > _MOST_DRIFT:
            cautions.append("the scores have shifted from those of the training data")
        return cautions, notes
