"""The user's views, read and fitted one at a time, so that only one is in memory.

Labels of the same rows share each view's reading, preprocessing and decomposition.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from tqdm import tqdm

from imblogit.annotation.blend import GivenView
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.core.matrices import fingerprints
from imblogit.diagnosis.preparing import Prepared
from imblogit.diagnosis.reading import Selection
from imblogit.diagnosis.views.comparison import Comparison, Scored
from imblogit.diagnosis.views.directions import Directions
from imblogit.diagnosis.views.outcome import Outcome
from imblogit.readers.sheet import View
from imblogit.readers.views import Alignment
from imblogit.rebalanced.blending import Merits
from imblogit.rebalanced.candidates.families import Effort
from imblogit.rebalanced.classifier import RebalancedClassifier, request_of, training_set
from imblogit.rebalanced.decisions import Request
from imblogit.rebalanced.fitting import with_decisions
from imblogit.rebalanced.training_set import Labelling

# With more views than this, as a model's layers are, all but those of genes get a quick fit.
_FEW_VIEWS = 4

Views = Mapping[Hashable, View]


@dataclass(frozen=True)
class Concept:
    """One label, on the `rows` that have it. `codes` are their classes, copies included."""

    selection: Selection
    classifier: RebalancedClassifier
    request: Request
    sought: int | None
    rows: Alignment
    codes: Array
    labelling: Labelling

    @classmethod
    def of(cls, views: Views, selection: Selection) -> Self:
        """Rows are copies if some view shows that, and no other tells them apart.

        The last views are asked, until two agree. A model's early layers give many texts one value.
        """
        last, *earlier = list(views.values())[::-1][:_FEW_VIEWS]
        prepared = Prepared.of(last, selection)
        rows = prepared.data.rows
        alignment = Alignment.of(rows.sheet)
        classifier = prepared.data.classifier()
        codes = prepared.codes
        each_row = np.arange(len(codes))

        is_copy, first = _copies_and_equals(prepared, classifier)
        for view in earlier:
            if np.array_equal(first, each_row):
                break
            prepared = Prepared.of(view, selection)
            alignment.check(prepared.data.rows.sheet)
            is_copy_here, first_here = _copies_and_equals(prepared, classifier)
            is_copy |= is_copy_here
            if np.array_equal(first, first_here):
                break
            first = _first_alike([first, first_here])
        original = np.where(is_copy, first, each_row)
        labelling = Labelling.of(codes, rows.groups, classifier.classes_, original)
        request = request_of(classifier, labelling.codes)
        return cls(
            selection, classifier, request, prepared.data.sought, alignment, codes, labelling
        )


@dataclass
class ViewScores:
    """What is kept of each view for one concept. A view that never varies has no entries."""

    scored: dict[Hashable, Scored] = field(default_factory=dict)
    directions: dict[Hashable, Directions] = field(default_factory=dict)
    given: dict[Hashable, GivenView] = field(default_factory=dict)
    notes: dict[Hashable, list[str]] = field(default_factory=dict)


def score_views(views: Views, concepts: list[Concept]) -> list[ViewScores]:
    results = [ViewScores() for _ in concepts]
    for name in tqdm(views, "Fitting", unit=" views", leave=False, disable=None, delay=1):
        for members in _on_the_same_rows(concepts):
            sharing = [(concepts[at], results[at]) for at in members]
            _score_view(name, views[name], sharing, len(views) > _FEW_VIEWS)
    return results


def _score_view(
    name: Hashable, view: View, sharing: list[tuple[Concept, ViewScores]], is_one_of_many: bool
) -> None:
    first = sharing[0][0]
    prepared = Prepared.of(view, first.selection)
    sheet = prepared.data.rows.sheet
    first.rows.check(sheet)
    if not np.array_equal(prepared.codes, first.codes):
        raise InputError(f"{sheet.path} and {first.rows.path} give their rows different labels.")
    effort = Effort.QUICK_STANDARDISED if is_one_of_many and not sheet.holds_genes else Effort.FULL
    given = GivenView(str(name), prepared.source, prepared.data.encoding, prepared.preprocessing)
    sample = None
    for concept, result in sharing:
        data = concept.labelling.with_rows(prepared.X, sample)
        sample = data.sample
        if not sample.units.any_vary:
            continue
        scored = Scored.of(data, concept.request, concept.sought, effort)
        slopes = scored.average.slopes
        result.scored[name] = scored
        result.directions[name] = Directions.of(
            prepared.X, prepared.features, concept.codes, slopes
        )
        result.given[name] = given
        result.notes[name] = [*sheet.notes, *prepared.notes]


def blend_views(views: Views, concept: Concept, scores: ViewScores) -> Outcome:
    """The best view is read once more, for all that needs a view's features."""
    if not scores.scored:
        raise InputError("No feature varies, so there is nothing to learn from.")
    merits = Merits.of([view.average for view in scores.scored.values()], concept.labelling)
    comparison = Comparison.of(scores.scored, merits, are_given=True)
    best = comparison.best
    lead = Prepared.of(views[best], concept.selection)
    data = concept.labelling.with_rows(lead.X)

    order = sorted(scores.scored, key=lambda name: name != best)
    averages = [scores.scored[name].average for name in order]
    blended = Merits.of(averages, concept.labelling).blended(averages)
    every_view = pd.Index(list(views), name="view", tupleize_cols=False)
    return Outcome(
        lead=lead,
        own=with_decisions(data, averages[0], concept.request),
        fit=with_decisions(data, blended, concept.request),
        comparison=comparison.of_all(every_view),
        directions=scores.directions,
        others=[scores.given[name] for name in order[1:]],
        names=tuple(map(str, sorted(views, key=lambda name: name != best))),
        notes=list(_notes(views, scores, best)),
    )


def in_groups(views: Views, concept: Concept, groups: Array) -> Outcome:
    """All the views once more, with these groups for the distinct rows."""
    grouped = replace(concept, labelling=concept.labelling.in_groups(groups))
    return blend_views(views, grouped, *score_views(views, [grouped]))


def _on_the_same_rows(concepts: list[Concept]) -> Iterator[list[int]]:
    """With as many classes too, since that decides how many rows a fit holds."""
    members = defaultdict(list)
    for at, concept in enumerate(concepts):
        rows = concept.rows.numbers.tobytes(), concept.labelling.original.tobytes()
        members[*rows, concept.codes.max()].append(at)
    return iter(members.values())


def _copies_and_equals(prepared: Prepared, classifier: RebalancedClassifier) -> tuple[Array, Array]:
    """Which rows this view shows to be copies, and for each the first that it cannot tell apart."""
    rows = prepared.data.rows
    original = training_set(classifier, prepared.X, rows.labels, rows.groups).original
    (prints,) = prepared.X.each_row("Comparing", lambda X: [fingerprints(X)])
    return original != np.arange(len(original)), original[_first_alike([prepared.codes, prints])]


def _first_alike(columns: list[Array]) -> Array:
    """For each row, the first that agrees with it in all these columns."""
    _, first, kind = np.unique(columns, axis=1, return_index=True, return_inverse=True)
    return first[kind]


def _notes(views: Views, scores: ViewScores, best: Hashable) -> Iterator[str]:
    """What was done to the other views, and not to the best one."""
    if constant := [str(name) for name in views if name not in scores.scored]:
        yield f"These views are the same in every row, and were not used: {listing(constant)}."
    by_note = defaultdict(list)
    for name, notes in scores.notes.items():
        for note in notes:
            by_note[note].append(str(name))
    for note, names in by_note.items():
        if note not in scores.notes[best]:
            yield f"In {listing(names)}: {note}"
