"""The four equations that every loss and every covariance share (docs/theory.md).

A test row has the margin M = signal + spread·G + Y·beta0, and a training row has prox(M) at
strength gamma. With u the loss's downward slope there and c its curvature, a loss enters only
through E[u], E[u²] and E[c / (1 + gamma·c)] in each class.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from imblogit.core.arrays import Array
from imblogit.core.errors import PrecisionError
from imblogit.theory import gaussian
from imblogit.theory.proximal import inverse_prox, unchecked_prox
from imblogit.theory.separable import max_margin

# (mean of M, spread, gamma) -> the three expectations, for a loss of weight 1.
Loss = Callable[[Array, Array, Array], tuple[Array, Array, Array]]

_SIGNS = np.array([1.0, -1.0])


def logistic_loss(mean: Array, spread: Array, gamma: Array) -> tuple[Array, Array, Array]:
    """Integrates over the training margin, where the integrand is explicit and smooth."""
    mean, spread, gamma = mean[..., None], spread[..., None], gamma[..., None]
    normal = unchecked_prox(mean + spread * gaussian.NORMAL_EDGES, gamma)
    # The loss bends at 0, and the prox where its displacement equals the spread.
    bend = np.log1p(gamma / spread)
    bends = np.concatenate([gaussian.SIGMOID_EDGES + centre for centre in (0 * bend, bend)], -1)
    bends = np.clip(bends, normal[..., :1], normal[..., -1:])
    p, width = gaussian.panel_rule(np.concatenate([normal, bends], axis=-1))
    margin, slope = inverse_prox(p, gamma)
    mass = width * gaussian.density((margin - mean) / spread) / spread
    u = expit(-p)
    u_mass = mass * slope * u
    return u_mass.sum(-1), (u_mass * u).sum(-1), (mass * u * expit(p)).sum(-1)


def hard_margin_loss(mean: Array, spread: Array, gamma: Array) -> tuple[Array, Array, Array]:
    """The constraint M ≥ 1, for which u = (1 − M)₊ / gamma."""
    g0, g1, g2 = np.exp(gaussian.log_partial_moments((1 - mean) / spread))
    return spread * g1 / gamma, (spread / gamma) ** 2 * g2, g0 / gamma


@dataclass(frozen=True)
class Solution:
    signal: float
    spread: float
    beta0: float
    gamma: float
    norm: float


@dataclass(frozen=True)
class Equations:
    """One setting. Each eigenvalue of Σ has a count per row and a squared length of μ."""

    loss: Loss
    pi: float
    minority_weight: float
    l2: float
    eigenvalues: Array
    counts_per_row: Array
    mean_squares: Array

    def solve(self) -> Solution:
        """Solve directly or, failing that, by following the solution from an easy setting."""
        with np.errstate(all="ignore"):
            unknowns = self._newton(self._start())
            if unknowns is None:
                unknowns = self._follow()
            return Solution(*(float(value[0]) for value in self._evaluate(unknowns[None])[1]))

    def _start(self) -> Array:
        """A guess that is exact for max-margin under white noise, and for a strong penalty."""
        delta = 1 / self.counts_per_row.sum()
        mu = np.sqrt(np.sum(self.mean_squares / self.eigenvalues))
        noise = self.counts_per_row @ self.eigenvalues
        if self.loss is hard_margin_loss:
            white = max_margin(self.pi, mu, delta)
            support = self.pi * white.margin_mass(1) + (1 - self.pi) * white.margin_mass(-1)
            signal, spread, beta0 = white.rho * mu, 1 / white.kappa, white.beta0 / white.kappa
            gamma = noise * (1 - delta * support)
        else:
            share = self.pi * self.minority_weight
            curvature = share * (1 - self.pi) / (share + 1 - self.pi)
            gamma = noise / (self.l2 + curvature * noise * delta / 4)
            gain = 2 * curvature * gamma * delta
            spread = min(2.0, gain * np.sqrt(mu**2 + 1 / (4 * curvature * delta)))
            signal = mu**2 / np.sqrt(mu**2 + 1 / (4 * curvature * delta))
            beta0 = np.log(share / (1 - self.pi))
        return np.array([signal, np.log(spread), beta0 / (1 + spread), np.log(gamma)])

    def _eased(self, ease: float) -> "Equations":
        """This setting at 0, and at 1 a setting in which `_start` is all but exact."""
        if self.loss is hard_margin_loss:
            whitening = (self.eigenvalues.mean() / self.eigenvalues) ** ease
            return replace(
                self,
                eigenvalues=self.eigenvalues * whitening,
                mean_squares=self.mean_squares * whitening,
            )
        strong = 100 * (self.counts_per_row @ self.eigenvalues + self.mean_squares.sum())
        return replace(self, l2=self.l2 + strong * 1e-20 * np.expm1(np.log(1e20) * ease))

    def _follow(self) -> Array:
        ease, stride, easy = 1.0, 0.1, self._eased(1.0)
        unknowns = easy._newton(easy._start())
        while unknowns is not None and stride > 1e-4:
            harder = max(ease - stride, 0.0)
            moved = self._eased(harder)._newton(unknowns)
            if moved is None:
                stride /= 3
            elif harder == 0:
                return moved
            else:
                unknowns, ease, stride = moved, harder, 1.5 * stride
        raise PrecisionError("The limit's equations could not be solved in double precision.")

    def _newton(self, unknowns: Array) -> Array | None:
        """Damped Newton steps; one vectorised evaluation gives the residual and its Jacobian."""
        probes = np.vstack([np.zeros(4), 1e-7 * np.eye(4)])
        step, worst = np.zeros(4), np.inf
        for _ in range(40):
            residuals = self._evaluate(unknowns + step + probes)[0]
            size = float(np.linalg.norm(residuals[0]))
            if size < 1e-12:
                return unknowns + step
            if not (np.isfinite(residuals).all() and size < 2 * worst):
                step /= 2
                continue
            unknowns, worst = unknowns + step, size
            jacobian = (residuals[1:] - residuals[0]).T / 1e-7
            step = -np.linalg.lstsq(jacobian, residuals[0])[0]
            if np.abs(step).max() < 1e-8 and size < 1e-7:
                return unknowns + step
            step /= max(1, np.abs(step).max() / 3)
        return None

    def _evaluate(self, unknowns: Array) -> tuple[Array, tuple[Array, ...]]:
        """For each row of unknowns: the residuals, all of order 1, and the `Solution`."""
        spread, gamma = np.exp(unknowns[:, 1]), np.exp(unknowns[:, 3])
        signal, beta0 = unknowns[:, 0] * spread, unknowns[:, 2] * (1 + spread)
        weights = np.array([self.minority_weight, 1.0])
        shares = np.array([self.pi, 1 - self.pi]) * weights
        u, u_squared, curvature = self.loss(
            signal[:, None] + _SIGNS * beta0[:, None], spread[:, None], gamma[:, None] * weights
        )
        inverse = 1 / ((curvature @ shares)[:, None] * self.eigenvalues + self.l2)
        beta_per_mean = (u @ shares)[:, None] * inverse
        noise = (u_squared @ (shares * weights))[:, None] * inverse**2
        # The expected square of β along each eigenvector.
        beta_squares = (
            beta_per_mean**2 * self.mean_squares + noise * self.counts_per_row * self.eigenvalues
        )
        residuals = [
            (beta_per_mean @ self.mean_squares - signal) / spread,
            np.log(beta_squares @ self.eigenvalues / spread**2) / 2,
            np.log(shares[0] * u[:, 0] / (shares[1] * u[:, 1])),
            np.log(inverse @ (self.counts_per_row * self.eigenvalues) / gamma),
        ]
        norm = np.sqrt(beta_squares.sum(axis=1))
        return np.stack(residuals, axis=1), (signal, spread, beta0, gamma, norm)
