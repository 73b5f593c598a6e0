"""From left-out scores (n × K) to a threshold, and how far each row moved it.

For two classes, with z the second score less the first, the threshold t minimises a smoothed

    P(z > t | first) + P(z < t | second)
"""

import numpy as np
from scipy.special import log_ndtr, ndtr, stdtr, stdtrit

from imblogit.core.arrays import Array
from imblogit.rebalanced.hyperparameters import HYPERPARAMETERS, Hyperparameters
from imblogit.rebalanced.moments import MarginMoments, Pairs, winsorised

# The thresholds that are tried between the class means, in steps of half a percent of their gap.
_STEPS = 201
# Up to this many scores are taken for Gaussian. With n more, a kernel of width (this / n)^⅓ lets
# their own shape show; ⅓ is the best rate for a distribution function. The 100 was chosen by hand.
_GAUSSIAN_ROWS = 100
# A kernel estimate bins its scores, this finely for each kernel width, and at most so many times.
_BINS_PER_WIDTH = 8
_MOST_BINS = 1000
# A class's variance counts as at least this share of the pooled one, so that its log is finite.
_LEAST_VARIANCE_SHARE = 1e-2


def balanced_threshold(
    scores: Array, codes: Array, settings: Hyperparameters = HYPERPARAMETERS
) -> float:
    """The z at which the smoothed balanced error of two classes is least."""
    scores = winsorised(scores, codes)
    z = scores[:, 1] - scores[:, 0]
    low = z[codes == 0]
    high = z[codes == 1]
    if high.mean() <= low.mean() or not low.var() + high.var() > 0:
        return (low.mean() + high.mean()) / 2
    thresholds = np.linspace(low.mean(), high.mean(), _STEPS)
    own, rival = _spreads(MarginMoments(scores, codes).pairs(), settings)
    log_errors = np.logaddexp(
        _log_share_below(-thresholds, -low, own[0, 1]),
        _log_share_below(thresholds, high, rival[0, 1]),
    )
    return thresholds[log_errors.argmin()]


def own_advantage(scores: Array, codes: Array) -> Array:
    """Rows × rivals: how much of each margin the row owes to its own part in the boundary.

    That is how far, without the row, the best boundary between two Gaussians would move.
    """
    moments = MarginMoments(winsorised(scores, codes), codes)
    without = moments.pairs_without_each_row(refitted=False)
    mean_move = -moments.residuals / (moments.counts[codes, None] - 1)
    advantage = mean_move - _crossing(without) + _crossing(moments.pairs())[codes]
    advantage[np.arange(len(codes)), codes] = 0
    return advantage


def lower_bound(scores: Array, risk: float) -> float:
    """A threshold that a new score falls below with probability at most `risk`.

    The order statistic of rank ⌊(n + 1)·risk⌋ gives this for any distribution, as in conformal
    prediction. With too few scores for that, the bound is Student's, as if they were Gaussian.
    """
    n = len(scores)
    rank = int((n + 1) * risk + 1e-9)
    just_below = 1e-9 * np.abs(scores).max()
    threshold = np.sort(scores)[np.clip(rank - 1, 0, n - 1)] - just_below
    if rank:
        return threshold
    # Left-out scores share their rows in pairs, which doubles the usual 1 / n.
    deviation = scores.std(ddof=1) * np.sqrt(1 + 2 / n)
    return min(threshold, scores.mean() + stdtrit(n - 1, risk) * deviation)


def _crossing(pairs: Pairs) -> Array:
    """How far from a class's mean, towards its rival's, the two Gaussian densities are equal."""
    own, rival = _spreads(pairs, HYPERPARAMETERS)
    gap = pairs.gap
    log_ratio = 2 * np.log(own / rival)
    # The quadratic's root, in the form that does not cancel as the spreads become equal.
    root = own * rival * np.sqrt(gap**2 + (own**2 - rival**2) * log_ratio)
    distance = own**2 * (gap**2 - rival**2 * log_ratio) / (own**2 * np.abs(gap) + root + 1e-300)
    return np.where(gap > 0, np.clip(distance, 0, np.abs(gap)), gap / 2)


def _spreads(pairs: Pairs, settings: Hyperparameters) -> tuple[Array, Array]:
    """Two standard deviations with the pooled variance and the posterior log variance ratio.

    The log of a sample variance on ν degrees of freedom has the bias −1 / ν and the variance 2 / ν.
    """
    pooled = pairs.pooled() + 1e-12 * pairs.gap**2 + 1e-60

    def log_variance(squares: Array, freedom: Array) -> Array:
        return np.log(np.maximum(squares / freedom / pooled, _LEAST_VARIANCE_SHARE)) + 1 / freedom

    nu, rival_nu = pairs.freedom, pairs.rival_freedom
    measured = log_variance(pairs.squares, nu) - log_variance(pairs.rival_squares, rival_nu)
    share = nu / (nu + rival_nu)
    prior = settings.variance_ratio * (1 - 2 * share)
    prior_variance = settings.variance_ratio_deviation**2
    reliability = prior_variance / (prior_variance + 2 / nu + 2 / rival_nu)
    ratio = np.exp(prior + reliability * (measured - prior))
    rival_variance = pooled / (1 - share + share * ratio)
    return np.sqrt(ratio * rival_variance), np.sqrt(rival_variance)


def _log_share_below(thresholds: Array, scores: Array, spread: float) -> Array:
    """Student's prediction of a new score or, from many, a kernel estimate of that spread."""
    n = len(scores)
    width = (_GAUSSIAN_ROWS / n) ** (1 / 3)
    z = (thresholds - scores.mean()) / spread / np.sqrt(1 + 1 / n)
    if width >= 1 or not scores.std():
        shares = stdtr(n + 1, z)
    else:
        # Shrunk, so that with the kernel's own variance the total is 1.
        shape = (scores - scores.mean()) / scores.std() * np.sqrt(1 - width**2)
        bins = _BINS_PER_WIDTH + int(_BINS_PER_WIDTH * np.ptp(shape) / width)
        counts, edges = np.histogram(shape, min(bins, _MOST_BINS))
        centres = (edges[1:] + edges[:-1]) / 2
        shares = ndtr((z[:, None] - centres) / width) @ counts / n
    # Far beyond the data the shares underflow, and the Gaussian's own tail takes over.
    with np.errstate(divide="ignore"):
        return np.logaddexp(np.log(shares), log_ndtr(z) - np.log(n))
