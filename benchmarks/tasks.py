"""Mixtures and pairs of cell types, on which the classifier was developed."""

from functools import cache
from pathlib import Path

import numpy as np
import scanpy as sc
from numpy.random import Generator
from scipy.stats import ortho_group
from sklearn import datasets

from common.dataset import select
from common.simulation import labels, power_law, sample
from data.ifnb import stimulated_cells
from imblogit.core.arrays import Array
from kinds import TEST_ROWS, Draw, Kind


def mixture(
    n: int, d: int, pi: float, mu: float, exponent: float = 0, rotated: bool = False
) -> Kind:
    """The noise lies along the features unless `rotated`; whitened, μ weighs alike in each."""
    eigenvalues = power_law(d, exponent)
    mean = mu * np.sqrt(eigenvalues / d)
    turn = ortho_group.rvs(d, random_state=0) if rotated else None

    def draw(rng: Generator) -> Draw:
        y = np.append(labels(n, pi), labels(TEST_ROWS, 0.5))
        X, codes = sample(rng, y, mean, eigenvalues), (y > 0).astype(int)
        X = X if turn is None else X @ turn
        return Draw(X[:n], codes[:n], X[n:], codes[n:])

    return draw


def halves(X: Array, types: Array, majority: object, minority: object, pi: float = 0.5) -> Kind:
    """A majority of None is all the other rows."""
    names = np.where(
        types == minority, "1", np.where((types == majority) | (majority is None), "0", "")
    )

    def draw(rng: Generator) -> Draw:
        data = select(X, names, ["0", "1"], "", rng).cut(pi)
        return Draw(*data.train(), *data.test())

    return draw


@cache
def tasks(ifnb: Path) -> dict[str, Kind]:
    X, types, _ = stimulated_cells(ifnb, 2000)
    bundled = sc.datasets.pbmc68k_reduced()
    P, kinds = np.asarray(bundled.X), bundled.obs.bulk_labels.to_numpy(str)

    def ifnb_pairs(*pairs: tuple[str, str, float]) -> dict[str, Kind]:
        return {f"ifnb: {b} in {a}, {pi:g}": halves(X, types, a, b, pi) for a, b, pi in pairs}

    def pbmc_types(*names: str) -> dict[str, Kind]:
        return {f"PBMC: {name}": halves(P, kinds, None, name) for name in names}

    found = {
        f"{noise} {size}": mixture(*size, exponent)
        for noise, exponent in (("isotropic", 0), ("power law", 1))
        for size in ((1000, 500, 0.05, 1.75), (200, 400, 0.1, 2.5))
    }
    found |= ifnb_pairs(
        ("CD4 Naive T", "CD4 Memory T", 0.2),
        ("CD4 Naive T", "CD4 Memory T", 0.05),
        ("CD4 Naive T", "CD8 T", 0.05),
        ("CD14 Mono", "CD16 Mono", 0.03),
        ("CD8 T", "NK", 0.1),
    )
    found |= pbmc_types("CD8+ Cytotoxic T", "CD8+/CD45RA+ Naive Cytotoxic", "CD4+/CD25 T Reg")
    found |= {
        "isotropic (200, 1000, 0.05, 3)": mixture(200, 1000, 0.05, 3),
        "rotated power law (1000, 500, 0.05, 1.75)": mixture(1000, 500, 0.05, 1.75, 1, True),
        "rotated power law (200, 400, 0.1, 2.5)": mixture(200, 400, 0.1, 2.5, 1, True),
        "digits: 8, 0.03": halves(*datasets.load_digits(return_X_y=True), None, 8, 0.03),
        "breast cancer, 0.1": halves(*datasets.load_breast_cancer(return_X_y=True), 1, 0, 0.1),
    }
    found |= ifnb_pairs(
        ("CD4 Memory T", "T activated", 0.1), ("B", "B Activated", 0.1), ("CD14 Mono", "DC", 0.03)
    )
    return found | pbmc_types("CD14+ Monocyte", "CD56+ NK")
