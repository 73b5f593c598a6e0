"""The findings in plain sentences."""

import pandas as pd


def verdict(classes: pd.DataFrame, balanced: dict[str, float], groups: str | None) -> list[str]:
    """`balanced` has the balanced error: its `error`, `low`, `high`, `training` and `before`."""
    chance = 1 - 1 / len(classes)
    new = f"on rows from a new {groups}" if groups else "on new rows"
    sentences = [
        f"Expect a balanced error of {balanced['error']:.1%} {new} (95% interval "
        f"{balanced['low']:.1%} to {balanced['high']:.1%}). Guessing gives {chance:.0%}."
    ]
    if balanced["high"] >= chance:
        sentences.append("These data do not show that the classes can be told apart at all.")
    worst = classes.loc[classes.error.idxmax()]
    if worst.error > 0:
        rival = f", most often as {worst.rival}" if len(classes) > 2 else ""
        sentences.append(
            f"The hardest class is {worst.name}: {worst.error:.1%} of its rows are misclassified "
            f"({worst.low:.1%} to {worst.high:.1%}){rival}."
        )
    if balanced["training"] < 0.8 * balanced["error"]:
        sentences.append(
            "The training rows flatter the classifier: on them the balanced error is "
            f"{balanced['training']:.1%}."
        )
    helped = classes.loc[(classes.error_before - classes.error).idxmax()]
    if helped.error_before - helped.error > 0.02:
        sentences.append(
            f"Rebalancing takes the error of {helped.name} from {helped.error_before:.1%} to "
            f"{helped.error:.1%}, "
            f"and the balanced error from {balanced['before']:.1%} to {balanced['error']:.1%}."
        )
    if len(vague := classes.index[classes.high - classes.low > 0.3]):
        sentences.append(f"There are too few rows to pin down the error of {', '.join(vague)}.")
    return sentences
