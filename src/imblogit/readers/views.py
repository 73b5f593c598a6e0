"""Several views of the same rows: an array's layers, a dict's entries, or a source's matrices."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError, listing
from imblogit.core.options import option
from imblogit.readers.binary import ARRAY_FILES, from_arrays, load_arrays
from imblogit.readers.cells import holds_cells
from imblogit.readers.formats import SPREADSHEETS, as_path
from imblogit.readers.sheet import Layout, Sheet, View

# The largest open models have about 130 layers. Far more are likely to be tokens, or the rows.
MOST_VIEWS = 300


def views_of(
    data: Any, layout: Layout, columns: Sequence[str] = (), usual: Sequence[str] = ()
) -> dict[Hashable, View]:
    """By name. Data with one view has the name None, and layers have their numbers.

    `columns` are needed in any file of arrays. If no matrix is named, the `usual` ones are taken.
    """
    if isinstance(data, Mapping):
        return _entries(data, layout, columns)
    path = as_path(data)
    arrays = None
    if path and path.suffix.lower() in ARRAY_FILES and path.exists():
        arrays = load_arrays(path, [*columns, *layout.matrices, layout.matrix or ""])
        usual = usual if arrays.keys() >= set(usual) else ()

    def view(layout: Layout) -> View:
        return View(from_arrays(path, arrays, layout) if path and arrays else data, layout)

    has_matrices = hasattr(data, "obs_names") or arrays is not None
    if path and not has_matrices:
        has_matrices = holds_cells(path) or path.suffix.lower() in SPREADSHEETS
    if layout.matrices and not has_matrices:
        raise InputError(f"The data is one matrix, so {option('matrix')} has nothing to choose.")
    names = layout.matrices or (usual if has_matrices and layout.matrix is None else ())
    if not names:
        return _layers(view(layout))
    if len(set(names)) < len(names):
        raise InputError(f"{option('matrix')} names a matrix twice: {listing(names)}.")
    return {name: _flat(name, view(replace(layout, matrix=name, matrices=()))) for name in names}


def paths_in(data: Any) -> list[Path | None]:
    return [as_path(each) for each in (data.values() if isinstance(data, Mapping) else [data])]


def _entries(data: Mapping, layout: Layout, columns: Sequence[str]) -> dict[Hashable, View]:
    if layout.matrices:
        raise InputError(f"Give several views as a dict or with {option('matrix')}, not both.")
    if not 0 < len(set(map(str, data))) == len(data) <= MOST_VIEWS:
        raise InputError(f"A dict of views needs 1 to {MOST_VIEWS} matrices, with distinct names.")
    views = {}
    for name, entry in data.items():
        if not as_path(entry) and len(np.shape(entry)) != 2:
            raise _not_flat(name, np.shape(entry))
        view, *others = views_of(entry, layout, columns).values()
        if others:
            raise InputError(f"The view {name!r} has layers of its own. Give it alone.")
        views[name] = replace(view, name=f"the view {name!r}")
    return views


def _flat(name: str, view: View) -> View:
    if isinstance(view.data, Sheet) and view.data.X.ndim != 2:
        raise _not_flat(name, view.data.X.shape)
    return view


def _not_flat(name: Hashable, shape: Sequence[int]) -> InputError:
    return InputError(
        f"The view {name!r} has the shape {tuple(shape)}, and each of several views must be rows "
        "by features. Pool any tokens first."
    )


def _layers(view: View) -> dict[Hashable, View]:
    """Of an array of rows × layers × width."""
    data = view.data
    if isinstance(data, list | tuple) and data and len(np.shape(data[0])) >= 2:
        raise InputError(
            "A list of matrices may hold rows or layers. Stack them as rows × layers × width, or "
            "give a dict of layers."
        )
    array = data.X if isinstance(data, Sheet) else data
    shape = tuple(getattr(array, "shape", ()))
    if len(shape) < 3:
        return {None: view}
    if len(shape) > 3 or not 0 < shape[1] <= MOST_VIEWS:
        raise InputError(
            f"The array has the shape {shape}. Give it as rows × layers × width, with any tokens "
            f"pooled and at most {MOST_VIEWS} layers."
        )
    where = data.path if isinstance(data, Sheet) else "the array"
    return {
        layer: replace(view, layer=layer, name=f"layer {layer} of {where}")
        for layer in range(shape[1])
    }


@dataclass(frozen=True)
class Alignment:
    """Which rows a view has kept, by their `numbers` and any `ids`."""

    path: Path | str
    numbers: Array
    ids: Array | None

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        return cls(sheet.path, sheet.annotations.index.to_numpy(), sheet.ids)

    def check(self, other: Sheet) -> None:
        has_ids = self.ids is not None and other.ids is not None
        if not np.array_equal(other.annotations.index, self.numbers) or (
            has_ids and np.any(other.ids != self.ids)
        ):
            raise InputError(
                f"The views must have the same rows in the same order, but {other.path} and "
                f"{self.path} do not."
            )
