"""Real data sets, and kinds of task made from them. DATA is the folder described in the docs."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path

import anndata
import numpy as np
from numpy.random import Generator
from scipy import ndimage, sparse
from sklearn import datasets
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from data import corpora
from imblogit.core.arrays import Array, Matrix
from kinds import TEST_ROWS, Draw, Kind

Source = Callable[[], tuple[Matrix, Array]]


@cache
def ifnb(data: Path, normalised: bool = True) -> tuple[Matrix, Array]:
    cells = anndata.read_h5ad(data / "ifnb-subset.h5ad")
    X = sparse.csr_array(cells.X, dtype=float)
    X = (1e4 * normalize(X, "l1")).log1p() if normalised else X
    return X, cells.obs.seurat_annotations.to_numpy(str)


@cache
def reviews(data: Path) -> tuple[Matrix, Array, dict[str, int]]:
    corpus = corpora.imdb(data / "imdb-test-split.tar.gz")
    # Some reviews are in the archive twice.
    rows = np.sort(np.unique(corpus.items[::2], return_index=True)[1]) * 2
    words = CountVectorizer(stop_words="english", max_features=4000, dtype=float)
    counts = sparse.csr_array(words.fit_transform(corpus.items[rows]))
    return counts, corpus.labels[rows], words.vocabulary_


@cache
def topics(data: Path) -> tuple[Matrix, Array]:
    """A review's topic is the one of four words that it has, which is then taken out."""
    counts, _, vocabulary = reviews(data)
    words = [vocabulary[word] for word in ("horror", "war", "episode", "comedy")]
    has = counts[:, words].toarray() > 0
    rows, others = has.sum(axis=1) == 1, np.delete(np.arange(counts.shape[1]), words)
    return counts[rows][:, others], has[rows].argmax(axis=1)


@cache
def pixels(data: Path) -> tuple[Matrix, Array]:
    corpus = corpora.cifar10(data / "cifar10-test-split.tar.gz")
    halved = corpus.items.reshape(-1, 3, 16, 2, 16, 2).mean(axis=(3, 5), dtype=np.float32)
    return halved.reshape(len(halved), -1), corpus.labels


@cache
def views(data: Path, things: int, each: int, turn: float, light: float) -> tuple[Matrix, Array]:
    """Made-up photographs of a few CIFAR-10 images: turned, shifted and unevenly lit."""
    images = corpora.cifar10(data / "cifar10-test-split.tar.gz").items[: things + 1].mean(axis=1)
    rng, ramp, rows = np.random.default_rng(0), np.linspace(-1, 1, 32), []
    for image in np.repeat((images[1:] + images[0]) / 2, each, axis=0):
        image = ndimage.rotate(image, rng.uniform(-turn, turn), reshape=False, mode="nearest")
        image = ndimage.shift(image, 1.5 * rng.normal(size=2), mode="nearest")
        lighting = np.exp(light * (rng.normal() * ramp[:, None] + rng.normal() * ramp))
        rows.append(np.clip(image * lighting + 3 * rng.normal(size=(32, 32)), 0, 255).ravel())
    return np.array(rows), np.repeat(np.arange(things), each)


@cache
def protocols(data: Path) -> tuple[Matrix, Array]:
    cells = anndata.read_h5ad(data / "pbmc-protocols.h5ad")
    return cells.X.toarray(), cells.obs.cell_type.to_numpy(str)


def rare_class(source: Source) -> Kind:
    """One class, at random, against the rest.

    It trains on two thirds of the rest, up to 400, and on 8% as many rare rows, from 6 to 20.
    """

    def draw(rng: Generator) -> Draw:
        X, labels = source()
        names, counts = np.unique(labels, return_counts=True)
        y = (labels == rng.choice(names[counts >= 9])).astype(int)
        common = min(400, 2 * np.sum(y == 0) // 3)
        rare = np.clip(round(0.08 * common), 6, min(20, y.sum() - 3))
        return _split(rng, X, y, [common, rare])

    return draw


def sampled(source: Source, counts: dict[object, int], features: int | None = None) -> Kind:
    """So many rows of each class, where None is all the others; and perhaps random features."""

    def draw(rng: Generator) -> Draw:
        X, labels = source()
        y = np.full(len(labels), 0 if None in counts else -1)
        for code, name in enumerate(counts):
            y[labels == name] = code
        X = X[:, rng.choice(X.shape[1], features, replace=False)] if features else X
        return _split(rng, X, y, list(counts.values()))

    return draw


def _split(rng: Generator, X: Matrix, y: Array, counts: list[int]) -> Draw:
    members = [rng.permutation(np.flatnonzero(y == code)) for code in range(len(counts))]
    train, test = (
        np.concatenate([rows[part(count)] for rows, count in zip(members, counts, strict=True)])
        for part in (slice, lambda count: slice(count, count + TEST_ROWS // len(counts)))
    )
    return Draw(X[train], y[train], X[test], y[test])


def new_donors(data: Path, common: str, rare: str) -> Kind:
    """Five of ifnb's donors for training, and three for the test, on its most variable genes."""

    def draw(rng: Generator) -> Draw:
        X, types = ifnb(data)
        rows = np.isin(types, [common, rare])
        X, y, donors = X[rows], (types[rows] == rare).astype(int), _donors(data)[rows]
        X = X[:, np.argsort(X.mean(axis=0) ** 2 - (X**2).mean(axis=0))[:150]].toarray()
        new = np.isin(donors, rng.permutation(np.unique(donors))[:3])
        return Draw(X[~new], y[~new], X[new], y[new], donors[~new])

    return draw


@cache
def _donors(data: Path) -> Array:
    return anndata.read_h5ad(data / "ifnb-subset.h5ad").obs.donor.to_numpy(str)


def for_honesty(data: Path) -> dict[str, Kind]:
    """But for the donors, each class has at least five times as many test rows as training rows."""

    def cells() -> tuple[Matrix, Array]:
        return ifnb(data)

    def words() -> tuple[Matrix, Array]:
        return reviews(data)[:2]

    sentiments = {"negative": 250, "positive": 20}
    types = {"CD14 Mono": 120, "CD4 Naive T": 80, "CD4 Memory T": 40, "B": 20, "CD8 T": 10, "NK": 6}
    return {
        "ifnb: NK, a panel of 300 genes": sampled(cells, {None: 500, "NK": 20}, 300),
        "ifnb: raw counts of 1,000 genes": sampled(
            lambda: ifnb(data, False), {None: 250, "CD4 Memory T": 20}, 1000
        ),
        "ifnb: six types, 1,000 genes": sampled(cells, types, 1000),
        "ifnb: three new donors": new_donors(data, "CD4 Naive T", "CD4 Memory T"),
        "IMDb: word counts": sampled(words, sentiments),
        "IMDb: words present": sampled(lambda: (words()[0].sign(), words()[1]), sentiments),
        "IMDb: topics, TF-IDF": sampled(
            lambda: (TfidfTransformer().fit_transform(topics(data)[0]), topics(data)[1]),
            {None: 200, 0: 15},
        ),
        "CIFAR-10: pixels": sampled(lambda: pixels(data), {None: 200, "ship": 15}),
        "digits: 8": sampled(lambda: datasets.load_digits(return_X_y=True), {None: 250, 8: 12}),
    }


def for_fitting(data: Path) -> dict[str, Kind]:
    """Tasks that constants may be fitted on."""
    sources: dict[str, Source] = {
        "IMDb: word counts": lambda: reviews(data)[:2],
        "IMDb: topics": lambda: topics(data),
        "CIFAR-10: pixels": lambda: pixels(data),
        "views of 20 things": lambda: views(data, 20, 60, 90, 0.1),
        "views of 35 things": lambda: views(data, 35, 12, 15, 0.15),
        "views of 12 things": lambda: views(data, 12, 14, 8, 0.4),
        "PBMC protocols": lambda: protocols(data),
        "digits": lambda: datasets.load_digits(return_X_y=True),
    }
    return {name: rare_class(source) for name, source in sources.items()}


def public(data: Path) -> dict[str, Kind]:
    """Sets that no constant was fitted on."""

    return {
        p.stem: rare_class(partial(public_arrays, p)) for p in sorted(data.glob("public/*.npz"))
    }


@lru_cache(1)
def public_arrays(path: Path) -> tuple[Matrix, Array]:
    with np.load(path) as saved:
        return saved["X"].astype(float), saved["y"]
