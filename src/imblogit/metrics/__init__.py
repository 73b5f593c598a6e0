"""Errors and calibration, estimated from samples."""

from imblogit.metrics.confidence import calibration, reliability
from imblogit.metrics.errors import balanced_error, class_errors

__all__ = ["balanced_error", "calibration", "class_errors", "reliability"]
