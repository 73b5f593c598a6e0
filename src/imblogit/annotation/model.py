"""A fitted model, as its user sees it."""

import logging
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import pandas as pd

from imblogit.annotation import cells, notes
from imblogit.annotation.prediction import Prediction, Prevalence, Settings
from imblogit.annotation.source import Source
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.core.words import some, visible
from imblogit.readers.sheet import Layout, Sheet
from imblogit.rebalanced.decisions import checked_objective
from imblogit.rebalanced.linear_model import LinearModel


@dataclass(frozen=True, repr=False)
class Model(ABC):
    """A classifier with its preprocessing, ready for new data.

    Get one from `imblogit.diagnose(...).model` or from `imblogit.load`.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
        The classes' names, in the order of the probabilities.
    """

    classes: Array
    source: Source
    linear: LinearModel

    def predict(
        self,
        data: Any,
        *,
        sample: Any = None,
        prevalence: Prevalence = None,
        objective: str | None = None,
        recentre: bool = True,
        **layout: Any,
    ) -> pd.DataFrame:
        """Give each row's class and probabilities, and say whether it is unlike every class.

        Parameters
        ----------
        data : AnnData, DataFrame, array, tensor, dict or path
            The new rows. Features are matched by name, and counts are brought to the model's scale.
            A model of several views takes the same views, or the best one alone under its name.
        sample : str or array-like, optional
            Each row's sample, or the column that has it. A sample has its own shift and shares.
        prevalence : dict or "estimate", optional
            The classes' shares, for the probabilities. By default those of cells are estimated
            from each sample, and others are the model's. No balanced decision depends on them.
        objective : {"balanced", "f1", "accuracy"}, optional
            What the decisions serve, if not the model's own objective.
        recentre : bool, default True
            Adapt a model of counts to each sample's depth, shift and shares. A cell's prediction
            then depends on the other cells.
        **layout
            `matrix`, `id_column`, `header` and `transpose`, as for `imblogit.diagnose`.

        Returns
        -------
        DataFrame
            By row: the `predicted` class, and a column `p_CLASS` for each class; whether the row
            is `unfamiliar`, which means a `novelty` above 0.5; and the `probability` that the
            prediction is right. `attrs["notes"]` say what was found, and what error to expect.
        """
        settings = Settings(objective, recentre, sample, prevalence)
        prediction = self._announced(data, settings, layout)
        table = self.source.with_label_type(prediction.table)
        table.attrs["notes"] = notes.lines(prediction)
        if isinstance(data, pd.DataFrame) and not layout and len(data) == len(table):
            table.index = data.index
        return table

    def shares(
        self, data: Any, *, sample: Any = None, recentre: bool = True, **layout: Any
    ) -> pd.DataFrame:
        """Estimate each class's share of new rows, free of the bias of counting predictions.

        The shares maximise the likelihood of the rows' logits [1]_, under laws that are fitted to
        the training rows' left-out logits.

        Parameters
        ----------
        data : AnnData, DataFrame, matrix or path
            The new rows, as for `predict`.
        sample : str or array-like, optional
            Each row's sample, or the column that has it.
        recentre : bool, default True
            As for `predict`.
        **layout
            As for `predict`.

        Returns
        -------
        DataFrame
            A line for each `sample` and `class`, with its `share` and a 95% interval from `low` to
            `high`. One class is "unfamiliar". `attrs["notes"]` say if the intervals do not hold.

        References
        ----------
        .. [1] Saerens, Latinne and Decaestecker (2002). Adjusting the outputs of a classifier to
           new a priori probabilities: a simple procedure. Neural Computation 14.
        """
        prediction = self._announced(data, Settings(recentre=recentre, sample=sample), layout)
        shares = self.source.with_label_type(prediction.shares())
        shares.attrs["notes"] = notes.lines(prediction)
        return shares

    def annotate(
        self,
        adata: Any,
        *,
        prefix: str = "",
        sample: Any = None,
        prevalence: Prevalence = None,
        objective: str | None = None,
        recentre: bool = True,
        **layout: Any,
    ) -> Any:
        """Write the predictions into an AnnData. Only this method's own output is ever replaced.

        Parameters
        ----------
        adata : AnnData
            The cells. Its obs gets `predicted`, `probability`, `unfamiliar` and `novelty`. Its obsm
            gets the `probabilities` by class, and `uns["imblogit"]` the notes and the shares.
        prefix : str, default ""
            What each of those names begins with.
        sample : str or array-like, optional
            As for `predict`.
        prevalence : dict or "estimate", optional
            As for `predict`.
        objective : {"balanced", "f1", "accuracy"}, optional
            As for `predict`.
        recentre : bool, default True
            As for `predict`.
        **layout
            As for `predict`.

        Returns
        -------
        AnnData
            The same object.
        """
        if not hasattr(adata, "obs_names"):
            raise InputError("annotate writes into an AnnData. For other data, use predict.")
        cells.refuse_replacing(adata, prefix)
        prediction = self._announced(
            adata, Settings(objective, recentre, sample, prevalence), layout
        )
        cells.write_annotations(adata, prediction, self.classes, self.source, prefix)
        return adata

    def apply(self, sheet: Sheet, settings: Settings) -> Prediction:
        """Predict rows that have been read already.

        Parameters
        ----------
        sheet : Sheet
            The rows, from one of `imblogit.readers`.
        settings : Settings
            The keywords of `predict`.

        Returns
        -------
        Prediction
            The table of `predict`, and what was found in each sample.
        """
        objective = checked_objective(settings.objective or self.linear.objective)
        return self._apply(sheet, objective, settings)

    def _announced(self, data: Any, settings: Settings, layout: dict[str, Any]) -> Prediction:
        prediction = self.apply(
            self.source.read(data, Layout.of(**layout), settings.sample), settings
        )
        if notes.need_attention(prediction):
            logging.getLogger("imblogit").warning("\n".join(notes.lines(prediction)))
        return prediction

    @abstractmethod
    def _apply(self, sheet: Sheet, objective: str, settings: Settings) -> Prediction: ...

    def __repr__(self) -> str:
        features = self.linear.slopes.shape[1]
        return f"<imblogit model of {visible(some(self.classes))}, on {features:,} features>"
