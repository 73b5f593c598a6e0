"""Random streams that depend on names, never on the order in which jobs run."""

import hashlib

import numpy as np


def stream(*parts: str | int) -> np.random.Generator:
    digest = hashlib.sha256("/".join(map(str, parts)).encode()).digest()
    return np.random.Generator(np.random.SFC64(int.from_bytes(digest)))
