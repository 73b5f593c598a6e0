"""From the values in a file to the values that a model takes. No label is used.

`scales` recognises counts and their logarithms, and `genes` selects features. `steps` fits both to
the training data, and finds the conversion that brings new data to the same scale.
"""
