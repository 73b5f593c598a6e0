"""Other libraries' tensors as NumPy's arrays. None of those libraries is imported."""

from typing import Any

import numpy as np


def from_tensor(data: Any) -> Any:
    """PyTorch's, CuPy's or JAX's, on any device and with any gradient; anything else as it is.

    Single precision holds every bfloat16 exactly.
    """
    if hasattr(type(data), "detach"):
        data = data.detach().cpu()
        is_narrow = data.is_floating_point() and data.element_size() < 4
        return (data.float() if is_narrow else data).numpy()
    library = type(data).__module__.partition(".")[0]
    if library == "cupy":
        return data.get()
    if library in ("jax", "jaxlib"):
        data = np.asarray(data)
    is_bfloat16 = isinstance(data, np.ndarray) and data.dtype.name == "bfloat16"
    return data.astype(np.float32) if is_bfloat16 else data
