"""Among three classes, training logits are truncated to a corner."""

import numpy as np
import pandas as pd

from common.judging import Claims, Judges, error_allowance, exceeds, matches
from common.tables import where


def multiclass_cifar(table: pd.DataFrame, **_: object) -> Claims:
    claim = "In each class, more test rows than training rows lie outside the corner (share)"
    counts = np.array(table.attrs["counts"])
    # As with two classes, the rarest is cut most.
    least = np.where(counts == counts.min(), 0.2, 0.02)
    yield exceeds(claim, where(table, quantity="outside the corner"), least=least)
    claim = "Deep in that corner, training rows are as common as test rows (share)"
    yield matches(claim, where(table, quantity="deep in the corner"), 0.03, 0.25)


def multiclass_gmm(table: pd.DataFrame, *, d: int, counts: list[int], **_: object) -> Claims:
    yield from multiclass_cifar(table)
    allowance = error_allowance(d, min(counts))
    yield matches("Each class's test error is its limit", where(table, quantity="error"), allowance)
    claim = "Each class's share of training rows on each of the corner's edges is its limit"
    yield matches(claim, where(table, quantity="on an edge"), 2 * allowance, 0.15)


CLAIMS: Judges = {
    "multiclass_gmm": multiclass_gmm,
    "multiclass_cifar": multiclass_cifar,
}
