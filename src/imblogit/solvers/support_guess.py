"""A cheap guess at the support vectors: the nearest points of the two classes' convex hulls."""

import numpy as np

from imblogit.arrays import Array, Matrix
from imblogit.solvers.margin_problem import Problem
from imblogit.solvers.matrices import rows_in_single

# Steps on all rows, and then on ever fewer: (steps, rows kept per row in use).
_STAGES = ((9, 1.3), (12, 1.2), (16, 1.2), (24, 1.2), (40, 1.2), (64, 1.2), (100, 1.2), (160, 1.2))


def guess_support(problem: Problem) -> tuple[Array, Array]:
    """The rows near the margin and their weights, which are 0 off the guessed support."""
    rows = np.argsort(-problem.y, kind="stable")
    X, y = rows_in_single(problem.X, rows), problem.y[rows].astype(np.float32)
    split = int((y > 0).sum())
    weights = np.where(y > 0, 1 / split, 1 / (len(y) - split)).astype(np.float32)
    for steps, surplus in _STAGES:
        before = weights > 0
        weights, gradient = _descend(X, y, split, np.float32(problem.softness), weights, steps)
        in_use = np.count_nonzero(weights)
        settled = np.sum(before != (weights > 0)) < 0.08 * in_use and in_use <= X.shape[1]
        hopeless = steps > 12 and in_use > 4 * X.shape[1]
        classes = slice(split), slice(split, None)
        near = np.concatenate(
            [_nearest(weights[c], gradient[c], 1.04 if settled else surplus) for c in classes]
        )
        if settled or hopeless:
            return rows[near], weights[near]
        if near.mean() < 0.85:
            X, y, rows, weights = X[near], y[near], rows[near], weights[near]
            split = int((y > 0).sum())
    return rows, weights


def _nearest(weights: Array, gradient: Array, surplus: float) -> Array:
    """The rows in use, and those that come closest to being used."""
    count = min(int(surplus * np.count_nonzero(weights)) + 8, len(weights))
    priority = np.where(weights > 0, -np.inf, gradient)
    return priority <= np.partition(priority, count - 1)[count - 1]


def _descend(
    X: Matrix, y: Array, split: int, softness: np.float32, weights: Array, steps: int
) -> tuple[Array, Array]:
    """Accelerated projected gradient on the squared distance, adapting to its curvature."""
    joint = X.T @ (y * weights)
    ahead, joint_ahead, curvature = weights, joint, None
    for step in range(steps):
        gradient = y * (X @ joint_ahead) + softness * ahead
        if curvature is None:
            curvature = (np.std(gradient[:split]) + np.std(gradient[split:])) / weights.max() / 4
        for _ in range(20):
            target = ahead - gradient / curvature
            moved = np.concatenate([_onto_simplex(target[:split]), _onto_simplex(target[split:])])
            joint_moved = X.T @ (y * moved)
            change, joint_change = moved - ahead, joint_moved - joint_ahead
            met = joint_change @ joint_change / (change @ change) + softness
            if not met > 1.3 * curvature:
                break
            curvature = 1.1 * met
        if not np.isfinite(met):
            break
        curvature = max(0.8 * curvature, met)
        momentum = np.float32((step + 1) / (step + 4))
        ahead = moved + momentum * (moved - weights)
        joint_ahead = joint_moved + momentum * (joint_moved - joint)
        weights, joint = moved, joint_moved
    return weights, gradient


def _onto_simplex(point: Array) -> Array:
    point = point - point.max()
    levels = (np.cumsum(np.sort(point)[::-1]) - 1) / np.arange(1, len(point) + 1, dtype=point.dtype)
    return np.maximum(point - levels.max(), 0)
