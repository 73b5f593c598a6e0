"""Honest errors, rebalancing and calibration for linear classifiers with a rare class."""

import lazy_loader

# The names in __init__.pyi load on first use, so the theory never pays for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
