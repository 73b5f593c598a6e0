"""What each argument of the theory may be."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from imblogit.core.arrays import Array
from imblogit.core.errors import InputError

Domain = tuple[str, Callable[[Array], Array]]

_SHARE: Domain = ("strictly between 0 and 1", lambda x: (x > 0) & (x < 1))
_POSITIVE: Domain = ("finite and positive", lambda x: np.isfinite(x) & (x > 0))
_NONNEGATIVE: Domain = ("finite and at least 0", lambda x: np.isfinite(x) & (x >= 0))

# A limit's own outputs may be NaN, where a grid has crossed the threshold.
_DOMAINS: dict[str, Domain] = {
    "pi": _SHARE,
    "target_error": ("strictly between 0 and 0.5", lambda x: (x > 0) & (x < 0.5)),
    "rho": ("between -1 and 1", lambda x: ~(np.abs(x) > 1)),
    "beta0": ("finite", lambda x: ~np.isinf(x)),
    "norm": ("finite and positive", lambda x: ~(np.isinf(x) | (x <= 0))),
    **dict.fromkeys(["mean", "covariances"], ("finite", np.isfinite)),
    "mu": ("between 0 and 1000", lambda x: (x >= 0) & (x <= 1000)),
    **dict.fromkeys(["l2", "a", "b", "c"], _NONNEGATIVE),
    **dict.fromkeys(
        ["delta", "tau", "minority_weight", "eigenvalues", "n", "dim", "gamma", "shares"], _POSITIVE
    ),
}


def checked(**arguments: ArrayLike) -> tuple[Array, ...]:
    """Broadcast the arguments as floats, after checking each against the domain of its name."""
    arrays = []
    for name, argument in arguments.items():
        values = np.asarray(argument, dtype=float)
        requirement, allows = _DOMAINS[name]
        wrong = values[~allows(values)]
        if wrong.size:
            raise InputError(f"{name} must be {requirement}; got {wrong[0]:g}.")
        arrays.append(values)
    return tuple(np.broadcast_arrays(*arrays))
