"""What is asked of a model about new data, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.core.matrices import row_blocks
from imblogit.core.rows import Rows
from imblogit.readers.sheet import Sheet
from imblogit.rebalanced.linear_model import LinearModel

Prevalence = Mapping[Any, float] | Literal["estimate"] | None
UNFAMILIAR = "unfamiliar"
# The name of the one sample, if the rows are not divided.
ALL = "all"
# Five times the share of rows that are unfamiliar by chance.
_MANY_UNFAMILIAR = 0.15


@dataclass(frozen=True)
class Settings:
    """The keywords of `Model.predict`. `sample` is a column's name, or an entry for each row."""

    objective: str | None = None
    recentre: bool = True
    sample: Any = None
    prevalence: Prevalence = None


@dataclass(frozen=True)
class UnseenGroup:
    rows: int
    nearest_class: str
    markers: list[str]


@dataclass(frozen=True)
class SampleFindings:
    """`shares` has a line for each class and for `UNFAMILIAR`.

    Its columns are the `share` from `low` to `high`, the rows `called` so, and the expected
    `precision` of those calls. `outliers` are unfamiliar by themselves, and `genes_detected` is the
    depth over that of the training cells.
    """

    name: Any
    rows: int
    shares: pd.DataFrame
    outliers: int
    groups: list[UnseenGroup]
    genes_detected: float
    error: dict[str, float]
    of_counts: bool
    too_shallow: bool  # beyond the last level that was simulated
    shifted: bool  # in its features
    recentred: bool
    drifted: bool  # in its logits
    one_cluster: bool
    own_prevalence: bool  # its probabilities are for its estimated shares

    @property
    def unfamiliar(self) -> int:
        return int(self.shares.called.iloc[-1])

    def doubts(self, row_noun: str) -> list[str]:
        """The reasons, if any, why the stated errors do not apply to this sample."""
        rows = f"{row_noun}s"
        reasons = {
            f"many {rows} are unlike any class": self.unfamiliar > _MANY_UNFAMILIAR * self.rows + 1,
            f"the {rows} have shifted from the training data's": self.shifted or self.drifted,
            f"the {rows} are shallower than any that were simulated": self.too_shallow,
        }
        return [reason for reason, holds in reasons.items() if holds]


@dataclass(frozen=True)
class Prediction:
    """X has the model's values. `notes` say how the data was converted to those.

    `cautions` are reasons why the stated errors do not apply to any of it.
    """

    table: pd.DataFrame
    X: Rows
    row_noun: str
    samples: list[SampleFindings]
    notes: list[str]
    cautions: list[str]
    lacks_features: bool

    def shares(self) -> pd.DataFrame:
        if not self.samples:
            raise InputError("This model's format cannot estimate shares. Run diagnose again.")
        tables = [each.shares.reset_index().assign(sample=each.name) for each in self.samples]
        return pd.concat(tables, ignore_index=True)[["sample", "class", "share", "low", "high"]]


def prediction_table(
    sheet: Sheet, classes: Array, predicted: Array, probabilities: Array
) -> pd.DataFrame:
    ids = pd.Index(sheet.row_names(), name="id")
    table = pd.DataFrame(probabilities, ids, [f"p_{name}" for name in classes], copy=False)
    table.insert(0, "predicted", classes[predicted])
    return table


def decided(logits: Array, rows: Array, linear: LinearModel, objective: str) -> Array:
    """The decisions for these rows, whose logits are replaced by their probabilities.

    That saves a copy of what may be the largest array in memory.
    """
    predicted = np.empty(len(rows), int)
    for part in row_blocks(rows[:, None]):
        block = logits[rows[part]]
        predicted[part] = linear.decide(block, objective)
        logits[rows[part]] = linear.probabilities(block)
    return predicted
