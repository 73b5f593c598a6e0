"""The model's errors on a test file, and whether they bear the estimates out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from imblogit import metrics
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing, unknown
from imblogit.core.rows import Rows
from imblogit.diagnosis.model import Model
from imblogit.diagnosis.targets import against_the_rest
from imblogit.diagnosis.words import percent, some, span
from imblogit.readers.labelled import Labelled
from imblogit.readers.sheet import loose


@dataclass(frozen=True)
class HeldOut:
    """`errors` has the columns test_n, test_error, test_low and test_high, by class."""

    name: str
    errors: pd.DataFrame
    repeated: int
    cautions: list[str]
    notes: list[str]

    @classmethod
    def of(cls, name: str, model: Model, rows: Labelled, X: Rows, positive: str | None) -> Self:
        """X has the training rows. `positive` is given if it was set against the rest."""
        spellings = {loose(name): name for name in model.classes}
        y = pd.Series(rows.labels)
        y = y.where(y.isin(model.classes), y.map(loose).map(spellings).fillna(y)).to_numpy()
        if positive is not None:
            if positive not in y:
                raise InputError(f"{rows.sheet.path}: {unknown('class', positive, sorted(set(y)))}")
            y = against_the_rest(y, positive)
        codes = pd.Index(model.classes).get_indexer(y)
        if not (known := codes >= 0).any():
            theirs = listing(sorted(set(y)))
            raise InputError(
                f"{rows.sheet.path} has none of the training classes; it has {theirs}."
            )
        found = model.apply(rows.sheet)
        wrong = found.table.predicted.to_numpy() != y
        errors = metrics.class_errors(codes[known], wrong[known]).reindex(range(len(model.classes)))
        errors = errors.fillna({"n": 0}).astype({"n": int}).set_axis(model.classes)
        notes = found.notes[:-1]
        if not known.all():
            unseen = listing(sorted(set(y[~known])))
            notes.append(f"{np.sum(~known):,} rows of unseen classes were dropped: {unseen}.")
        notes = [f"Test file: {note}" for note in notes]
        return cls(name, errors.add_prefix("test_"), _repeated(found.X, X), found.cautions, notes)

    def sentences(self, classes: pd.DataFrame) -> tuple[str, bool]:
        """What the test file shows, and whether that must be said before the estimate."""
        errors, absent = self.errors, self.errors.index[self.errors.test_n == 0]
        found = [f"On {self.name} the balanced error is {percent(errors.test_error.mean())}."]
        if len(absent):
            found.append(f"That leaves out {some(absent)}, of which it has no rows.")
        if self.repeated:
            found.append(f"That is too low, since {self.repeated:,} of its rows are training rows.")
        outside = classes[(errors.test_low > classes.high) | (errors.test_high < classes.low)]
        if len(outside) and not self.repeated:
            against = [
                f"{name} ({percent(errors.test_error[name])}, against {span(c.low, c.high)})"
                for name, c in outside.iterrows()
            ]
            found.append(
                f"The estimates do not hold for it. Outside their intervals: {some(against, 12)}."
            )
        found += [f"It differs from the training data: {'; '.join(self.cautions)}."] * bool(
            self.cautions
        )
        return " ".join(found), len(found) > 1


def _repeated(test: Rows, training: Rows) -> int:
    """The test rows that are training rows, if they are more than coincide within the training."""
    if test.shape[1] != training.shape[1]:
        return 0
    key = np.random.default_rng(0).standard_normal((training.shape[1], 4))
    (known,), (new,) = (
        each.each_row("Comparing", lambda X: [X @ key]) for each in (training, test)
    )
    tree = KDTree(known)
    close = 1e-6 * np.median(np.linalg.norm(known - np.median(known, axis=0), axis=1))
    repeats: Array = tree.query(new)[0] <= close
    by_chance = np.mean(tree.query(known, 2)[0][:, 1] <= close)
    return int(repeats.sum()) if repeats.mean() > 2 * by_chance else 0
