"""Ridge discriminants for every penalty and training set at once, by block Lanczos.

With S and Δ = m_k − m̄ as in `discriminants`, QΔ lies close to the span B of Δ, SΔ, S²Δ, …, whatever
λ is. So it is taken as B·(I + BᵀSB / λ)⁻¹·BᵀΔ. A weak penalty may not have converged, which
regularises it a little more; the fits without each fold are cut short alike, and still test it.
"""

from collections.abc import Callable

import numpy as np

from imblogit.core import memory
from imblogit.core.arrays import Array
from imblogit.rebalanced.candidates.discriminants import spectrum
from imblogit.rebalanced.candidates.sums import Sums

# Budgets of time, chosen by hand.
# B has about this many columns, from this few to this many steps.
_COLUMNS = 300
_FEWEST_STEPS = 10
_MOST_STEPS = 60
_QUICK_STEPS = 25
# With no more features than twice B's columns, B is the identity; and in a full fit, than this.
_FEW_FEATURES = 800


def ridge_slopes(sums: Sums, scale: Array, penalties: Array, *, quick: bool) -> Array:
    """Sets × penalties × K × d, in the terms of `discriminants.ridge_path`."""
    Delta = np.array([each.offsets for each in sums.sets]) * scale
    sets, count, d = Delta.shape
    most_steps = _QUICK_STEPS if quick else _MOST_STEPS
    steps = int(np.clip(_COLUMNS // (count - 1), _FEWEST_STEPS, most_steps))
    is_exact = d <= max(0 if quick else _FEW_FEATURES, 2 * steps * (count - 1))
    memory.require(
        8 * sets * d * (3 * (d if is_exact else steps * count) + 4 * len(penalties) * count),
        f"Fitting {count:,} classes of {d:,} features",
        "Select features, or use an embedding.",
    )

    def times(V: Array) -> Array:
        return sums.times(V * scale[:, None]) * scale[:, None]

    if is_exact:
        B = np.broadcast_to(np.eye(d), (sets, d, d))
        projected = times(B)
    else:
        # The offsets' weighted sum is 0, so one of them adds nothing.
        B, projected = _lanczos(times, Delta[:, 1:].mT, steps)
    slopes = np.empty((sets, len(penalties), count, d))
    for at, n in enumerate(sums.counts):
        _, V, _, q = spectrum(projected[at], penalties * n / min(n, d), n - count)
        V = B[at] @ V
        slopes[at] = (q[:, None] * (Delta[at] @ V)) @ V.T * scale
    return slopes


def _lanczos(times: Callable[[Array], Array], start: Array, steps: int) -> tuple[Array, Array]:
    """Orthonormal B (sets × d × columns), and the lower triangle of BᵀSB."""
    sets, d, width = start.shape
    BT = np.empty((sets, steps * width, d))
    projected = np.zeros((sets, *[steps * width] * 2))
    block = np.linalg.qr(start).Q
    for step in range(steps):
        new = slice(step * width, (step + 1) * width)
        known = BT[:, : (step + 1) * width]
        BT[:, new] = block.mT
        block = times(block)
        along = known @ block
        projected[:, new, : new.stop] = along.mT
        # Where the span is exhausted, what is left is rounding, and a second round makes it new.
        block = np.linalg.qr(block - known.mT @ along).Q
        block = np.linalg.qr(block - known.mT @ (known @ block)).Q
    return BT.mT, projected
