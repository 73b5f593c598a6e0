"""Soft max-margin directions of each class against the rest, with leave-one-out scores.

Minimise softness·‖w‖² / 2 + Σ weight·(1 − y·f)₊² / 2, with both sides given the same total weight.
At the optimum w ∝ Σ pull·x, and dividing by the pull on one side makes w the difference of a point
in each side's convex hull: the two means for a great softness, and the nearest points for none.
That keeps its scale when a row is left out, by one Newton step that holds the support fixed.
"""

import numpy as np

from imblogit.arrays import Array
from imblogit.solvers.classes import Classes, Path
from imblogit.solvers.losses import squared_hinge_loss
from imblogit.solvers.matrices import dense, evenly, in_own_span
from imblogit.solvers.newton import Optimum, minimise
from imblogit.solvers.smoother import Design, OneOutput

# Each Newton step costs rows·min(rows, features)² for each side. Common classes are thinned to
# keep that within this, which takes some hundredths of a second.
_WORK = 1e9
# With fewer rows for each class than this, thinning costs more than the margin can gain.
_FEWEST_ROWS = 100


def rows_within_budget(counts: Array, d: int) -> int:
    """The most rows of any one class that the margin is fitted to; 0 if it is not worth it."""
    work = _WORK / (len(counts) if len(counts) > 2 else 1)
    affordable, limits = max(work / d**2, np.cbrt(work)), np.arange(1, counts.max() + 1)
    kept = np.cumsum(len(counts) - np.searchsorted(np.sort(counts), limits))
    most = int(np.sum(kept <= affordable))
    return most if most >= min(_FEWEST_ROWS, counts.max()) else 0


def margin_path(
    classes: Classes, scale: Array, softnesses: Array, most: int, leave_out: bool
) -> Path:
    """On `most` rows of each class; the softness is in the units of `ridge_path`'s penalty."""
    members = [np.flatnonzero(classes.codes == k) for k in range(len(classes.totals))]
    rows = np.concatenate([own[evenly(len(own), most)] for own in members])
    X, centre, codes = classes.X[rows] * scale, classes.centre * scale, classes.codes[rows]
    n, d = X.shape
    design = Design(in_own_span(X, centre) if d > n else dense(X) - centre)

    slopes = np.zeros((len(softnesses), len(members), d))
    left_out = np.zeros((len(softnesses), n, len(members)))
    for k in range(len(members) == 2, len(members)):
        y, v = np.where(codes == k, 1.0, -1.0), classes.weights[rows]
        weights = v * min(n, d) / np.where(y > 0, v[y > 0].sum(), v[y < 0].sum()) / 4
        start = None
        for c, softness in enumerate(softnesses):
            fit = minimise(design, squared_hinge_loss(y), weights, l2=softness, start=start)
            start = fit.slope, fit.intercept
            slopes[c, k] = scale * (fit.pulls @ X) / fit.pulls[y > 0].sum()
            if leave_out:
                left_out[c, :, k] = softness * _left_out(fit, design, y)
    if not leave_out:
        return Path(slopes, None)
    held_out = classes.scores(classes.X, slopes)
    held_out[:, rows] = left_out
    return Path(slopes, held_out)


def _left_out(fit: Optimum, design: Design, y: Array) -> Array:
    """⟨x, w⟩ over the pull on one side, both without the row."""
    smoother, W, side = fit.smoother, fit.curvatures, y > 0
    assert isinstance(smoother, OneOutput)
    shares = smoother.unexplained()
    # Taking a row out is like adding the opposite of this pull to it.
    pulls = fit.pulls / shares
    own = np.divide(1 - shares, W, out=np.zeros(len(W)), where=W > 0)
    scores = fit.logits - fit.intercept - pulls * (own - smoother.intercept_response())
    turn, shift = smoother.step(W * side, np.zeros(len(fit.slope)))
    total = fit.pulls[side].sum()
    # Where one row holds nearly all of the pull, others would step in.
    return scores / np.maximum(total - pulls * (side - design.X @ turn - shift), total / 4)
