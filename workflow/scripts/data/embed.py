"""Features for just the images or texts that a figure needs."""

import hashlib
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from common.dataset import Dataset, select
from data.corpora import Corpus, cifar10, imdb
from imblogit.core.arrays import Array
from imblogit.core.errors import InputError
from imblogit.core.files import atomic_write, reading
from steps import run
from steps.provenance import sha256

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

SHARD_ROWS = 250
_CACHE = Path("resources/embeddings")

Encoder = Callable[..., Array]


def embedded(
    rng: Generator,
    archive: Path,
    features: Path | None = None,
    *,
    corpus: str,
    network: dict[str, Any],
    layers: bool = False,
    **sizes: Any,
) -> Dataset:
    """`features` stand in for the network. With `layers`, X is rows × layers × width."""
    items = {"cifar10": cifar10, "imdb": imdb}[corpus](archive)
    data = choose_rows(rng, items, rows=network["rows_per_class"], **sizes)
    if features:
        return with_precomputed(data, items, features, layers)
    return with_network(data, items, network["model"], network.get("tokens"), layers)


def choose_rows(
    rng: Generator,
    corpus: Corpus,
    *,
    classes: list[str],
    rows: int,
    pi: float | list[float] | None = None,
    counts: list[int] | None = None,
) -> Dataset:
    """A half split of at most `rows` rows a class, cut to size. Its X holds row numbers.

    The same rng and classes give the same shuffle, so such figures share their embedded shards.
    """
    everything = select(np.arange(len(corpus.labels)), corpus.labels, classes, corpus.name, rng)
    parts = []
    for code in range(len(classes)):
        for training in (True, False):
            part = (everything.codes == code) & (everything.training == training)
            parts.append(np.flatnonzero(part)[: rows // 2])
    data = everything.take(np.concatenate(parts))
    if len(data.codes) < len(everything.codes) - len(classes):
        data = replace(
            data, source=f"{len(data.codes):,} of {len(everything.codes):,} {corpus.name}"
        )
    return data.capped(counts) if counts else data.cut(float(np.max(pi or 0.5)))


def with_precomputed(data: Dataset, corpus: Corpus, path: Path, layers: bool) -> Dataset:
    with reading(path, "a NumPy array"):
        features = np.load(path, mmap_mode="r")
        if features.ndim != 2 + layers or len(features) != len(corpus.labels):
            kind = "layers × width" if layers else "features"
            raise InputError(
                f"it needs {len(corpus.labels):,} rows of {kind}, and has shape {features.shape}"
            )
        if not np.isfinite(X := features[data.X].astype(float)).all():
            raise InputError("it holds NaN or infinity")
    return replace(data, X=X, source=f"{data.source}, features from {path.name}")


def with_network(
    data: Dataset, corpus: Corpus, model: str, tokens: int | None, layers: bool
) -> Dataset:
    from data import encoders, hidden_states

    encode: Any = encoders.encode_images
    if tokens:
        of_texts = hidden_states.encode_layers if layers else encoders.encode_texts
        encode = partial(of_texts, tokens=tokens)
    recipe = f"{model} {tokens} {sha256(hidden_states.__file__ if layers else encoders.__file__)}"
    runs = np.flatnonzero(np.diff(2 * data.codes + data.training)) + 1
    X = embed(np.split(corpus.items[data.X], runs), partial(encode, model=model), recipe, _CACHE)
    length = f" at {tokens} tokens" if tokens else ""
    return replace(data, X=X, source=f"{data.source}, embedded by {model}{length}")


def embed(parts: list[Array], encode: Encoder, recipe: str, cache: Path) -> Array:
    """Encode in shards that are cached by content, so an interrupted run resumes."""
    shards = [part[i : i + SHARD_ROWS] for part in parts for i in range(0, len(part), SHARD_ROWS)]
    paths = [cache / f"{_fingerprint(recipe, shard)}.npy" for shard in shards]
    pending = [
        (shard, path) for shard, path in zip(shards, paths, strict=True) if not _is_cached(path)
    ]
    total = sum(map(len, shards))
    done = total - sum(len(shard) for shard, _ in pending)
    with tqdm(
        desc="Embedding", total=total, initial=done, unit=" rows", file=sys.__stderr__
    ) as progress:
        for shard, path in pending:
            features = encode(shard, advance=progress.update)
            with atomic_write(path) as draft:
                np.save(draft, features)
            with atomic_write(_checksum_file(path)) as draft:
                draft.write_text(sha256(path))
    return np.concatenate([np.load(path) for path in paths])


def _is_cached(shard: Path) -> bool:
    checksum = _checksum_file(shard)
    return shard.exists() and checksum.exists() and checksum.read_text() == sha256(shard)


def _checksum_file(shard: Path) -> Path:
    return shard.with_name(f".{shard.name}.sha256")


def _fingerprint(recipe: str, shard: Array) -> str:
    content = "\0".join(shard).encode() if shard.dtype == object else shard.tobytes()
    return hashlib.sha256(recipe.encode() + content).hexdigest()[:32]


if __name__ == "__main__":
    run.data(snakemake, embedded)
