"""The six equations that every loss and every pair of covariances share (docs/theory.md).

A test row of class k has the margin M = m_k + σ_k·G, and a training row has prox(M) at the
strength γ_k. With u the loss's downward slope there and c its curvature, a loss enters only through
E[u], E[u²] and A = E[c / (1 + γc)]. With n_k rows, and γ and s as in `geometry`:

    a_k = n_k·A_k        U = n₊E[u₊] = n₋E[u₋]        m₊ + m₋ = U·s
    σ_k² = −U²·∂s/∂a_k − Σ_j n_j·E[u_j²]·∂γ_k/∂a_j

They are solved by Newton's method, if need be along a path from an easier setting.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from imblogit.core.arrays import Array
from imblogit.core.errors import PrecisionError
from imblogit.theory import gaussian
from imblogit.theory.geometry import Geometry
from imblogit.theory.proximal import inverse_prox, unchecked_prox

# (mean of M, spread, gamma) -> the three expectations, for a loss of weight 1.
Loss = Callable[[Array, Array, Array], tuple[Array, Array, Array]]

_SIGNS = np.array([1.0, -1.0])
# The step of a forward difference: about the square root of the residuals' rounding error.
_DIFFERENCE = 1e-7
# These limits, and the strides along a path, decide whether a root is found but not where it is.
_MOST_STEPS = 40
_LONGEST_STEP = 3


def logistic_loss(mean: Array, spread: Array, gamma: Array) -> tuple[Array, Array, Array]:
    """Integrates over the training margin, where the integrand is explicit and smooth."""
    mean = mean[..., None]
    spread = spread[..., None]
    gamma = gamma[..., None]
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
    """Each array is by class. `squares` are n_k·E[u_k²], and `unknowns` can start another solve."""

    m: Array
    sigma: Array
    gamma: Array
    a: Array
    U: float
    squares: Array
    unknowns: Array


@dataclass(frozen=True)
class Equations:
    """For the objective Σ weight·loss + l2·‖β‖² / 2. The margin's `softness` is 1 / 2C."""

    geometry: Geometry
    loss: Loss
    counts: Array
    l2: float
    weights: tuple[float, float] = (1.0, 1.0)
    softness: float = 0.0

    def solve(self, near: Solution | None = None, smallest_stride: float = 1e-4) -> Solution:
        with np.errstate(all="ignore"):
            unknowns = None if near is None else self._newton(near.unknowns)
            if unknowns is None:
                unknowns = self._newton(self._start())
            if unknowns is None:
                unknowns = self._follow(smallest_stride)
            m, sigma, gamma, a, U, squares = (v[0] for v in self._evaluate(unknowns[None])[1])
        return Solution(m, sigma, gamma, a, float(U), squares, unknowns)

    def _start(self) -> Array:
        """Exact if every row is on the margin, or for the logistic loss under a strong penalty."""
        n = self.counts * self.weights
        if self.loss is hard_margin_loss:
            wanted = n / (self.geometry.traces + self.softness) / 2
        else:
            wanted = n * n.prod() / n.sum() ** 2
        t = self.geometry.place(wanted, self.l2)
        _, gamma, s, ds, dgamma = (v[0] for v in self.geometry.at(t[None], self.l2))
        if self.loss is hard_margin_loss:
            U = 2 / (s + np.sum((gamma + self.softness) / n))
            beta0 = _SIGNS @ (-U * (gamma + self.softness) / n) / 2
        else:
            U = n.prod() / n.sum()
            beta0 = np.log(n[0] / n[1])
        sigma = np.sqrt(-(U**2) * (ds + dgamma @ (1 / self.counts)))
        spread = np.sqrt(sigma.prod())
        shrink = 1 if self.loss is hard_margin_loss else min(1, 2 / spread)
        signal = U * s / 2 / spread
        return np.array([*t, *np.log(shrink * sigma), signal, beta0 / (1 + shrink * spread)])

    def _eased(self, ease: float) -> "Equations":
        """This setting at 0, and at 1 so few rows or such a penalty that `_start` holds."""
        if self.loss is hard_margin_loss:
            thinning = 1e-3 / self.geometry.crowding(self.counts)
            return replace(self, counts=self.counts * thinning**ease)
        strong = (
            100 * (self.counts * self.weights).sum() * self.geometry.largest
            + 100 * self.geometry.traces.max()
        )
        # The added penalty falls geometrically, over 20 decades, to exactly 0.
        return replace(self, l2=self.l2 + strong * 1e-20 * np.expm1(np.log(1e20) * ease))

    def _follow(self, smallest_stride: float) -> Array:
        ease = 1.0
        stride = 0.1
        easy = self._eased(1.0)
        unknowns = easy._newton(easy._start())
        while unknowns is not None and stride > smallest_stride:
            harder = max(ease - stride, 0.0)
            moved = self._eased(harder)._newton(unknowns)
            if moved is None:
                stride /= 3
            elif harder == 0:
                return moved
            else:
                unknowns = moved
                ease = harder
                stride = 1.5 * stride
        raise PrecisionError("The limit's equations could not be solved in double precision.")

    def _newton(self, unknowns: Array) -> Array | None:
        """Damped Newton steps; one vectorised evaluation gives the residual and its Jacobian."""
        probes = np.vstack([np.zeros(6), _DIFFERENCE * np.eye(6)])
        step = np.zeros(6)
        worst = np.inf
        for _ in range(_MOST_STEPS):
            residuals = self._evaluate(unknowns + step + probes)[0]
            size = float(np.linalg.norm(residuals[0]))
            if size < 1e-12:
                return unknowns + step
            if not (np.isfinite(residuals).all() and size < 2 * worst):
                step = step / 2
                if np.abs(step).max() < 1e-3 * min(worst, 1):
                    return None
                continue
            unknowns = unknowns + step
            worst = size
            jacobian = (residuals[1:] - residuals[0]).T / _DIFFERENCE
            step = -np.linalg.lstsq(jacobian, residuals[0])[0]
            if np.abs(step).max() < 1e-8 and size < 1e-7:
                return unknowns + step
            step /= max(1, np.abs(step).max() / _LONGEST_STEP)
        return None

    def _evaluate(self, unknowns: Array) -> tuple[Array, tuple[Array, ...]]:
        """For each row of unknowns: the residuals, all of order 1, and the `Solution`.

        The unknowns are the geometry's two, log σ, and the signal and intercept in units of σ.
        """
        a, gamma, s, ds, dgamma = self.geometry.at(unknowns[:, :2], self.l2)
        sigma = np.exp(unknowns[:, 2:4])
        spread = np.exp(unknowns[:, 2:4].mean(axis=1))
        signal = unknowns[:, 4] * spread
        beta0 = unknowns[:, 5] * (1 + spread)
        m = signal[:, None] + _SIGNS * beta0[:, None]
        n = self.counts * self.weights
        u, u_squared, A = self.loss(m, sigma, gamma * self.weights + self.softness)
        U = u @ n / 2
        squares = u_squared * n * self.weights
        variances = -(U**2)[:, None] * ds - np.einsum("pkj,pj->pk", dgamma, squares)
        residuals = [
            np.log(n * A / a),
            np.log(variances / sigma**2) / 2,
            (U * s / 2 - signal) / spread,
            np.log(n * u) @ _SIGNS,
        ]
        return np.column_stack(residuals), (m, sigma, gamma, a, U, squares)
