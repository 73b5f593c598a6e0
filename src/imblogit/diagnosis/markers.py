"""The features that set a class apart, and those that the classifier relies on."""

import numpy as np
from scipy.special import ndtri

from imblogit.annotation.reference import Reference
from imblogit.core.arrays import Array

# One line of the report has room for this many names.
_LISTED = 8
# The rest's variance is at least this share of the pooled one, so that rounding cannot make it 0.
_SMALLEST_VARIANCE = 0.1


def markers(reference: Reference) -> list[Array]:
    """Each class's features with the highest Cohen's d against the rest.

    A feature is listed only if it passes Welch's test at 5%, with Bonferroni's correction.
    """
    counts = reference.counts[:, None]
    means, variances = reference.means, reference.variances
    rest_counts = counts.sum() - counts

    def of_the_rest(values: Array) -> Array:
        return (np.sum(counts * values, axis=0) - counts * values) / rest_counts

    rest_means = of_the_rest(means)
    rest_variances = of_the_rest(variances + means**2) - rest_means**2
    rest_variances = np.maximum(rest_variances, _SMALLEST_VARIANCE * reference.pooled())
    return _higher(reference, rest_means, rest_variances, rest_counts)


def against(reference: Reference, rivals: Array) -> list[Array]:
    """`markers`, against each class's rival alone."""
    counts = reference.counts[rivals, None]
    return _higher(reference, reference.means[rivals], reference.variances[rivals], counts)


def _higher(reference: Reference, means: Array, variances: Array, counts: Array) -> list[Array]:
    gaps = reference.means - means
    z = gaps / np.sqrt(reference.variances / reference.counts[:, None] + variances / counts)
    significant = z > -ndtri(0.05 / gaps.shape[1])
    effects = np.where(significant, gaps / np.sqrt(reference.variances + variances), 0)
    return [largest(row) for row in effects]


def deviations(reference: Reference) -> Array:
    """Each feature's standard deviation over all the classes."""
    squares = np.average(reference.variances + reference.means**2, 0, reference.counts)
    means = np.average(reference.means, 0, reference.counts)
    return np.sqrt(np.maximum(squares - means**2, 0))


def largest(values: Array) -> Array:
    """The positions of the few largest values that are positive."""
    first = np.argsort(-values, kind="stable")[:_LISTED]
    return first[values[first] > 0]
