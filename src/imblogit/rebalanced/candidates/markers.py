"""A classifier on each class's few best markers, after nearest shrunken centroids.

With Δ_k = m_k − m̄ (d), the mean of class k less that of all rows, and t half its largest entry:

    slope_k = sign(Δ_k) · (|Δ_k| − t)₊

It is 0 unless that entry is larger than noise would make any of the d features. Each row is scored
by this rule on the other rows. See Tibshirani, Hastie, Narasimhan and Chu (2002).
"""

import numpy as np

from imblogit.core.arrays import Array, Numbers
from imblogit.core.matrices import column_range, dense, row_blocks
from imblogit.rebalanced.candidates.class_means import Classes, Means, Path

# The chance that noise passes for a marker. One that did would pass without any single row too, so
# leaving rows out could not expose it.
_FALSE_MARKER = 1e-3


def marker_slopes(classes: Means, scale: Array) -> Array:
    """1 × K × d. `scale` must about standardise the features, to a total variance of 1."""
    totals = classes.totals
    return scale * _shrunk(classes.offsets * scale, totals, totals.sum(), _noise(scale))[None]


def marker_path(classes: Classes, scale: Array) -> Path:
    X = classes.X
    v = classes.weights
    total = classes.totals.sum()
    offsets = classes.offsets * scale
    noise = _noise(scale)
    left_out = np.zeros((1, len(v), len(offsets)))
    furthest = scale * np.abs(column_range(X * v[:, None] if v.min() < 1 else X)).max(axis=0)
    centre_move = (furthest + scale * np.abs(classes.centre)) / (total - 1)
    for k, own in enumerate(classes.totals):
        # Only these features can pass the threshold without some row.
        move = (furthest + scale * np.abs(classes.means[k])) / (own - 1) + centre_move
        largest = max(np.max(np.abs(offsets[k]) - move), noise * np.sqrt(1 / own - 1 / (total - 1)))
        if np.max(np.abs(offsets[k]) + move) < largest:
            continue
        active = np.flatnonzero(np.abs(offsets[k]) + move > largest / 2)
        columns = X[:, active]
        for part in row_blocks(columns):
            u = (dense(columns[part]) - classes.centre[active]) * scale[active]
            mine = v[part] * (classes.codes[part] == k)
            rest = total - v[part]
            moved = offsets[k, active] + (v[part] / rest)[:, None] * u
            moved -= (mine / (own - mine))[:, None] * (u - offsets[k, active])
            left_out[0, part, k] = np.einsum("ij,ij->i", u, _shrunk(moved, own - mine, rest, noise))
    return Path(marker_slopes(classes, scale), classes.stretch()[:, None] * left_out)


def _noise(scale: Array) -> float:
    d = np.count_nonzero(scale)
    return np.sqrt(2 * np.log(d / _FALSE_MARKER) / d)


def _shrunk(offsets: Array, own: Array, everyone: Numbers, noise: float) -> Array:
    largest = np.abs(offsets).max(axis=1, initial=0)
    threshold = np.where(largest > noise * np.sqrt(1 / own - 1 / everyone), largest / 2, np.inf)
    return np.sign(offsets) * np.maximum(np.abs(offsets) - threshold[:, None], 0)
