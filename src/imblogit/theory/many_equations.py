"""The equations of the limit for K classes.

In the K − 1 dimensions of `corner`, a new row of class k has the logits z = m_k + b + Q^½·G. With
Γ the Gram matrix of the means, n_k rows per feature, and U the matrix of the rows n_k·E[u_k]:

    Σ U_k = 0        V = (λI − Σ n_k·E[∂u_k/∂z])⁻¹        m = ΓUV
    Q = V·UᵀΓU·V + V·(Σ n_k·E[uuᵀ])·V

Stein's lemma gives E[∂u/∂z] from u alone. Each round takes a Newton step in m and b and a plain
one in Q and V, and Anderson's (1965) method speeds the rounds up.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import block_diag, expm, helmert
from scipy.special import ndtri
from scipy.stats.qmc import Sobol

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.theory import corner

# The iteration's settings were chosen by hand. They decide its speed, and not its fixed point.
TOLERANCE = 1e-7
_ROUGH = 0.2
_MOST_ROUNDS = 120
_MEMORY = 6
# The penalty is lowered by this factor at a time, each solution starting the next.
_STRIDE = 300
# A path in the rows starts at this many per feature and unit of signal, is followed this closely,
# and takes between these shares of its length at a time.
_FEW = 0.1
_CLOSE = 1e-3
_PATH_STRIDE = 0.1
_SMALLEST_PATH_STRIDE = 0.005
# Past these sizes of Q and V, the fit has diverged.
_LARGEST_Q = 1e6
_LARGEST_V = 1e35


def margin_matrix(corners: Array, k: int) -> Array:
    """A, given each class's own direction as a row of `corners`."""
    return corners[k] - np.delete(corners, k, axis=0)


class System:
    """A state is m + b (K × (K − 1)) in units of Q's size, and the logarithms of Q and V."""

    def __init__(self, counts: Array, gram: Array, hard: bool) -> None:
        self.n = counts
        self.gram = gram
        self.hard = hard
        self.K = len(counts)
        self.A = [margin_matrix(helmert(self.K).T, k) for k in range(self.K)]
        self.U = np.zeros((self.K, self.K - 1))
        self.l2 = 1.0
        self._use_nodes(0)

    def solve(self, l2: float) -> Array:
        """The softmax is followed from a strong penalty down to this one."""
        identity = np.eye(self.K - 1)
        if self.hard:
            start = self._packed(0 * self.U, identity, identity)
            try:
                return self._converge(start, TOLERANCE)
            except InputError:
                return self._converge(self._from_few_rows(start), TOLERANCE)
        self.l2 = max(self.n.sum() * (1 + np.trace(self.gram) / self.K), l2)
        logits = np.tile(helmert(self.K) @ np.log(self.n), (self.K, 1))
        state = self._packed(
            logits, identity * self.n.sum() / self.K / self.l2**2, identity / self.l2
        )
        while self.l2 > l2:
            logits, Q, V = self.unpacked(self._converge(state, _ROUGH))
            weaker = max(self.l2 / _STRIDE, l2)
            # λV is the share of dimensions that the rows leave free. While it lasts, V ∝ 1 / λ.
            free = self.l2 * np.trace(V) / len(V) > 0.05
            if free and l2 > 0:
                V = V * (self.l2 / weaker)
            state = self._packed(logits, Q, V)
            self.l2 = weaker if l2 or weaker > 1e-4 else 0.0
        return self._converge(state, TOLERANCE)

    def _from_few_rows(self, state: Array) -> Array:
        """Follow the hard margin up from equal classes of so few rows that all lie on it.

        A far mean or a very rare class leaves a whole class off the margin of a poor start, and
        nothing then pulls on its logits.
        """
        counts = self.n
        self._use_nodes(0)
        few = np.full(self.K, _FEW / self.K / (1 + np.trace(self.gram)))
        self.n = few
        state = self._converge(state, _CLOSE)
        reached = 0.0
        stride = _PATH_STRIDE
        while reached < 1:
            share = min(reached + stride, 1)
            self.n = few ** (1 - share) * counts**share
            try:
                state = self._converge(state, _CLOSE)
                reached = share
            except InputError:
                stride /= 2
                if stride < _SMALLEST_PATH_STRIDE:
                    raise
        return state

    def with_other_nodes(self, state: Array) -> Array:
        self._use_nodes(1)
        return self._converge(state, 10 * TOLERANCE)

    def edge_mass(self) -> Array:
        shares = np.zeros((self.K, self.K))
        shares[~np.eye(self.K, dtype=bool)] = np.ravel(
            [self.w @ (alpha > 0) for alpha in self._guesses]
        )
        return shares

    def unpacked(self, state: Array) -> tuple[Array, Array, Array]:
        logits, log_Q, log_V = np.split(state.reshape(-1, self.K - 1), [self.K, 2 * self.K - 1])
        Q, V = (_spectral(np.exp, np.clip(each, -100, 100)) for each in (log_Q, log_V))
        return logits * np.sqrt(1 + np.trace(Q)), Q, V

    def _packed(self, logits: Array, Q: Array, V: Array) -> Array:
        logs = [_spectral(np.log, each) for each in (Q, V)]
        return np.vstack([logits / np.sqrt(1 + np.trace(Q)), *logs]).ravel()

    def _use_nodes(self, seed: int) -> None:
        """A grid in one or two dimensions, and Sobol's points with their mirror images in more."""
        m = self.K - 1
        if m <= 2:
            step, radius = (0.001, 9) if m == 1 else (0.2, 6)
            axis = np.arange(-radius, radius, step) + step * (0.25 + seed / 2)
            G = np.stack(np.meshgrid(*[axis] * m), axis=-1).reshape(-1, m)
            G = G[np.sum(G**2, axis=1) < radius**2]
            w = np.exp(-np.sum(G**2, axis=1) / 2)
            # Turned, so that no edge of a corner runs along the grid's lines.
            G = G @ expm(0.29 * (np.tri(m).T - np.tri(m)))
        else:
            half = ndtri(Sobol(m, rng=seed).random(2048 if m < 8 else 512))
            half = half @ _spectral(lambda v: v**-0.5, half.T @ half / len(half))
            G = np.vstack([half, -half])
            w = np.ones(2 * len(half))
        self.G = G
        self.w = w / w.sum()
        self._guesses = [np.zeros(G.shape)] * self.K

    def _round(self, state: Array) -> Array:
        logits, Q, V = self.unpacked(state)
        K = self.K
        m = self.K - 1
        root = _spectral(np.sqrt, Q)
        slopes = []
        squares = np.zeros((m, m))
        for k, A in enumerate(self.A):
            margins = (logits[k] + self.G @ root) @ A.T
            B = A @ V @ A.T
            if self.hard:
                alpha = self._guesses[k] = corner.hard_margin(margins, B, self._guesses[k])
            else:
                alpha, self._guesses[k] = corner.softmax(
                    margins, B, np.maximum(self._guesses[k], margins)
                )
            u = alpha @ A
            weighted = self.n[k] * self.w * u.T
            self.U[k] = weighted.sum(axis=1)
            squares = squares + weighted @ u
            slopes.append(_spectral(np.abs, -weighted @ self.G @ np.linalg.inv(root)))
        total = np.sum(slopes, axis=0)
        if self.hard:
            # Only V's shape moves a row, so its size is held, and λ is what then fits.
            self.l2 = (m - np.vdot(total, V)) / np.trace(V)
        next_V = _spectral(lambda values: 1 / np.abs(values + self.l2), total)
        if self.hard:
            next_V *= m / np.trace(next_V)
        # With U − J·step for U: logits + step = ΓUV + b, and Σ U_k = 0.
        J = block_diag(*slopes)
        mixing = np.kron(self.gram, V)
        each = np.tile(np.eye(m), K)
        system = np.block([[np.eye(K * m) + mixing @ J, -each.T], [each @ J, np.zeros((m, m))]])
        target = np.append(mixing @ self.U.ravel() - logits.ravel(), self.U.sum(axis=0))
        row_sizes = np.abs(system).max(axis=1)
        if not np.all((row_sizes > 0) & np.isfinite(row_sizes)):
            return np.full(len(state), np.nan)
        step_and_intercepts = np.linalg.lstsq(system / row_sizes[:, None], target / row_sizes)[0]
        step = step_and_intercepts[:-m]
        step /= max(1, np.abs(step).max() / np.sqrt(4 + np.trace(Q)))
        U = self.U - (J @ step).reshape(K, m)
        next_Q = V @ (U.T @ self.gram @ U + squares) @ V
        return self._packed(logits + step.reshape(K, m), next_Q, next_V)

    def _has_diverged(self, state: Array) -> bool:
        _, Q, V = self.unpacked(state)
        return np.trace(Q) > _LARGEST_Q or np.trace(V) > _LARGEST_V

    def _converge(self, state: Array, tolerance: float) -> Array:
        images: list[Array] = []
        changes: list[Array] = []
        for _ in range(_MOST_ROUNDS):
            image = self._round(state)
            change = image - state
            size = np.abs(change).max()
            if not np.isfinite(size) or self._has_diverged(image):
                break
            if size < tolerance and (self.l2 >= 0 or tolerance > 10 * TOLERANCE):
                return image
            if changes and size > 2 * np.abs(changes[-1]).max():
                images = []
                changes = []
            images = [*images[-_MEMORY:], image]
            changes = [*changes[-_MEMORY:], change]
            state = image
            if len(images) > 1 and size < 0.5:
                mix = np.linalg.lstsq(np.diff(changes, axis=0).T, change, rcond=1e-8)[0]
                leap = mix @ np.diff(images, axis=0)
                state = image - leap / max(1, np.abs(leap).max())
        raise InputError(
            "These classes are not separable, or only just, so there is no hard margin. Give l2."
            if self.hard
            else "These classes are separable, or nearly, so the softmax needs a larger l2."
        )


def _spectral(function: Callable[[Array], Array], matrix: Array) -> Array:
    """The function of the matrix's symmetric part."""
    values, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
    return vectors * function(values) @ vectors.T
