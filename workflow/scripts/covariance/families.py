"""The noise covariances of the figure `anisotropic`."""

from collections.abc import Iterator

import numpy as np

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
