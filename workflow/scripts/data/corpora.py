"""The test splits of CIFAR-10 (Krizhevsky 2009) and IMDb (Maas et al. 2011)."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from data.archives import members
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError

_CIFAR_TEST_SHA256 = "8e2eb146ae340b09e24670f29cabc6326dba54da8789dab6768acf480273f65b"
_RECORD_BYTES = 1 + 3 * 32 * 32


@dataclass(frozen=True)
class Corpus:
    """Images or texts with their class names. `name` is the real one only for the real data."""

    items: Array
    labels: Array
    name: str


def cifar10(path: Path) -> Corpus:
    """Images of shape (3, 32, 32), in the order of test_batch.bin."""
    found = members(path, r"(test_batch\.bin|batches\.meta\.txt)")
    files = {Path(name).name: content for name, content in found.items()}
    batch = files.get("test_batch.bin", b"")
    names = np.array(files.get("batches.meta.txt", b"").decode().split())
    if not batch or len(batch) % _RECORD_BYTES or max(batch[::_RECORD_BYTES]) >= len(names):
        raise InputError(f"{path} is not CIFAR-10's binary version: its test batch is malformed.")
    records = np.frombuffer(batch, np.uint8).reshape(-1, _RECORD_BYTES)
    genuine = hashlib.sha256(batch).hexdigest() == _CIFAR_TEST_SHA256
    name = "CIFAR-10 test images" if genuine else f"Images from {path.name}"
    return Corpus(records[:, 1:].reshape(-1, 3, 32, 32), names[records[:, 0]], name)


def imdb(path: Path) -> Corpus:
    """Reviews without their HTML tags: the negative ones by number, and then the positive ones."""
    files = members(path, r"test/(neg|pos)/\d+_\d+\.txt")
    order = sorted(files, key=lambda n: (Path(n).parent.name, int(Path(n).name.split("_")[0])))
    texts = [re.sub(r"</?[a-zA-Z][^<>]*>", " ", files[name].decode()) for name in order]
    labels = np.array(["positive" if Path(n).parent.name == "pos" else "negative" for n in order])
    genuine = np.sum(labels == "positive") == np.sum(labels == "negative") == 12_500
    name = "IMDb test reviews" if genuine else f"Texts from {path.name}"
    return Corpus(np.array(texts, dtype=object), labels, name)
