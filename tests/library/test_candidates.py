"""Each left-out formula against fits to the other rows, on awkward data."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from imblogit.estimators.robust import Units, feature_scales, row_weights
from imblogit.rebalanced.candidates.class_means import Classes
from imblogit.rebalanced.candidates.discriminants import mean_difference_scores
from imblogit.rebalanced.candidates.discriminants import ridge_path as ridge
from imblogit.rebalanced.candidates.families import candidates
from imblogit.rebalanced.candidates.markers import marker_path, marker_slopes
from imblogit.rebalanced.candidates.soft_margins import margin_path
from imblogit.rebalanced.ensemble import ensemble
from imblogit.rebalanced.moments import MarginMoments
from imblogit.rebalanced.thresholds import balanced_threshold, own_advantage

N = 48


def awkward(seed, d, count, container=np.asarray):
    """Sparse counts with a marker, a wild cell and a wild row."""
    rng = np.random.default_rng(seed)
    codes = np.minimum(np.arange(N) % 4, count - 1)
    X = rng.poisson(rng.lognormal(-1, 1.5, d), (N, d)) * rng.lognormal(size=(N, 1))
    X[:, 0] = 9 * (codes == 0) + rng.uniform(size=N)
    X[4, 1], X[7] = 999999, -999
    Z = (units := Units.of(container(X))).apply(container(X))
    return Classes(Z, codes, row_weights(Z, codes)), feature_scales(Z, units.spread, np.zeros(1))[0]


def refits(classes, slopes_of):
    found = []
    for row in range(N):
        rest = classes.take(np.arange(N) != row)
        found.append(rest.scores(classes.X[[row]], slopes_of(rest))[:, 0])
    return np.stack(found, axis=1)


@given(st.integers(0, 99), st.sampled_from([5, 20, 150]), st.integers(2, 3), st.booleans())
def test_the_discriminant_equals_brute_force(seed, d, count, thin):
    classes, scale = awkward(seed, d, count, sparse.csr_array if thin else np.asarray)
    penalties = np.array([np.inf, 3, 0.3])

    def slopes_of(rest):
        X = (rest.X.toarray() if thin else rest.X) * scale
        means = [np.average(X, 0, rest.weights * (rest.codes == k)) for k in range(count)]
        r, offsets = X - np.array(means)[rest.codes], means - np.average(X, 0, rest.weights)
        S, lambdas = r.T * rest.weights @ r, penalties * N / min(N, d)
        return (
            np.array([np.linalg.solve(np.eye(d) + S / each, offsets.T).T for each in lambdas])
            * scale
        )

    path, expected = ridge(classes, scale, penalties), np.diff(refits(classes, slopes_of))
    np.testing.assert_allclose(path.slopes, slopes_of(classes), atol=1e-8)
    np.testing.assert_allclose(np.diff(path.left_out), expected, 1e-4, 1e-6)
    plain = mean_difference_scores(classes, scale[None])
    np.testing.assert_allclose(np.diff(plain), expected[:1], 1e-4, 1e-6)


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("d", [5, 150])
def test_the_markers_equal_refits(d, count):
    classes, scale = awkward(0, d, count)
    expected = refits(classes, lambda rest: marker_slopes(rest, scale))
    assert expected.any()
    np.testing.assert_allclose(marker_path(classes, scale).left_out, expected, atol=1e-9)


@pytest.mark.parametrize(("d", "count"), [(5, 2), (40, 2), (150, 2), (5, 3)])
def test_the_margin_comes_close_to_refits(d, count):
    classes, scale = awkward(0, d, count)
    softness, typical = np.array([10, 0.3]), classes.weights > 0.1
    path = margin_path(classes, scale, softness, N, True)
    expected = refits(classes, lambda rest: margin_path(rest, scale, softness, N, False).slopes)
    gaps = np.diff(path.left_out - expected)[:, typical]
    assert np.all(
        np.abs(gaps).mean(axis=(1, 2)) < 0.05 * np.diff(expected)[:, typical].std(axis=(1, 2))
    )


def test_a_row_s_label_does_not_reach_its_own_discriminant_score():
    classes, scale = awkward(0, 150, 3)
    before = ridge(classes, scale, np.array([1.0])).left_out
    for row in (0, 4, 7):
        codes, weights = classes.codes.copy(), classes.weights.copy()
        codes[row], weights[row] = (codes[row] + 1) % 3, weights[row] / 7
        after = ridge(Classes(classes.X, codes, weights), scale, np.array([1.0])).left_out
        np.testing.assert_allclose(np.diff(after[:, row]), np.diff(before[:, row]), 1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_a_row_s_part_in_the_threshold_is_what_refitting_it_shows(seed):
    rng, codes = np.random.default_rng(seed), (np.arange(70) < 10).astype(int)
    scores = np.outer(rng.normal(size=70) * (1 + codes / 2) + 3 * codes, [0, 1])
    # The closed form is for Gaussians, and the threshold has Student's tails.
    cuts = [balanced_threshold(np.delete(scores, i, 0), np.delete(codes, i)) for i in range(10)]
    expected = np.array(cuts) - balanced_threshold(scores, codes)
    np.testing.assert_allclose(own_advantage(scores, codes)[:10, 0], expected, rtol=0.3, atol=0.02)


def test_the_ensemble_finds_no_signal_in_noise():
    rng, codes, gaps = np.random.default_rng(0), (np.arange(70) < 10).astype(int), []
    for _ in range(150):
        X = rng.normal(size=(70, 40)) * np.arange(1, 41)
        found = candidates((units := Units.of(X)).apply(X), units, codes)
        best = ensemble(found.left_out, codes, found.families, found.penalties, None)
        naive = np.tensordot(best.factors, found.left_out, 1)
        gaps.append(
            [
                MarginMoments(s, codes).pairs().gap[0, 1] / np.diff(s).std()
                for s in (best.left_out, naive)
            ]
        )
    honest, naive = np.mean(gaps, axis=0)
    # Three standard errors.
    assert abs(honest) < 0.12
    assert naive > honest + 0.04
