"""The findings in plain sentences."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import pandas as pd

from imblogit.diagnosis.words import percent, some, span

# A sentence is spent on a change of this much in an error, and on a precision below this.
_NOTABLE, _IMPRECISE = 0.02, 0.8
# An interval this wide says little.
_VAGUE = 0.3


def verdict(classes: pd.DataFrame, facts: dict[str, Any], confounders: list[str]) -> list[str]:
    """`facts` are the other entries of summary.json."""
    balanced, rows, chance = facts["balanced_error"], f"{facts['row']}s", 1 - 1 / len(classes)
    new = f"on {rows} from a new {facts['groups']}" if facts["groups"] else f"on new {rows}"
    sentences = [
        f"Expect a balanced error of {percent(balanced['error'])} {new} (95% interval "
        f"{span(balanced['low'], balanced['high'])}). Guessing gives {percent(chance)}."
    ]
    if confounders:
        sentences.append(
            f"The label goes with {some(confounders)}: the {rows} of each have one class. The "
            f"classifier may only be recognising those, so that error does not hold for a new one. "
            f"Run again with --groups {confounders[0]}."
        )
    if len(classes) == 2 and classes.auc_low.iloc[0] <= 0.5:
        sentences.append("These data do not show that the classes can be told apart at all.")
    elif len(classes) > 2:
        best = facts["objectives"]["balanced"]["balanced_error"]
        if best + balanced["high"] - balanced["error"] >= chance:
            sentences.append("These data do not show that the classes can be told apart at all.")
    told = _classes(classes, rows), _trade(classes, facts), _caveats(classes, facts)
    return list(chain(sentences, *told))


def _classes(classes: pd.DataFrame, rows: str) -> Iterator[str]:
    worst = classes.loc[classes.error.idxmax()]
    if worst.error > 0:
        rival = f", most often as {worst.rival}" if len(classes) > 2 else ""
        yield (
            f"The hardest class is {worst.name}: {percent(worst.error)} of its {rows} are "
            f"misclassified ({span(worst.low, worst.high)}){rival}."
        )
    if classes.precision.min() < _IMPRECISE:
        loose = classes.loc[classes.precision.idxmin()]
        yield (
            f"Only {percent(loose.precision)} of the {rows} called {loose.name} really are "
            f"({span(loose.precision_low, loose.precision_high)}): {loose.called:,} get the "
            f"name, and the class has {loose.n:,}."
        )


def _trade(classes: pd.DataFrame, facts: dict[str, Any]) -> Iterator[str]:
    """Against giving each row its most probable class."""
    helped = classes.loc[(classes.error_before - classes.error).idxmax()]
    if helped.error_before - helped.error <= _NOTABLE:
        return
    balanced, scores = facts["balanced_error"], facts["objectives"]
    now, before = scores[facts["objective"]], scores["accuracy"]
    costs = []
    if before["accuracy"] > now["accuracy"]:
        fall = span(before["accuracy"], now["accuracy"])
        costs.append(f"the share of all {facts['row']}s that are right falls from {fall}")
    if (falls := classes.precision_before - classes.precision).max() > _NOTABLE:
        hurt = classes.loc[falls.idxmax()]
        fall = span(hurt.precision_before, hurt.precision)
        costs.append(f"the precision of {hurt.name} falls from {fall}")
    cost = f"In return, {', and '.join(costs)}." if costs else "It costs nothing that shows here."
    yield (
        f"Rebalancing takes the error of {helped.name} from "
        f"{span(helped.error_before, helped.error)}, and the balanced error from "
        f"{span(balanced['before'], balanced['error'])}. {cost}"
    )
    if scores["f1"]["macro_f1"] > now["macro_f1"] + _NOTABLE:
        yield (
            f"For fewer false calls use --objective f1, which takes the macro-F1 from "
            f"{now['macro_f1']:.2f} to {scores['f1']['macro_f1']:.2f}."
        )


def _caveats(classes: pd.DataFrame, facts: dict[str, Any]) -> Iterator[str]:
    balanced, rows = facts["balanced_error"], f"{facts['row']}s"
    if balanced["training"] < 0.8 * balanced["error"]:
        yield (
            f"The training {rows} flatter the classifier: on them the balanced error is "
            f"{percent(balanced['training'])}."
        )
    if len(vague := classes.index[classes.high - classes.low > _VAGUE]):
        few = f"{rows} or groups" if facts["groups"] else rows
        yield f"There are too few {few} to pin down the error of {some(vague)}."
