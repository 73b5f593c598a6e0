"""Errors at other numbers of training rows, from a pilot sample.

`forecast` hands the pilot to `margins` (max-margin and logistic regression, by the theory on the
`pilot`'s geometry) or to `rebalanced`, and `intervals` adds the doubt. `learning_curves` and
`planning` ask a forecast the user's questions. `groups` says whether more donors would help.
"""
