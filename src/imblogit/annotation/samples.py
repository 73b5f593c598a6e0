"""The division of new rows into samples, and some rows of each to fit its model to."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from imblogit.annotation.conversion import Converted
from imblogit.annotation.prediction import ALL
from imblogit.core.arrays import Array, Matrix
from imblogit.core.errors import InputError
from imblogit.core.options import option
from imblogit.readers.sheet import Sheet, as_text

# Each sample's model takes some hundredths of a second. Far more are likely to be the rows' ids.
MOST_SAMPLES = 2000
# The samples share this many rows in memory, but each has between these numbers.
_IN_ALL = 40_000
_FEWEST_ROWS = 50
_MOST_ROWS = 4000


@dataclass(frozen=True)
class Samples:
    """`codes` has each row's position in `names`, and `members` each sample's rows."""

    names: list[Any]
    codes: Array
    members: list[Array]

    @classmethod
    def of(cls, sheet: Sheet, sample: Any) -> Self:
        n = len(sheet.annotations)
        if sample is None:
            return cls([ALL], np.zeros(n, np.int16), [np.arange(n)])
        values = sheet.by_row(sample, "sample")
        unnamed = as_text(values) == ""
        if unnamed.any():
            raise InputError(
                f"{sheet.place(int(unnamed.argmax()), str(values.name))} has no sample."
            )
        codes, names = pd.factorize(values)
        if len(names) > MOST_SAMPLES:
            raise InputError(
                f"There are {len(names):,} samples, and the limit is {MOST_SAMPLES:,}. Check that "
                f"{option('sample')} does not name the rows' ids, or split the data."
            )
        ends = np.cumsum(np.bincount(codes))[:-1]
        members = np.split(np.argsort(codes, kind="stable"), ends)
        return cls(names.tolist(), codes.astype(np.int16), members)

    def some_rows(self, new: Converted) -> list[Matrix]:
        """Of each sample, at random. That takes a pass over large data, unless it is one sample."""
        if len(self.names) == 1:
            return [new.sample]
        most = int(np.clip(_IN_ALL / len(self.names), _FEWEST_ROWS, _MOST_ROWS))
        rng = np.random.default_rng(0)
        chosen = np.sort(np.concatenate([rng.permutation(own)[:most] for own in self.members]))
        X = new.X[chosen].load()
        return [X[self.codes[chosen] == code] for code in range(len(self.names))]
