import json

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_expit

from helpers import ROOT, imblogit
from imblogit import metrics, theory

shares = st.floats(-6, -0.31).map(lambda exponent: 10**exponent)
signals = st.floats(0.05, 4)


@pytest.mark.parametrize(
    ("function", "inputs", "tolerance"),
    [("max_margin", 4, 1e-9), ("logistic", 5, 1e-7), ("calibration", 5, 1e-7)],
)
def test_reference_values(function, inputs, tolerance):
    table = pd.read_csv(ROOT / f"tests/data/reference/{function}.csv")
    limit = getattr(theory, function)(**table.iloc[:, :inputs])
    for name, expected in table.iloc[:, inputs:].items():
        np.testing.assert_allclose(getattr(limit, name), expected, tolerance, 1e-12, err_msg=name)


def test_reference_thresholds():
    table = pd.read_csv(ROOT / "tests/data/reference/separability.csv")
    np.testing.assert_allclose(
        theory.separability_threshold(table.pi, table.mu), table.delta_c, 1e-9
    )


@mp.workdps(50)
def in_high_precision(pi, mu, delta, start):
    """The two margin equations, polished by mpmath from a nearby point."""
    pi, mu, delta = map(mp.mpf, (pi, mu, delta))

    def g1(t):
        return t * mp.ncdf(t) + mp.npdf(t)

    def g2(t):
        return (t * t + 1) * mp.ncdf(t) + t * mp.npdf(t)

    def equations(plus, minus):
        rho = 2 * pi * mu * delta * g1(plus)
        total = delta * (pi * g2(plus) + (1 - pi) * g2(minus)) + rho**2
        return mp.log(pi * g1(plus) / ((1 - pi) * g1(minus))), mp.log(total)

    plus, minus = mp.findroot(equations, [float(z) * 1.0001 for z in start])
    rho = 2 * pi * mu * delta * g1(plus)
    return [float(v) for v in (rho, (minus - plus) / 2, (plus + minus) / 2 + rho * mu)]


@pytest.mark.parametrize("pi", [1e-6, 0.02, 0.5, 1 - 1e-6])
@pytest.mark.parametrize("mu", [0, 1e-9, 0.7, 4, 10])
def test_max_margin_is_exact_at_the_edges_of_its_range(pi, mu):
    top = min(theory.separability_threshold(pi, mu) * (1 - 1e-6), 1e6)
    for delta in np.geomspace(1e-3, top, 4):
        fit = theory.max_margin(pi, mu, delta)
        start = fit.kappa - fit.rho * mu - fit.beta0, fit.kappa - fit.rho * mu + fit.beta0
        expected = in_high_precision(pi, mu, delta, start)
        assert [fit.rho, fit.beta0, fit.kappa] == pytest.approx(expected, rel=1e-9, abs=1e-9)


@given(shares, signals)
def test_the_margin_vanishes_at_the_threshold(pi, mu):
    threshold = theory.separability_threshold(pi, mu)
    fit = theory.max_margin(pi, mu, threshold * np.array([1 - 1e-8, 1 + 1e-8]))
    assert fit.separable.tolist() == [True, False]
    assert 0 < fit.kappa[0] < 1e-6
    assert np.isnan([fit.rho[1], fit.err_balanced[1]]).all()


@given(shares, signals, st.floats(0.01, 1.9), st.floats(0.2, 5))
def test_swapping_the_classes_mirrors_the_limit(pi, mu, delta, tau):
    fit, mirror = (
        theory.max_margin(pi, mu, delta, tau),
        theory.max_margin(1 - pi, mu, delta, 1 / tau),
    )
    expected = [fit.rho, -fit.beta0, tau * fit.kappa]
    assert [mirror.rho, mirror.beta0, mirror.kappa] == pytest.approx(expected, rel=1e-7, abs=1e-7)


@given(shares, signals, st.floats(0.01, 1.8))
def test_alignment_grows_with_balance_signal_and_rows(pi, mu, delta):
    more = (np.array([pi, mu, delta]) * (1 + 0.02 * np.eye(3))).T
    assert np.all(theory.max_margin(*more).rho > theory.max_margin(pi, mu, delta).rho)


def test_a_scalar_call_outside_its_regime_names_the_threshold():
    with pytest.raises(ValueError, match=r"delta < 5\.578"):
        theory.max_margin(0.15, 1, 8)
    with pytest.raises(ValueError, match=r"delta > 5\.578"):
        theory.logistic(0.15, 1, 2)
    assert np.isnan(theory.logistic(0.15, 1, [2, 8]).rho).tolist() == [True, False]
    with pytest.raises(ValueError, match="pi must be strictly between 0 and 1; got 15"):
        theory.max_margin(15, 1, 1)


@given(st.floats(1e-3, 0.9), st.floats(0, 3), st.floats(0.2, 20))
def test_logistic_converges_just_above_the_threshold(pi, mu, weight):
    delta = theory.separability_threshold(pi, mu) * np.array([1.01, 1.5])
    norms = theory.logistic(pi, mu, delta, minority_weight=weight).norm
    assert norms[0] > norms[1] > 0


@pytest.mark.long
@given(st.floats(1e-3, 0.5), signals, st.floats(0.05, 0.9))
def test_logistic_keeps_approaching_max_margin(pi, mu, fraction):
    delta = fraction * min(theory.separability_threshold(pi, mu), 20)
    soft = theory.logistic(pi, mu, delta, l2=[1e-4, 1e-6, 1e-8, 1e-10])
    hard = theory.max_margin(pi, mu, delta)
    gaps = np.hypot(soft.rho - hard.rho, soft.beta0 / soft.norm - hard.beta0)
    assert np.all(np.diff(gaps) < 0)


@pytest.mark.parametrize("y", [1, -1])
def test_training_laws_have_unit_mass(y):
    soft, hard = theory.logistic(0.2, 1, 8, minority_weight=3), theory.max_margin(0.2, 1, 2, tau=2)
    assert quad(soft.training_density, -60, 60, y, points=[0])[0] == pytest.approx(1)
    beyond = quad(hard.training_density, -15, 15, y, points=[hard.margin_logit(y)])[0]
    assert beyond + hard.margin_mass(y) == pytest.approx(1)


@given(st.floats(-50, 50), st.floats(-3, 6))
def test_prox_is_the_minimiser(x, exponent):
    gamma = 10**exponent
    best = minimize_scalar(lambda p: (p - x) ** 2 / 2 - gamma * log_expit(p), tol=1e-12).x
    assert theory.prox(x, gamma) == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("scale", [1e-3, 1, 50])
def test_white_covariance_gives_the_isotropic_limits(scale):
    mean, eigenvalues = np.full(50, 1.5 * scale / np.sqrt(50)), np.full(50, scale**2)
    hard, plain = (
        theory.anisotropic(0.1, mean, eigenvalues, 100, tau=2),
        theory.max_margin(0.1, 1.5, 2, 2),
    )
    found = [hard.rho, hard.beta0 / scale, hard.kappa / scale, hard.err_minority]
    assert found == pytest.approx([plain.rho, plain.beta0, plain.kappa, plain.err_minority])
    soft = theory.anisotropic(0.1, mean, eigenvalues, 100, l2=0.05 * scale**2, minority_weight=9)
    # From the reference values, by dense quadrature.
    assert [soft.rho, soft.beta0, soft.norm * scale] == pytest.approx(
        [0.724435451, -1.5251856, 2.0616849]
    )


def test_unpenalised_logistic_errors_depend_only_on_the_whitened_signal():
    eigenvalues = np.geomspace(1e-3, 10, 40)
    found = theory.anisotropic(0.15, np.sqrt(eigenvalues / 40), eigenvalues, 320, l2=0)
    assert found.err_minority == pytest.approx(theory.logistic(0.15, 1, 8).err_minority)


def test_calibration_matches_its_estimates_from_a_sample():
    rng, pi, mu, rho = np.random.default_rng(0), 0.1, 1.3, 0.6
    y = np.where(rng.uniform(size=10**6) < pi, 1, -1)
    along, across = y * mu + rng.normal(size=len(y)), rng.normal(size=len(y))
    confidence = expit(2 * (rho * along + np.sqrt(1 - rho**2) * across) - 0.5)
    bayes = expit(2 * mu * along + np.log(pi / (1 - pi)))
    expected = vars(theory.calibration(pi, mu, rho, -0.5, 2))
    assert metrics.calibration(y, confidence, bayes) == pytest.approx(expected, abs=1e-3)


def test_high_imbalance_phases():
    found = theory.high_imbalance([0.2, 0.4, 0.6, 0.9, 1.2], 0.3, 0.1)
    assert found.phase.tolist() == [
        "high signal",
        "boundary",
        "moderate signal",
        "low signal",
        "undefined",
    ]
    np.testing.assert_allclose(found.r_low, [0, np.nan, 0.2, np.nan, np.nan])
    np.testing.assert_allclose(found.r_high, [0.15, np.nan, 0.25, np.nan, np.nan])


def test_planned_sizes_reach_the_target():
    plan, rng = theory.plan(0.1, 2, 400, 0.08), np.random.default_rng(0)
    rho = theory.max_margin(0.1, 2, (plan.max_margin - np.array([1, 0])) / 400).rho
    assert mp.ncdf(-2 * rho[0]) > 0.08 >= mp.ncdf(-2 * rho[1])
    noise = np.sqrt(1 / (0.1 * plan.mean_difference) + 1 / (0.9 * plan.mean_difference))
    differences = 4 * np.eye(1, 400) + noise * rng.normal(size=(2000, 400))
    cosine = np.mean(differences[:, 0] / np.linalg.norm(differences, axis=1))
    assert float(mp.ncdf(-2 * cosine)) == pytest.approx(0.08, abs=1e-3)


def test_the_command_line_covers_both_regimes_and_explains():
    setting = ["theory", "--pi", 0.05, "--mu", 1, "--delta"]
    assert "tau_opt is negative" in imblogit(*setting, 2)
    assert json.loads(imblogit(*setting, 2, "--json"))["tau_opt"] == pytest.approx(-7.14468772365)
    assert json.loads(imblogit(*setting, 20, "--json"))["model"] == "logistic regression"
    assert "delta must be" in imblogit(*setting, -1, fails=True)
    assert "moderate signal" in imblogit("theory", "--exponents", 0.6, 0.3, 0.1)
    plan = ["plan", "--pi", 0.05, "--mu", 2, "--dim", 2000, "--target-error"]
    assert "No sample size" in imblogit(*plan, 0.01)
    assert json.loads(imblogit(*plan, 0.03, "--json"))["max_margin"] is None


@pytest.mark.parametrize(("pi", "mu"), [(0.1, 8), (0.1, 30), (0.001, 2)])
def test_two_far_or_lopsided_classes_agree_with_max_margin(pi, mu):
    limit = theory.multiclass([pi, 1 - pi], [[mu], [-mu]], 1)
    binary = theory.max_margin(pi, mu, 1)
    expected = [binary.margin_mass(1), binary.margin_mass(-1)]
    np.testing.assert_allclose(limit.margin_mass, expected, atol=1e-5)
    np.testing.assert_allclose(limit.errors, [binary.err_minority, binary.err_majority], atol=1e-9)


def test_an_indefinite_covariance_with_few_entries_is_refused():
    with pytest.raises(ValueError, match="semi-definite"):
        theory.class_covariances([2, 2], np.eye(3)[:2], [[[1, 5, 0], [5, 0, 0], [0, 0, 0]], 1])


def test_a_plan_has_the_rows_that_a_fit_needs():
    plan = theory.plan(pi=0.1, mu=30, dim=10, target_error=0.2)
    assert plan.max_margin == plan.mean_difference == 30
