"""The theory's answers, as the command line gives them."""

from typing import Any

import numpy as np

from imblogit import theory
from imblogit.core.errors import InputError
from imblogit.theory.gaussian import class_errors

_MEANINGS = {
    "delta_c": "separable below this many rows per feature",
    "rho": "cosine between the slope and mu",
    "beta0": "intercept",
    "kappa": "margin of the majority",
    "tau_opt": "margin ratio that balances the errors",
    "norm": "length of the slope",
    "gamma": "strength of the overfitting",
    "err_minority": "test error in the minority",
    "err_majority": "test error in the majority",
    "err_balanced": "mean of those two",
    "err_total": "test error over all rows",
    "err_rebalanced": "each class's error once the intercept is 0",
    "calibration_error": "of the sigmoid of the logit",
}


def limit(
    pi: float, mu: float, delta: float, tau: float, l2: float | None, minority_weight: float
) -> dict[str, Any]:
    """Max-margin where the data are separable and no penalty is given; otherwise logistic."""
    separable = bool(theory.max_margin(pi, mu, [delta], tau).separable[0])
    fit: Any
    if separable and not l2:
        if minority_weight != 1:
            raise InputError("Class weights leave a max-margin fit unchanged. Give --tau, or --l2.")
        model = "max-margin"
        fit = theory.max_margin(pi, mu, delta, tau)
    else:
        if tau != 1:
            raise InputError(
                "--tau needs a margin, and this is logistic regression. Give --minority-weight."
            )
        model = "logistic regression"
        fit = theory.logistic(pi, mu, delta, l2 or 0, minority_weight)
    calibration = theory.calibration(pi, mu, fit.rho, fit.beta0, getattr(fit, "norm", 1))
    numbers = vars(fit) | {
        "delta_c": theory.separability_threshold(pi, mu),
        "err_total": pi * fit.err_minority + (1 - pi) * fit.err_majority,
        "err_rebalanced": class_errors(fit.rho * mu, 0)["err_balanced"],
        "calibration_error": calibration.calibration_error,
    }
    answer: dict[str, Any] = {
        "model": model,
        "separable": separable,
        "pi": pi,
        "mu": mu,
        "delta": delta,
    }
    answer |= {name: float(numbers[name]) for name in _MEANINGS if name in numbers}
    if answer.get("tau_opt", 1) < 0:
        commoner = "majority" if pi < 0.5 else "minority"
        answer["note"] = (
            f"tau_opt is negative: the best boundary lies among the {commoner}'s training "
            "rows, where no "
            f"ratio of margins can put it. Add {-fit.beta0:.4g} to the intercept instead."
        )
    return answer


def limit_text(answer: dict[str, Any]) -> str:
    regime = "separable" if answer["separable"] else "not separable"
    setting = ", ".join(f"{name} = {answer[name]:g}" for name in ("pi", "mu", "delta"))
    rows = [
        f"{name:<18}{answer[name]:>12.6g}  {meaning}"
        for name, meaning in _MEANINGS.items()
        if name in answer
    ]
    note = ["", answer["note"]] if "note" in answer else []
    return "\n".join([f"The limit of {answer['model']} at {setting} ({regime})", "", *rows, *note])


def phase_text(answer: dict[str, Any]) -> str:
    advice = {
        "low signal": "No margin ratio does better than a coin.",
        "boundary": "The theorem says nothing exactly between two phases.",
    }
    works = (
        f"Both errors vanish for tau = d^r with r from {answer['r_low']:g} to {answer['r_high']:g}."
    )
    return f"Phase: {answer['phase']}. {advice.get(answer['phase'], works)}"


def plan_text(answer: dict[str, Any]) -> str:
    if answer["bayes_error"] >= answer["target_error"]:
        return (
            f"No sample size reaches a balanced error of {answer['target_error']:g}: at this "
            "signal "
            f"even the best possible classifier has {answer['bayes_error']:.4g}."
        )
    lines = [
        f"Rows needed for a balanced error of {answer['target_error']:g} (the best possible "
        f"is {answer['bayes_error']:.4g}):"
    ]
    for rule, name in (
        ("mean_difference", "mean-difference rule"),
        ("max_margin", "rebalanced max-margin"),
    ):
        rows = answer[rule]
        needed = f"{rows:,.0f}, of which {np.ceil(rows * answer['pi']):,.0f} in the minority"
        never = "no sample size reaches it; the data stop being separable first"
        lines.append(f"  {name:<23}{needed if np.isfinite(rows) else never}")
    return "\n".join(lines)


def data_plan_text(answer: dict[str, Any]) -> str:
    from imblogit.core.words import percent, span, visible

    def error(forecast: dict[str, Any]) -> str:
        return (
            f"{percent(forecast['error'])} (95% interval {span(forecast['low'], forecast['high'])})"
        )

    lines = [f"The balanced error is {error(answer['now'])}."]
    target = answer["target_error"]
    if answer["now"]["high"] <= target:
        return f"{lines[0]} That meets the target of {percent(target)}."
    for way, name in (
        ("rarest_first", "the rarest classes"),
        ("in_proportion", "all in proportion"),
    ):
        forecast = answer[way]
        fewest, most = forecast["fewest"], forecast["most"]
        if fewest is None:
            lines.append(
                f"Adding to {name} will not reach {percent(target)}: even "
                f"{forecast['added']:,} more rows would give {error(forecast)}."
            )
        elif most is None:
            at_least = f" It takes at least {fewest:,} rows." if fewest else ""
            lines.append(
                f"This pilot cannot tell whether adding to {name} reaches {percent(target)}."
                f"{at_least} One with about {forecast['pilot']:,} rows of the rarest class could."
            )
        else:
            lines.append(
                f"Adding to {name} takes from {fewest:,} to {most:,} rows. The best guess is "
                f"{forecast['added']:,}, which would give {error(forecast)}:"
            )
            lines += [f"  {n:>9,}  {visible(label)}" for label, n in forecast["counts"].items()]
    return "\n".join(lines)
