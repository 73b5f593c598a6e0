"""The noise covariances of this topic's figures."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.linalg import block_diag

from common.simulation import power_law
from imblogit.core.arrays import Array

_ANGLES = {"spike along μ": 0, "spike oblique to μ": np.pi / 4, "spike across μ": np.pi / 2}


def covariances(
    d: int, mu: float, spike: list[float], exponent: list[float]
) -> Iterator[tuple[str, float, Array, Array]]:
    """Each family's name, its strength, μ in the eigenbasis, and the eigenvalues."""
    for family, angle in _ANGLES.items():
        mean = np.append([mu * np.cos(angle)], np.full(d - 1, mu * np.sin(angle) / np.sqrt(d - 1)))
        for variance in spike:
            yield family, variance, mean, np.append(variance, np.ones(d - 1))
    for power in exponent:
        eigenvalues = power_law(d, power)
        # Each direction carries as much signal, for its noise, as any other.
        yield "power law", power, mu * np.sqrt(eigenvalues / d), eigenvalues


def class_noises(
    d: int, ratio: Iterable[float], angle: Iterable[float]
) -> Iterator[tuple[str, float, Array, Array]]:
    """Each family's name and strength, and the minority's and the majority's covariance."""
    for variance in ratio:
        yield "the minority's noise grows", variance, variance * np.eye(d), np.eye(d)
    # In each pair of features, the noise is nine times as strong along one axis as across it.
    majority = np.diag(np.resize([1.8, 0.2], d))
    for degrees in angle:
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        turn = block_diag(*[[[cos, -sin], [sin, cos]]] * (d // 2), np.eye(d % 2))
        yield "the minority's noise turns", degrees, turn @ majority @ turn.T, majority
