"""Overfitting fades as δ grows, separability ends at δ_c, and samples converge to the limit."""

import numpy as np
import pandas as pd

from common.judging import (
    Claims,
    Judges,
    error_allowance,
    exceeds,
    exceeds_as_in_theory,
    matches,
    near,
)
from common.tables import where


def dimension_effects(table: pd.DataFrame, *, d: int, **_: object) -> Claims:
    simulated = where(table, series="simulation")
    cells = where(simulated, quantity=["rho", "training", "test"])
    allowance = error_allowance(d, cells.share * cells.delta * d)
    yield matches("ρ and the training and test errors follow their limits", cells, allowance)
    wide, tall = (where(simulated, delta=end) for end in simulated.delta.agg(["min", "max"]))
    claim = "ρ grows with δ"
    yield exceeds_as_in_theory(claim, where(tall, quantity="rho"), where(wide, quantity="rho"))
    claim = "The gap from training to test error closes as δ grows"
    yield exceeds_as_in_theory(claim, where(wide, quantity="gap"), where(tall, quantity="gap"))
    tail = where(table, series="theory", quantity="rho").tail(2)
    exponent = np.diff(np.log(1 - tail.value)) / np.diff(np.log(tail.delta))
    claim = "In the limit 1 − ρ falls as 1/δ (exponent at the largest δ)"
    yield near(claim, exponent, -1, allowance=0.2)


def separability(table: pd.DataFrame, *, d: int, **_: object) -> Claims:
    for pi, rows in where(table, series="simulation").groupby("pi"):
        claim = f"Samples stop being separable at δ_c, for π = {pi:g} (mean of log δ)"
        yield matches(claim, rows, 3 / d, 0.4)


def convergence(table: pd.DataFrame, **_: object) -> Claims:
    exponents = where(table, series="check")
    distance = where(exponents, quantity="W2")
    claim = "W₂ from the training logits to their limit falls as a power of n (minus its exponent)"
    yield exceeds(claim, distance.assign(value=-distance.value), least=0.25)
    parameters = where(exponents, quantity="parameters")
    claim = "The error of (ρ, β₀, κ) falls as 1/√n (exponent)"
    yield matches(claim, parameters.assign(limit=-0.5), 0.05, 0.4)


CLAIMS: Judges = {
    "dimension_effects": dimension_effects,
    "separability": separability,
    "convergence": convergence,
}
