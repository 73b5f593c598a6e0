"""The plain forecast: the limit for Gaussians with a pilot's own means and covariances."""

import numpy as np

from imblogit.core.arrays import Array
from imblogit.forecasting.pilot import Pilot


class PlugIn(Pilot):
    """With none of `Pilot`'s corrections, a = b."""

    def at_unit_penalty(self, log_b: Array) -> tuple[Array, ...]:
        _, g, h, distance, falls = self.tabled(log_b)
        identity = np.broadcast_to(np.eye(2), h.shape)
        traces = h + identity * (g**2 / (self.table.rows - 1))[..., None]
        return np.exp(log_b), g, distance, identity, -traces, -falls
