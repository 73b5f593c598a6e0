"""Numerical methods on plain arrays: no estimators, files or plots."""
