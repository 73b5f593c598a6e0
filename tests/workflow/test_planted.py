"""Each figure's claims hold as they are, and `verify` fails once the figure's effect is removed."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from common.dataset import select
from common.seeds import stream
from common.verdict import verify
from data.mixture import gaussian_mixture
from data.pbmc import pbmc
from figures import TOPICS, captioned, configured, fitted, judged
from imblogit import theory

CONFIG = configured("quick")
SETTINGS = CONFIG["figures"]


def stand_in(name):
    """Gaussian rows in place of a data set that a clone lacks."""
    classes, rng = SETTINGS[name]["classes"], stream("stand-in", name)
    rows, signal = (4000, 1.5) if name == "imdb_reliability" else (1000, 2.5)
    codes = np.arange(len(classes) * rows) % len(classes)
    X = rng.normal(size=(len(codes), 250)) + signal * np.eye(250)[codes]
    data = select(X, np.array(classes)[codes], classes, "stand-in", rng)
    return data.capped([250, 110, 50]) if len(classes) == 3 else data


def layers_stand_in():
    """Each layer has the same weak signal, and noise that is partly its own."""
    rng, codes = stream("stand-in", "layers"), np.arange(1000) % 2
    X = (
        rng.normal(size=(1000, 5, 40))
        + rng.normal(size=(1000, 1, 40))
        + 0.25 * codes[:, None, None]
    )
    classes = SETTINGS["probe_layers"]["classes"]
    return select(X, np.array(classes)[codes], classes, "stand-in", rng)


@cache
def fits_of(name):
    data = []
    if name == "gmm_logits":
        data = [gaussian_mixture(stream(0, "mixture"), **SETTINGS[name])]
    elif name in ("pbmc_logits", "loo_logits", "remedies", "class_shares"):
        data = [pbmc(stream(0, "pbmc"), minority=SETTINGS["pbmc_logits"]["minority"])]
    elif name == "real_learning_curves":
        data = [pbmc(stream(0, "pbmc_pilot"), minority=SETTINGS[name]["minority"])]
    elif name == "real_rebalancing":
        data = [stand_in("ifnb_logits")]
    elif name == "probe_layers":
        data = [layers_stand_in()]
    elif "classes" in SETTINGS[name]:
        data = [stand_in(name)]
    return fitted(CONFIG, name, data)


def copied(source, target):
    """One kind of row is replaced by another."""
    return lambda f: pd.concat([f[f.rows != target], f[f.rows == source].assign(rows=target)])


def untruncated(signal, spread=lambda f: 1):
    def plant(f):
        noise = stream("noise").standard_normal(len(f))
        beta0 = f.beta0 if "beta0" in f else f.attrs["fit"]["beta0"]
        return f.assign(logit=f.y * signal(f) + beta0 + spread(f) * noise)

    return plant


def untruncated_leads(f):
    f = f.copy()
    for code, test in f[f.rows == "test"].groupby("code")[["lead1", "lead2"]]:
        mine = (f.rows == "training") & (f.code == code)
        noise = stream("noise", code).multivariate_normal(test.mean(), test.cov(), mine.sum())
        f.loc[mine, ["lead1", "lead2"]] = noise
    return f


def flat(column, *within):
    """The column no longer depends on the setting that the figure sweeps."""
    return lambda f: f.assign(**{column: f.groupby(["run", *within])[column].transform("first")})


def flat_scores(*within):
    def plant(f):
        level = f.groupby(["run", "quantity", *within]).value.transform("first")
        return f.assign(value=f.value.where(f.series != "scores", level))

    return plant


def like(column, model):
    """Every value of the column gets the rows of one of them."""

    def plant(f):
        rows = f[f[column] == model]
        return pd.concat(rows.assign(**{column: value}) for value in f[column].unique())

    return plant


def perfect_fits(f):
    """The fits have no error, and the plug-in is as good as the forecast."""
    plain = f[(f.series == "forecast") & (f.method == "max-margin")].assign(series="plug-in")
    return pd.concat([f[f.series != "plug-in"].eval("value = value * (series != 'fit')"), plain])


def deaf_to_shifts(f):
    """The logits lie so far from 0 that no ratio or shift changes a decision."""
    return f.assign(logit=1e6 * f.logit)


def no_correction(f):
    """Every method is as counting."""
    return f.assign(**dict.fromkeys(["training", "left-out", "low", "high"], f.counting))


def no_choice_allowed_for(f):
    """Left-out errors are training errors, the best layer is the first, and 0 is stated for it."""
    hopeful = f.test - (f.test - f.training).groupby(f.run).transform("mean")
    return f.assign(**{"left-out": hopeful}, is_best=f.layer == 0, corrected=0.0)


def biased(f):
    f.attrs = f.attrs | {"optima": {k: [1.001 * a, b] for k, (a, b) in f.attrs["optima"].items()}}
    return f


def same_error_at_every_size(f):
    return f.assign(rho=f.rho + 0.2, logit=f.logit + 0.5)


TRUNCATED, INSIDE = "test logits truncated", "inside the margin"
# figure: what is planted, and the claims that must then fail.
PLANTS = {
    "gmm_logits": (untruncated(lambda f: 1.75 * f.attrs["fit"]["rho"]), ["truncated at κ"]),
    **dict.fromkeys(
        ["ifnb_logits", "pbmc_logits", "cifar_logits", "imdb_logits"],
        (copied("test", "training"), [TRUNCATED, "minority's test rows than training"]),
    ),
    "error_vs_tau": (lambda f: f.assign(kappa=0.0), ["errors meet at τ_opt"]),
    "error_vs_pi": (lambda f: f.assign(kappa=0.0), ["rebalanced errors follow"]),
    "margin_geometry": (like("tau", 1), ["in the ratio τ"]),
    "dimension_effects": (flat("rho"), ["ρ grows with δ"]),
    "separability": (lambda f: f.assign(critical=2.0), ["separable at δ_c"]),
    "convergence": (same_error_at_every_size, ["W₂", "1/√n"]),
    "ridgeless_limit": (flat("angle"), ["angle falls"]),
    "logistic_logits": (copied("test", "training"), ["prox of test logits"]),
    "high_imbalance_tau": (lambda f: f.assign(kappa=0.0), ["minority error follows"]),
    "high_imbalance_phases": (lambda f: f.assign(kappa=0.0), ["rebalanced minority error"]),
    "reliability": (like("stage", "rebalanced"), ["the repair leaves less"]),
    "imdb_reliability": (like("pi", 0.5), ["calibration error is larger"]),
    "calibration_metrics": (flat("rho"), ["follows its limit"]),
    "anisotropic": (untruncated(lambda f: f.signal, lambda f: f.spread), ["truncated"]),
    "non_gaussian": (like("layout", "μ spread out"), ["Rademacher noise does not"]),
    "unequal_covariances": (flat("minority", "method"), ["noise grows", "noise turns"]),
    "real_learning_curves": (
        perfect_fits,
        ["forecast's mean", "forecast's interval", "plain plug-in"],
    ),
    "real_rebalancing": (deaf_to_shifts, ["falls from the least τ", "rises less", "at each τ"]),
    "multiclass_gmm": (untruncated_leads, ["outside the corner", "corner's edges"]),
    "multiclass_cifar": (copied("test", "training"), ["outside the corner"]),
    "loo_logits": (copied("training", "left-out"), ["Leave-one-out logits follow"]),
    "remedies": (like("remedy", "nothing"), ["beat doing nothing"]),
    "class_shares": (no_correction, ["as their limits say", "is unbiased", "further off", "cover"]),
    "probe_layers": (
        no_choice_allowed_for,
        ["follow their test", "is more hopeful", "no more hopeful"],
    ),
    "likelihood": (biased, ["closed form"]),
    "polynomial_boundaries": (flat_scores(), ["coefficient grows", "middle degree", "falls"]),
    "overconfidence": (flat_scores(), ["Confidence outruns"]),
    "regularization_path": (flat_scores("norm"), ["middle L1", "middle L2"]),
    "multiclass_boundaries": (lambda f: f.assign(value=expit(f.value)), ["softmax probabilities"]),
}


QUICK = [
    *("ifnb_logits", "pbmc_logits", "error_vs_tau", "error_vs_pi", "margin_geometry", "likelihood"),
    *("logistic_logits", "high_imbalance_tau", "high_imbalance_phases", "reliability"),
]


def no_imbalance(pi, mu, delta, real=theory.max_margin):
    limit = real(pi, mu, delta)
    return replace(limit, tau_opt=np.full_like(limit.tau_opt, 2), beta0=0 * limit.beta0)


# These figures are theory alone, so the fault goes into the theory.
THEORIES = {
    "prox": ("prox", lambda x, gamma: np.asarray(x), ["comes closer to max(x, 1)"]),
    "optimal_tau": ("max_margin", no_imbalance, ["grows as 1/√π", "balancing shift"]),
}


def assert_fails(claims, subjects):
    with pytest.raises(ValueError, match="fail"):
        verify(claims)
    for subject in subjects:
        about = claims[claims.claim.str.contains(subject, regex=False)]
        assert "fails" in set(about.status), about.to_string()


def test_every_figure_has_a_planted_fault():
    assert PLANTS.keys() | THEORIES.keys() == TOPICS.keys() == SETTINGS.keys()


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name in QUICK else [pytest.mark.long]) for name in PLANTS],
)
def test_a_figure_without_its_effect_fails(name):
    fits, (plant, subjects) = fits_of(name), PLANTS[name]
    verify(judged(CONFIG, name, fits))
    assert "nan" not in captioned(CONFIG, name, fits).split()
    planted = plant(fits.copy()).reset_index(drop=True)
    planted.attrs = fits.attrs | planted.attrs
    assert_fails(judged(CONFIG, name, planted), subjects)


@pytest.mark.parametrize("name", THEORIES)
def test_a_theory_without_its_effect_fails(name, monkeypatch):
    verify(judged(CONFIG, name, None))
    attribute, fault, subjects = THEORIES[name]
    monkeypatch.setattr(theory, attribute, fault)
    assert_fails(judged(CONFIG, name, None), subjects)


def test_equal_errors_in_both_classes_fail():
    fits = fits_of("pbmc_logits")
    majority = fits[(fits.rows == "test") & (fits.y < 0)]
    mirrored = majority.assign(y=1, logit=-majority.logit)
    planted = pd.concat([fits[(fits.rows != "test") | (fits.y < 0)], mirrored], ignore_index=True)
    assert_fails(judged(CONFIG, "pbmc_logits", planted), ["minority's test error exceeds"])


@pytest.mark.parametrize("field", ["errors", "margin_mass"])
def test_a_forecast_of_no_overfitting_fails(field):
    fits = fits_of("ifnb_logits").copy()
    fits.attrs["forecasts"] = {k: v | {field: [0, 0]} for k, v in fits.attrs["forecasts"].items()}
    assert_fails(judged(CONFIG, "ifnb_logits", fits), ["A forecast"])


@pytest.mark.long
def test_a_forecast_that_chooses_a_poor_ratio_fails():
    fits = fits_of("real_rebalancing").copy()
    fits["shift"] -= 1
    subjects = ["about as good as the best τ", "at each π"]
    assert_fails(judged(CONFIG, "real_rebalancing", fits), subjects)
