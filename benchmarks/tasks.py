"""Classification tasks for the accuracy benchmark. Each draws a fresh training and test set."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr
from scipy.stats import ortho_group
from sklearn import datasets

from imblogit.arrays import Array
from imblogit.simulation import labels, power_law, sample
from imblogit.sources import cells
from imblogit.sources.dataset import Dataset, select

_TEST_ROWS = 4000


@dataclass(frozen=True)
class Split:
    """`exact` gives a linear rule's true class errors, where the distribution is known."""

    data: Dataset
    exact: Callable[[Array, float], Array] | None = None


Task = Callable[[Generator], Split]


def mixture(
    n: int, d: int, pi: float, mu: float, exponent: float = 0, rotated: bool = False
) -> Task:
    """The noise lies along the features unless `rotated`; whitened, μ weighs alike in each."""
    eigenvalues = power_law(d, exponent)
    mean = mu * np.sqrt(eigenvalues / d)
    turn = ortho_group.rvs(d, random_state=0) if rotated else np.eye(d)

    def exact(slope: Array, intercept: float) -> Array:
        slope = turn @ slope
        return ndtr(
            (np.array([1, -1]) * intercept - slope @ mean) / np.sqrt(slope**2 @ eigenvalues)
        )

    def draw(rng: Generator) -> Split:
        y = np.append(labels(n, pi), labels(_TEST_ROWS, 0.5))
        X = sample(rng, y, mean, eigenvalues)
        codes, training = (y > 0).astype(int), np.arange(len(y)) < n
        return Split(Dataset(X @ turn if rotated else X, codes, training, ["", ""], ""), exact)

    return draw


def halves(X: Array, types: Array, majority: object, minority: object, pi: float = 0.5) -> Task:
    """A majority of None is all the other rows."""
    names = np.where(
        types == minority, "1", np.where((types == majority) | (majority is None), "0", "")
    )
    return lambda rng: Split(select(X, names, ["0", "1"], "", rng).cut(pi))


def tasks(ifnb: Path) -> dict[str, dict[str, Task]]:
    """The twelve tasks that the classifier's constants were chosen on, and others."""
    X, types, _ = cells.stimulated_cells(ifnb, 2000)
    bundled = cells.sc.datasets.pbmc68k_reduced()
    P, kinds = np.asarray(bundled.X), bundled.obs.bulk_labels.to_numpy(str)

    def ifnb_pairs(*pairs: tuple[str, str, float]) -> dict[str, Task]:
        return {f"ifnb: {b} in {a}, {pi:g}": halves(X, types, a, b, pi) for a, b, pi in pairs}

    def pbmc_types(*names: str) -> dict[str, Task]:
        return {f"PBMC: {name}": halves(P, kinds, None, name) for name in names}

    tuned = {
        f"{noise} {size}": mixture(*size, exponent)
        for noise, exponent in (("isotropic", 0), ("power law", 1))
        for size in ((1000, 500, 0.05, 1.75), (200, 400, 0.1, 2.5))
    }
    tuned |= ifnb_pairs(
        ("CD4 Naive T", "CD4 Memory T", 0.2),
        ("CD4 Naive T", "CD4 Memory T", 0.05),
        ("CD4 Naive T", "CD8 T", 0.05),
        ("CD14 Mono", "CD16 Mono", 0.03),
        ("CD8 T", "NK", 0.1),
    )
    tuned |= pbmc_types("CD8+ Cytotoxic T", "CD8+/CD45RA+ Naive Cytotoxic", "CD4+/CD25 T Reg")
    fresh = {
        "isotropic (200, 1000, 0.05, 3)": mixture(200, 1000, 0.05, 3),
        "rotated power law (1000, 500, 0.05, 1.75)": mixture(1000, 500, 0.05, 1.75, 1, True),
        "rotated power law (200, 400, 0.1, 2.5)": mixture(200, 400, 0.1, 2.5, 1, True),
        "digits: 8, 0.03": halves(*datasets.load_digits(return_X_y=True), None, 8, 0.03),
        "breast cancer, 0.1": halves(*datasets.load_breast_cancer(return_X_y=True), 1, 0, 0.1),
    }
    fresh |= ifnb_pairs(
        ("CD4 Memory T", "T activated", 0.1), ("B", "B Activated", 0.1), ("CD14 Mono", "DC", 0.03)
    )
    return {"tuned on": tuned, "not tuned on": fresh | pbmc_types("CD14+ Monocyte", "CD56+ NK")}
