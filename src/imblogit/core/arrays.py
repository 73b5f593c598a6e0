"""Type names for arrays."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# A float for scalar arguments, an array of their broadcast shape otherwise.
Numbers: TypeAlias = Any
# A two-dimensional NumPy array or a SciPy sparse matrix.
Matrix: TypeAlias = Any
