"""`RebalancedClassifier`, whose `fit` goes through these modules in turn, led by `fitting`.

1. `training_set` drops copies, and holds a `sample` of the rows in memory.
2. `resampling` chooses how rows are left out: singly, by groups, or by streamed folds.
3. `candidates` fits the linear classifiers, each with its left-out scores.
4. `ensemble` averages them, by the `moments` of those scores.
5. `decisions` adds probabilities (`calibration`) and `thresholds`, which gives a `linear_model`.
6. `scores` and `estimators.intervals` say how well that model will do on new rows.
"""
