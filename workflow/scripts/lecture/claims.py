"""Likelihood has the known optima; many features overfit, and a penalty holds them back."""

import numpy as np
import pandas as pd

from common.judging import Claim, Claims, Judges, above, exceeds, matches, near
from common.tables import where


def likelihood(table: pd.DataFrame, **_: object) -> Claims:
    for name, row in where(table, series="check").groupby("quantity", sort=False):
        known = "scikit-learn's" if name.startswith("logistic") else "the closed form"
        yield matches(f"The numerical optimum of the {name} is {known}", row, 1e-6)


def multiclass_boundaries(table: pd.DataFrame, **_: object) -> Claims:
    rows = where(table, series="map")
    claim = "The reference-class likelihood gives scikit-learn's softmax probabilities"
    yield near(claim, rows.value, rows.library, allowance=1e-5)


def polynomial_boundaries(table: pd.DataFrame, **_: object) -> Claims:
    yield _optimal(table)
    sizes = where(table, quantity="log10 of the largest coefficient")
    claim = "The largest coefficient grows with degree (powers of ten)"
    yield exceeds(claim, sizes.tail(1), sizes.head(1), least=1)
    yield _dips("Test error is lowest at a middle degree", where(table, quantity="test error"))
    training = where(table, quantity="training error")
    claim = "Training error falls with degree"
    yield exceeds(claim, training.head(1), training.tail(1), least=0.1)


def overconfidence(table: pd.DataFrame, **_: object) -> Claims:
    curves = where(table, quantity="sigmoid").pivot(index="x", columns="weight", values="value")
    sides = np.sign(curves[curves.index.to_series().abs() > 1e-9] - 0.5)
    yield near("Larger weights change no decision (count)", (sides.nunique(axis=1) > 1).sum(), 0)
    extremity = (curves.loc[sides.index] - 0.5).abs().to_numpy()
    yield above("Larger weights make every probability more extreme", np.diff(extremity).ravel())
    yield _optimal(table)
    excess = where(table, quantity="overconfidence")
    claim = "Confidence outruns accuracy by more at the highest degree than at the lowest"
    yield exceeds(claim, excess.tail(1), excess.head(1), least=0.05)


def regularization_path(table: pd.DataFrame, **_: object) -> Claims:
    yield _optimal(table)
    zeros = where(table, quantity="zeros")
    yield exceeds("L1 sets coefficients exactly to zero (count)", where(zeros, norm="L1"), least=1)
    yield near("L2 sets none to zero", where(zeros, norm="L2").value, 0)
    for norm, rows in where(table, quantity="validation loss").groupby("norm"):
        yield _dips(f"Validation loss is lowest at a middle {norm} penalty", rows)


def _optimal(table: pd.DataFrame) -> Claim:
    claim = "Every fit is a converged optimum (largest gradient, over the penalty)"
    return near(claim, where(table, quantity="gradient").value, 0, allowance=1e-3)


def _dips(claim: str, rows: pd.DataFrame) -> Claim:
    return exceeds(claim, rows.iloc[[0, -1]], rows.iloc[1:-1].nsmallest(1, "value"), least=0.03)


CLAIMS: Judges = {
    "likelihood": likelihood,
    "polynomial_boundaries": polynomial_boundaries,
    "overconfidence": overconfidence,
    "regularization_path": regularization_path,
    "multiclass_boundaries": multiclass_boundaries,
}
