"""Each class's error and its interval, from left-out decisions (docs/methods.md)."""

import warnings

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from imblogit import metrics
from imblogit.core.arrays import Array
from imblogit.theory.gaussian import density

# What the blend and the threshold add to the variance of an error, in the units of the slope's own
# term. benchmarks/constants.py fits it.
TUNING_VARIANCE = 1.0


def left_out_errors(
    codes: Array,
    left_out: Array,
    training: Array,
    groups: Array | None,
    tuning_variance: float = TUNING_VARIANCE,
) -> pd.DataFrame:
    """`metrics.class_errors` with the `n_eff` used, given each row's lead over its best rival,
    which is negative for a mistake, both when it is `left_out` and in `training`."""
    counts, wrong = np.bincount(codes), left_out < 0
    n_eff = _effective_rows(codes, left_out, training, tuning_variance)
    if groups is not None:
        for k, own in enumerate(codes == np.arange(len(counts))[:, None]):
            n_eff[k] = min(n_eff[k], effective_rows_in_groups(left_out[own], groups[own]))
    errors = metrics.class_errors(codes, wrong, n_eff).assign(n_eff=n_eff)

    training_errors = np.bincount(codes, training < 0) / counts
    # Fitting pulls scores together, so past one half a training error may well exceed the test's.
    if (contradicted := np.minimum(training_errors, 0.5) > errors.high).any():
        warnings.warn(
            "A class's training error is above its left-out interval, so that cannot be trusted. "
            "The training error is reported in its place, with an interval that reaches 1.",
            stacklevel=4,
        )
        errors.loc[contradicted, "error"] = training_errors[contradicted]
        errors.loc[contradicted, "high"] = 1
    return errors


def _effective_rows(
    codes: Array, left_out: Array, training: Array, tuning_variance: float
) -> Array:
    """Each class's effective sample size, given that its rows helped to score each other.

    A class's mean left-out score is a sum over pairs of its rows. That adds to its variance the
    share of the slope that is `noise`, times the class's `own_share` of that noise. An error p
    follows the mean score with the squared correlation φ(Φ⁻¹(p))² / (p·(1 − p)).
    """
    counts = np.bincount(codes)
    kept, fitted = pd.DataFrame(np.column_stack([left_out, training])).groupby(codes).median().sum()
    noise = 1 - np.clip(kept / fitted, 0, 1) if fitted > 0 else 1
    own_share = counts.max() / (counts + counts.max())
    # An imagined mistake, so that a sample without any does not narrow the interval too.
    p = np.minimum(np.mean((np.bincount(codes, left_out < 0) + 1) / (counts + 2)), 0.5)
    r_squared = density(ndtri(p)) ** 2 / (p * (1 - p))
    return (counts - noise) / (1 + r_squared * noise * (own_share + tuning_variance))


def effective_rows_in_groups(leads: Array, groups: Array, lowest: float = 0.25) -> float:
    """One class's effective sample size among groups, after Korn and Graubard.

    The groups' spread is taken from the mistakes and, as those may be few, the `lowest` share of
    the leads.
    """
    members = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(members)
    # Groups of unequal size tell as little about their spread as fewer equal ones.
    effective = max(float(sizes.sum() ** 2 / (sizes @ sizes)), 2.0)
    design_effects = []
    for values in (leads < 0, leads < np.quantile(leads, lowest)):
        if 0 < (share := values.mean()) < 1:
            deviations = np.bincount(members, values) - share * sizes
            # Each deviation is from a mean that its own group has pulled closer.
            squares = np.sum(deviations**2 / (1 - sizes / len(leads)))
            design_effects.append(squares / (len(leads) * share * (1 - share)))
    widening = (stdtrit(effective - 1, 0.975) / ndtri(0.975)) ** 2
    return len(leads) / max(float(np.mean(design_effects or 1) * widening), 1.0)
