"""What new rows of each class are expected to look like, at a given depth and on given features."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from imblogit.annotation import missing
from imblogit.annotation.reference import Reference
from imblogit.annotation.training_record import LeftOutRecord, TrainingRecord, recalibrated
from imblogit.core.arrays import Array
from imblogit.rebalanced.linear_model import LinearModel


@dataclass(frozen=True)
class Laws:
    """All on the present features, which carry this share of the model's `signal`."""

    linear: LinearModel
    left_out: LeftOutRecord
    reference: Reference
    signal: float


@dataclass(frozen=True)
class LawsByDepth:
    """A `level` runs from 0, the training depth, through those of `record.thinned`."""

    linear: LinearModel
    record: TrainingRecord
    present: Array
    are_counts: bool
    _made: dict[float, Laws] = field(default_factory=dict, init=False)

    def at(self, level: float) -> Laws:
        if level not in self._made:
            deeper = int(level)
            if level == deeper:
                self._made[level] = self._on_present_features(*self._thinned(deeper))
            else:
                self._made[level] = _between(self.at(deeper), self.at(deeper + 1), level - deeper)
        return self._made[level]

    def _thinned(self, level: int) -> tuple[LinearModel, TrainingRecord]:
        record, thinned = self.record, self.record.thinned
        if not level:
            return self.linear, record
        reference = replace(
            record.reference,
            means=thinned.means[level - 1].astype(float),
            variances=thinned.variances[level - 1].astype(float),
        )
        logits = thinned.logits[level - 1].astype(float)
        linear, left_out = recalibrated(self.linear, logits, record.left_out.codes, record)
        return linear, replace(record, reference=reference, left_out=left_out)

    def _on_present_features(self, linear: LinearModel, record: TrainingRecord) -> Laws:
        if self.present.all():
            return Laws(linear, record.left_out, record.reference, signal=1.0)
        reduced = missing.reduced(linear, record, self.present, self.are_counts)
        reference = record.reference.only(self.present)
        return Laws(reduced.linear, reduced.left_out, reference, reduced.signal)


def _between(deeper: Laws, shallower: Laws, part: float) -> Laws:
    """Parameters are interpolated. Each left-out row is from one level, to keep its noise."""

    def mixed(first: Any, second: Any, *names: str) -> Any:
        values = {
            name: (1 - part) * getattr(first, name) + part * getattr(second, name) for name in names
        }
        return replace(first, **values)

    linear = mixed(deeper.linear, shallower.linear, "slopes", "intercepts", "floors")
    shifts = {
        objective: (1 - part) * shift + part * shallower.linear.shifts[objective]
        for objective, shift in linear.shifts.items()
    }
    left_out = mixed(deeper.left_out, shallower.left_out, "errors", "n_eff")
    from_shallower = np.diff(np.floor(part * np.arange(len(left_out.codes) + 1))) > 0
    logits = np.where(from_shallower[:, None], shallower.left_out.logits, left_out.logits)
    return Laws(
        linear=replace(linear, shifts=shifts),
        left_out=replace(left_out, logits=logits),
        reference=mixed(deeper.reference, shallower.reference, "means", "variances"),
        signal=deeper.signal,
    )
