"""A data set, split into training and test rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, unknown

# The numbers of the "training" rows and of the "test" rows.
Split = dict[str, Array]


@dataclass(frozen=True)
class Dataset:
    """`codes` index `classes`, commonest first. `source` says what the rows really are."""

    X: Array
    codes: Array
    training: Array
    classes: list[str]
    source: str

    def train(self) -> tuple[Array, Array]:
        return self.X[self.training].astype(float), self.codes[self.training]

    def test(self) -> tuple[Array, Array]:
        return self.X[~self.training].astype(float), self.codes[~self.training]

    def take(self, rows: Array) -> Self:
        return replace(self, X=self.X[rows], codes=self.codes[rows], training=self.training[rows])

    def halved(self, rng: Generator) -> Self:
        """Shuffled, with half of each class for training."""
        data = self.take(rng.permutation(len(self.codes)))
        training = np.zeros(len(self.codes), bool)
        for code, name in enumerate(self.classes):
            rows = np.flatnonzero(data.codes == code)
            if len(rows) < 4:
                raise InputError(f"Class {name!r} has {len(rows)} rows, and a figure needs 4.")
            training[rows[: len(rows) // 2]] = True
        return replace(data, training=training)

    def counts(self) -> list[int]:
        return np.bincount(self.codes[self.training]).tolist()

    def splits(self, rng: Generator, repeats: int, counts: list[int]) -> Iterator[Split]:
        """Its own split and then random ones like it, with `counts` training rows of each class."""
        for repeat in range(repeats):
            training, test = [], []
            for code, count in enumerate(counts):
                members = np.flatnonzero(self.codes == code)
                rows = rng.permutation(members) if repeat else members
                training.append(rows[self.training[members]][:count])
                test.append(rows[~self.training[members]])
            yield {"training": np.concatenate(training), "test": np.concatenate(test)}

    def capped(self, counts: list[int]) -> Self:
        """With only the first `counts` training rows of each class."""
        keep = np.ones(len(self.codes), bool)
        for code, count in enumerate(counts):
            keep[np.flatnonzero(self.training & (self.codes == code))[count:]] = False
        return self.take(keep)

    def cut(self, pi: float) -> Self:
        """With the training minority cut to a share of at most pi."""
        majority = int(np.sum(self.training & (self.codes == 0)))
        minority = int(majority * pi / (1 - pi) + 1e-9)
        if minority < 2:
            raise InputError(f"pi = {pi:g} leaves {minority} minority rows beside {majority}.")
        return self.capped([majority, minority])

    def facts(self) -> dict[str, object]:
        """What a caption must say."""
        counts = self.counts()
        return {
            "source": self.source,
            "classes": self.classes,
            "counts": counts,
            "n": sum(counts),
            "d": self.X.shape[1],
            "pi": counts[-1] / sum(counts),
            "test_rows": int(np.sum(~self.training)),
        }


def select(X: Array, labels: Array, classes: list[str], source: str, rng: Generator) -> Dataset:
    """The rows of the named classes, halved."""
    for name in set(classes) - set(labels):
        raise InputError(unknown("class", name, np.unique(labels)))
    rows = np.flatnonzero(np.isin(labels, classes))
    codes = np.array([classes.index(label) for label in labels[rows]])
    return Dataset(X[rows], codes, np.ones(len(rows), bool), classes, source).halved(rng)
