"""Optimisation on plain arrays: no estimators, files or plots.

`max_margin` solves the hard and the squared-hinge margin exactly. `newton` minimises the smooth
`losses`, and leaves a row out by one more step, whose leverages come from `hat_matrix`.
"""
