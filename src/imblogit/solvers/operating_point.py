"""From held-out scores (n × K) to a threshold, and how far each row moved it.

For two classes with leads z, the cut t minimises a smoothed P(z > t | first) + P(z < t | second).
"""

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from imblogit.core.arrays import Array
from imblogit.solvers.caution import CAUTION, Caution
from imblogit.solvers.moments import Leads, Pairs, tamed

# Up to this many scores are taken for Gaussian; with more, their own shape shows through.
_GAUSSIAN_ROWS = 100
# A kernel estimate bins its scores this finely at most, which bounds its time.
_KERNELS = 1000


def balanced_threshold(scores: Array, codes: Array, caution: Caution = CAUTION) -> float:
    """The second class's lead at which the smoothed balanced error of two classes is least."""
    scores = tamed(scores, codes)
    low, high = (np.diff(scores[codes == k]).ravel() for k in (0, 1))
    if high.mean() <= low.mean() or not low.var() + high.var() > 0:
        return (low.mean() + high.mean()) / 2
    cuts = np.linspace(low.mean(), high.mean(), 201)
    spread_low, spread_high = np.array(_spreads(Leads(scores, codes).pairs(), caution))[:, 0, 1]
    log_errors = np.logaddexp(
        _log_share_below(-cuts, -low, spread_low), _log_share_below(cuts, high, spread_high)
    )
    return cuts[log_errors.argmin()]


def own_advantage(scores: Array, codes: Array) -> Array:
    """Rows × rivals: how much of each lead the row owes to its own part in the boundary.

    That is how far, without the row, the best boundary between two Gaussians would move.
    """
    leads = Leads(tamed(scores, codes), codes)
    without = leads.pairs_without_each_row(refitted=False)
    mean_move = -leads.residuals / (leads.counts[codes, None] - 1)
    advantage = mean_move - _crossing(without) + _crossing(leads.pairs())[codes]
    advantage[np.arange(len(codes)), codes] = 0
    return advantage


def _crossing(pairs: Pairs) -> Array:
    """How far from a class's mean, towards its rival's, the two Gaussian densities are equal."""
    own, rival = _spreads(pairs, CAUTION)
    gap, log_ratio = pairs.gap, 2 * np.log(own / rival)
    root = own * rival * np.sqrt(gap**2 + (own**2 - rival**2) * log_ratio)
    distance = own**2 * (gap**2 - rival**2 * log_ratio) / (own**2 * np.abs(gap) + root + 1e-300)
    return np.where(gap > 0, np.clip(distance, 0, np.abs(gap)), gap / 2)


def _spreads(pairs: Pairs, caution: Caution) -> tuple[Array, Array]:
    """Two standard deviations with the pooled variance and the posterior log variance ratio.

    The log of a sample variance on ν degrees of freedom has the bias −1 / ν and the variance 2 / ν.
    """
    pooled = pairs.pooled() + 1e-12 * pairs.gap**2 + 1e-60
    nu, rival_nu = pairs.freedom, pairs.rival_freedom
    own, rival = (
        np.log(np.maximum(squares / freedom / pooled, 1e-2)) + 1 / freedom
        for squares, freedom in ((pairs.squares, nu), (pairs.rival_squares, rival_nu))
    )
    share, prior_variance = nu / (nu + rival_nu), caution.variance_ratio_deviation**2
    prior = caution.variance_ratio * (1 - 2 * share)
    trust = prior_variance / (prior_variance + 2 / nu + 2 / rival_nu)
    ratio = np.exp(prior + trust * (own - rival - prior))
    rival_variance = pooled / (1 - share + share * ratio)
    return np.sqrt(ratio * rival_variance), np.sqrt(rival_variance)


def _log_share_below(cuts: Array, scores: Array, spread: float) -> Array:
    """Student's prediction of a new score or, from many, a kernel estimate of that spread."""
    n, width = len(scores), (_GAUSSIAN_ROWS / len(scores)) ** (1 / 3)
    z = (cuts - scores.mean()) / spread / np.sqrt(1 + 1 / n)
    if width >= 1 or not scores.std():
        shares = stdtr(n + 1, z)
    else:
        shape = (scores - scores.mean()) / scores.std() * np.sqrt(1 - width**2)
        counts, edges = np.histogram(shape, min(_KERNELS, 8 + int(8 * np.ptp(shape) / width)))
        shares = ndtr((z[:, None] - (edges[1:] + edges[:-1]) / 2) / width) @ counts / n
    # Beyond the data, a heavy tail stands in for one more row.
    return np.log(shares + stdtr(4, z) / n)


def lower_bound(scores: Array, risk: float) -> float:
    """A cut that a new score falls below with probability at most `risk`.

    An order statistic gives this for any distribution. With too few scores for that, the bound
    is Student's, as if they were Gaussian.
    """
    n, rank = len(scores), int((len(scores) + 1) * risk + 1e-9)
    cut = np.sort(scores)[np.clip(rank - 1, 0, n - 1)] - 1e-9 * np.abs(scores).max()
    if rank:
        return cut
    return min(cut, scores.mean() + stdtrit(n - 1, risk) * scores.std(ddof=1) * np.sqrt(1 + 2 / n))
