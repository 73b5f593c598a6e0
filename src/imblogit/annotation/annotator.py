"""The steps by which a model treats new rows: convert, fit each sample, score and decide."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from scipy import sparse

from imblogit.annotation.blend import Blend
from imblogit.annotation.conversion import Converted, completed, converted
from imblogit.annotation.findings import Examiner, Scored
from imblogit.annotation.mixture.laws import Laws, LawsByDepth
from imblogit.annotation.mixture.sample import SampleModel
from imblogit.annotation.model import Model
from imblogit.annotation.prediction import Prediction, Prevalence, Settings, prediction_table
from imblogit.annotation.samples import Samples
from imblogit.annotation.training_record import TrainingRecord
from imblogit.core.arrays import Array, Matrix
from imblogit.core.words import some
from imblogit.preprocessing.encoding import Encoding
from imblogit.preprocessing.steps import Preprocessing, has_doubtful_scale, scale_of
from imblogit.readers.sheet import Sheet, with_text_keys
from imblogit.rebalanced.decisions import checked_shares
from imblogit.rebalanced.linear_model import LinearModel

# Below this share of the signal, the names more likely fail to match than the genes to exist.
_LEAST_SIGNAL = 0.03
# In standard errors.
_BEYOND_CHANCE = 3


@dataclass(frozen=True, repr=False)
class Annotator(Model):
    """Any `blend` has further views. All else is then of the leading view, and serves it alone."""

    encoding: Encoding
    preprocessing: Preprocessing
    record: TrainingRecord
    blend: Blend | None = None

    @property
    def features(self) -> Array:
        """The names of those that the model uses."""
        return np.array(self.source.namings[0], object)[self.preprocessing.used]

    def _apply(self, sheet: Sheet, objective: str, settings: Settings) -> Prediction:
        are_counts = bool(self.preprocessing.base)
        has_other_views = bool(sheet.others and sheet.others.views)
        adapt = settings.recentre and are_counts and not has_other_views
        samples = Samples.of(sheet, settings.sample)
        prevalence = self._prevalence(settings.prevalence, adapt)
        new, by_depth = self._converted(sheet, adapt)

        unadapted = _unadapted(new, by_depth) if adapt else None
        models = [SampleModel.fit(X, by_depth, unadapted) for X in samples.some_rows(new)]
        scoring = partial(_scored, models)
        logits, novelty, nearest = new.X.each_row("Predicting", scoring, samples.codes)

        notes: list[str] = []
        cautions: list[str] = []
        if self.blend and (has_other_views or self._takes_transforms(new.sheet, adapt)):
            notes, cautions = self._take_over(self.blend, new, logits, models, samples)

        scored = Scored(logits, novelty, novelty > 0.5, nearest, np.empty(len(logits), int))
        features = self.features[new.present]
        examiner = Examiner(self.classes, features, are_counts, objective, prevalence)
        findings = [
            examiner.decide(name, model, rows, scored)
            for name, model, rows in zip(samples.names, models, samples.members, strict=True)
        ]

        table = prediction_table(new.sheet, self.classes, scored.predicted, logits)
        table["unfamiliar"] = scored.unfamiliar
        table["novelty"] = novelty
        table["probability"] = logits[np.arange(len(logits)), scored.predicted]
        has_doubts = any(each.doubts(sheet.row_noun) for each in findings)
        fits_badly = has_doubts or (not are_counts and _scatters(new.sample, by_depth.at(0)))
        own_scaling = self.preprocessing.own_scaling(new.sheet, new.sample, fits_badly)
        return Prediction(
            table=table,
            X=new.X,
            row_noun=sheet.row_noun,
            samples=findings,
            notes=[*new.sheet.notes, *notes, *_about_missing(new, by_depth)],
            cautions=[*new.sheet.doubts, *own_scaling, *cautions],
            lacks_features=not new.present.all(),
        )

    def _takes_transforms(self, sheet: Sheet, adapt: bool) -> bool:
        """A panel's unscaled counts need adapting, since only a whole sample shows its depth."""
        if self.source.views:
            return False
        if not self.preprocessing.base:
            return True
        return adapt and has_doubtful_scale(sheet, scale_of(sheet))

    def _take_over(
        self,
        blend: Blend,
        new: Converted,
        logits: Array,
        models: list[SampleModel],
        samples: Samples,
    ) -> tuple[list[str], list[str]]:
        """Put the blend's logits and laws in place of the lead's. Gives notes and cautions."""
        calls = np.empty(len(logits), int)
        for model, rows in zip(models, samples.members, strict=True):
            calls[rows] = model.laws.linear.decide(logits[rows] - model.handicaps, "balanced")
        blended = blend.scored(new, self.preprocessing.used, calls, samples.codes)
        if blended.logits is None:
            return blended.notes, blended.cautions

        unsuited = []
        own = self.linear, self.record.left_out
        for code, (model, rows) in enumerate(zip(models, samples.members, strict=True)):
            is_safe = not len(blend.log_totals) or (
                not model.level and blend.agrees(blended.logits[rows], calls[rows], *own)
            )
            if is_safe:
                logits[rows] = blended.logits[rows]
                models[code] = blend.in_place_of(model)
            else:
                unsuited.append(samples.names[code])
        if not unsuited:
            return blended.notes, blended.cautions
        where = f" in {some(unsuited)}" if len(models) > 1 else ""
        note = (
            f"The cells{where} do not show that their totals mean what the training cells' do, so "
            "only counts that are scaled to one total were used."
        )
        return [note], []

    def _converted(self, sheet: Sheet, adapt: bool) -> tuple[Converted, LawsByDepth]:
        steps = self.preprocessing
        sheet, columns = completed(sheet, self.source, self.encoding, steps)
        new = converted(
            sheet, columns, self.source, steps, self.linear, self.record.reference, adapt
        )
        by_depth = LawsByDepth(self.linear, self.record, new.present, bool(steps.base))
        if by_depth.at(0).signal < _LEAST_SIGNAL:
            raise self.source.lacking(new.sheet, steps.used, new.columns)
        return new, by_depth

    def _prevalence(
        self, given: Prevalence, adapt: bool
    ) -> Array | Literal["training", "estimate"]:
        if given is None:
            return "estimate" if adapt else "training"
        if isinstance(given, str) and given == "estimate":
            return "estimate"
        return checked_shares(with_text_keys(given), self.classes)


def _unadapted(new: Converted, by_depth: LawsByDepth) -> LinearModel:
    """The model of `recentre=False`, on the present features."""
    if np.array_equal(new.present, new.plainly_present):
        return by_depth.at(0).linear
    linear = replace(by_depth, present=new.plainly_present).at(0).linear
    return replace(linear, slopes=linear.slopes[:, new.present[new.plainly_present]])


def _scatters(X: Matrix, laws: Laws) -> bool:
    if sparse.issparse(X):
        return False
    calls = laws.linear.likeliest(laws.linear.logits(X))
    return laws.reference.excess_scatter(X, calls) > _BEYOND_CHANCE


def _scored(models: list[SampleModel], X: Matrix, samples: Array) -> tuple[Array, Array, Array]:
    """`SampleModel.scored` for a block of rows, each by its own sample's model."""
    present = np.unique(samples)
    if len(present) == 1:
        return models[present[0]].scored(X)
    parts = [models[code].scored(X[samples == code]) for code in present]
    places = np.argsort(np.argsort(samples, kind="stable"))
    logits, novelty, nearest = (np.concatenate(each)[places] for each in zip(*parts, strict=True))
    return logits, novelty, nearest


def _about_missing(new: Converted, by_depth: LawsByDepth) -> list[str]:
    if new.present.all():
        return []
    return [
        f"The data has {new.present.sum():,} of the model's {len(new.present):,} "
        f"{new.sheet.feature_noun}s, which carry {by_depth.at(0).signal:.0%} of its signal. The "
        "others were allowed for."
    ]
