"""Rebalancing and calibration on real rows, over repeated splits into three parts.

One part is the pilot, from which the theory forecasts. The model is fitted to the second, and
tested on the third. So neither a forecast nor a shift that it chooses has seen a test row.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression

from common.dataset import Dataset, first_rows
from common.simulation import logistic
from common.tables import logit_rows, stacked
from imblogit import MaxMarginClassifier
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.forecasting.forecast import FEWEST_ROWS
from imblogit.forecasting.margins import MarginForecast, PilotTheory
from imblogit.theory.gaussian import density
from steps import run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

# In units of the margin. Those between −1 and 1 are the ones that a ratio τ can make.
_SHIFTS = np.linspace(-1, 4, 251)
# A forecast Gaussian law is passed on as its density at these standard scores.
_SCORES = np.linspace(-6, 6, 601)


class Thirds(NamedTuple):
    """Row numbers. Those for training are by class, and shuffled."""

    pilot: Array
    training: list[Array]
    test: Array


def real_rebalancing(
    rng: Generator, data: Dataset, *, largest: int, pi: list[float], pi_for_tau: float, splits: int
) -> pd.DataFrame:
    """Max-margin's test logits at each share, and its forecast errors at each shift of them."""
    X = data.X.astype(float)
    thirds = _thirds(rng, data, largest, splits)
    sizes = _sizes(thirds, sorted({*pi, pi_for_tau}))
    model = MaxMarginClassifier(C=data.C)
    parts = []
    for number, split in enumerate(thirds):
        forecaster = None
        if _is_large_enough(data.codes[split.pilot]):
            with suppress(InputError):
                forecaster = MarginForecast(model, X[split.pilot], data.codes[split.pilot])
        for share, counts in sizes.items():
            training = first_rows(split.training, counts)
            fit = MaxMarginClassifier(C=data.C).fit(X[training], data.codes[training])
            logits = fit.decision_function(X[split.test]) / fit.margin_
            place = {"pi": share, "split": number}
            parts.append(_test_rows(logits, data, split, place))
            if forecaster and (errors := forecaster.errors_by_shift(counts, _SHIFTS)) is not None:
                curves = {"shift": _SHIFTS, "majority": errors[:, 0], "minority": errors[:, 1]}
                parts.append(pd.DataFrame(place | {"rows": "forecast"} | curves))
    return stacked(*parts, **_facts(data, sizes))


def real_reliability(
    rng: Generator, data: Dataset, *, largest: int, pi: list[float], l2: float, splits: int
) -> pd.DataFrame:
    """Class-weighted logistic regression's test logits at each share, and their forecast law."""
    X = data.X.astype(float)
    thirds = _thirds(rng, data, largest, splits)
    sizes = _sizes(thirds, sorted(pi))
    parts = []
    for number, split in enumerate(thirds):
        pilot = None
        if _is_large_enough(data.codes[split.pilot]):
            with suppress(InputError):
                pilot = PilotTheory(X[split.pilot], data.codes[split.pilot])
        for share, counts in sizes.items():
            training = first_rows(split.training, counts)
            codes = data.codes[training]
            weights = len(codes) / (2 * counts[codes])
            slope, intercept = logistic(X[training], codes, l2, weights)
            place = {"pi": share, "split": number}
            parts.append(_test_rows(X[split.test] @ slope + intercept, data, split, place))
            if pilot:
                parts += _forecast_logits(pilot, counts, l2, place)
    return stacked(*parts, **_facts(data, sizes))


def _thirds(rng: Generator, data: Dataset, largest: int, splits: int) -> list[Thirds]:
    thirds = []
    for _ in range(splits):
        pilot, training, test = data.parts(rng, 3)
        training = [rows[:largest] for rows in training]
        thirds.append(Thirds(first_rows(pilot, [largest] * 2), training, np.concatenate(test)))
    return thirds


def _sizes(thirds: list[Thirds], shares: list[float]) -> dict[float, Array]:
    """For each minority share, the most training rows of each class that every split allows."""
    available = np.min([[len(rows) for rows in split.training] for split in thirds], axis=0)
    sizes = {}
    for share in shares:
        proportions = np.array([1 - share, share])
        counts = np.round(proportions * np.min(available / proportions)).astype(int)
        # Too few rows of the majority may allow not even two of the minority.
        if counts.min() >= 2:
            sizes[share] = counts
    if not sizes:
        raise InputError(
            f"A third of the rows has {available[0]} of the majority, which is too few to leave "
            f"two of the minority at a share of {max(shares):g}."
        )
    return sizes


def _is_large_enough(pilot_codes: Array) -> bool:
    return np.bincount(pilot_codes).min() >= FEWEST_ROWS


def _test_rows(logits: Array, data: Dataset, split: Thirds, place: dict[str, Any]) -> pd.DataFrame:
    return logit_rows(logits, data.codes[split.test], "test", **data.identify(split.test), **place)


def _forecast_logits(
    pilot: PilotTheory, counts: Array, l2: float, place: dict[str, Any]
) -> Iterator[pd.DataFrame]:
    model = LogisticRegression(C=1 / (l2 * counts.sum()), class_weight="balanced")
    if limit := pilot.limit(model, counts, first=1):
        for y, mean, spread in zip((1, -1), limit.means, limit.spreads, strict=True):
            logits = y * (mean + spread * _SCORES)
            rows = logit_rows(logits, np.full(len(logits), y), "forecast", **place)
            yield rows.assign(density=density(_SCORES))


def _facts(data: Dataset, sizes: dict[float, Array]) -> dict[str, Any]:
    """What a caption must say. Each of `sizes` has a share and the two classes' training rows."""
    facts = data.facts()
    kept = {key: facts[key] for key in ("source", "classes", "d", "grouped", "soft_margin")}
    return kept | {"sizes": [[share, *counts.tolist()] for share, counts in sizes.items()]}


FITS: run.Functions = {"real_rebalancing": real_rebalancing}

if __name__ == "__main__":
    run.fit(snakemake, FITS)
