"""One matrix, blended with those of its transforms that are worth trying."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from imblogit.annotation.blend import given_values, log_totals_of
from imblogit.core.arrays import Array
from imblogit.diagnosis.preparing import Prepared
from imblogit.diagnosis.views.comparison import Comparison, Scored
from imblogit.diagnosis.views.directions import Directions
from imblogit.diagnosis.views.outcome import Outcome
from imblogit.preprocessing.steps import has_doubtful_scale, scale_of
from imblogit.preprocessing.transforms import DEVIATIONS, SQUARE_ROOTS, UNSCALED, Transform
from imblogit.rebalanced import fitting
from imblogit.rebalanced.blending import Merits
from imblogit.rebalanced.candidates.families import Effort
from imblogit.rebalanced.decisions import Request
from imblogit.rebalanced.training_set import TrainingSet

AS_GIVEN = "as given"
SCALED_COUNTS = "scaled counts"
# A narrower table mostly has mixed units, in which a row's length means nothing. Chosen by hand.
_FEWEST_FEATURES = 50
# Budgets of time and memory. A table's transforms are dense, and each view keeps its scores.
_MOST_VALUES = 1e7
_MOST_SCORES = 1e7


def transforms_for(prepared: Prepared) -> list[Transform]:
    selection, steps = prepared.data.selection, prepared.preprocessing
    sheet = prepared.data.rows.sheet
    n, d = prepared.X.shape
    if not selection.transforms or n * (prepared.codes.max() + 1) > _MOST_SCORES:
        return []
    if steps.base or sheet.holds_genes:
        was_scaled_unasked = bool(steps.base) and selection.normalise is None
        is_in_doubt = was_scaled_unasked and has_doubtful_scale(sheet, scale_of(sheet))
        return [Transform(UNSCALED)] if is_in_doubt else []
    if d < _FEWEST_FEATURES or n * d > _MOST_VALUES or sheet.row_noun == "cell":
        return []
    centre: Array = np.ones(n) @ prepared.X.load() / n
    return [Transform(SQUARE_ROOTS), Transform(DEVIATIONS, centre)]


def fit_one_view(prepared: Prepared, data: TrainingSet, request: Request) -> Outcome:
    name = SCALED_COUNTS if prepared.preprocessing.base else AS_GIVEN
    transforms = transforms_for(prepared)
    if not transforms:
        fit = fitting.fit(data, request)
        return Outcome(prepared, fit, fit, directions=_directions(prepared, name, fit))

    sought = prepared.data.sought
    scored: dict[Hashable, Scored] = {name: Scored.of(data, request, sought, Effort.FULL)}
    given = given_values(prepared.data.rows.sheet, prepared.preprocessing.used)
    for transform in transforms:
        view = data.with_rows(transform.of(given))
        if view.sample.units.any_vary:
            scored[transform.name] = Scored.of(view, request, sought, Effort.QUICK_FLOORED)
        del view
    averages = [view.average for view in scored.values()]
    merits = Merits.of(averages, data)
    fit = fitting.with_decisions(data, merits.blended(averages), request)
    own = fitting.with_decisions(data, averages[0], request)
    log_totals = np.empty(0)
    if UNSCALED in scored:
        log_totals = pd.Series(log_totals_of(given)).groupby(prepared.codes).median().to_numpy()
    return Outcome(
        lead=prepared,
        own=own,
        fit=fit,
        comparison=Comparison.of(scored, merits, are_given=False),
        directions=_directions(prepared, name, own),
        transforms=[transform for transform in transforms if transform.name in scored],
        log_totals=log_totals,
    )


def _directions(prepared: Prepared, name: str, fit: fitting.Fit) -> dict[Hashable, Directions]:
    """Genes have their markers instead, and an atlas is spared a pass."""
    if prepared.data.rows.sheet.holds_genes:
        return {}
    return {name: Directions.of(prepared.X, prepared.features, prepared.codes, fit.model.slopes)}
