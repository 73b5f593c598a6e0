"""From held-out scores to decisions: which candidate, which threshold, which probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_ndtr, logsumexp, ndtr, ndtri_exp, stdtrit

from imblogit.arrays import Array

# When ranking candidates, a class's own variance counts for as much as the pooled one at this size.
_POOLING_ROWS = 30
# Up to this many scores are taken for Gaussian; with more, their own shape shows through.
_GAUSSIAN_ROWS = 100
_KERNELS = 1000


def separation(scores: Array, codes: Array) -> Array:
    """For each candidate, the z at which Φ(−z) is its smoothed balanced error.

    Counting errors would rank candidates by the luck of a few rare rows, so each pair of classes
    is compared through the means and spreads of its score difference.
    """
    counts = np.bincount(codes)
    leads = [scores[:, codes == k] for k in range(len(counts))]
    leads = [own[..., [k]] - own for k, own in enumerate(leads)]
    means = np.stack([lead.mean(axis=1) for lead in leads], axis=1)
    squares = np.stack([lead.var(axis=1) * lead.shape[1] for lead in leads], axis=1)
    pooled = (squares + squares.mT) / (counts[:, None] + counts - 2)
    spreads = np.sqrt((squares + _POOLING_ROWS * pooled) / (counts[:, None] - 1 + _POOLING_ROWS))
    gaps = means + means.mT
    z = gaps / (spreads + spreads.mT + 1e-9 * np.abs(gaps) + 1e-300)
    pairs = z[:, *np.triu_indices(len(counts), 1)]
    return -ndtri_exp(logsumexp(log_ndtr(-np.clip(pairs, -5, None)), axis=1, b=1 / pairs.shape[1]))


def balanced_threshold(low: Array, high: Array) -> float:
    """The cut between two classes' scores with the least smoothed balanced error."""
    middle = (low.mean() + high.mean()) / 2
    if high.mean() <= low.mean() or not low.var() + high.var() > 0:
        return middle
    cuts = np.linspace(low.mean(), high.mean(), 201)
    spread_low, spread_high = _spreads(low, high)
    log_errors = np.logaddexp(
        _log_share_below(-cuts, -low, spread_low), _log_share_below(cuts, high, spread_high)
    )
    return cuts[log_errors.argmin()]


def _spreads(first: Array, second: Array) -> tuple[float, float]:
    """Two standard deviations, which differ only by as much as chance does not explain."""
    freedom = np.array([len(first), len(second)]) - 1
    variances = np.array([first.var(ddof=1), second.var(ddof=1)])
    pooled = freedom @ variances / freedom.sum()
    log_ratios = np.log(np.maximum(variances / pooled, 1e-2))
    chance = np.sum(2 / freedom)
    trust = 1 - 2 * chance / max(np.ptp(log_ratios) ** 2, 2 * chance)
    return tuple(np.sqrt(pooled * np.exp(trust * log_ratios)))


def _log_share_below(cuts: Array, scores: Array, spread: float) -> Array:
    """From a kernel estimate that has the scores' mean and the given spread."""
    width = min(1, (_GAUSSIAN_ROWS / len(scores)) ** (1 / 3))
    tail = (cuts - scores.mean()) / spread
    if width == 1 or not scores.std():
        return log_ndtr(tail)
    shape = (scores - scores.mean()) / scores.std() * np.sqrt(1 - width**2)
    counts, edges = np.histogram(shape, min(_KERNELS, 8 + int(8 * np.ptp(shape) / width)))
    shares = ndtr((tail[:, None] - (edges[1:] + edges[:-1]) / 2) / width) @ counts / len(scores)
    # Beyond the data, the Gaussian's tail stands in for one more row.
    return np.logaddexp(np.log(shares + 1e-300), log_ndtr(tail) - np.log(len(scores)))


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


def calibrate(scores: Array, codes: Array) -> tuple[float, Array]:
    """The gain and offsets for which softmax(gain·scores + offsets) is P(class | scores).

    They maximise the likelihood under a prior centred on what Gaussian scores would give, which
    keeps them finite and sensible when a few rare rows happen to be perfectly separated.
    """
    counts = np.bincount(codes)
    members = codes == np.arange(len(counts))[:, None]
    centres = members @ scores / counts[:, None]
    leads = centres.diagonal()[:, None] - centres
    gaps = (leads + leads.T)[np.triu_indices(len(counts), 1)]
    covariance = np.cov(scores - centres[codes], rowvar=False)
    variances = covariance.diagonal() + covariance.diagonal()[:, None] - 2 * covariance
    variances = np.maximum(variances[np.triu_indices(len(counts), 1)], 1e-4 * gaps**2) + 1e-200
    gain = np.median(np.maximum(gaps, 0.1 * np.sqrt(variances)) / variances)
    offsets = np.log(counts) - gain * (leads - leads.T).mean(axis=1) / 2
    base = np.ascontiguousarray(gain * scores.T)
    precision = np.append(4.0, np.full(len(counts), 0.25))
    # Steps in these units change the objective about equally, which suits a quasi-Newton method.
    units = 1 / np.sqrt(np.append(len(codes), counts) / 10 + precision)

    def objective(steps: Array) -> tuple[float, Array]:
        change = steps * units
        stretched = np.exp(change[0]) * base
        logits = stretched + (offsets + change[1:])[:, None]
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        totals = odds.sum(axis=0)
        excess = odds / totals - members
        loss = np.log(totals).sum() - np.sum(logits, where=members) + precision @ change**2 / 2
        gradient = np.append(np.sum(excess * stretched), excess.sum(axis=1))
        return loss, (gradient + precision * change) * units

    bounds = [(-20 / units[0], 20 / units[0])] + [(None, None)] * len(counts)
    start = np.zeros(len(units))
    change = units * minimize(objective, start, jac=True, bounds=bounds, tol=1e-13).x
    return gain * np.exp(change[0]), offsets + change[1:]
