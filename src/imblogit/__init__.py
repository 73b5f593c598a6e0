"""Honest errors, rebalancing and calibration for linear classifiers with a rare class."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from imblogit import theory
    from imblogit.errors import NotSeparableError
    from imblogit.estimators.leave_one_out import loo_logits
    from imblogit.estimators.max_margin import MaxMarginClassifier
    from imblogit.estimators.rebalanced import RebalancedClassifier

__all__ = [
    "MaxMarginClassifier",
    "NotSeparableError",
    "RebalancedClassifier",
    "loo_logits",
    "theory",
]

# Names load on first use, so that a theory job never pays for scikit-learn.
_HOMES = {
    "MaxMarginClassifier": "imblogit.estimators.max_margin",
    "NotSeparableError": "imblogit.errors",
    "RebalancedClassifier": "imblogit.estimators.rebalanced",
    "loo_logits": "imblogit.estimators.leave_one_out",
}


def __getattr__(name: str) -> Any:
    if name == "theory":
        return import_module("imblogit.theory")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'imblogit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
