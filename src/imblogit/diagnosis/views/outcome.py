"""What fitting the views gives."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from imblogit.annotation.blend import GivenView
from imblogit.core.arrays import Array
from imblogit.diagnosis.preparing import Prepared
from imblogit.diagnosis.views.comparison import Comparison
from imblogit.diagnosis.views.directions import Directions
from imblogit.preprocessing.transforms import Transform
from imblogit.rebalanced.fitting import Fit


@dataclass(frozen=True)
class Outcome:
    """`fit` is the blend, and `own` the classifier of the `lead` view alone.

    The lead is the best of the user's views, or the matrix that the `transforms` were made of.
    `names` are those of the user's views, with the lead's first. A single view is its own blend,
    and has no `comparison`. `log_totals` are those of a `Blend`.
    """

    lead: Prepared
    own: Fit
    fit: Fit
    comparison: Comparison | None = None
    directions: dict[Hashable, Directions] = field(default_factory=dict)
    transforms: list[Transform] = field(default_factory=list)
    log_totals: Array = field(default_factory=partial(np.empty, 0))
    others: list[GivenView] = field(default_factory=list)
    names: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)
