"""The linear classifiers that `RebalancedClassifier` averages, each with its left-out scores.

`families` gathers three kinds: ridge `discriminants`, `soft_margins` and `markers`. All start from
`class_means`. When folds are left out, the discriminants come from `sums` over the rows,
by `krylov`. A quick fit takes them from the rows' `total_scatter`.
"""
