"""Kinds of data for the honesty sweep. Each draws training rows, and new rows for the truth."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from imblogit.core.arrays import Array, Matrix

TEST_ROWS = 6000


@dataclass(frozen=True)
class Draw:
    """`clean` is the training set before it was spoilt, if it was."""

    X: Matrix
    y: Array
    X_test: Matrix
    y_test: Array
    groups: Array | None = None
    clean: tuple[Matrix, Array] | None = None


Kind = Callable[[Generator], Draw]
# (random stream, class codes) -> their rows
Rows = Callable[[Generator, Array], Array]


def simulated(rows: Rows, *counts: int) -> Kind:
    def draw(rng: Generator) -> Draw:
        y = np.repeat(np.arange(len(counts)), counts)
        # The truth must be far less noisy than the estimate.
        y_test = np.arange(np.clip(30 * len(y), TEST_ROWS, 30_000)) % len(counts)
        X = rows(rng, np.append(y, y_test))
        return Draw(X[: len(y)], y, X[len(y) :], y_test)

    return draw


def large(rows: Rows, *counts: int, test_ratio: int = 10) -> Kind:
    """A large class has a narrow interval, so its truth needs `test_ratio` times its rows."""

    def draw(rng: Generator) -> Draw:
        classes = np.arange(len(counts))
        y = np.repeat(classes, counts)
        y_test = np.repeat(classes, np.maximum(test_ratio * np.array(counts), TEST_ROWS // 2))
        X = rows(rng, np.append(y, y_test))
        return Draw(X[: len(y)], y, X[len(y) :], y_test)

    return draw


def gaussian(d: int, mu: float) -> Rows:
    """Two class means are 2·mu apart, along the diagonal; more are as far, at random."""

    def rows(rng: Generator, y: Array) -> Array:
        means = np.outer([-1, 1], np.ones(d)) if y.max() == 1 else rng.normal(size=(y.max() + 1, d))
        scale = mu * np.sqrt((1 if y.max() == 1 else 2) / d)
        return rng.standard_normal((len(y), d), np.float32) + (scale * means[y]).astype(np.float32)

    return rows


def one_hot_noise(rng: Generator, y: Array) -> Array:
    shares = np.arange(1.0, 61) ** -1.5
    levels = rng.choice(60, len(y), p=shares / shares.sum())
    return np.hstack([rng.normal(size=(len(y), 10)), np.eye(60)[levels]])


def rare_binary(rng: Generator, y: Array) -> Array:
    rates = np.geomspace(0.001, 0.2, 400) * np.exp(0.6 * rng.normal(size=(2, 400)))
    return rng.uniform(size=(len(y), 400)) < rates[y]


def few_discrete(rng: Generator, y: Array) -> Array:
    return rng.binomial(2, np.array([[0.3, 0.5, 0.2, 0.5], [0.6, 0.7, 0.4, 0.5]])[y])


def overdispersed_counts(rng: Generator, y: Array) -> Array:
    rates = np.exp(rng.normal(-2, 1.5, 300) + 0.35 * rng.normal(size=(y.max() + 1, 300)))
    depth = rng.lognormal(0, 0.7, (len(y), 1))
    return rng.poisson(rates[y] * depth * rng.gamma(1, size=(len(y), 300)))


def mixed_table(rng: Generator, y: Array) -> Array:
    n = len(y)
    columns = [
        rng.normal(50 + 8 * y, 12).round(),
        rng.lognormal(10 + 0.4 * y, 1),
        rng.uniform(size=n) < 0.1 + 0.3 * y,
        np.where(rng.uniform(size=n) < 0.05, -999, rng.normal(y, 1)),
        1.7e9 + rng.uniform(0, 1e6, n),
        rng.poisson(0.02, n) * 1e-6,
    ]
    return np.column_stack([*columns, np.eye(40)[np.minimum(rng.zipf(1.6, n), 40) - 1]])


def student(d: int, shift: float) -> Rows:
    return lambda rng, y: rng.standard_t(2, (len(y), d)) + shift / np.sqrt(d) * y[:, None]


def lognormal(rng: Generator, y: Array) -> Array:
    return np.exp(2 * rng.normal(size=(len(y), 10)) + 1.8 * y[:, None])


def clusters(rng: Generator, y: Array) -> Array:
    """Each class is a few subtypes of unequal size."""
    centres = 0.3 * rng.normal(size=(2, 5, 80))
    subtype = rng.choice(5, len(y), p=[0.5, 0.25, 0.15, 0.07, 0.03])
    return centres[y, subtype] + rng.normal(size=(len(y), 80))


def factors(rng: Generator, y: Array) -> Array:
    loadings = rng.normal(size=(10, 300)) / np.arange(1, 11)[:, None]
    return gaussian(300, 1.8)(rng, y) + rng.normal(size=(len(y), 10)) @ loadings


def wider_rare_class(rng: Generator, y: Array) -> Array:
    return gaussian(200, 1.8)(rng, y) + y[:, None] * 1.5 * rng.normal(size=(len(y), 200))


def one_marker(d: int, noise: float) -> Rows:
    def rows(rng: Generator, y: Array) -> Array:
        return np.column_stack([y + noise * rng.normal(size=len(y)), gaussian(d, 0)(rng, y)])

    return rows


def mislabelled(rows: Rows, share: float) -> Rows:
    """This share of each class, in training and test alike, is really of the other."""
    return lambda rng, y: rows(rng, np.where(rng.uniform(size=len(y)) < share, 1 - y, y))


def spoilt(kind: Kind, spoil: Callable[[Generator, Array, Array], tuple[Array, Array]]) -> Kind:
    def draw(rng: Generator) -> Draw:
        data = kind(rng)
        X, y = spoil(rng, data.X.astype(float), data.y)
        return replace(data, X=X, y=y, clean=(data.X, data.y))

    return draw


def mistyped_cell(rng: Generator, X: Array, y: Array) -> tuple[Array, Array]:
    X[-1, rng.integers(X.shape[1])] = 999999
    return X, y


def missing_row(rng: Generator, X: Array, y: Array) -> tuple[Array, Array]:
    X[0] = -999
    return X, y


def rare_rows_twice(rng: Generator, X: Array, y: Array) -> tuple[Array, Array]:
    return np.vstack([X, X[y == 1]]), np.append(y, y[y == 1])


def appended_to_itself(rng: Generator, X: Array, y: Array) -> tuple[Array, Array]:
    return np.vstack([X, X]), np.append(y, y)


def jittered_copies(rng: Generator, X: Array, y: Array) -> tuple[Array, Array]:
    copies = rng.choice(X[y == 1], 5 * y.sum())
    copies += 0.2 * rng.normal(size=copies.shape)
    return np.vstack([X, copies]), np.append(y, np.ones(len(copies), int))


def grouped(sizes: list[int], d: int, mu: float, offset: float, pure: bool = False) -> Kind:
    """Each group has an offset, and a `pure` one a single class. Test rows are from new groups."""

    def draw(rng: Generator) -> Draw:
        groups = np.repeat(np.arange(len(sizes)), sizes)
        y = groups % 3 == 0 if pure else np.arange(len(groups)) % 5 == 0
        y, y_test = y.astype(int), np.arange(TEST_ROWS) % 2
        X, X_test = (gaussian(d, mu)(rng, labels) for labels in (y, y_test))
        X += offset * rng.normal(size=(len(sizes), d))[groups]
        return Draw(X, y, X_test + offset * rng.normal(size=X_test.shape), y_test, groups)

    return draw


CLEAN: dict[str, Kind] = {
    "mixture 200 + 20 × 200": simulated(gaussian(200, 1.5), 200, 20),
    "mixture 90 + 10 × 100, weak": simulated(gaussian(100, 1), 90, 10),
    "mixture 90 + 10 × 100, no signal": simulated(gaussian(100, 0), 90, 10),
    "mixture 20 + 20 × 500": simulated(gaussian(500, 2.5), 20, 20),
    "mixture 900 + 100 × 20": simulated(gaussian(20, 1.2), 900, 100),
    "five classes, 200 down to 10": simulated(gaussian(100, 1.8), 200, 100, 40, 20, 10),
}
UGLY: dict[str, Kind] = {
    "noise and a one-hot": simulated(one_hot_noise, 450, 50),
    "rare binary features": simulated(rare_binary, 250, 20),
    "four discrete features": simulated(few_discrete, 500, 40),
    "overdispersed counts": simulated(overdispersed_counts, 250, 25),
    "counts of six classes": simulated(overdispersed_counts, 120, 60, 30, 15, 10, 6),
    "mixed table": simulated(mixed_table, 400, 30),
    "Student t₂": simulated(student(10, 4), 1000, 40),
    "lognormal": simulated(lognormal, 1000, 50),
    "clusters": simulated(clusters, 250, 25),
    "strong factors": simulated(factors, 150, 12),
    "wider rare class": simulated(wider_rare_class, 200, 20),
    "one marker in noise": simulated(one_marker(500, 0.3), 150, 12),
    "label noise": simulated(mislabelled(gaussian(100, 2.5), 0.15), 200, 25),
    "100 classes of 3, no signal": simulated(gaussian(100, 0), *[3] * 100),
    "30 classes of 4": simulated(gaussian(60, 2), *[4] * 30),
    "a cell of 999999": spoilt(simulated(gaussian(50, 2), 500, 50), mistyped_cell),
    "a row of −999": spoilt(simulated(gaussian(50, 2), 500, 50), missing_row),
    "rare rows twice": spoilt(simulated(gaussian(200, 1.5), 200, 20), rare_rows_twice),
    "noise appended to itself": spoilt(simulated(gaussian(50, 0), 80, 20), appended_to_itself),
    "jittered copies": spoilt(simulated(gaussian(200, 1.5), 200, 20), jittered_copies),
    "groups of 600, 30, 30, 30": grouped([600, 30, 30, 30], 30, 2, 1),
    "eight groups": grouped([20, 30, 30, 40, 40, 50, 60, 80], 40, 1.5, 0.4),
    "one class to a group": grouped([15] * 18, 40, 1.5, 0.5, pure=True),
}
# Each has more rows than a fit holds in memory, so it is read in blocks and left out in folds.
LARGE: dict[str, Kind] = {
    "mixture 130,000 + 100 × 10": large(gaussian(10, 1.3), 130_000, 100),
    "mixture 17,000 + 60 × 1,200": large(gaussian(1200, 2.5), 17_000, 60, test_ratio=5),
    "counts of 24 classes, 3,000 down to 20": large(
        overdispersed_counts, *np.geomspace(3000, 20, 24).astype(int)
    ),
    "130,000 rows, the rare ones twice": spoilt(
        large(gaussian(10, 1.3), 130_000, 100), rare_rows_twice
    ),
    "130,000 rows in 20 groups": grouped([6500] * 20, 10, 1.5, 0.4),
}
