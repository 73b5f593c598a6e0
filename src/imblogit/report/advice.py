"""Sentences on whether more rows, or rows from more groups, would help."""

from imblogit.core.words import percent, span
from imblogit.forecasting.groups import GroupGain
from imblogit.forecasting.learning_curves import LearningCurve

# A gain is named if it is this large, and this share of the error. Both were chosen by hand.
_NOTABLE_GAIN = 0.005
_NOTABLE_SHARE = 0.05
# No gain is ruled out while the interval allows one of this size.
_UNSURE_GAIN = 0.05


def about_rows(curve: LearningCurve, row_noun: str) -> str:
    rows = f"{row_noun}s"
    now = curve.errors.loc[curve.rows]
    twice = curve.errors.loc[2 * curve.rows]
    four_times = curve.errors.loc[4 * curve.rows]
    best_gain = now.error - min(four_times.error, curve.from_others)
    is_small = best_gain < max(_NOTABLE_GAIN, _NOTABLE_SHARE * now.error)
    if is_small and now.error - four_times.low > _UNSURE_GAIN:
        advice = f"these {rows} are too few to tell whether more would help"
    elif is_small:
        advice = f"more {rows} are unlikely to help"
    elif abs(curve.from_others - twice.error) < _NOTABLE_GAIN:
        advice = "either helps about as much"
    elif twice.error < curve.from_others:
        advice = f"its own {rows} help more"
    else:
        advice = f"the other {rows} help more"
    return (
        f"{curve.name} has {curve.rows:,} {rows} and an error of {percent(now.error)}. Expect "
        f"{percent(twice.error)} with twice as many, and {percent(four_times.error)} "
        f"({span(four_times.low, four_times.high)}) with four times. Twice all the other {rows} "
        f"would give {percent(curve.from_others)}, so {advice}."
    )


def about_groups(gain: GroupGain | None, groups: str, row_noun: str) -> str:
    if gain is None:
        return f"There are too few values of {groups} to tell whether more would help."
    answer = "would help" if gain.low > 0 else "would not clearly help"
    return (
        f"More values of {groups} {answer}, beyond the {row_noun}s that they bring. In refits to "
        f"equally many {row_noun}s, going from half of them to all changes the balanced error by "
        f"{-100 * gain.gain:+.1f} points ({-100 * gain.high:+.1f} to {-100 * gain.low:+.1f})."
    )
