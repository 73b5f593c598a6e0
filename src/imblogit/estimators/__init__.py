"""`MaxMarginClassifier`, and left-out logits and errors for any linear classifier.

`leave_one_out` takes a fitted model. `objectives` says what that model minimises, and `newton_step`
leaves each row out of it. Rows that have `copies` or groups are refitted in `folds` instead,
and `interpolations` between rows are refused.
`intervals` turns left-out logits into errors with 95% intervals.
"""
