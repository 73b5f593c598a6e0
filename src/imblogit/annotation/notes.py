"""A prediction in plain sentences. Any reason to distrust the stated errors comes first."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from imblogit.annotation.findings import BY_CHANCE
from imblogit.annotation.mixture.neighbours import SIZE
from imblogit.annotation.prediction import Prediction, SampleFindings
from imblogit.core.options import option
from imblogit.core.words import percent, some, span, visible

# More groups than this are left to the report.
_MOST_GROUPS = 3
# A cell is judged with its neighbours against the other cells, which takes two neighbourhoods.
_FEWEST_TO_JUDGE = 2 * SIZE


def lines(prediction: Prediction) -> list[str]:
    parts = caution(prediction), findings(prediction), prediction.notes, expectation(prediction)
    return [visible(sentence) for part in parts for sentence in part]


def caution(prediction: Prediction) -> list[str]:
    if not (reasons := cautions(prediction)):
        return []
    return [
        f"The stated errors do not apply: {'; '.join(reasons)}. The shares' intervals do not hold "
        "either."
    ]


def need_attention(prediction: Prediction) -> bool:
    has_unseen_type = any(sample.groups for sample in prediction.samples)
    return bool(cautions(prediction)) or prediction.lacks_features or has_unseen_type


def cautions(prediction: Prediction) -> list[str]:
    by_reason = defaultdict(list)
    for sample in prediction.samples:
        for reason in sample.doubts(prediction.row_noun):
            by_reason[reason].append(sample)
    reasons = [f"{reason}{_where(own, prediction)}" for reason, own in by_reason.items()]
    return prediction.cautions + reasons


def findings(prediction: Prediction) -> Iterator[str]:
    yield from _unfamiliar(prediction)
    rows = f"{prediction.row_noun}s"
    refusal = option("recentre", False)
    sentences: dict[str, Callable[[SampleFindings], bool]] = {
        f"The {rows}{{}} form one cluster, so a shift cannot be told from an unseen type": (
            lambda sample: sample.shifted and sample.one_cluster
        ),
        f"The {rows}{{}} are too few to judge whether they are of an unseen type": (
            lambda sample: sample.rows < _FEWEST_TO_JUDGE and sample.of_counts
        ),
        f"The shift{{}} was taken out, as far as the {rows} show it; {refusal} keeps it": (
            lambda sample: sample.shifted and sample.recentred and not sample.one_cluster
        ),
        f"The probabilities{{}} are for the shares that were estimated from these {rows}": (
            lambda sample: sample.own_prevalence
        ),
    }
    for sentence, holds in sentences.items():
        if own := list(filter(holds, prediction.samples)):
            yield sentence.format(_where(own, prediction)) + "."
    if shallow := [sample for sample in prediction.samples if sample.genes_detected < 1]:
        depths = sorted({f"{sample.genes_detected:.0%}" for sample in shallow})
        depth = depths[0] if len(depths) == 1 else f"{depths[0]} to {depths[-1]}"
        yield (
            f"The {rows}{_where(shallow, prediction)} have {depth} as many genes as the training "
            "data's. The thresholds were set for that depth."
        )


def expectation(prediction: Prediction) -> list[str]:
    """No error is stated for samples to which it would not apply."""
    trusted = [sample for sample in prediction.samples if not sample.doubts(prediction.row_noun)]
    if prediction.cautions or not trusted:
        return []
    sizes = [sample.rows for sample in trusted]
    error, low, high = (
        np.average([sample.error[name] for sample in trusted], weights=sizes)
        for name in ("error", "low", "high")
    )
    where = _where(trusted, prediction)
    return [f"Expect a balanced error of {percent(error)} ({span(low, high)}){where}."]


def _unfamiliar(prediction: Prediction) -> Iterator[str]:
    rows = f"{prediction.row_noun}s"
    groups = [(group, sample) for sample in prediction.samples for group in sample.groups]
    groups.sort(key=lambda pair: -pair[0].rows)
    for group, sample in groups[:_MOST_GROUPS]:
        markers = f" It is marked by {some(group.markers[:5])}." if group.markers else ""
        yield (
            f"A group of {group.rows:,} {rows}{_where([sample], prediction)} seems to be of an "
            f"unseen type, and is most like {group.nearest_class}.{markers}"
        )
    flagged = sum(sample.unfamiliar for sample in prediction.samples)
    outliers = sum(sample.outliers for sample in prediction.samples)
    if flagged:
        sentence = f"{flagged:,} of {len(prediction.table):,} {rows} are marked unfamiliar"
        if flagged <= BY_CHANCE * len(prediction.table) and not groups:
            sentence += ", as a few are by chance"
        elif outliers:
            sentence += f"; {outliers:,} of them are nearly empty, or far from every class"
        yield f"{sentence}."


def _where(samples: list[SampleFindings], prediction: Prediction) -> str:
    if len(samples) == len(prediction.samples):
        return ""
    noun = "sample" if len(samples) == 1 else "samples"
    return f" in {noun} {some(sample.name for sample in samples)}"
