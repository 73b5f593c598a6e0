"""Each class's error and its 95% interval, from left-out margins.

Left-out errors are not independent, since each row helped to score the others. The interval is
therefore Jeffreys's for an effective number of rows, which for a class of n rows is

    (n − r) / (1 + c·r·(s + t))

Here r is the share of the slope that is noise, and s is the class's share of that noise: a class's
mean left-out score is a sum over pairs of its rows, which adds r·s to its variance. An error p
follows the mean score with the squared correlation c = φ(Φ⁻¹(p))² / (p·(1 − p)). t is
`TUNING_VARIANCE`. With groups, the number is further divided as by Korn and Graubard (1998).
"""

import warnings

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from imblogit import metrics
from imblogit.core.arrays import Array
from imblogit.theory.gaussian import density

# What the ensemble's weights and the threshold add to the variance of an error, in the units of the
# slope's own term. benchmarks/constants.py fits it.
TUNING_VARIANCE = 1.0
# Mistakes may be too few to show how groups differ, so the lowest quartile of margins does too.
LOWEST_SHARE = 0.25


def tuning_among(views: float) -> float:
    """Among so many unrelated views, whose luckiest gains with the logarithm of that number."""
    return TUNING_VARIANCE * (1 + np.log(views))


def left_out_errors(
    codes: Array,
    left_out: Array,
    training: Array,
    groups: Array | None,
    tuning_variance: float = TUNING_VARIANCE,
    counted: Array | slice = slice(None),
) -> pd.DataFrame:
    """`metrics.class_errors`, and the `n_eff` used, from each row's two margins.

    A margin is negative for a mistake. A row has one when it is `left_out`, and one in `training`.
    The index `counted` repeats the rows that count more than once.
    """
    counts = np.bincount(codes)
    n_eff = _effective_rows(codes, left_out, training, tuning_variance)
    if groups is not None:
        for k in range(len(counts)):
            own = codes == k
            n_eff[k] *= effective_rows_in_groups(left_out[own], groups[own]) / counts[k]
    weights = np.bincount(np.arange(len(codes))[counted])
    # Kish's loss from unequal weights.
    n_eff *= np.bincount(codes, weights) ** 2 / np.bincount(codes, weights**2) / counts
    errors = metrics.class_errors(codes[counted], left_out[counted] < 0, n_eff).assign(n_eff=n_eff)

    training_errors = np.bincount(codes, weights * (training < 0)) / errors.n.to_numpy()
    # Fitting pulls scores together, so past one half a training error may well exceed the test's.
    contradicted = np.minimum(training_errors, 0.5) > errors.high
    if contradicted.any():
        warnings.warn(
            "A class's training error is above its left-out interval, so that cannot be trusted. "
            "The training error is reported in its place, with an interval that reaches 1.",
            stacklevel=7,
        )
        errors.loc[contradicted, "error"] = training_errors[contradicted]
        errors.loc[contradicted, "high"] = 1
    return errors


def _effective_rows(
    codes: Array, left_out: Array, training: Array, tuning_variance: float
) -> Array:
    """The formula at the top of this module."""
    counts = np.bincount(codes)
    left_out_gap = pd.Series(left_out).groupby(codes).median().sum()
    training_gap = pd.Series(training).groupby(codes).median().sum()
    r = 1 - np.clip(left_out_gap / training_gap, 0, 1) if training_gap > 0 else 1
    s = counts.max() / (counts + counts.max())
    # Laplace's imagined mistake, so that a sample without any does not narrow the interval too.
    errors = (np.bincount(codes, left_out < 0) + 1) / (counts + 2)
    p = min(errors.mean(), 0.5)
    c = density(ndtri(p)) ** 2 / (p * (1 - p))
    return (counts - r) / (1 + c * r * (s + tuning_variance))


def effective_rows_in_groups(margins: Array, groups: Array, lowest: float = LOWEST_SHARE) -> float:
    """One class's rows over their design effect, and over Student's widening for few groups.

    The design effect is the mean of that of the mistakes and that of the `lowest` share of margins.
    """
    n = len(margins)
    members = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(members)
    design_effects = []
    for events in (margins < 0, margins < np.quantile(margins, lowest)):
        share = events.mean()
        if 0 < share < 1:
            deviations = np.bincount(members, events) - share * sizes
            # Each deviation is from a mean that its own group has pulled closer.
            squares = np.sum(deviations**2 / (1 - sizes / n))
            design_effects.append(squares / (n * share * (1 - share)))
    design_effect = np.mean(design_effects) if design_effects else 1
    # Groups of unequal size tell as little about their spread as fewer equal ones.
    effective_groups = max(float(sizes.sum() ** 2 / (sizes @ sizes)), 2.0)
    widening = (stdtrit(effective_groups - 1, 0.975) / ndtri(0.975)) ** 2
    return n / max(float(design_effect * widening), 1.0)
