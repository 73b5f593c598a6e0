"""A data set, split into training and test rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, unknown

# The numbers of the "training" rows and of the "test" rows.
Split = dict[str, Array]


# Of this many random ways to deal out groups, the most even one is taken.
_DEALS = 20


@dataclass(frozen=True)
class Dataset:
    """`codes` index `classes`, commonest first. `source` says what the rows really are.

    `groups` numbers each row's group, if rows belong together; no split parts a group.
    `C` is that of the max-margin fits, which is finite only for classes that overlap.
    """

    X: Array
    codes: Array
    training: Array
    classes: list[str]
    source: str
    groups: Array | None = None
    C: float = np.inf

    def train(self) -> tuple[Array, Array]:
        return self.X[self.training].astype(float), self.codes[self.training]

    def test(self) -> tuple[Array, Array]:
        return self.X[~self.training].astype(float), self.codes[~self.training]

    def identify(self, rows: Array) -> dict[str, Array]:
        """The columns by which `common.splits` knows these rows again in another split."""
        return {"row": rows} if self.groups is None else {"row": rows, "group": self.groups[rows]}

    def take(self, rows: Array) -> Self:
        return replace(
            self,
            X=self.X[rows],
            codes=self.codes[rows],
            training=self.training[rows],
            groups=None if self.groups is None else self.groups[rows],
        )

    def parts(self, rng: Generator, count: int) -> list[list[Array]]:
        """Deal the rows into `count` like parts. Each has, for each class, its rows shuffled."""
        return self._dealt(rng, rng.permutation(len(self.codes)), count)

    def _dealt(self, rng: Generator, order: Array, count: int) -> list[list[Array]]:
        members = [order[self.codes[order] == code] for code in range(len(self.classes))]
        for name, rows in zip(self.classes, members, strict=True):
            if len(rows) < 2 * count:
                raise InputError(f"{name!r} has only {len(rows)} rows, and needs {2 * count}.")
        if self.groups is None:
            edges = [len(rows) * np.arange(1, count) // count for rows in members]
            by_class = map(np.split, members, edges)
            return [list(part) for part in zip(*by_class, strict=True)]
        part_of = self._deal_groups(rng, self.groups, count)
        return [[rows[part_of[rows] == part] for rows in members] for part in range(count)]

    def _deal_groups(self, rng: Generator, groups: Array, count: int) -> Array:
        """Each row's part, in the deal whose smallest share of a class is the largest."""
        deals = [rng.permutation(groups.max() + 1)[groups] % count for _ in range(_DEALS)]
        sizes = np.zeros((_DEALS, count, len(self.classes)))
        np.add.at(sizes, (np.arange(_DEALS)[:, None], deals, self.codes), 1)
        fewest = sizes.min(axis=1)
        best = np.argmax(np.min(fewest / np.bincount(self.codes), axis=1))
        if fewest[best].min() < 2:
            name = self.classes[np.argmin(fewest[best])]
            raise InputError(
                f"{name!r} lies in too few groups to give two rows to each of {count} parts "
                "that share no group."
            )
        return deals[best]

    def halved(self, rng: Generator) -> Self:
        """Shuffled, with half of each class, or of the groups, for training."""
        order = rng.permutation(len(self.codes))
        first_half = np.concatenate(self._dealt(rng, order, 2)[0])
        training = np.isin(np.arange(len(self.codes)), first_half)
        return replace(self, training=training).take(order)

    def counts(self) -> list[int]:
        return np.bincount(self.codes[self.training]).tolist()

    def splits(self, rng: Generator, repeats: int, counts: list[int]) -> Iterator[Split]:
        """Its own split and then random ones like it, with `counts` training rows of each class.

        A half of the groups may hold fewer rows than that.
        """
        members = [np.flatnonzero(self.codes == code) for code in range(len(counts))]
        for repeat in range(repeats):
            if repeat and self.groups is not None:
                training, test = self.parts(rng, 2)
            else:
                orders = [rng.permutation(rows) for rows in members] if repeat else members
                pairs = list(zip(orders, members, strict=True))
                training = [order[self.training[rows]] for order, rows in pairs]
                test = [order[~self.training[rows]] for order, rows in pairs]
            yield {"training": first_rows(training, counts), "test": np.concatenate(test)}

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
            "grouped": self.groups is not None,
            "soft_margin": self.C if np.isfinite(self.C) else None,
        }


def first_rows(by_class: list[Array], counts: Iterable[int]) -> Array:
    """The first `counts` rows of each class."""
    return np.concatenate([rows[:count] for rows, count in zip(by_class, counts, strict=True)])


def select(X: Array, labels: Array, classes: list[str], source: str, rng: Generator) -> Dataset:
    """The rows of the named classes, halved."""
    for name in set(classes) - set(labels):
        raise InputError(unknown("class", name, np.unique(labels)))
    rows = np.flatnonzero(np.isin(labels, classes))
    codes = np.array([classes.index(label) for label in labels[rows]])
    return Dataset(X[rows], codes, np.ones(len(rows), bool), classes, source).halved(rng)
