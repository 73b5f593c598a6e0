"""Apply a saved model."""

from pathlib import Path

from imblogit.core.files import refuse_overwriting, whole
from imblogit.diagnosis.model import Model
from imblogit.diagnosis.spreadsheet import write_csv
from imblogit.readers.labelled import read_unlabelled


def predict(
    model: Path, data: Path, out: Path, *, matrix: str | None = None, id_column: str | None = None
) -> int:
    """Write each row's id, predicted class and probabilities, and return the number of rows."""
    model = model / "model.npz" if model.is_dir() else model
    refuse_overwriting([out], [model, data])
    saved = Model.load(model)
    if matrix is None and data.suffix.lower() in (".h5ad", ".npz"):
        matrix = saved.matrix or None
    sheet = read_unlabelled(
        data, saved.features, id_column=id_column, usual_id=saved.id_column, matrix=matrix
    )
    predictions = saved.predictions(sheet.row_names(), saved.decide(sheet))
    with whole(out) as draft:
        write_csv(predictions, draft)
    return len(predictions)
