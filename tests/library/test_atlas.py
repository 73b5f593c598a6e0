"""Data too large to hold: passes over blocks, a tuning sample, and a cluster.

The limits are lowered here, so that small data takes the same steps.
"""

import os
import signal
from functools import partial

import anndata
import dask.array as da
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from hypothesis import given
from hypothesis import strategies as st
from joblib import Parallel, delayed, parallel_config
from scipy import sparse

import imblogit
from helpers import imblogit as command
from helpers import mixture
from imblogit import InputError, RebalancedClassifier
from imblogit.core import matrices
from imblogit.core.matrices import dense
from imblogit.core.rows import Rows
from imblogit.estimators.robust import Units
from imblogit.readers import survey
from imblogit.readers.stored import Stored
from imblogit.rebalanced import sample
from imblogit.rebalanced.candidates.krylov import ridge_slopes
from imblogit.rebalanced.candidates.sums import Sums
from imblogit.rebalanced.classifier import fit_in_detail

OPTIONS = {"label": "type", "groups": "donor", "top_features": 60}


def lower_the_limits(patch):
    patch.setattr(matrices, "BLOCK_ROWS", 70)
    patch.setattr(survey, "LOADED", 1e4)
    for name, value in {"_ROWS": 600, "_VALUES": 0, "_SCORES": 4000, "_ENOUGH": 200}.items():
        patch.setattr(sample, name, value)


@pytest.fixture
def small_limits(monkeypatch):
    lower_the_limits(monkeypatch)


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    """The cells, their file, and their diagnosis from memory."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("atlas") / "cells.h5ad"
    types, donors = rng.choice(3, 3000, p=[0.7, 0.28, 0.02]), rng.integers(5, size=3000)
    rates = rng.gamma(1, 0.5, 90) * rng.lognormal(0, 0.35, (3, 90))
    obs = pd.DataFrame({"type": np.array(["T", "B", "Mk"])[types], "donor": donors}, dtype=str)
    obs.loc[::97, "type"] = "NA"
    cells = anndata.AnnData(
        sparse.csr_matrix(rng.poisson(rates[types]), dtype="f4"), obs.rename("c{}".format)
    )
    cells.write_h5ad(path)
    with pytest.MonkeyPatch.context() as patch:
        lower_the_limits(patch)
        return cells, path, imblogit.diagnose(cells, **OPTIONS)


@given(
    st.integers(1, 60),
    st.integers(1, 25),
    st.sampled_from([np.array, sparse.csc_array, da.asarray]),
)
def test_rows_in_blocks_are_the_matrix(n, size, kind):
    X, mask = np.random.default_rng(n).poisson(1, (n, 5)), np.arange(n) % 3 < 2
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matrices, "BLOCK_ROWS", size)
        rows = Rows.of(kind(X))[mask][:, np.array([3, 1])]
    np.testing.assert_array_equal(dense(rows.load()), X[mask][:, [3, 1]])
    found = rows.each_row("", lambda block, at: (block.sum(axis=1) + at,), np.flatnonzero(mask))
    np.testing.assert_array_equal(found[0], (X[:, 3] + X[:, 1] + np.arange(n))[mask])


@pytest.mark.parametrize(
    ("n", "d", "kind", "tolerance"),
    [(300, 20, np.array, 1e-9), (60, 900, sparse.csr_array, 1e-6), (1500, 900, np.array, 1e-3)],
)
@pytest.mark.usefixtures("small_limits")
def test_each_fold_s_slopes_are_those_of_a_plain_refit(n, d, kind, tolerance):
    rng, codes, folds = np.random.default_rng(0), np.arange(n) % 3, np.arange(n) % 4
    X = rng.poisson(rng.gamma(2, 0.3, (3, d))[codes]) + 2.0 * (rng.random((n, 1)) < 0.1)
    units, scale, penalties = (
        Units.of(X),
        rng.uniform(0.5, 1, d) / d**0.5,
        np.array([np.inf, 3, 0.3]),
    )
    Z = units.apply(X)
    lengths = np.sum(Z**2, axis=1)
    v = np.minimum(limit := np.median(lengths), lengths) / lengths
    found = ridge_slopes(
        Sums(Rows.of(kind(X)), units, np.full(3, limit), codes, folds),
        scale,
        penalties,
        quick=False,
    )
    for fold in (0, 4):
        w = v * (folds != fold)
        M = np.array([np.average(Z, 0, w * (codes == k)) for k in range(3)])
        R, rows = (Z - M[codes]) * scale, np.count_nonzero(w)
        for slopes, penalty in zip(found[fold], penalties, strict=True):
            inverse = np.eye(d) + R.T * w @ R / (penalty * rows / min(rows, d))
            expected = np.linalg.solve(inverse, ((M - np.average(Z, 0, w)) * scale).T).T * scale
            np.testing.assert_allclose(slopes, expected, atol=tolerance * np.abs(expected).max())


@pytest.mark.long
@pytest.mark.parametrize("grouped", [False, True])
def test_tuning_on_a_sample_costs_nothing_and_stays_honest(monkeypatch, grouped):
    rng, gaps, losses = np.random.default_rng(0), [], []
    draw = partial(mixture, rng, d=150, mu=1.3)
    X_test, y_test = draw(20_000, pi=0.5)
    for _ in range(6):
        (X, y), groups = draw(3000, pi=0.03), np.arange(3000) % 6 if grouped else None
        with monkeypatch.context() as patch:
            lower_the_limits(patch)
            model = RebalancedClassifier()
            data = fit_in_detail(model, X, y, groups).data
        assert np.bincount(data.codes[data.sample.held]).tolist() in ([210, 90], [211, 90])
        error = 1 - model.score(X_test, y_test)
        gaps.append(model.class_errors_.error.mean() - error)
        losses.append(error - 1 + RebalancedClassifier().fit(X, y).score(X_test, y_test))
    # One estimate from 90 rare rows is good to 0.025.
    assert abs(np.mean(gaps)) < 0.035
    assert np.mean(losses) < 0.005


@pytest.mark.parametrize("jitter", [0, 0.05])
@pytest.mark.usefixtures("small_limits")
def test_an_oversampled_class_is_found_though_only_a_sample_is_held(jitter):
    rng = np.random.default_rng(0)
    X, y = mixture(rng, 1000, 200, pi=0.06)
    rows = np.append(np.arange(1000), np.tile(np.arange(60), 14))
    model = RebalancedClassifier().fit(
        X[rows] + jitter * rng.normal(size=(len(rows), 200)), y[rows]
    )
    assert model.class_errors_.n.tolist() == [940, 60]


@pytest.mark.filterwarnings("ignore:A class's training error")
@pytest.mark.usefixtures("small_limits")
def test_a_class_that_is_nearly_all_in_one_group_is_in_every_fit():
    X, y = mixture(np.random.default_rng(0), 3000, 5, pi=0.5)
    groups = np.where((y > 0) & (np.arange(3000) > 1), 0, 1 + np.arange(3000) % 3)
    assert np.isfinite(RebalancedClassifier().fit(X, y, groups).loo_decision_).all()


def sources(cells, path, folder):
    yield path
    yield anndata.read_h5ad(path, backed="r")
    yield anndata.experimental.read_lazy(path)
    for name, X in {"csc": cells.X.tocsc(), "dense": cells.X.toarray()}.items():
        anndata.AnnData(X, cells.obs).write_h5ad(folder / f"{name}.h5ad")
        yield folder / f"{name}.h5ad"
    yield anndata.read_h5ad(folder / "dense.h5ad", backed="r+")
    yield anndata.AnnData(da.from_array(cells.X.toarray(), chunks=(700, 50)), cells.obs)
    cells.write_zarr(folder / "cells.zarr")
    yield folder / "cells.zarr"


@pytest.mark.long
@pytest.mark.filterwarnings("ignore:.*zarr")
@pytest.mark.usefixtures("small_limits")
def test_every_source_gives_the_same_numbers_and_a_file_is_read_in_blocks(
    atlas, tmp_path, monkeypatch
):
    (cells, path, expected), sizes, read = atlas, [], Stored.__getitem__

    def watched(stored, index):
        found = read(stored, index)
        sizes.append(found.shape[0] * (stored.format == "csr"))
        return found

    monkeypatch.setattr(Stored, "__getitem__", watched)
    predicted = expected.model.predict(cells)
    for source in sources(cells, path, tmp_path):
        pd.testing.assert_frame_equal(
            imblogit.diagnose(source, **OPTIONS).rows, expected.rows, atol=1e-4
        )
        pd.testing.assert_frame_equal(expected.model.predict(source), predicted)
    assert 0 < max(sizes) <= 200


@pytest.mark.long
def test_blocks_and_samples_change_little_that_a_user_sees(atlas):
    cells, _, in_blocks = atlas
    whole = imblogit.diagnose(cells, **OPTIONS)
    np.testing.assert_array_equal(
        in_blocks.model.preprocessing.used, whole.model.preprocessing.used
    )
    assert np.mean(in_blocks.rows.predicted == whole.rows.predicted) > 0.96
    assert in_blocks.classes.error.between(whole.classes.low, whole.classes.high).all()


@pytest.mark.usefixtures("small_limits")
def test_a_value_that_is_not_finite_is_named_wherever_it_is(atlas):
    cells = atlas[0].copy()
    cells.X.data[[cells.X.indptr[2500], -1]] = np.nan
    with pytest.raises(InputError, match=r"data row 2501 \('c2500'\).* not finite numbers: 2\."):
        imblogit.diagnose(cells, **OPTIONS)
    with pytest.raises(InputError, match="NaN"):
        RebalancedClassifier().fit(da.from_array(cells.X.toarray(), 500), cells.obs.type)


def test_outputs_as_parquet_and_as_a_copy_of_the_file(atlas, tmp_path):
    cells, path, result = atlas
    result.save(tmp_path)
    result.save(tmp_path, parquet=True)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "logits.parquet"), result.rows)
    assert not (tmp_path / "logits.csv").exists()
    command("predict", tmp_path, path, "--out", tmp_path / "copy.h5ad")
    copy, expected = anndata.read_h5ad(tmp_path / "copy.h5ad"), result.model.annotate(cells.copy())
    pd.testing.assert_frame_equal(copy.obs, expected.obs)
    np.testing.assert_allclose(copy.obsm["probabilities"], expected.obsm["probabilities"])
    assert (copy.X != cells.X).nnz == 0


@pytest.mark.long
@pytest.mark.usefixtures("small_limits")
def test_a_cluster_gives_the_same_numbers_though_a_worker_is_killed(atlas, tmp_path):
    (cells, path, expected), log = atlas, tmp_path / "reads"

    def sabotage():
        """Each worker notes its reads, and the one that makes the sixtieth dies."""
        read = Stored.__getitem__

        def noted(stored, index):
            with log.open("ab", buffering=0) as file:
                file.write(b"%9d\n" % os.getpid())
                if file.tell() == 600:
                    os.kill(os.getpid(), signal.SIGKILL)
            return read(stored, index)

        Stored.__getitem__ = noted

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        with Client(cluster) as client:
            first = set(client.run(os.getpid).values())
            client.run(sabotage)
            found = imblogit.diagnose(path, **OPTIONS)
            assert len(first - set(client.run(os.getpid).values())) == 1
            assert set(map(int, log.read_text().split())) <= first
            X = da.from_array(cells.X.toarray(), chunks=(500, 90)).persist()
            fits = [
                RebalancedClassifier().fit(each, cells.obs.donor == "0")
                for each in (X, X.compute())
            ]
        address = "--dask", cluster.scheduler_address
        found.save(tmp_path)
        command("predict", tmp_path, path, *address, "--out", tmp_path / "p.parquet")
    pd.testing.assert_frame_equal(found.rows, expected.rows, atol=1e-7)
    np.testing.assert_allclose(*(fit.loo_decision_ for fit in fits), atol=1e-6)
    predicted = pd.read_parquet(tmp_path / "p.parquet").set_index("id")
    pd.testing.assert_frame_equal(predicted, expected.model.predict(path), atol=1e-7)


def test_fits_within_dask_s_tasks_do_not_wait_for_further_tasks():
    X, y = mixture(np.random.default_rng(0), 20_000, 4)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster,
        Client(cluster),
        parallel_config("dask"),
    ):
        jobs = (delayed(RebalancedClassifier().fit)(X[rows::2], y[rows::2]) for rows in (0, 1))
        fits = Parallel(-1, timeout=120)(jobs)
    np.testing.assert_allclose(
        fits[0].coef_, RebalancedClassifier().fit(X[::2], y[::2]).coef_, 1e-4
    )


def test_a_task_is_given_one_large_chunk_of_a_dask_array():
    X = da.zeros((8 * 8192, 1024), chunks=(8192, 1024))
    blocks_by_task = list(Rows.of(X).parts("Counting", len, list))
    assert [sum(blocks) for blocks in blocks_by_task] == [8192] * 8


def test_too_many_classes_are_refused_at_once():
    with pytest.raises(InputError, match="the limit is 1,000"):
        RebalancedClassifier().fit(np.zeros((3003, 2)), np.arange(3003) // 3)
