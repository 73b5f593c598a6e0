"""A summary in plain sentences: the verdict, and notes on what was done."""

from collections.abc import Iterator

import pandas as pd

from imblogit import metrics
from imblogit.core.options import option
from imblogit.core.words import percent, some, span
from imblogit.diagnosis.evaluation import Evaluation
from imblogit.diagnosis.summary import Summary
from imblogit.diagnosis.views.transformed import AS_GIVEN

# These decide what is worth a sentence, and change no number. They were chosen by hand.
_NOTABLE_CHANGE = 0.02
_LOW_PRECISION = 0.8
_WIDE_INTERVAL = 0.3
_OPTIMISTIC_RATIO = 0.8
_VERDICT_SENTENCES = 4


def verdict(summary: Summary) -> list[str]:
    """The few sentences that a reader must not miss."""
    return _sentences(summary)[0]


def details(summary: Summary) -> list[str]:
    """What else is worth a sentence."""
    return _sentences(summary)[1]


def _sentences(summary: Summary) -> tuple[list[str], list[str]]:
    essential = [
        *_confounding(summary),
        *_headlines(summary),
        *_best_view(summary),
        *_as_independent(summary),
        *_warnings(summary),
    ]
    by_importance = [*_hardest_classes(summary), *_gain(summary)]
    room = max(_VERDICT_SENTENCES - len(essential), 0)
    others = [*by_importance[room:], *_costs(summary), *_caveats(summary)]
    return essential + by_importance[:room], others


def notes(summary: Summary) -> list[str]:
    notes = [*summary.data.notes, *_transforms(summary)]
    if summary.copies:
        notes.append(
            f"Rows that are copies or near-copies of others: {summary.copies:,}. Each was counted "
            "once, and left out with its original."
        )
    if summary.test:
        notes += [f"Test file: {note}" for note in summary.test.notes]
    return notes


def _confounding(summary: Summary) -> Iterator[str]:
    rows = f"{summary.data.row_noun}s"
    for each in summary.confounding:
        if each.kind == "adjusted":
            yield (
                f"The effect of {each.name} seems to have been regressed out with the label in the "
                "model. That makes classes differ even if they do not, so the true error may be "
                f"that of guessing. Give the {rows} as they were, with "
                f"{option('groups', each.name)}."
            )
        elif each.kind == "confined":
            yield (
                f"{some(summary.classes.index[each.classes])} cannot be told from {each.name}: "
                f"such a class has nearly all its {rows} in one {each.name}, so its error in "
                "another may be that of guessing."
            )
        else:
            yield (
                f"The label can hardly be told from {each.name}, which agrees with it on nearly "
                f"all {rows}. The classifier may be recognising that."
            )
    if giveaway := summary.giveaway:
        yield (
            f"The label is nearly given away by {some(giveaway.columns, 8)}. If those values are "
            f"not known before the label is, remove them with {option('drop')}; the balanced error "
            f"is then {percent(giveaway.error_without)}."
        )


def _as_independent(summary: Summary) -> Iterator[str]:
    if not (same := summary.as_independent):
        return
    rows = f"{summary.data.row_noun}s"
    sampled = f", by a fit to {same.rows:,} of them" if same.rows < summary.classes.n.sum() else ""
    yield (
        f"The {rows} of one {summary.data.groups} are related, so they were left out together. "
        f"With {option('groups', False)} they are taken as independent{sampled}, which gives "
        f"{percent(same.error)} ({span(same.low, same.high)}): the error on more {rows} of the "
        "same ones."
    )


def _best_view(summary: Summary) -> Iterator[str]:
    views = summary.views
    if views is None or not views.are_given:
        return
    single = metrics.balanced_error(views.single)
    seeming = views.table.error[views.best]
    sentence = (
        f"The model blends {views.table.error.count()} views. For the best one alone, "
        f"view {views.best}, expect {percent(single['error'])} "
        f"({span(single['low'], single['high'])})"
    )
    if percent(seeming) != percent(single["error"]) and seeming < single["error"]:
        sentence += f"; its own {percent(seeming)} is too low, since it was picked for being lowest"
    yield f"{sentence}."


def _transforms(summary: Summary) -> Iterator[str]:
    if summary.views is None or summary.views.are_given:
        return
    own, *others = summary.views.table.index
    values = "values as given" if own == AS_GIVEN else own
    yield (
        f"The classifier blends the {values} with the {' and the '.join(others)}. With "
        f"{option('transforms', False)} it uses only the former, for a balanced error of "
        f"{percent(summary.views.table.error[own])}."
    )


def _headlines(summary: Summary) -> list[str]:
    """The estimate comes first, unless a test set casts doubt on it."""
    balanced = summary.balanced_error
    groups = summary.data.groups
    rows = f"{summary.data.row_noun}s"
    new = f"on {rows} from a new {groups}" if groups else f"on new {rows}"
    estimate = (
        f"Expect a balanced error of {percent(balanced.error)} {new} (95% interval "
        f"{span(balanced.low, balanced.high)}), where guessing gives {percent(_chance(summary))}."
    )
    if any(len(each.classes) for each in summary.confounding):
        estimate = (
            f"The balanced error {new} may be anywhere from {span(balanced.low, balanced.high)}. "
            f"These {rows} give {percent(balanced.error)}, and guessing gives "
            f"{percent(_chance(summary))}."
        )
    if summary.test is None:
        return [estimate]
    error = summary.test.errors.test_error.mean()
    tested = f"On {summary.test.name} the balanced error is {percent(error)}."
    doubts = list(_doubts(summary.test, summary.classes))
    return [" ".join([tested, *doubts]), estimate] if doubts else [estimate, tested]


def _doubts(test: Evaluation, classes: pd.DataFrame) -> Iterator[str]:
    absent = classes.index[classes.test_n == 0]
    outside = classes[(classes.test_low > classes.high) | (classes.test_high < classes.low)]
    if len(absent):
        yield f"That leaves out {some(absent)}, of which it has no rows."
    if test.repeated:
        yield f"That is too low, since {test.repeated:,} of its rows are training rows."
    elif len(outside):
        against = [
            f"{name} ({percent(row.test_error)}, against {span(row.low, row.high)})"
            for name, row in outside.iterrows()
        ]
        yield f"The estimates do not hold for it. Outside their intervals: {some(against, 12)}."
    if test.cautions:
        yield f"It differs from the training data: {'; '.join(test.cautions)}."


def _warnings(summary: Summary) -> Iterator[str]:
    yield from summary.doubts
    if "auc_low" in summary.classes:
        may_be_chance = summary.classes.auc_low.iloc[0] <= 0.5
    else:
        doubt = summary.balanced_error.high - summary.balanced_error.error
        best = summary.findings.objectives.balanced_error["balanced"]
        may_be_chance = best + doubt >= _chance(summary)
    if may_be_chance:
        yield "These data do not show that the classes can be told apart at all."


def _hardest_classes(summary: Summary) -> Iterator[str]:
    classes = summary.classes
    rows = f"{summary.data.row_noun}s"
    worst = classes.loc[classes.error.idxmax()]
    if worst.error > 0:
        rival = f", most often as {worst.rival}" if len(classes) > 2 else ""
        yield (
            f"The hardest class is {worst.name}: {percent(worst.error)} of its {rows} are "
            f"misclassified ({span(worst.low, worst.high)}){rival}."
        )
    if classes.precision.min() < _LOW_PRECISION:
        least = classes.loc[classes.precision.idxmin()]
        reason = f": {least.called:,} get the name, and the class has {least.n:,}"
        if summary.prevalence is not None:
            reason = ", at the shares that were given"
        yield (
            f"Only {percent(least.precision)} of the {rows} called {least.name} really are "
            f"({span(least.precision_low, least.precision_high)}){reason}."
        )


def _most_helped(summary: Summary) -> pd.Series | None:
    """The class that gains most against giving each row its most probable class, if notably."""
    classes = summary.classes
    helped = classes.loc[(classes.error_before - classes.error).idxmax()]
    return helped if helped.error_before - helped.error > _NOTABLE_CHANGE else None


def _gain(summary: Summary) -> Iterator[str]:
    balanced = summary.balanced_error
    if (helped := _most_helped(summary)) is not None:
        yield (
            f"Rebalancing takes the error of {helped.name} from "
            f"{span(helped.error_before, helped.error)}, and the balanced error from "
            f"{span(balanced.before, balanced.error)}."
        )


def _costs(summary: Summary) -> Iterator[str]:
    if _most_helped(summary) is None:
        return
    if falls := list(_falls(summary)):
        yield f"In return for rebalancing, {', and '.join(falls)}."
    f1 = summary.findings.objectives.macro_f1
    if f1["f1"] > f1[summary.objective] + _NOTABLE_CHANGE:
        yield (
            f"For fewer false calls use {option('objective', 'f1')}, which takes the macro-F1 from "
            f"{f1[summary.objective]:.2f} to {f1['f1']:.2f}."
        )


def _falls(summary: Summary) -> Iterator[str]:
    classes = summary.classes
    accuracy = summary.findings.objectives.accuracy
    if accuracy["accuracy"] > accuracy[summary.objective]:
        fall = span(accuracy["accuracy"], accuracy[summary.objective])
        yield f"the share of all {summary.data.row_noun}s that are right falls from {fall}"
    falls = classes.precision_before - classes.precision
    if falls.max() > _NOTABLE_CHANGE:
        hurt = classes.loc[falls.idxmax()]
        fall = span(hurt.precision_before, hurt.precision)
        yield f"the precision of {hurt.name} falls from {fall}"


def _caveats(summary: Summary) -> Iterator[str]:
    classes, balanced = summary.classes, summary.balanced_error
    rows = f"{summary.data.row_noun}s"
    if balanced.training < _OPTIMISTIC_RATIO * balanced.error:
        yield (
            f"The training {rows} flatter the classifier: on them the balanced error is "
            f"{percent(balanced.training)}."
        )
    vague = classes.index[classes.high - classes.low > _WIDE_INTERVAL]
    if len(vague):
        few = f"{rows} or groups" if summary.data.groups else rows
        yield f"There are too few {few} to pin down the error of {some(vague)}."


def _chance(summary: Summary) -> float:
    return 1 - 1 / len(summary.classes)
