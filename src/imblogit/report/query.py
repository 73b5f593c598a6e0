"""What `predict` returns, and its report on new data."""

from functools import cached_property

import pandas as pd

from imblogit.annotation import notes
from imblogit.annotation.model import Model
from imblogit.annotation.prediction import Prediction, SampleFindings
from imblogit.core.words import share, visible
from imblogit.report.page import environment_for_pages, framed

# A terminal has room for this many samples side by side, and a page for this many tables.
_MOST_PRINTED = 6
_MOST_SHOWN = 50


class Annotation:
    """What `predict` found. In a notebook it shows its report, and printed it gives the shares.

    Parameters
    ----------
    prediction : Prediction
        The model's answer, from `imblogit.annotation`.
    model : Model
        The model.
    name : str
        What to call the data.

    Attributes
    ----------
    predictions : DataFrame
        The table of `Model.predict`.
    notes : list of str
        What was found and converted, and what error to expect.
    """

    def __init__(self, prediction: Prediction, model: Model, name: str) -> None:
        self.predictions = model.source.with_label_type(prediction.table.copy(deep=False))
        self.notes = notes.lines(prediction)
        self._prediction = prediction
        self._model = model
        self._name = name

    @cached_property
    def shares(self) -> pd.DataFrame:
        """The table of `Model.shares`."""
        return self._model.source.with_label_type(self._prediction.shares())

    @cached_property
    def report(self) -> str:
        """The report, as one self-contained HTML page."""
        prediction = self._prediction
        samples = prediction.samples
        groups = [(sample.name, group) for sample in samples for group in sample.groups]
        template = environment_for_pages().get_template("query.html")
        return template.render(
            data=self._name,
            row=prediction.row_noun,
            rows=len(prediction.table),
            samples=samples[:_MOST_SHOWN],
            sample_count=len(samples),
            caution=notes.caution(prediction),
            findings=[*notes.findings(prediction), *notes.expectation(prediction)],
            conversions=prediction.notes,
            groups=sorted(groups, key=lambda pair: -pair[1].rows)[:_MOST_SHOWN],
            outliers=sum(sample.outliers for sample in samples),
        )

    def __repr__(self) -> str:
        samples = self._prediction.samples
        return "\n".join([*self.notes, *(_shares_as_text(samples) if samples else [])])

    def _repr_html_(self) -> str:
        return framed(self.report)


def _shares_as_text(samples: list[SampleFindings]) -> list[str]:
    if len(samples) == 1:
        shares = samples[0].shares
        columns = {
            "share": shares.share.map(share),
            "95% interval": shares.low.map(share) + " to " + shares.high.map(share),
            "predicted": shares.called.map("{:,}".format),
        }
    else:
        shown = samples[:_MOST_PRINTED]
        columns = {visible(sample.name): sample.shares.share.map(share) for sample in shown}
    table = pd.DataFrame(columns).rename(index=visible).rename_axis(None)
    lines = ["Estimated shares:", table.to_string()]
    if len(samples) > _MOST_PRINTED:
        lines.append(f"Those are the first {_MOST_PRINTED} of {len(samples):,} samples.")
    return lines
